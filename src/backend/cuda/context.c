/* The CUDA contexts that falx works in: primary ones, and those of adopted streams. */
#include "backend/cuda/cuda_backend.h"
#include "base/threads/lock.h"

#include <stdlib.h>

static fx_mutex contexts_lock = FX_MUTEX(LEAF); /* guards the list */
static fx_native_context *contexts;

static size_t count_sms(CUcontext handle, const fx_device_desc *device)
{
    struct fx_cuda_resource resource = {0};
    bool known = fx_cuda.cuCtxGetDevResource &&
                 fx_cuda.cuCtxGetDevResource(handle, &resource, FX_CU_DEV_RESOURCE_TYPE_SM) ==
                     FX_CUDA_SUCCESS;
    return known && resource.sm_count > 0 ? resource.sm_count : device->info.num_compute_units;
}

static falx_status find_or_add(const fx_device_desc *device, CUcontext handle,
                               fx_native_context **found)
{
    unsigned long long id;
    FX_TRY(FX_CUDA(cuCtxGetId, handle, &id));
    fx_lock(&contexts_lock);
    fx_native_context *context = contexts;
    while (context && (context->id != id || context->handle != handle))
        context = context->next;
    if (!context && (context = malloc(sizeof *context))) {
        *context = (fx_native_context){.handle = handle,
                                       .id = id,
                                       .device = device,
                                       .sm_count = count_sms(handle, device),
                                       .next = contexts};
        contexts = context;
    }
    fx_unlock(&contexts_lock);
    *found = context;
    return context ? FALX_OK : FX_NO_MEMORY("a context");
}

static falx_status retain_primary(const fx_device_desc *device, fx_native_context **context)
{
    CUdevice handle;
    CUcontext primary;
    FX_TRY(FX_CUDA(cuDeviceGet, &handle, (int)device->info.native_index));
    FX_TRY(FX_CUDA(cuDevicePrimaryCtxRetain, &primary, handle));
    return find_or_add(device, primary, context);
}

falx_status fx_cuda_context_open(const fx_device_desc *device, fx_native_context **context)
{
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter_relaxed(NULL, &scope));
    return fx_cuda_leave(&scope, retain_primary(device, context));
}

/* An inactive primary context is not opened just to compare it. */
static falx_status is_primary(CUdevice device, CUcontext context, bool *answer)
{
    unsigned flags;
    int active;
    CUcontext primary = NULL;
    FX_TRY(FX_CUDA(cuDevicePrimaryCtxGetState, device, &flags, &active));
    if (active) {
        FX_TRY(FX_CUDA(cuDevicePrimaryCtxRetain, &primary, device));
        fx_cuda.cuDevicePrimaryCtxRelease_v2(device);
    }
    *answer = primary == context;
    return FALX_OK;
}

/* With `owner` current. */
static falx_status identify(const fx_device_desc *device, CUcontext owner,
                            fx_native_context **context, bool *is_own)
{
    CUdevice expected, actual;
    FX_TRY(FX_CUDA(cuDeviceGet, &expected, (int)device->info.native_index));
    FX_TRY(FX_CUDA(cuCtxGetDevice, &actual));
    if (actual != expected)
        return FX_INVALID("the stream belongs to cuda:%d, not to cuda:%zu; adopt it on that device",
                          actual, device->info.native_index);
    FX_TRY(is_primary(actual, owner, is_own));
    return *is_own ? FALX_OK : find_or_add(device, owner, context);
}

falx_status fx_cuda_context_of(const fx_device_desc *device, void *handle,
                               fx_native_context **context, bool *is_own)
{
    if ((uintptr_t)handle == FX_CUDA_PER_THREAD_STREAM)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "CU_STREAM_PER_THREAD is another stream on every thread, so it cannot be a "
                       "queue; adopt a stream that was created, or NULL");
    *is_own = fx_cuda_is_default_stream(handle);
    if (*is_own)
        return FALX_OK;

    CUcontext owner;
    fx_cuda_scope scope;
    FX_TRY(FX_CUDA(cuStreamGetCtx, handle, &owner));
    FX_TRY(fx_cuda_enter_relaxed(owner, &scope));
    return fx_cuda_leave(&scope, identify(device, owner, context, is_own));
}
