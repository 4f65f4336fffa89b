#include "core/context/device_context.h"

#include "core/signal/foreign.h"

#include <stdlib.h>

static void leave_again(fx_job *job);

static falx_status find_or_add(falx_device *device, fx_native_context *native, bool is_foreign,
                               fx_device_context **found)
{
    assert(fx_holds(&device->contexts_lock));
    fx_device_context *device_context = device->contexts;
    while (device_context && device_context->native != native)
        device_context = device_context->next;
    if (!device_context) {
        device_context = malloc(sizeof *device_context);
        if (!device_context)
            return FX_NO_MEMORY("a context");
        *device_context = (fx_device_context){
            .device = device,
            .backend = device->backend,
            .native = native,
            .embedded = {.lock = FX_MUTEX(EMBEDDED)},
            .foreign_context = {.devices = &device_context->device,
                                .device_count = 1,
                                .foreign = device_context},
            .leaving = {leave_again, FX_JOB_WAIT},
            .next = device->contexts,
        };
        fx_signal_pool_init(&device_context->signals, device->backend, native, is_foreign);
        fx_timekeeper_init(&device_context->timekeeper, &device_context->signals,
                           &device_context->foreign_context.refs);
        device->contexts = device_context;
    }
    *found = device_context;
    return FALX_OK;
}

static falx_status open_own(falx_device *device)
{
    fx_native_context *native;
    fx_device_context *device_context;
    FX_TRY(device->backend->context_open(device->desc, &native));
    FX_TRY(find_or_add(device, native, false, &device_context));
    fx_refs_add(&device_context->foreign_context.refs);
    atomic_store(&device->own_context, device_context);
    return FALX_OK;
}

falx_status fx_device_context_of_device(falx_device *device, fx_device_context **device_context)
{
    falx_status status = FALX_OK;
    if (!atomic_load(&device->own_context)) {
        fx_lock(&device->contexts_lock);
        if (!atomic_load(&device->own_context))
            status = open_own(device);
        fx_unlock(&device->contexts_lock);
    }
    *device_context = atomic_load(&device->own_context);
    return status;
}

falx_status fx_device_context_of_stream(falx_device *device, void *handle,
                                        fx_device_context **device_context, falx_context **context)
{
    fx_native_context *native;
    bool is_own = false;
    *context = NULL;
    fx_lock(&device->contexts_lock);
    falx_status status = device->backend->context_of(device->desc, handle, &native, &is_own);
    if (status == FALX_OK && !is_own &&
        (status = find_or_add(device, native, true, device_context)) == FALX_OK) {
        *context = &(*device_context)->foreign_context;
        falx_context_retain(*context);
        (*device_context)->is_entered = true;
    }
    fx_unlock(&device->contexts_lock);
    return status == FALX_OK && is_own ? fx_context_open(context, device, device_context) : status;
}

static void try_to_leave(fx_device_context *device_context)
{
    assert(fx_holds(&device_context->device->contexts_lock));
    /* Another thread may have adopted a stream of it since, or have left it too. */
    if (atomic_load(&device_context->foreign_context.refs) > 0 || !device_context->is_entered)
        return;
    if (device_context->embedded.release)
        device_context->embedded.release(&device_context->embedded);
    if (fx_signal_pool_settle(&device_context->signals)) {
        device_context->is_entered = false;
        if (device_context->backend->context_leave)
            device_context->backend->context_leave(device_context->native);
    } else if (!device_context->is_leaving) {
        device_context->is_leaving = true;
        fx_workers_post_in(&device_context->leaving, FX_LEAVE_RETRY_NS);
    }
}

static void leave_again(fx_job *job)
{
    fx_device_context *device_context = FX_CONTAINER(job, fx_device_context, leaving);
    fx_lock(&device_context->device->contexts_lock);
    device_context->is_leaving = false;
    try_to_leave(device_context);
    fx_unlock(&device_context->device->contexts_lock);
}

void fx_device_context_leave(fx_device_context *device_context)
{
    fx_lock(&device_context->device->contexts_lock);
    try_to_leave(device_context);
    fx_unlock(&device_context->device->contexts_lock);
}

bool fx_device_context_reaches(const fx_device_context *device_context,
                               const fx_device_context *owner, falx_memory_kind kind)
{
    const fx_backend *backend = device_context->backend;
    if (owner->device->info.platform == device_context->device->info.platform)
        return !backend->reaches || backend->reaches(device_context->native, owner->native, kind);
    return fx_device_context_host_can_use(owner, kind) &&
           (!backend->reaches || backend->reaches(device_context->native, NULL, kind));
}
