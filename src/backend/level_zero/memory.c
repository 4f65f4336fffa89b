#include "backend/level_zero/level_zero_backend.h"

#include "base/support/tuning.h"

static falx_status allocate(const fx_native_context *context, falx_memory_kind kind, size_t bytes,
                            void **pointer)
{
    const fx_ze_device *device = context->device;
    ze_relaxed_allocation_limits_exp_desc_t beyond_limit = {
        FX_ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
        .flags = FX_ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    void *more = bytes > device->largest_allocation && device->driver->lifts_allocation_limit
                     ? &beyond_limit
                     : NULL;
    ze_host_mem_alloc_desc_t on_host = {FX_ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                        kind == FALX_MEMORY_HOST ? more : NULL};
    ze_device_mem_alloc_desc_t on_device = {FX_ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, more};
    if (kind == FALX_MEMORY_HOST)
        return FX_ZE(zeMemAllocHost, context->handle, &on_host, bytes, FX_MAX_ALIGNMENT, pointer);
    if (kind == FALX_MEMORY_DEVICE)
        return FX_ZE(zeMemAllocDevice, context->handle, &on_device, bytes, FX_MAX_ALIGNMENT,
                     device->handle, pointer);
    return FX_ZE(zeMemAllocShared, context->handle, &on_device, &on_host, bytes, FX_MAX_ALIGNMENT,
                 device->handle, pointer);
}

falx_status fx_ze_allocate(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                           void **pointer)
{
    return FX_ZE_GUARDED(allocate(context, kind, bytes, pointer));
}

falx_status fx_ze_free(fx_native_context *context, falx_memory_kind kind, void *pointer)
{
    (void)kind;
    fx_ze_sweep_streams(context, true);
    return fx_exiting() ? FALX_OK : FX_ZE_GUARDED(FX_ZE(zeMemFree, context->handle, pointer));
}

bool fx_ze_reaches(const fx_native_context *context, const fx_native_context *owner,
                   falx_memory_kind kind)
{
    uint8_t is_peer = false;
    if (!owner || owner->handle != context->handle)
        return false;
    if (kind == FALX_MEMORY_HOST || owner->device->card == context->device->card)
        return true;
    fx_ze.zeDeviceCanAccessPeer(context->device->handle, owner->device->handle, &is_peer);
    return is_peer;
}
