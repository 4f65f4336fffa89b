#include "backend/common/describe.h"

#include "base/support/tuning.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *fx_describe_uuid(fx_arena *arena, const void *sixteen_bytes)
{
    char text[40];
    for (size_t i = 0, at = 0; i < 16; i++) {
        bool starts_group = i == 4 || i == 6 || i == 8 || i == 10;
        at += (size_t)snprintf(text + at, sizeof text - at, "%s%02x", starts_group ? "-" : "",
                               ((const unsigned char *)sixteen_bytes)[i]);
    }
    return fx_arena_format(arena, "%s", text);
}

const char *fx_describe_pci_address(fx_arena *arena, size_t domain, size_t bus, size_t device,
                                    size_t function)
{
    return fx_arena_format(arena, "%04zx:%02zx:%02zx.%zx", domain, bus, device, function);
}

const char *fx_describe_amd_architecture(fx_arena *arena, const char *target)
{
    bool is_amd = strncmp(target, "gfx", 3) == 0 && isdigit((unsigned char)target[3]);
    return is_amd ? fx_arena_copy(arena, target, strcspn(target, ": ")) : "";
}

const char *fx_describe_amd_unit(const char *architecture)
{
    /* From gfx10 on, the runtimes pair CUs unless this is anything but "true" or a number above 0.
     */
    const char *mode = getenv("GPU_ENABLE_WGP_MODE");
    bool pairs = !mode || strcmp(mode, "true") == 0 || strtol(mode, NULL, 10) != 0;
    return pairs && strlen(architecture) >= strlen("gfx1010") ? "WGP" : "CU";
}

void fx_describe_sub_group_size(falx_device_info *info, size_t size)
{
    size_t *sizes = info->sub_group_sizes, at = info->sub_group_size_count;
    if (size == 0 || at == FX_COUNT(info->sub_group_sizes))
        return;
    for (; at > 0 && sizes[at - 1] > size; at--)
        sizes[at] = sizes[at - 1];
    sizes[at] = size;
    info->default_sub_group_size = ++info->sub_group_size_count == 1 ? size : 0;
}

uint64_t fx_describe_usual_fact(const fx_device_desc *device, falx_fact fact)
{
    const falx_device_info *info = &device->info;
    switch (fact) {
    case FALX_FACT_AVAILABLE: return true;
    case FALX_FACT_UNIFIED_MEMORY: return device->is_integrated || info->type == FALX_DEVICE_CPU;
    case FALX_FACT_DEDICATED_LOCAL_MEMORY: return info->type == FALX_DEVICE_GPU;
    case FALX_FACT_ADDRESS_BITS: return 64;
    case FALX_FACT_MAX_ALLOCATION_BYTES: return info->global_mem_size;
    case FALX_FACT_MAX_PARAMETER_BYTES: return FX_MAX_ARG_BYTES;
    case FALX_FACT_MAX_CONSTANT_PARAMETERS: return FX_MAX_ARG_BYTES / sizeof(void *);
    case FALX_FACT_MAX_SUB_GROUPS:
        return info->sub_group_size_count > 0 ? info->max_work_group_size / info->sub_group_sizes[0]
                                              : FX_UNKNOWN_FACT;
    case FALX_FACT_ATOMIC_ORDER:
    case FALX_FACT_FENCE_ORDER: return FX_SEQ_CST;
    case FALX_FACT_ATOMIC_SCOPE:
    case FALX_FACT_FENCE_SCOPE: return FX_SYSTEM_SCOPE;
    case FALX_FACT_HALF_CONFIG:
    case FALX_FACT_FLOAT_CONFIG:
    case FALX_FACT_DOUBLE_CONFIG:
        return FALX_FP_DENORM | FALX_FP_INF_NAN | FALX_FP_ROUND_TO_NEAREST | FALX_FP_ROUND_TO_ZERO |
               FALX_FP_ROUND_TO_INF | FALX_FP_FMA;
    default: break;
    }
    /* Work-items are the lanes, so a kernel gains nothing from computing with vectors. */
    bool is_width = fact >= FALX_FACT_PREFERRED_WIDTH_CHAR && fact <= FALX_FACT_NATIVE_WIDTH_HALF;
    return is_width ? 1 : FX_UNKNOWN_FACT;
}
