/* falx's own context, which is one for each driver, and those of adopted lists. */
#include "backend/level_zero/level_zero_backend.h"

/* Guards the foreign contexts, and the making of each driver's own. */
static fx_mutex lock = FX_MUTEX(LEAF);
static fx_native_context *foreign;
static fx_arena foreign_memory;

falx_status fx_ze_context_open(const fx_device_desc *desc, fx_native_context **context)
{
    const ze_context_desc_t plain = {FX_ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    fx_ze_device *device = desc->native;
    fx_ze_driver *driver = device->driver;
    ze_context_handle_t handle;
    falx_status status = FALX_OK;
    fx_lock(&lock);
    if (!driver->context && (status = FX_ZE_GUARDED(FX_ZE(zeContextCreate, driver->handle, &plain,
                                                          &handle))) == FALX_OK)
        driver->context = handle;
    if (!device->own.handle)
        device->own.handle = driver->context;
    fx_unlock(&lock);
    *context = &device->own;
    return status;
}

/* A device has one timer for all contexts. */
falx_status fx_ze_clock_stream_create(fx_native_context *context, fx_stream **created)
{
    fx_native_context *own;
    FX_TRY(fx_ze_context_open(context->device->desc, &own));
    return fx_ze_stream_create(own, created);
}

static falx_status ask_owners(const fx_ze_device *device, ze_command_list_handle_t list,
                              ze_context_handle_t *context)
{
    ze_device_handle_t owner;
    uint8_t is_immediate;
    if (!fx_ze.zeCommandListGetContextHandle || !fx_ze.zeCommandListGetDeviceHandle ||
        !fx_ze.zeCommandListIsImmediate || device->driver->version < FX_ZE_VERSION(1, 9))
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "adopting a command list needs a loader and a driver for Level Zero 1.9, "
                       "which can tell its context; upgrade them, or use falx_queue_get_native");
    FX_TRY(FX_ZE(zeCommandListIsImmediate, list, &is_immediate));
    FX_TRY(FX_ZE(zeCommandListGetDeviceHandle, list, &owner));
    if (!is_immediate)
        return FX_INVALID("the command list is not immediate, so it cannot be a queue");
    if (owner != device->handle)
        return FX_INVALID("the command list belongs to another device; adopt it on its own");
    return FX_ZE(zeCommandListGetContextHandle, list, context);
}

static falx_status identify(const fx_native_context *context, const void *memory, uint64_t *id)
{
    ze_memory_allocation_properties_t found = {FX_ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    ze_result_t result = fx_ze.zeMemGetAllocProperties(context->handle, memory, &found, NULL);
    *id = found.id;
    return result == FX_ZE_RESULT_SUCCESS && found.type == FX_ZE_MEMORY_TYPE_HOST
               ? FALX_OK
               : FALX_ERROR_NOT_FOUND;
}

/* The handle may be that of a new context by now. The objects that were left are still there only
 * if their memory is. */
static bool can_resume(fx_native_context *context)
{
    uint64_t id = 0;
    if (context->witness && (FX_ZE_GUARDED(identify(context, context->witness, &id)) != FALX_OK ||
                             id != context->witness_id))
        return false;
    context->witness = NULL;
    return true;
}

/* Nothing touches its objects again. */
static void abandon(const fx_native_context *context)
{
    assert(fx_holds(&lock));
    fx_native_context **link = &foreign;
    while (*link && *link != context)
        link = &(*link)->next;
    if (*link)
        *link = context->next;
}

static fx_native_context *find_or_add(fx_ze_device *device, ze_context_handle_t handle)
{
    assert(fx_holds(&lock));
    fx_native_context *found = foreign;
    while (found && (found->handle != handle || found->device != device))
        found = found->next;
    if (found && can_resume(found))
        return found;
    abandon(found);
    if ((found = fx_arena_array(&foreign_memory, 1, sizeof *found))) {
        *found = (fx_native_context){device, handle, &device->clock,
                                     .streams_lock = FX_MUTEX(STREAM_LIST), .next = foreign};
        foreign = found;
    }
    return found;
}

falx_status fx_ze_context_of(const fx_device_desc *desc, void *handle, fx_native_context **context,
                             bool *is_own)
{
    fx_ze_device *device = desc->native;
    ze_context_handle_t owner;
    if (!handle)
        return FX_INVALID("Level Zero has no default queue; pass an immediate command list");
    if ((*is_own = fx_ze_owns_list(&device->own, handle)))
        return FALX_OK;
    FX_TRY(FX_ZE_GUARDED(ask_owners(device, handle, &owner)));

    fx_lock(&lock);
    *is_own = owner == device->driver->context;
    *context = *is_own ? &device->own : find_or_add(device, owner);
    fx_unlock(&lock);
    return *context ? FALX_OK : FX_NO_MEMORY("a context");
}

/* An emptied entry serves any later context at the same address. What the device still uses cannot
 * be destroyed, and lies untouched until the context is adopted again. */
void fx_ze_context_leave(fx_native_context *context)
{
    fx_ze_sweep_streams(context, false);
    if (fx_ze_events_destroy(context) && !context->closed_streams)
        return;
    const void *memory = fx_ze_events_memory(context);
    fx_lock(&lock);
    if (memory && !fx_exiting() &&
        FX_ZE_GUARDED(identify(context, memory, &context->witness_id)) == FALX_OK)
        context->witness = memory;
    else
        abandon(context);
    fx_unlock(&lock);
}
