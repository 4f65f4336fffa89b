/* A buffer's memory on the host and on devices, and migrations between them. */
#include "core/buffer/buffer.h"

#include "base/system/memory.h"
#include "base/threads/host_clock.h"
#include "core/memory/pool.h"
#include "core/queue/streams.h"

#include <stdlib.h>
#include <string.h>

static falx_status provide_host(falx_buffer *buffer)
{
    fx_replica *host = &buffer->replicas[FX_ON_HOST];
    if (host->start)
        return FALX_OK;
    void *start;
    FX_TRY(fx_allocate_array(buffer->bytes, FX_MAX_ALIGNMENT, &start));
    host->start = start;
    buffer->owns_host = true;
    return FALX_OK;
}

/* From the device's pool, so that a buffer in a loop costs the driver nothing. */
static falx_status add_device_replica(falx_buffer *buffer, fx_device_context *owner)
{
    if (buffer->replica_count == FX_MOST_REPLICAS)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "a buffer can be used on %d devices at most; make another for the rest",
                       FX_MOST_REPLICAS - FX_FIRST_DEVICE_REPLICA);
    fx_replica *larger = reallocarray(buffer->replicas, buffer->replica_count + 1, sizeof *larger);
    if (!larger)
        return FX_NO_MEMORY("a buffer");
    buffer->replicas = larger;
    fx_request request = {&owner->foreign_context, buffer->bytes};
    if (!owner->signals.is_foreign)
        FX_TRY(falx_platform_default_context(owner->device->info.platform, &request.context));
    falx_pool *pool;
    fx_block *block;
    FX_TRY(fx_pool_default(owner, FALX_MEMORY_DEVICE, &pool));
    FX_TRY(fx_pool_allocate(pool, &request, &block));
    falx_status status = block->freed ? fx_signal_wait(block->freed, FX_FOREVER) : FALX_OK;
    if (fx_failure_spreads(status)) {
        fx_block_release(block);
        return status;
    }
    fx_allocations_lend(block->start, request.context, buffer->bytes);
    larger[buffer->replica_count++] = (fx_replica){block->start, owner, request.context};
    return FALX_OK;
}

falx_status fx_replica_for(falx_buffer *buffer, const falx_queue *queue, uint32_t mode,
                           size_t *replica)
{
    buffer->may_change |= (mode & FALX_ACCESS_WRITE) != 0;
    if (queue && !queue->backend->runs_on_host && !(mode & FALX_ACCESS_ON_HOST)) {
        for (*replica = FX_FIRST_DEVICE_REPLICA; *replica < buffer->replica_count; ++*replica)
            if (buffer->replicas[*replica].owner == queue->device_context)
                return FALX_OK;
        return add_device_replica(buffer, queue->device_context);
    }
    if (buffer->replicas[FX_IN_SOURCE].start && !buffer->may_change) {
        *replica = FX_IN_SOURCE;
        return FALX_OK;
    }
    *replica = FX_ON_HOST;
    buffer->host_changed |= buffer->may_change;
    return provide_host(buffer);
}

/* Migrations have a queue of their own: behind a user's command they would hold up other queues. */
static falx_queue *mover_of(const fx_replica *replica)
{
    return replica->owner->signals.is_foreign ? replica->mover
                                              : atomic_load(&replica->owner->mover);
}

static falx_status find_mover(fx_replica *replica, falx_queue **mover)
{
    fx_device_context *owner = replica->owner;
    *mover = mover_of(replica);
    if (*mover)
        return FALX_OK;
    FX_TRY(falx_queue_create(replica->context, owner->device, FALX_QUEUE_OUT_OF_ORDER, mover));
    falx_queue *earlier = NULL;
    if (owner->signals.is_foreign) {
        replica->mover = *mover;
    } else if (!atomic_compare_exchange_strong(&owner->mover, &earlier, *mover)) {
        falx_queue_release(*mover);
        *mover = earlier;
    }
    return FALX_OK;
}

