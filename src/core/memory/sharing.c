#include "core/memory/sharing.h"

#include "core/context/ipc_handle.h"

#include <stdlib.h>

/* An allocation that this process has exported, or has opened. */
typedef struct share {
    struct share *next;
    fx_allocation allocation;
    fx_ipc_handle handle;
    size_t opens;
} share;

static fx_mutex lock = FX_MUTEX(SHARES); /* guards the list, and is held across its changes */
static share *shares;

static share **find_start(const void *start)
{
    share **link = &shares;
    while (*link && (*link)->allocation.start != start)
        link = &(*link)->next;
    return link;
}

static void erase(share **link)
{
    share *erased = *link;
    *link = erased->next;
    free(erased);
}

static size_t native_bytes(const fx_ipc_handle *handle)
{
    return handle->memory.offset + handle->memory.bytes;
}

static falx_status check_aspect(const falx_device *device)
{
    if (!falx_device_has(device, FALX_ASPECT_IPC_MEMORY))
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "%s lacks the aspect ipc_memory; copy the data through the host",
                       device->info.selector);
    return FALX_OK;
}

static falx_status find_exportable(const falx_context *context, const void *pointer,
                                   fx_allocation *found)
{
    if (!fx_allocations_find(pointer, found) || found->context != context ||
        found->start != pointer)
        return FX_INVALID("cannot export %p: no allocation of this context starts there", pointer);
    FX_TRY(check_aspect(found->device_context->device));
    if (found->is_opened)
        return FX_INVALID("%p was opened from a handle; pass that handle on", pointer);
    if (found->kind != FALX_MEMORY_DEVICE || found->block)
        return FX_INVALID("cannot export %p: only device memory from no pool can be shared",
                          pointer);
    return FALX_OK;
}

static falx_status export_once(const fx_allocation *allocation, falx_ipc_handle *handle)
{
    share **link = find_start(allocation->start);
    if (!*link) {
        const fx_device_context *owner = allocation->device_context;
        uint64_t id;
        FX_TRY(fx_random_id(&id));
        share *made = calloc(1, sizeof *made);
        if (!made)
            return FX_NO_MEMORY("sharing memory");
        fx_ipc_handle *own = &made->handle;
        own->kind = FX_IPC_MEMORY;
        own->memory.id = id;
        own->memory.backend = owner->device->info.platform->info.backend;
        own->memory.bytes = allocation->bytes;
        own->memory.offset = (size_t)((char *)allocation->start - (char *)allocation->native);
        falx_status status = owner->backend->memory_export(owner->native, allocation->native,
                                                           native_bytes(own), &own->memory.native);
        if (status != FALX_OK) {
            free(made);
            return status;
        }
        made->allocation = *allocation;
        fx_allocations_mark_exported(allocation->start);
        *link = made;
    }
    fx_ipc_handle_write(&(*link)->handle, handle);
    return FALX_OK;
}

falx_status falx_memory_export(falx_context *context, void *pointer, falx_ipc_handle *handle)
{
    FX_ENTER();
    FX_REQUIRE(context);
    FX_REQUIRE(pointer);
    FX_REQUIRE(handle);
    fx_allocation found;
    FX_TRY(find_exportable(context, pointer, &found));
    const fx_device_context *owner = found.device_context;
    if (!found.is_exported && owner->backend->context_sync)
        FX_TRY(owner->backend->context_sync(owner->native));
    fx_lock(&lock);
    falx_status status = export_once(&found, handle);
    fx_unlock(&lock);
    return status;
}

void fx_sharing_end(const fx_allocation *allocation)
{
    const fx_backend *backend = allocation->device_context->backend;
    fx_lock(&lock);
    share **link = find_start(allocation->start);
    if (*link) {
        const fx_ipc_handle *handle = &(*link)->handle;
        if (backend->memory_withdraw)
            backend->memory_withdraw(allocation->native, native_bytes(handle),
                                     &handle->memory.native);
        erase(link);
    }
    fx_unlock(&lock);
}

static falx_status map(share *made)
{
    fx_allocation *allocation = &made->allocation;
    const fx_device_context *owner = allocation->device_context;
    size_t bytes = native_bytes(&made->handle);
    FX_TRY(owner->backend->memory_open(owner->native, &made->handle.memory.native, bytes,
                                       &allocation->native));
    allocation->start = (char *)allocation->native + made->handle.memory.offset;
    falx_status status = fx_allocations_add(allocation);
    if (status != FALX_OK)
        owner->backend->memory_close(owner->native, allocation->native, bytes);
    return status;
}

/* Drivers refuse to open memory twice in a process, or in the one that has it. */
static falx_status open_once(const share *wanted, void **pointer)
{
    share *found = shares;
    while (found && found->handle.memory.id != wanted->handle.memory.id)
        found = found->next;
    if (!found) {
        if (!(found = malloc(sizeof *found)))
            return FX_NO_MEMORY("sharing memory");
        *found = *wanted;
        falx_status status = map(found);
        if (status != FALX_OK) {
            free(found);
            return status;
        }
        falx_context_retain(found->allocation.context);
        found->next = shares;
        shares = found;
    }
    found->opens++;
    *pointer = found->allocation.start;
    return FALX_OK;
}

falx_status falx_memory_open(falx_context *context, falx_device *device,
                             const falx_ipc_handle *handle, void **pointer)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(handle);
    FX_REQUIRE(pointer);
    share wanted = {0};
    FX_TRY(check_aspect(device));
    FX_TRY(fx_ipc_handle_read(handle, FX_IPC_MEMORY, &wanted.handle));
    if (wanted.handle.memory.backend != device->info.platform->info.backend)
        return FX_INVALID("the handle is of another back end's memory; open it on the kind of "
                          "device that it was allocated on, not on %s",
                          device->info.selector);
    fx_device_context *owner;
    FX_TRY(fx_context_open(&context, device, &owner));
    wanted.allocation = (fx_allocation){
        NULL, wanted.handle.memory.bytes, FALX_MEMORY_DEVICE, context, owner, .is_opened = true};
    fx_lock(&lock);
    falx_status status = open_once(&wanted, pointer);
    fx_unlock(&lock);
    return status;
}

/* Gives the context whose reference is to go, or NULL. */
static falx_status close_once(const void *pointer, falx_context **released)
{
    share **link = find_start(pointer), *found = *link;
    if (!found || found->opens == 0)
        return FX_INVALID("cannot close %p: it was not opened from a handle, or is already closed",
                          pointer);
    const fx_allocation *allocation = &found->allocation;
    if (--found->opens > 0 || !allocation->is_opened)
        return FALX_OK;
    const fx_device_context *owner = allocation->device_context;
    fx_allocations_forget(pointer);
    falx_status status = owner->backend->memory_close(owner->native, allocation->native,
                                                      native_bytes(&found->handle));
    *released = allocation->context;
    erase(link);
    return status;
}

falx_status falx_memory_close(void *pointer)
{
    FX_ENTER();
    if (!pointer)
        return FALX_OK;
    falx_context *released = NULL;
    fx_lock(&lock);
    falx_status status = close_once(pointer, &released);
    fx_unlock(&lock);
    falx_context_release(released);
    return status;
}
