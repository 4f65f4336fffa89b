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
    fx_ze_record records[FX_ZE_EVENTS_PER_POOL];
} fx_ze_pool;

static void destroy_pool(const fx_native_context *context, fx_ze_pool *pool)
{
    while (pool->count > 0)
        fx_ze.zeEventDestroy(pool->records[--pool->count].event);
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
        const ze_event_desc_t event = {FX_ZE_STRUCTURE_TYPE_EVENT_DESC, NULL, (uint32_t)pool->count,
                                       FX_ZE_EVENT_SCOPE_FLAG_HOST, FX_ZE_EVENT_SCOPE_FLAG_HOST};
        fx_ze_record *record = &pool->records[pool->count];
        record->context = context;
        record->raw_ticks = &pool->stamps[pool->count];
        record->next = pool->count > 0 ? record - 1 : NULL;
        FX_TRY(FX_ZE(zeEventCreate, pool->handle, &event, &record->event));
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
    fx_spin_lock(&context->records_lock);
    pool->next = context->pools;
    context->pools = pool;
    pool->records[0].next = context->free_records;
    context->free_records = &pool->records[pool->count - 1];
    fx_spin_unlock(&context->records_lock);
    return FALX_OK;
}

static fx_ze_record *take_free(fx_native_context *context)
{
    fx_spin_lock(&context->records_lock);
    fx_ze_record *record = context->free_records;
    if (record) {
        context->free_records = record->next;
        context->busy_records++;
    }
    fx_spin_unlock(&context->records_lock);
    return record;
}

falx_status fx_ze_record_acquire(fx_native_context *context, bool timed, fx_ze_record **acquired)
{
    fx_ze_record *record;
    while (!(record = take_free(context)))
        FX_TRY(add_pool(context));
    atomic_store(&record->refs, 1);
    falx_status status = record->was_used ? FX_ZE(zeEventHostReset, record->event) : FALX_OK;
    if (status != FALX_OK) {
        fx_ze_record_release(record);
        return status;
    }
    record->was_used = true;
    record->next = NULL;
    record->is_timed = timed;
    if (timed) {
        record->has_ticks = false;
        atomic_store(&record->signalled_ns, 0);
        atomic_store(&record->pending_ns, fx_now());
        fx_spin_lock(&context->clock.lock);
        record->least_ticks = context->clock.latest_ticks;
        fx_spin_unlock(&context->clock.lock);
    }
    *acquired = record;
    return FALX_OK;
}

void fx_ze_record_release(fx_ze_record *record)
{
    if (!record || !fx_refs_drop(&record->refs))
        return;
    fx_native_context *context = record->context;
    fx_spin_lock(&context->records_lock);
    record->next = context->free_records;
    context->free_records = record;
    context->busy_records--;
    fx_spin_unlock(&context->records_lock);
}

static falx_status look_at(fx_ze_record *record, bool blocks)
{
    uint64_t before = record->is_timed ? fx_now() : 0, none = 0;
    ze_result_t result = blocks ? fx_ze.zeEventHostSynchronize(record->event, UINT64_MAX)
                                : fx_ze.zeEventQueryStatus(record->event);
    if (result == FX_ZE_RESULT_NOT_READY) {
        if (record->is_timed)
            atomic_store(&record->pending_ns, before);
        return FALX_ERROR_TIMEOUT;
    }
    if (result == FX_ZE_RESULT_SUCCESS && record->is_timed)
        atomic_compare_exchange_strong(&record->signalled_ns, &none, fx_now());
    return fx_ze_check(result, "waiting for the GPU");
}

/* Library threads poll, as they must leave a core free and let the process exit. */
falx_status fx_ze_record_await(fx_ze_record *record, uint64_t deadline)
{
    bool blocks = deadline == FX_FOREVER && !fx_on_library_thread;
    fx_backoff backoff = fx_backoff_begin(deadline);
    falx_status status = FX_ZE_GUARDED(look_at(record, blocks));
    while (status == FALX_ERROR_TIMEOUT && fx_backoff_pause(&backoff))
        status = FX_ZE_GUARDED(look_at(record, blocks));
    return status;
}

bool fx_ze_records_destroy(fx_native_context *context)
{
    if (fx_exiting() || fx_driver_enter() != FALX_OK)
        return false;
    fx_spin_lock(&context->records_lock);
    bool are_idle = context->busy_records == 0;
    fx_ze_pool *pools = are_idle ? context->pools : NULL;
    if (are_idle) {
        context->pools = NULL;
        context->free_records = NULL;
    }
    fx_spin_unlock(&context->records_lock);
    for (fx_ze_pool *next; pools; pools = next) {
        next = pools->next;
        destroy_pool(context, pools);
    }
    fx_driver_leave();
    return are_idle;
}
