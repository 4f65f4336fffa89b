/* What is read from the host only when a program wants it. */
#include "backend/native_cpu/native_cpu.h"

#include "backend/common/describe.h"
#include "base/support/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The number on the file's first line that begins with `key`, or 0. */
static uint64_t read_number(const char *path, const char *key)
{
    char line[256];
    uint64_t number = 0;
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    while (number == 0 && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            number = strtoull(line + strcspn(line, "0123456789"), NULL, 10);
    fclose(file);
    return number;
}

/* A virtual machine has no cpufreq, and gives its nominal clock. */
static uint64_t clock_mhz(void)
{
    uint64_t khz = read_number("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "");
    return khz > 0 ? khz / 1000 : read_number("/proc/cpuinfo", "cpu MHz");
}

static uint64_t configured(int name)
{
    long value = sysconf(name);
    return value > 0 ? (uint64_t)value : 0;
}

static uint64_t native_width(falx_fact fact)
{
    static const size_t element_bytes[] = {1, 2, 4, 8, 4, 8, 4 /* half is computed as float */};
    size_t register_bytes = 16;
#if defined(__x86_64__)
    register_bytes = __builtin_cpu_supports("avx512bw") ? 64
                     : __builtin_cpu_supports("avx2")   ? 32
                                                        : 16;
#endif
    return register_bytes / element_bytes[fact - FALX_FACT_NATIVE_WIDTH_CHAR];
}

static uint64_t answer(const fx_device_desc *device, falx_fact fact)
{
    const char *vendor = device->info.vendor;
    if (fact >= FALX_FACT_NATIVE_WIDTH_CHAR && fact <= FALX_FACT_NATIVE_WIDTH_HALF)
        return native_width(fact);
    switch (fact) {
    case FALX_FACT_VENDOR_ID:
        return strcmp(vendor, "Intel") == 0 ? FX_VENDOR_INTEL
               : strcmp(vendor, "AMD") == 0 ? FX_VENDOR_AMD_CPU
                                            : FX_UNKNOWN_FACT;
    case FALX_FACT_CLOCK_MHZ: return fx_describe_known(clock_mhz());
    case FALX_FACT_CACHE_BYTES:
        return fx_describe_known(
            fx_max(configured(_SC_LEVEL3_CACHE_SIZE), configured(_SC_LEVEL2_CACHE_SIZE)));
    case FALX_FACT_CACHE_LINE_BYTES:
        return fx_describe_known(configured(_SC_LEVEL1_DCACHE_LINESIZE));
    case FALX_FACT_MAX_CONSTANT_BYTES: return device->info.global_mem_size;
    default: return fx_describe_usual_fact(device, fact);
    }
}

falx_status fx_cpu_query(const fx_device_desc *device, falx_fact fact, uint64_t *value)
{
    *value = answer(device, fact);
    return FALX_OK;
}

falx_status fx_cpu_count_free_bytes(fx_native_context *context, uint64_t *bytes)
{
    (void)context;
    uint64_t kib = read_number("/proc/meminfo", "MemAvailable:");
    if (kib == 0)
        return FX_FAIL(FALX_ERROR_IO, "cannot read the free memory from /proc/meminfo");
    *bytes = kib * 1024;
    return FALX_OK;
}