falx_status fx_outwait_if_refused(falx_queue *queue, falx_status status)
{
    if (status == FALX_ERROR_DRIVER || status == FALX_ERROR_OUT_OF_MEMORY) {
        fx_message saved;
        fx_error_save(&saved);
        fx_streams_sync(queue);
        fx_error_restore(&saved, FALX_OK);
    }
    return status;
}

static falx_status migrate(falx_buffer *buffer, size_t index, size_t from, size_t to,
                           const void *thread)
{
    fx_segment *segment = &buffer->segments[index];
    size_t start = fx_segment_start(buffer, index);
    fx_replica *source = &buffer->replicas[from], *target = &buffer->replicas[to];
    falx_queue *mover;
    FX_TRY(find_mover(target->owner ? target : source, &mover));
    FX_TRY(fx_segment_reserve(segment, 1));

    fx_awaited awaited;
    fx_awaited_init(&awaited);
    falx_event done = {.refs = 1, .context = mover->context};
    falx_order order = {.signal = &done};
    falx_status status = fx_segment_gather(segment, false, fx_replica_bit(from), thread, &awaited);
    if (status == FALX_OK)
        status = fx_awaited_extend(&awaited, &order);
    if (status == FALX_OK)
        status = falx_enqueue_copy(mover, target->start + start, source->start + start,
                                   segment->end - start, &order);
    fx_awaited_free(&awaited);
    FX_TRY(fx_outwait_if_refused(mover, status));
    fx_segment_add_use(segment, (fx_use){done.signal, fx_replica_bit(to)});
    fx_signal_release(done.signal);
    segment->valid |= fx_replica_bit(to);
    return FALX_OK;
}

static bool can_copy(const fx_replica *a, const fx_replica *b)
{
    return !a->owner || !b->owner ||
           a->owner->device->info.platform == b->owner->device->info.platform;
}

falx_status fx_replica_fill(falx_buffer *buffer, size_t index, size_t replica, const void *thread)
{
    fx_segment *segment = &buffer->segments[index];
    if (!segment->valid || (segment->valid & fx_replica_bit(replica)))
        return FALX_OK;
    const fx_replica *all = buffer->replicas;
    /* Nothing has written these bytes yet, so there is nothing to wait for. */
    if (replica == FX_ON_HOST && (segment->valid & fx_replica_bit(FX_IN_SOURCE))) {
        size_t start = fx_segment_start(buffer, index);
        memcpy(all[FX_ON_HOST].start + start, all[FX_IN_SOURCE].start + start,
               segment->end - start);
        segment->valid |= fx_replica_bit(FX_ON_HOST);
        return FALX_OK;
    }
    size_t first = (size_t)__builtin_ctzll(segment->valid);
    for (size_t from = first; from < buffer->replica_count; from++)
        if ((segment->valid & fx_replica_bit(from)) && can_copy(&all[from], &all[replica]))
            return migrate(buffer, index, from, replica, thread);
    FX_TRY(provide_host(buffer));
    buffer->host_changed = true;
    FX_TRY(migrate(buffer, index, first, FX_ON_HOST, thread));
    return migrate(buffer, index, FX_ON_HOST, replica, thread);
}

void fx_replicas_free(falx_buffer *buffer)
{
    for (size_t i = FX_FIRST_DEVICE_REPLICA; i < buffer->replica_count; i++)
        if (buffer->may_be_in_use && mover_of(&buffer->replicas[i]))
            fx_streams_sync(mover_of(&buffer->replicas[i]));
    if (buffer->owns_host)
        free(buffer->replicas[FX_ON_HOST].start);
    for (size_t i = FX_FIRST_DEVICE_REPLICA; i < buffer->replica_count; i++) {
        falx_queue_release(buffer->replicas[i].mover);
        falx_free(buffer->replicas[i].context, buffer->replicas[i].start);
    }
    free(buffer->replicas);
}
