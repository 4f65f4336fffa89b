/* Opens HIP's runtime, translates its errors, and brackets calls into it. */
#include "backend/hip/hip_backend.h"

#include "base/system/dynlib.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

fx_hip_runtime fx_hip;

static falx_status open_library(void)
{
    const char *rocm = secure_getenv("ROCM_PATH");
    char installed[PATH_MAX];
    snprintf(installed, sizeof installed, "%s/lib/libamdhip64.so",
             rocm && *rocm ? rocm : "/opt/rocm");
    const char *const names[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                 "libamdhip64.so",   installed,          NULL};
    /* A copy that the process already has comes first: adopted streams are that one's. */
    for (size_t i = 0; names[i]; i++)
        if ((fx_hip.library = dlopen(names[i], RTLD_NOW | RTLD_NOLOAD)))
            return FALX_OK;
    falx_status status = fx_dynlib_open(names, &fx_hip.library);
    if (status == FALX_ERROR_NOT_FOUND)
        return FX_FAIL(status, "libamdhip64 was not found; it comes with ROCm");
    return status;
}

static falx_status bind_runtime(void)
{
    static const fx_symbol symbols[] = {
#define SYMBOL(required, result, name, parameters)                                                 \
    {#name, offsetof(fx_hip_runtime, name), required},
        FX_HIP_FUNCTIONS(SYMBOL) FX_HIP_LATER_FUNCTIONS(SYMBOL)
#undef SYMBOL
    };
    FX_TRY(open_library());
    if (fx_dynlib_bind(fx_hip.library, "libamdhip64", symbols, FX_COUNT(symbols), &fx_hip))
        return FX_FAIL(FALX_ERROR_DRIVER, "%s; falx needs ROCm 5.0 or later", falx_last_error());
    return FALX_OK;
}

static falx_status report_no_device(void)
{
    /* HIP heeds CUDA's variable when its own is unset. */
    static const char *const filters[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                          "CUDA_VISIBLE_DEVICES"};
    fx_hip_clear_error();
    for (size_t i = 0; i < FX_COUNT(filters); i++) {
        const char *value = getenv(filters[i]);
        if (value)
            return FX_FAIL(FALX_ERROR_NOT_FOUND, "the runtime shows no device, with %s='%s'",
                           filters[i], value);
    }
    return FX_FAIL(FALX_ERROR_NOT_FOUND, "the runtime shows no device");
}

falx_status fx_hip_open_runtime(int *device_count)
{
    int version;
    FX_TRY(bind_runtime());
    hipError_t result = fx_hip.hipInit(0);
    if (result == FX_hipSuccess)
        result = fx_hip.hipGetDeviceCount(device_count);
    if (result == FX_hipErrorNoDevice || result == FX_hipErrorInvalidDevice ||
        (result == FX_hipSuccess && *device_count <= 0))
        return report_no_device();
    /* Even "out of memory" must take away only this back end. */
    if (fx_hip_check(result, "starting HIP") || FX_HIP(hipRuntimeGetVersion, &version))
        return FALX_ERROR_DRIVER;
    fx_hip.major = version / 10000000;
    fx_hip.minor = version / 100000 % 100;
    /* Before that the devices' attributes had other numbers. */
    if (fx_hip.major < 5)
        return FX_FAIL(FALX_ERROR_DRIVER,
                       "libamdhip64 is too old, with version %d; falx needs ROCm 5.0 or later",
                       version);
    fx_guard_driver_at_exit();
    return FALX_OK;
}

static falx_status status_of(hipError_t result)
{
    switch (result) {
    case FX_hipErrorOutOfMemory: return FALX_ERROR_OUT_OF_MEMORY;
    case FX_hipErrorInvalidImage:
    case FX_hipErrorNoBinaryForGpu:
    case FX_hipErrorInvalidKernelFile:
    case FX_hipErrorSharedObjectInitFailed: return FALX_ERROR_BUILD;
    case FX_hipErrorInvalidConfiguration:
    case FX_hipErrorLaunchOutOfResources:
    case FX_hipErrorCooperativeLaunchTooLarge: return FALX_ERROR_ND_RANGE;
    case FX_hipErrorNotSupported:
    case FX_hipErrorStreamCaptureUnsupported:
    case FX_hipErrorStreamCaptureImplicit: return FALX_ERROR_FEATURE_NOT_SUPPORTED;
    case FX_hipErrorDeinitialized:
    case FX_hipErrorECCNotCorrectable:
    case FX_hipErrorIllegalAddress:
    case FX_hipErrorLaunchTimeOut:
    case FX_hipErrorAssert:
    case FX_hipErrorLaunchFailure: return FALX_ERROR_DEVICE_LOST;
    default: return FALX_ERROR_DRIVER;
    }
}

void fx_hip_clear_error(void)
{
    if (fx_hip.hipGetLastError)
        fx_hip.hipGetLastError();
}

falx_status fx_hip_fail(hipError_t result, const char *call)
{
    const char *name = fx_hip.hipGetErrorName ? fx_hip.hipGetErrorName(result) : NULL;
    falx_status status = status_of(result);
    fx_hip_clear_error();
    name = name ? name : "an error";
    if (status == FALX_ERROR_DEVICE_LOST)
        return FX_FAIL(status, "the HIP device is lost: %s; only a new process can use it again",
                       name);
    return FX_FAIL(status, "%s failed with %s (%d)", call, name, result);
}

falx_status fx_hip_check_progress(hipError_t result)
{
    if (result != FX_hipErrorNotReady)
        return fx_hip_check(result, "waiting for the GPU");
    /* ROCm 5 and 6 keep even this as the thread's last error. Later ones keep only real errors,
     * which may be the caller's. */
    if (fx_hip.major < 7)
        fx_hip_clear_error();
    return FALX_ERROR_TIMEOUT;
}

falx_status fx_hip_enter(const fx_native_context *context, bool relaxed, fx_hip_scope *scope)
{
    int current = 0;
    *scope = (fx_hip_scope){.previous = -1, .capture_mode = FX_hipStreamCaptureModeRelaxed};
    FX_TRY(fx_driver_enter());
    falx_status status = FX_HIP(hipGetDevice, &current);
    if (status == FALX_OK && current != context->ordinal &&
        (status = FX_HIP(hipSetDevice, context->ordinal)) == FALX_OK)
        scope->previous = current;
    if (status == FALX_OK && relaxed && fx_hip.hipThreadExchangeStreamCaptureMode) {
        status = FX_HIP(hipThreadExchangeStreamCaptureMode, &scope->capture_mode);
        scope->relaxed = status == FALX_OK;
    }
    return status == FALX_OK ? FALX_OK : fx_hip_leave(scope, status);
}

falx_status fx_hip_leave(fx_hip_scope *scope, falx_status status)
{
    if (scope->relaxed)
        fx_hip.hipThreadExchangeStreamCaptureMode(&scope->capture_mode);
    if (scope->previous >= 0)
        fx_hip.hipSetDevice(scope->previous);
    fx_driver_leave();
    return status;
}
