#include "backend/native_cpu/host/processor.h"

#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>

static const char *processor_name(void)
{
    static unsigned words[13];
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + (unsigned)i, &words[4 * i], &words[4 * i + 1], &words[4 * i + 2],
                    &words[4 * i + 3]);
    char *name = (char *)words + strspn((char *)words, " ");
    for (size_t length = strlen(name); length > 0 && name[length - 1] == ' '; length--)
        name[length - 1] = '\0';
    return *name ? name : "x86-64 processor";
}

static const char *amd_architecture(void)
{
    unsigned signature = 0, unused;
    __get_cpuid(1, &signature, &unused, &unused, &unused);
    unsigned family = ((signature >> 8) & 0xf) + ((signature >> 20) & 0xff);
    switch (family) {
    case 0x17: return __builtin_cpu_is("znver1") ? "znver1" : "znver2";
    case 0x19: return __builtin_cpu_supports("avx512f") ? "znver4" : "znver3";
    case 0x1a: return "znver5";
    default: return "";
    }
}

static const char *intel_architecture(void)
{
#define IS(name)                                                                                   \
    {                                                                                              \
        name, __builtin_cpu_is(name)                                                               \
    }
    const struct {
        const char *name;
        bool matches;
    } known[] = {IS("haswell"),        IS("broadwell"),   IS("skylake"),
                 IS("skylake-avx512"), IS("cascadelake"), IS("cooperlake"),
                 IS("icelake-client"), IS("tigerlake"),   IS("icelake-server"),
                 IS("sapphirerapids"), IS("alderlake")};
#undef IS
    for (size_t i = 0; i < FX_COUNT(known); i++)
        if (known[i].matches)
            return known[i].name;
    return "";
}

void fx_cpu_identify(falx_device_info *info)
{
    __builtin_cpu_init();
    info->name = processor_name();
    if (__builtin_cpu_is("amd")) {
        info->vendor = "AMD";
        info->architecture = amd_architecture();
    } else if (__builtin_cpu_is("intel")) {
        info->vendor = "Intel";
        info->architecture = intel_architecture();
    }
}
#elif defined(__aarch64__)
#include <sys/auxv.h>

/* The register names the core's design, not the chip: Grace and Graviton4 have the same. */
void fx_cpu_identify(falx_device_info *info)
{
    static const struct {
        unsigned implementer, part;
        const char *vendor, *name, *architecture;
    } known[] = {{0x41, 0xd08, "Arm", "Arm Cortex-A72", "cortex-a72"},
                 {0x41, 0xd0c, "Arm", "Arm Neoverse N1", "neoverse-n1"},
                 {0x41, 0xd49, "Arm", "Arm Neoverse N2", "neoverse-n2"},
                 {0x41, 0xd8e, "Arm", "Arm Neoverse N3", "neoverse-n3"},
                 {0x41, 0xd40, "Arm", "Arm Neoverse V1", "neoverse-v1"},
                 {0x41, 0xd4f, "Arm", "Arm Neoverse V2", "neoverse-v2"},
                 {0x41, 0xd84, "Arm", "Arm Neoverse V3", "neoverse-v3"},
                 {0x46, 0x001, "Fujitsu", "Fujitsu A64FX", "a64fx"},
                 {0xc0, 0xac3, "Ampere", "AmpereOne", "ampere1"}};
    uint64_t id = 0;
    /* Linux answers in the processor's place. */
    if (getauxval(AT_HWCAP) & HWCAP_CPUID)
        __asm__ volatile("mrs %0, midr_el1" : "=r"(id));
    info->name = "aarch64 processor";
    for (size_t i = 0; i < FX_COUNT(known); i++) {
        if (known[i].implementer != (id >> 24 & 0xff) || known[i].part != (id >> 4 & 0xfff))
            continue;
        info->name = known[i].name;
        info->vendor = known[i].vendor;
        info->architecture = known[i].architecture;
    }
}
#else
void fx_cpu_identify(falx_device_info *info)
{
    info->name = "Host processor";
}
#endif
