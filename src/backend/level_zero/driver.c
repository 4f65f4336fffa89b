/* Opens the loader, finds its drivers, and translates its errors. */
#include "backend/level_zero/level_zero_backend.h"

#include "base/system/dynlib.h"

#include <stdlib.h>

fx_ze_loader fx_ze;

static falx_status bind_loader(void)
{
    static const char *const names[] = {"libze_loader.so.1", NULL};
    static const fx_symbol symbols[] = {
#define SYMBOL(required, name, parameters) {#name, offsetof(fx_ze_loader, name), required},
        FX_ZE_FUNCTIONS(SYMBOL) FX_ZE_LATER_FUNCTIONS(SYMBOL)
#undef SYMBOL
    };
    void *library;
    falx_status status = fx_dynlib_open(names, &library);
    if (status == FALX_ERROR_NOT_FOUND)
        return FX_FAIL(status, "%s; it comes with Intel's GPU driver, or as libze1",
                       falx_last_error());
    return status == FALX_OK ? fx_dynlib_bind(library, names[0], symbols, FX_COUNT(symbols), &fx_ze)
                             : status;
}

static ze_result_t get_drivers(bool is_new, uint32_t *count, ze_driver_handle_t *drivers)
{
    struct fx_ze_init_driver_type_desc gpus = {FX_ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC,
                                               .flags = FX_ZE_INIT_DRIVER_TYPE_FLAG_GPU};
    return is_new ? fx_ze.zeInitDrivers(count, drivers, &gpus) : fx_ze.zeDriverGet(count, drivers);
}

falx_status fx_ze_open_loader(fx_arena *arena, ze_driver_handle_t **drivers, uint32_t *count)
{
    FX_TRY(bind_loader());
    /* A new loader has zeInitDrivers even where the drivers lack it. */
    *count = 0;
    bool is_new =
        fx_ze.zeInitDrivers && get_drivers(true, count, NULL) == FX_ZE_RESULT_SUCCESS && *count > 0;
    ze_result_t result = FX_ZE_RESULT_SUCCESS;
    if (!is_new && (result = fx_ze.zeInit(0)) == FX_ZE_RESULT_SUCCESS) {
        *count = 0;
        result = get_drivers(false, count, NULL);
    }
    if (result == FX_ZE_RESULT_ERROR_UNINITIALIZED || (result == FX_ZE_RESULT_SUCCESS && !*count)) {
        const char *mask = getenv("ZE_AFFINITY_MASK");
        return mask ? FX_FAIL(FALX_ERROR_NOT_FOUND,
                              "no driver has a device, with ZE_AFFINITY_MASK='%s'", mask)
                    : FX_FAIL(FALX_ERROR_NOT_FOUND, "no driver has a device");
    }
    FX_TRY(fx_ze_check(result, "starting Level Zero"));
    if (!(*drivers = (ze_driver_handle_t *)fx_arena_array(arena, *count, sizeof(void *))))
        return FX_NO_MEMORY("the list of devices");
    return fx_ze_check(get_drivers(is_new, count, *drivers), "listing the drivers");
}

static falx_status status_of(ze_result_t result)
{
    switch (result) {
    case FX_ZE_RESULT_ERROR_DEVICE_LOST:
    case FX_ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET: return FALX_ERROR_DEVICE_LOST;
    /* While drivers are being listed, even this must take away only their own devices. */
    case FX_ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY:
    case FX_ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY:
    case FX_ZE_RESULT_ERROR_UNSUPPORTED_SIZE:
        return fx_ze.is_listed ? FALX_ERROR_OUT_OF_MEMORY : FALX_ERROR_DRIVER;
    case FX_ZE_RESULT_ERROR_MODULE_BUILD_FAILURE:
    case FX_ZE_RESULT_ERROR_MODULE_LINK_FAILURE:
    case FX_ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED: return FALX_ERROR_BUILD;
    case FX_ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION:
    case FX_ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION: return FALX_ERROR_ND_RANGE;
    case FX_ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE: return FALX_ERROR_KERNEL_ARGUMENT;
    case FX_ZE_RESULT_ERROR_UNSUPPORTED_FEATURE: return FALX_ERROR_FEATURE_NOT_SUPPORTED;
    default: return FALX_ERROR_DRIVER;
    }
}

falx_status fx_ze_fail(ze_result_t result, const char *call)
{
#define ROW(constant, value) {value, #constant},
    static const struct {
        ze_result_t value;
        const char *name;
    } known[] = {FX_ZE_RESULTS(ROW)};
#undef ROW
    const char *name = "an error";
    for (size_t i = 0; i < FX_COUNT(known); i++)
        name = known[i].value == result ? known[i].name : name;
    if (status_of(result) == FALX_ERROR_DEVICE_LOST)
        return FX_FAIL(FALX_ERROR_DEVICE_LOST,
                       "the Level Zero device is lost: %s; only a new process can use it again",
                       name);
    return FX_FAIL(status_of(result), "%s failed with %s (0x%x)", call, name, (unsigned)result);
}
