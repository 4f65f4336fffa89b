/* Opens libcuda, translates its errors, and brackets calls into it. */
#include "backend/cuda/cuda_backend.h"

#include "base/system/dynlib.h"

#include <stdlib.h>

fx_cuda_driver fx_cuda;
int fx_cuda_version;

static falx_status bind_driver(void)
{
    static const char *const names[] = {"libcuda.so.1", NULL};
    static const fx_symbol symbols[] = {
#define SYMBOL(required, name, parameters) {#name, offsetof(fx_cuda_driver, name), required},
        FX_CUDA_FUNCTIONS(SYMBOL)
#undef SYMBOL
    };
    void *library;
    falx_status status = fx_dynlib_open(names, &library);
    if (status == FALX_ERROR_NOT_FOUND)
        return FX_FAIL(status, "%s; it comes with NVIDIA's driver", falx_last_error());
    FX_TRY(status);
    status = fx_dynlib_bind(library, names[0], symbols, FX_COUNT(symbols), &fx_cuda);
    if (status != FALX_OK)
        return FX_FAIL(status, "%s; falx needs a driver for CUDA 12.0 or later", falx_last_error());
    if (fx_cuda.cuEventElapsedTime_v2)
        fx_cuda.cuEventElapsedTime = fx_cuda.cuEventElapsedTime_v2;
    return FALX_OK;
}

falx_status fx_cuda_open_driver(void)
{
    FX_TRY(bind_driver());
    CUresult result = fx_cuda.cuInit(0);
    if (result == FX_CUDA_ERROR_STUB_LIBRARY)
        return FX_FAIL(FALX_ERROR_DRIVER, "libcuda.so.1 is the toolkit's stub, not a driver; take "
                                          "its folder off the library path");
    if (result == FX_CUDA_ERROR_NO_DEVICE) {
        const char *visible = getenv("CUDA_VISIBLE_DEVICES");
        return visible ? FX_FAIL(FALX_ERROR_NOT_FOUND,
                                 "the driver shows no GPU, with CUDA_VISIBLE_DEVICES='%s'", visible)
                       : FX_FAIL(FALX_ERROR_NOT_FOUND, "the driver shows no GPU");
    }
    /* Even "out of memory", as under `ulimit -v`, must take away only this back end. */
    if (fx_cuda_check(result, "cuInit") != FALX_OK)
        return FALX_ERROR_DRIVER;
    fx_guard_driver_at_exit();
    return FX_CUDA(cuDriverGetVersion, &fx_cuda_version);
}

static falx_status status_of(CUresult result)
{
    switch (result) {
    case FX_CUDA_ERROR_OUT_OF_MEMORY: return FALX_ERROR_OUT_OF_MEMORY;
    case FX_CUDA_ERROR_INVALID_IMAGE:
    case FX_CUDA_ERROR_NO_BINARY_FOR_GPU:
    case FX_CUDA_ERROR_INVALID_PTX:
    case FX_CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case FX_CUDA_ERROR_INVALID_SOURCE: return FALX_ERROR_BUILD;
    case FX_CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    case FX_CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE: return FALX_ERROR_ND_RANGE;
    case FX_CUDA_ERROR_NOT_SUPPORTED:
    case FX_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
    case FX_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT: return FALX_ERROR_FEATURE_NOT_SUPPORTED;
    /* After these the driver refuses all further work. */
    case FX_CUDA_ERROR_DEINITIALIZED:
    case FX_CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case FX_CUDA_ERROR_ECC_UNCORRECTABLE:
    case FX_CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case FX_CUDA_ERROR_CONTAINED:
    case FX_CUDA_ERROR_ILLEGAL_ADDRESS:
    case FX_CUDA_ERROR_LAUNCH_TIMEOUT:
    case FX_CUDA_ERROR_ASSERT:
    case FX_CUDA_ERROR_HARDWARE_STACK_ERROR:
    case FX_CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case FX_CUDA_ERROR_MISALIGNED_ADDRESS:
    case FX_CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case FX_CUDA_ERROR_INVALID_PC:
    case FX_CUDA_ERROR_LAUNCH_FAILED:
    case FX_CUDA_ERROR_TENSOR_MEMORY_LEAK: return FALX_ERROR_DEVICE_LOST;
    default: return FALX_ERROR_DRIVER;
    }
}

falx_status fx_cuda_fail(CUresult result, const char *call)
{
    const char *name = NULL, *meaning = NULL;
    fx_cuda.cuGetErrorName(result, &name);
    fx_cuda.cuGetErrorString(result, &meaning);
    name = name ? name : "an unknown error";
    meaning = meaning ? meaning : "no description";
    falx_status status = status_of(result);
    if (status == FALX_ERROR_DEVICE_LOST)
        return FX_FAIL(status,
                       "the CUDA device is lost: %s (%s); only a new process can use it again",
                       name, meaning);
    return FX_FAIL(status, "%s failed with %s (%d): %s", call, name, result, meaning);
}

FX_HOT falx_status fx_cuda_enter(CUcontext context, fx_cuda_scope *scope)
{
    *scope = (fx_cuda_scope){0};
    FX_TRY(fx_driver_enter());
    CUcontext current = NULL;
    falx_status status = FX_CUDA(cuCtxGetCurrent, &current);
    if (status == FALX_OK && context && current != context) {
        status = FX_CUDA(cuCtxPushCurrent_v2, context);
        scope->pushed = status == FALX_OK;
    }
    return status == FALX_OK ? FALX_OK : fx_cuda_leave(scope, status);
}

falx_status fx_cuda_enter_relaxed(CUcontext context, fx_cuda_scope *scope)
{
    FX_TRY(fx_cuda_enter(context, scope));
    scope->capture_mode = FX_CU_STREAM_CAPTURE_MODE_RELAXED;
    falx_status status = FX_CUDA(cuThreadExchangeStreamCaptureMode, &scope->capture_mode);
    scope->relaxed = status == FALX_OK;
    return status == FALX_OK ? FALX_OK : fx_cuda_leave(scope, status);
}

FX_HOT falx_status fx_cuda_leave(fx_cuda_scope *scope, falx_status status)
{
    CUcontext popped;
    if (scope->relaxed)
        fx_cuda.cuThreadExchangeStreamCaptureMode(&scope->capture_mode);
    if (scope->pushed)
        fx_cuda.cuCtxPopCurrent_v2(&popped);
    fx_driver_leave();
    return status;
}
