/* Makes each driver a platform. A driver that fails is left out, and so is a device that is no GPU.
 * Counts are asked for first, as old drivers leave one that is too large as it is. */
#include "backend/level_zero/level_zero_backend.h"

#include <string.h>

static fx_arena descriptions;

static falx_status read_extensions(fx_ze_driver *driver)
{
    uint32_t count = 0;
    FX_TRY(FX_ZE(zeDriverGetExtensionProperties, driver->handle, &count, NULL));
    fx_arena temporary = {0};
    ze_driver_extension_properties_t *all = fx_arena_array(&temporary, count, sizeof *all);
    if (!all)
        return FX_NO_MEMORY("a driver's description");
    falx_status status = FX_ZE(zeDriverGetExtensionProperties, driver->handle, &count, all);
    for (size_t i = 0; i < count; i++) {
        const char *name = all[i].name;
        driver->knows_pci_addresses |= strcmp(name, "ZE_extension_pci_properties") == 0;
        driver->lifts_allocation_limit |=
            strcmp(name, "ZE_experimental_relaxed_allocation_limits") == 0;
    }
    fx_arena_free(&temporary);
    return status;
}

static falx_status describe_driver(fx_ze_driver *driver, falx_platform_info *info)
{
    ze_driver_properties_t properties = {FX_ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    FX_TRY(FX_ZE(zeDriverGetApiVersion, driver->handle, &driver->version));
    FX_TRY(FX_ZE(zeDriverGetProperties, driver->handle, &properties));
    uint32_t build = properties.driverVersion;
    driver->version_text =
        fx_arena_format(&descriptions, "%u.%u.%u", build >> 24, build >> 16 & 0xff, build & 0xffff);
    info->version = fx_arena_format(&descriptions, "Level Zero %u.%u", driver->version >> 16,
                                    driver->version & 0xffff);
    if (!driver->version_text || !info->version)
        return FX_NO_MEMORY("a driver's description");
    return read_extensions(driver);
}

static falx_status describe_platform(ze_driver_handle_t handle, fx_platform_desc *platform)
{
    uint32_t count = 0;
    falx_platform_info info = {FALX_BACKEND_LEVEL_ZERO, "Level Zero"};
    FX_TRY(FX_ZE(zeDeviceGet, handle, &count, NULL));
    fx_ze_driver *driver = fx_arena_array(&descriptions, 1, sizeof *driver);
    ze_device_handle_t *handles =
        (ze_device_handle_t *)fx_arena_array(&descriptions, count, sizeof(void *));
    fx_device_desc *devices = fx_arena_array(&descriptions, count, sizeof *devices);
    if (!driver || !handles || !devices)
        return FX_NO_MEMORY("the list of devices");
    if (count == 0)
        return FX_FAIL(FALX_ERROR_NOT_FOUND, "no driver has a device");
    driver->handle = handle;
    FX_TRY(describe_driver(driver, &info));
    FX_TRY(FX_ZE(zeDeviceGet, handle, &count, handles));

    falx_status status = FALX_OK;
    for (size_t i = 0; i < count && status != FALX_ERROR_OUT_OF_MEMORY; i++) {
        status =
            fx_ze_describe_card(&descriptions, driver, handles[i], i, &devices[info.device_count]);
        info.device_count += status == FALX_OK;
    }
    if (info.device_count == 0 || status == FALX_ERROR_OUT_OF_MEMORY)
        return status;
    info.vendor = devices[0].info.vendor;
    *platform = (fx_platform_desc){info, devices};
    return FALX_OK;
}

static falx_status list_platforms(const fx_platform_desc **platforms, size_t *count)
{
    ze_driver_handle_t *drivers;
    uint32_t driver_count;
    FX_TRY(fx_ze_open_loader(&descriptions, &drivers, &driver_count));
    fx_platform_desc *descs = fx_arena_array(&descriptions, driver_count, sizeof *descs);
    falx_status status = descs ? FALX_OK : FX_NO_MEMORY("the list of devices");
    *platforms = descs;
    *count = 0;
    for (size_t i = 0; i < driver_count && status != FALX_ERROR_OUT_OF_MEMORY; i++) {
        status = describe_platform(drivers[i], &descs[*count]);
        *count += status == FALX_OK;
    }
    return *count == 0 || status == FALX_ERROR_OUT_OF_MEMORY ? status : FALX_OK;
}

falx_status fx_ze_load(const fx_platform_desc **platforms, size_t *count)
{
    falx_status status = list_platforms(platforms, count);
    fx_ze.is_listed = status == FALX_OK;
    if (fx_ze.is_listed)
        fx_guard_driver_at_exit();
    else
        fx_arena_free(&descriptions);
    return status;
}
