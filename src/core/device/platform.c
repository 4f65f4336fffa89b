#include "core/device/inventory.h"

falx_status falx_backend_probe(falx_backend backend)
{
    FX_ENTER();
    if (!falx_backend_name(backend))
        return FX_INVALID("%s: %d is not a falx_backend", __func__, (int)backend);
    const fx_inventory *inventory;
    FX_TRY(fx_inventory_of(backend, &inventory));
    return fx_failure_raise(&inventory->failure);
}

const falx_device_info *falx_backend_hidden_device_info(falx_backend backend, size_t index)
{
    const fx_inventory *inventory;
    if (fx_forked || !falx_backend_name(backend) ||
        fx_inventory_with_hidden(backend, &inventory) != FALX_OK)
        return NULL;
    for (size_t i = 0; i < inventory->device_count; i++)
        if (!inventory->devices[i]->visible && index-- == 0)
            return &inventory->devices[i]->info;
    return NULL;
}

/* Counts visible platforms until it reaches the one at `index`, if there is one. */
static falx_status walk_platforms(size_t index, size_t *passed, falx_platform **found)
{
    *passed = 0;
    *found = NULL;
    for (int backend = 0; backend < FX_BACKEND_COUNT && !*found; backend++) {
        const fx_inventory *inventory;
        FX_TRY(fx_inventory_of((falx_backend)backend, &inventory));
        for (size_t i = 0; i < inventory->platform_count && !*found; i++)
            if (inventory->platforms[i].info.device_count > 0 && (*passed)++ == index)
                *found = &inventory->platforms[i];
    }
    return FALX_OK;
}

falx_status falx_platform_count(size_t *count)
{
    FX_ENTER();
    FX_REQUIRE(count);
    size_t passed;
    falx_platform *none;
    FX_TRY(walk_platforms(SIZE_MAX, &passed, &none));
    *count = passed;
    return FALX_OK;
}

falx_status falx_platform_at(size_t index, falx_platform **platform)
{
    FX_ENTER();
    FX_REQUIRE(platform);
    size_t passed;
    falx_platform *found;
    FX_TRY(walk_platforms(index, &passed, &found));
    if (!found)
        return FX_INVALID("no platform has index %zu: falx_platform_count gives %zu", index,
                          passed);
    *platform = found;
    return FALX_OK;
}

const falx_platform_info *falx_platform_get_info(const falx_platform *platform)
{
    return platform ? &platform->info : NULL;
}

bool falx_platform_has(const falx_platform *platform, falx_aspect aspect)
{
    for (size_t i = 0; platform && i < platform->info.device_count; i++)
        if (!falx_device_has(platform->devices[i], aspect))
            return false;
    return platform != NULL;
}

falx_status falx_platform_device_at_index(const falx_platform *platform, size_t index,
                                          falx_device **device)
{
    FX_ENTER();
    FX_REQUIRE(platform);
    FX_REQUIRE(device);
    size_t count = platform->info.device_count;
    if (index >= count)
        return FX_INVALID("no device has index %zu: platform '%s' has %zu device%s", index,
                          platform->info.name, count, fx_plural(count));
    *device = platform->devices[index];
    return FALX_OK;
}
