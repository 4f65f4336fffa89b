#include "image/cpu_features.h"

#include <string.h>
#include <sys/auxv.h>

/* As in FX_CPU_TARGETS. */
enum {
    X86_64_V2 = 1,
    X86_64_V3,
    X86_64_V4,
    AARCH64,
    AARCH64_V8_1,
    NO_TARGET
};

/* Each has the first target that includes it. A feature's position is its bit: add only at the end.
 */
#define FEATURES(X86, ARM)                                                                         \
    X86("sse3", X86_64_V2)                                                                         \
    X86("ssse3", X86_64_V2)                                                                        \
    X86("sse4.1", X86_64_V2)                                                                       \
    X86("sse4.2", X86_64_V2)                                                                       \
    X86("popcnt", X86_64_V2)                                                                       \
    X86("avx", X86_64_V3)                                                                          \
    X86("avx2", X86_64_V3)                                                                         \
    X86("fma", X86_64_V3)                                                                          \
    X86("f16c", X86_64_V3)                                                                         \
    X86("bmi", X86_64_V3)                                                                          \
    X86("bmi2", X86_64_V3)                                                                         \
    X86("lzcnt", X86_64_V3)                                                                        \
    X86("avx512f", X86_64_V4)                                                                      \
    X86("avx512bw", X86_64_V4)                                                                     \
    X86("avx512cd", X86_64_V4)                                                                     \
    X86("avx512dq", X86_64_V4)                                                                     \
    X86("avx512vl", X86_64_V4)                                                                     \
    X86("avx512vbmi", NO_TARGET)                                                                   \
    X86("avx512vbmi2", NO_TARGET)                                                                  \
    X86("avx512vnni", NO_TARGET)                                                                   \
    X86("avx512vpopcntdq", NO_TARGET)                                                              \
    ARM("neon", AARCH64, HWCAP_ASIMD)                                                              \
    ARM("lse", AARCH64_V8_1, HWCAP_ATOMICS)                                                        \
    ARM("dotprod", NO_TARGET, HWCAP_ASIMDDP)

static const struct {
    const char *name;
    size_t target;
    bool is_arm;
} features[] = {
#define X86_ROW(name, target) {name, target, false},
#define ARM_ROW(name, target, capability) {name, target, true},
    FEATURES(X86_ROW, ARM_ROW)};

#define LACK(...) false,
#define ASK_CPUID(name, target) __builtin_cpu_supports(name),
#define ASK_LINUX(name, target, capability) (getauxval(AT_HWCAP) & (capability)) != 0,

uint64_t fx_cpu_features_of_host(void)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    const bool supported[] = {FEATURES(ASK_CPUID, LACK)};
#elif defined(__aarch64__)
    const bool supported[] = {FEATURES(LACK, ASK_LINUX)};
#else
    const bool supported[] = {FEATURES(LACK, LACK)};
#endif
    uint64_t found = 0;
    for (size_t bit = 0; bit < FX_COUNT(supported); bit++)
        found |= (uint64_t)supported[bit] << bit;
    return found;
}

uint64_t fx_cpu_features_of_target(const char *target)
{
    static const char *const names[NO_TARGET] = {FX_CPU_TARGETS};
    size_t number = 0;
    while (number + 1 < NO_TARGET && strcmp(target, names[number]) != 0)
        number++;
    uint64_t included = 0;
    for (size_t bit = 0; bit < FX_COUNT(features); bit++)
        if (features[bit].is_arm == (number >= AARCH64) && features[bit].target <= number)
            included |= UINT64_C(1) << bit;
    return included;
}

const char *fx_cpu_feature_name(size_t bit)
{
    return bit < FX_COUNT(features) ? features[bit].name : NULL;
}

fx_image_kind fx_cpu_image_kind(uint64_t needed)
{
    return needed & fx_cpu_features_of_target("aarch64") ? FX_IMAGE_AARCH64 : FX_IMAGE_X86_64;
}
