/* The events of a context, in pools that grow on demand. */
#include "backend/level_zero/level_zero_backend.h"

#include "base/threads/host_clock.h"
#include "base/threads/thread.h"

#include <stdlib.h>

typedef struct fx_ze_pool {
    struct fx_ze_pool *next;
    ze_event_pool_handle_t handle;
    uint64_t *stamps;
    size_t count;
    fx_ze_event events[FX_ZE_EVENTS_PER_POOL];
} fx_ze_pool;

static void destroy_pool(const fx_native_context *context, fx_ze_pool *pool)
{
    while (pool->count > 0)
        fx_ze.zeEventDestroy(pool->events[--pool->count].handle);
    if (pool->handle)
        fx_ze.zeEventPoolDestroy(pool->handle);
    if (pool->stamps)
        fx_ze.zeMemFree(context->handle, pool->stamps);
    free(pool);
}

static falx_status fill_pool(fx_native_context *context, fx_ze_pool *pool)
{
    const ze_event_pool_desc_t desc = {FX_ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                       .flags = FX_ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                       .count = FX_ZE_EVENTS_PER_POOL};
    ze_device_handle_t device = context->device->handle;
    ze_event_pool_handle_t handle;
    void *stamps;
    FX_TRY(FX_ZE(zeEventPoolCreate, context->handle, &desc, 1, &device, &handle));
    pool->handle = handle;
    FX_TRY(fx_ze_allocate(context, FALX_MEMORY_HOST, FX_ZE_EVENTS_PER_POOL * sizeof *pool->stamps,
                          &stamps));
    pool->stamps = stamps;
    for (; pool->count < FX_ZE_EVENTS_PER_POOL; pool->count++) {
        const ze_event_desc_t plain = {FX_ZE_STRUCTURE_TYPE_EVENT_DESC, NULL, (uint32_t)pool->count,
                                       FX_ZE_EVENT_SCOPE_FLAG_HOST, FX_ZE_EVENT_SCOPE_FLAG_HOST};
        fx_ze_event *event = &pool->events[pool->count];
        event->context = context;
        event->raw_ticks = &pool->stamps[pool->count];
        event->next = pool->count > 0 ? event - 1 : NULL;
        FX_TRY(FX_ZE(zeEventCreate, pool->handle, &plain, &event->handle));
    }
    return FALX_OK;
}

static falx_status add_pool(fx_native_context *context)
{
    fx_ze_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return FX_NO_MEMORY("an event");
    falx_status status = fill_pool(context, pool);
    if (status != FALX_OK) {
        destroy_pool(context, pool);
        return status;
    }
    fx_spin_lock(&context->events_lock);
    pool->next = context->pools;
    context->pools = pool;
    pool->events[0].next = context->free_events;
    context->free_events = &pool->events[pool->count - 1];
    fx_spin_unlock(&context->events_lock);
    return FALX_OK;
}

static fx_ze_event *take_free(fx_native_context *context)
{
    fx_spin_lock(&context->events_lock);
    fx_ze_event *event = context->free_events;
    if (event) {
        context->free_events = event->next;
        context->busy_events++;
    }
    fx_spin_unlock(&context->events_lock);
    return event;
}

falx_status fx_ze_event_acquire(fx_native_context *context, bool timed, fx_ze_event **acquired)
{
    fx_ze_event *event;
    while (!(event = take_free(context)))
        FX_TRY(add_pool(context));
    atomic_store(&event->refs, 1);
    falx_status status = event->was_used ? FX_ZE(zeEventHostReset, event->handle) : FALX_OK;
    if (status != FALX_OK) {
        fx_ze_event_release(event);
        return status;
    }
    event->was_used = true;
    event->next = NULL;
    event->is_timed = timed;
    if (timed) {
        event->has_ticks = false;
        atomic_store(&event->signalled_ns, 0);
        atomic_store(&event->pending_ns, fx_now());
        fx_spin_lock(&context->clock->lock);
        event->least_ticks = context->clock->latest_ticks;
        fx_spin_unlock(&context->clock->lock);
    }
    *acquired = event;
    return FALX_OK;
}

void fx_ze_event_release(fx_ze_event *event)
{
    if (!event || !fx_refs_drop(&event->refs))
        return;
    fx_native_context *context = event->context;
    fx_spin_lock(&context->events_lock);
    event->next = context->free_events;
    context->free_events = event;
    context->busy_events--;
    fx_spin_unlock(&context->events_lock);
}

static bool is_loss(ze_result_t result)
{
    return result == FX_ZE_RESULT_ERROR_DEVICE_LOST ||
           result == FX_ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET;
}

/* A query only reads the event's memory, so after a hang it says "not ready" for ever. */
static ze_result_t query(const fx_ze_event *event)
{
    fx_native_context *context = event->context;
    ze_result_t result = fx_ze.zeEventQueryStatus(event->handle);
    if (result != FX_ZE_RESULT_NOT_READY)
        return result;
    ze_result_t status = atomic_load(&context->loss);
    uint64_t now = fx_now(), due = atomic_load(&context->next_hang_check_ns);
    if (!is_loss(status) && now >= due &&
        atomic_compare_exchange_strong(&context->next_hang_check_ns, &due,
                                       now + FX_ZE_HANG_CHECK_NS))
        status = fx_ze.zeDeviceGetStatus(context->device->handle);
    return is_loss(status) ? status : result;
}

static falx_status look_at(fx_ze_event *event, bool blocks)
{
    uint64_t before = event->is_timed ? fx_now() : 0, none = 0;
    ze_result_t result =
        blocks ? fx_ze.zeEventHostSynchronize(event->handle, UINT64_MAX) : query(event);
    if (is_loss(result))
        atomic_store(&event->context->loss, result);
    if (result == FX_ZE_RESULT_NOT_READY) {
        if (event->is_timed)
            atomic_store(&event->pending_ns, before);
        return FALX_ERROR_TIMEOUT;
    }
    if (result == FX_ZE_RESULT_SUCCESS && event->is_timed)
        atomic_compare_exchange_strong(&event->signalled_ns, &none, fx_now());
    return fx_ze_check(result, "waiting for the GPU");
}

/* Library threads poll, as they must leave a core free and let the process exit. */
falx_status fx_ze_event_await(fx_ze_event *event, uint64_t deadline)
{
    bool blocks = deadline == FX_FOREVER && !fx_on_library_thread;
    fx_backoff backoff = fx_backoff_begin(deadline);
    falx_status status = FX_ZE_GUARDED(look_at(event, blocks));
    while (status == FALX_ERROR_TIMEOUT && fx_backoff_pause(&backoff))
        status = FX_ZE_GUARDED(look_at(event, blocks));
    return status;
}

bool fx_ze_events_destroy(fx_native_context *context)
{
    if (fx_exiting() || fx_driver_enter() != FALX_OK)
        return false;
    fx_spin_lock(&context->events_lock);
    bool are_idle = context->busy_events == 0;
    fx_ze_pool *pools = are_idle ? context->pools : NULL;
    if (are_idle) {
        context->pools = NULL;
        context->free_events = NULL;
    }
    fx_spin_unlock(&context->events_lock);
    for (fx_ze_pool *next; pools; pools = next) {
        next = pools->next;
        destroy_pool(context, pools);
    }
    fx_driver_leave();
    return are_idle;
}

const void *fx_ze_events_memory(fx_native_context *context)
{
    fx_spin_lock(&context->events_lock);
    const void *memory = context->pools ? context->pools->stamps : NULL;
    fx_spin_unlock(&context->events_lock);
    return memory;
}
