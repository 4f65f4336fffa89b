#include "backend/hip/hip_backend.h"

static falx_status allocate(falx_memory_kind kind, size_t bytes, void **pointer)
{
    const unsigned pinned =
        FX_hipHostMallocPortable | FX_hipHostMallocMapped | FX_hipHostMallocCoherent;
    if (kind == FALX_MEMORY_HOST)
        return FX_HIP(hipHostMalloc, pointer, bytes, pinned);
    return kind == FALX_MEMORY_DEVICE
               ? FX_HIP(hipMalloc, pointer, bytes)
               : FX_HIP(hipMallocManaged, pointer, bytes, FX_hipMemAttachGlobal);
}

falx_status fx_hip_allocate(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                            void **pointer)
{
    return FX_HIP_WITHIN(context, allocate(kind, bytes, pointer));
}

static falx_status deallocate(fx_native_context *context, falx_memory_kind kind, void *pointer)
{
    fx_hip_free_seeds(context);
    fx_hip_unload_closed_modules(context);
    return kind == FALX_MEMORY_HOST ? FX_HIP(hipHostFree, pointer) : FX_HIP(hipFree, pointer);
}

falx_status fx_hip_free(fx_native_context *context, falx_memory_kind kind, void *pointer)
{
    return FX_HIP_WITHIN(context, deallocate(context, kind, pointer));
}

/* For plain memory ROCm 5 fails, and later releases give no device pointer. */
bool fx_hip_describe_pointer(const void *pointer, falx_memory_kind *kind, size_t *native_index)
{
    struct fx_hip_pointer_attributes found = {0};
    if (fx_hip.hipPointerGetAttributes(&found, pointer) != FX_hipSuccess) {
        fx_hip_clear_error();
        return false;
    }
    if (!found.devicePointer || found.device < 0)
        return false;
    *kind = found.isManaged     ? FALX_MEMORY_SHARED
            : found.hostPointer ? FALX_MEMORY_HOST
                                : FALX_MEMORY_DEVICE;
    *native_index = (size_t)found.device;
    return true;
}

/* hipDeviceSynchronize would spoil every stream capture in the process. A free waits as well, and
 * the relaxed mode allows it. */
bool fx_hip_await_device(void)
{
    void *byte;
    if (fx_hip.hipMalloc(&byte, 1) == FX_hipSuccess && fx_hip.hipFree(byte) == FX_hipSuccess)
        return true;
    fx_hip_clear_error();
    return false;
}
