/* Allocating and freeing at once, and what is known of memory. */
#include "core/memory/native.h"
#include "core/memory/pool.h"
#include "core/memory/quarantine.h"
#include "core/memory/sharing.h"

static falx_status add_allocation(falx_context *context, falx_device *device, falx_memory_kind kind,
                                  size_t alignment, size_t bytes, void **pointer)
{
    fx_device_context *device_context;
    FX_TRY(fx_native_check_request(device, kind, bytes));
    FX_TRY(fx_context_open(&context, device, &device_context));
    fx_allocation allocation = {NULL, bytes, kind, context, device_context};
    if (bytes > 0) {
        fx_message saved;
        fx_error_save(&saved);
        falx_status status = fx_native_allocate(&allocation, alignment);
        if (status == FALX_ERROR_OUT_OF_MEMORY &&
            (fx_quarantine_empty() || fx_pools_make_room(device_context)))
            status = fx_native_allocate(&allocation, alignment);
        FX_TRY(fx_error_restore(&saved, status));
        falx_context_retain(context);
    }
    *pointer = allocation.start;
    return FALX_OK;
}

falx_status falx_malloc(falx_context *context, falx_device *device, falx_memory_kind kind,
                        size_t bytes, void **pointer)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(pointer);
    return add_allocation(context, device, kind, 0, bytes, pointer);
}

falx_status falx_malloc_aligned(falx_context *context, falx_device *device, falx_memory_kind kind,
                                size_t alignment, size_t bytes, void **pointer)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(pointer);
    if (alignment > 0 && !fx_is_power_of_two(alignment))
        return FX_INVALID("an alignment is 0 or a power of two, not %zu", alignment);
    return add_allocation(context, device, kind, alignment, bytes, pointer);
}

falx_status falx_free(falx_context *context, void *pointer)
{
    FX_ENTER();
    if (!pointer)
        return FALX_OK;
    if (!context)
        return FX_INVALID("%s: 'context' must not be NULL; falx_queue_context and "
                          "falx_platform_default_context give the default one",
                          __func__);
    /* Removed first, as another thread may get the same address as soon as it is free. */
    fx_allocation allocation;
    FX_TRY(fx_allocations_take(context, pointer, false, &allocation));
    if (allocation.block) {
        fx_block_release(allocation.block);
        return FALX_OK;
    }
    if (allocation.is_exported)
        fx_sharing_end(&allocation);
    fx_device_context *device_context = allocation.device_context;
    falx_status status = fx_quarantine_keep(&allocation)
                             ? FALX_OK
                             : device_context->backend->free(device_context->native,
                                                             allocation.kind, allocation.native);
    /* A lost device has taken its memory with it. */
    if (status == FALX_OK || status == FALX_ERROR_DEVICE_LOST ||
        fx_allocations_add(&allocation) != FALX_OK)
        falx_context_release(context);
    return status;
}

falx_status falx_free_blocking(falx_context *context, void *pointer)
{
    FX_ENTER();
    fx_allocation found;
    if (pointer && fx_allocations_find(pointer, &found) &&
        found.device_context->backend->context_sync)
        FX_TRY(found.device_context->backend->context_sync(found.device_context->native));
    return falx_free(context, pointer);
}

static falx_device *find_foreign_memory(const falx_context *context, const void *pointer,
                                        falx_memory_kind *kind)
{
    const fx_backend *backend = context->devices[0]->backend;
    size_t native_index;
    if (!backend->describe_pointer || !backend->describe_pointer(pointer, kind, &native_index))
        return NULL;
    for (size_t i = 0; i < context->device_count; i++)
        if (context->devices[i]->info.native_index == native_index)
            return context->devices[i];
    return NULL;
}

falx_status falx_pointer_query(falx_context *context, const void *pointer, falx_memory_kind *kind,
                               falx_device **device)
{
    FX_ENTER();
    FX_REQUIRE(context);
    FX_REQUIRE(kind);
    FX_REQUIRE(device);
    fx_allocation found;
    falx_device *owner = NULL;
    if (!fx_allocations_find(pointer, &found))
        owner = find_foreign_memory(context, pointer, &found.kind);
    else if (found.context == context)
        owner = found.device_context->device;
    if (!owner)
        return FX_FAIL(FALX_ERROR_NOT_FOUND, "%p is in no allocation of this context", pointer);
    *kind = found.kind;
    *device = owner;
    return FALX_OK;
}

falx_status falx_device_free_memory(falx_device *device, uint64_t *bytes)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(bytes);
    if (!falx_device_has(device, FALX_ASPECT_FREE_MEMORY))
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "%s lacks the aspect free_memory: its driver tells only the total",
                       device->info.selector);
    fx_device_context *device_context;
    FX_TRY(fx_device_context_of_device(device, &device_context));
    return device->backend->count_free_bytes(device_context->native, bytes);
}
