#include "backend/common/describe.h"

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
