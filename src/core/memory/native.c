#include "core/memory/native.h"

#include "base/support/tuning.h"

#include <inttypes.h>

falx_status fx_native_check_request(const falx_device *device, falx_memory_kind kind, size_t bytes)
{
    const falx_device_info *info = &device->info;
    if ((unsigned)kind > FALX_MEMORY_SHARED)
        return FX_INVALID("%d is not a falx_memory_kind", (int)kind);
    falx_aspect needed = kind == FALX_MEMORY_HOST ? FALX_ASPECT_USM_HOST : FALX_ASPECT_USM_SHARED;
    if (kind != FALX_MEMORY_DEVICE && !falx_device_has(device, needed))
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "%s lacks the aspect %s; use FALX_MEMORY_DEVICE and copies", info->selector,
                       falx_aspect_name(needed));
    /* Drivers and Linux overcommit, and would fail only when the memory is touched. */
    bool is_bounded = kind == FALX_MEMORY_DEVICE || device->backend->runs_on_host;
    if (is_bounded && bytes > info->global_mem_size)
        return FX_FAIL(FALX_ERROR_OUT_OF_MEMORY,
                       "cannot allocate %zu bytes on %s, which has %" PRIu64 " in all", bytes,
                       info->selector, info->global_mem_size);
    return FALX_OK;
}

/* Beyond the alignment that back ends give, the allocation lies inside a larger one. */
static falx_status allocate(fx_allocation *allocation, size_t alignment)
{
    const fx_device_context *owner = allocation->device_context;
    size_t spare = alignment - fx_min(alignment, FX_MAX_ALIGNMENT), total;
    if (__builtin_add_overflow(allocation->bytes, spare, &total))
        return FX_FAIL(FALX_ERROR_OUT_OF_MEMORY, "no memory is that large");
    FX_TRY(owner->backend->allocate(owner->native, allocation->kind, total, &allocation->native));
    size_t offset = spare > 0 ? -(uintptr_t)allocation->native & (alignment - 1) : 0;
    allocation->start = (char *)allocation->native + offset;
    return FALX_OK;
}

falx_status fx_native_allocate(fx_allocation *allocation, size_t alignment)
{
    const fx_device_context *owner = allocation->device_context;
    falx_status status = allocate(allocation, alignment);
    if (status != FALX_OK)
        return FX_FAIL(status, "cannot allocate %zu bytes on %s: %s", allocation->bytes,
                       owner->device->info.selector, falx_last_error());
    status = fx_allocations_add(allocation);
    if (status != FALX_OK)
        owner->backend->free(owner->native, allocation->kind, allocation->native);
    return status;
}
