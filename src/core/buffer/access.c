/* Turns the accesses of a command or a mapping into migrations and dependencies. */
#include "core/buffer/buffer.h"

#include "base/threads/host_clock.h"
#include "core/signal/manual.h"

#include <stdlib.h>

typedef struct accesses {
    const falx_access *list;
    size_t count;
    const falx_queue *queue; /* NULL for a mapping */
    const void *thread;      /* only for a mapping */
} accesses;

static falx_status check(const accesses *all)
{
    const uint32_t known =
        FALX_ACCESS_READ | FALX_ACCESS_WRITE | FALX_ACCESS_ON_HOST | FALX_ACCESS_ORDER_ONLY;
    if (all->count > 0 && !all->list)
        return FX_INVALID("the list of %zu accesses is NULL", all->count);
    for (size_t i = 0; i < all->count; i++) {
        const falx_access *one = &all->list[i];
        if (!one->buffer)
            return FX_INVALID("the buffer of access %zu is NULL", i);
        if ((one->mode & ~known) || !(one->mode & (FALX_ACCESS_READ | FALX_ACCESS_WRITE)))
            return FX_INVALID("access %zu has the mode 0x%x; give FALX_ACCESS_READ, "
                              "FALX_ACCESS_WRITE or both, and no unknown flag",
                              i, one->mode);
        if (one->offset > one->buffer->bytes || one->bytes > one->buffer->bytes - one->offset)
            return FX_INVALID("access %zu has %zu bytes from %zu on, but its buffer has %zu in all",
                              i, one->bytes, one->offset, one->buffer->bytes);
    }
    return FALX_OK;
}

/* Gives each buffer once, in the order of their addresses, and then NULL. */
static falx_buffer *next_buffer(const accesses *all, const falx_buffer *previous)
{
    falx_buffer *least = NULL;
    for (size_t i = 0; i < all->count; i++) {
        falx_buffer *one = all->list[i].buffer;
        if ((uintptr_t)one > (uintptr_t)previous && (!least || (uintptr_t)one < (uintptr_t)least))
            least = one;
    }
    return least;
}

static void for_each_lock(const accesses *all, int (*act)(pthread_mutex_t *lock))
{
    for (falx_buffer *each = NULL; (each = next_buffer(all, each));)
        act(&each->lock);
}

typedef struct span {
    size_t first, end;
} span;

/* Once they have been split. */
static span segments_of(const falx_access *one)
{
    if (one->bytes == 0)
        return (span){0, 0};
    return (span){fx_segment_at(one->buffer, one->offset),
                  fx_segment_at(one->buffer, one->offset + one->bytes)};
}

static bool touches_data(const falx_access *one)
{
    return one->bytes > 0 && !(one->mode & FALX_ACCESS_ORDER_ONLY);
}

static falx_status find_replica(const accesses *all, const falx_access *one, size_t *replica)
{
    *replica = FX_ON_HOST;
    return touches_data(one) ? fx_replica_for(one->buffer, all->queue, one->mode, replica)
                             : FALX_OK;
}

/* Makes the segments and the replicas, so that neither changes afterwards. */
static falx_status lay_out(const accesses *all)
{
    for (const falx_access *one = all->list; one < all->list + all->count; one++) {
        size_t unused;
        FX_TRY(find_replica(all, one, &unused));
        if (one->bytes > 0) {
            FX_TRY(fx_segments_split(one->buffer, one->offset));
            FX_TRY(fx_segments_split(one->buffer, one->offset + one->bytes));
        }
    }
    return FALX_OK;
}

static falx_status bring_data(const accesses *all)
{
    for (const falx_access *one = all->list; one < all->list + all->count; one++) {
        if (!touches_data(one) || !(one->mode & FALX_ACCESS_READ))
            continue;
        size_t replica;
        FX_TRY(find_replica(all, one, &replica));
        for (span at = segments_of(one); at.first < at.end; at.first++)
            FX_TRY(fx_replica_fill(one->buffer, at.first, replica, all->thread));
    }
    return FALX_OK;
}

/* With the buffers' locks. Afterwards `note` cannot fail. */
static falx_status prepare(const accesses *all, fx_awaited *awaited)
{
    FX_TRY(lay_out(all));
    FX_TRY(bring_data(all));
    /* Making room drops uses, from which the signals below are only borrowed. A command adds one
     * use that writes, or one that reads. */
    for (const falx_access *one = all->list; one < all->list + all->count; one++)
        for (span at = segments_of(one); at.first < at.end; at.first++)
            FX_TRY(fx_segment_reserve(&one->buffer->segments[at.first], 1));
    for (const falx_access *one = all->list; one < all->list + all->count; one++) {
        size_t replica;
        FX_TRY(find_replica(all, one, &replica));
        for (span at = segments_of(one); at.first < at.end; at.first++)
            FX_TRY(fx_segment_gather(
                &one->buffer->segments[at.first], one->mode & FALX_ACCESS_WRITE,
                touches_data(one) ? fx_replica_bit(replica) : 0, all->thread, awaited));
    }
    return FALX_OK;
}

static void note(const accesses *all, fx_signal *signal)
{
    for (const falx_access *one = all->list; one < all->list + all->count; one++) {
        bool is_write = one->mode & FALX_ACCESS_WRITE;
        size_t replica;
        find_replica(all, one, &replica);
        for (span at = segments_of(one); at.first < at.end; at.first++) {
            fx_segment *segment = &one->buffer->segments[at.first];
            fx_segment_add_use(segment, (fx_use){signal, 0, is_write, all->thread});
            if (is_write && touches_data(one))
                segment->valid = fx_replica_bit(replica);
        }
    }
    for (const falx_access *one = all->list; one < all->list + all->count; one++) {
        span at = segments_of(one);
        fx_segments_merge(one->buffer, at.first, at.end);
    }
}

static falx_status refuse_recording(falx_queue *queue, const falx_order *order)
{
    fx_recorder *recorder;
    FX_TRY(fx_queue_route(queue, order, &recorder));
    if (!recorder)
        return FALX_OK;
    fx_counted_release(&recorder->counted);
    return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                   "a command that uses a buffer cannot be recorded into a graph; use device "
                   "memory and pointers there");
}

falx_status fx_buffers_submit(falx_queue *queue, fx_command *command, const falx_order *given)
{
    const falx_accesses *extension = given->reserved;
    const accesses all = {extension->list, extension->count, queue};
    falx_order order = {given->after, given->after_count, given->signal};
    FX_TRY(check(&all));
    FX_TRY(refuse_recording(queue, &order));
    fx_sequence sequence;
    FX_TRY(fx_sequence_open(&sequence, queue));
    sequence.latest.profiling = given->signal && given->signal->profiling;
    order.signal = &sequence.latest;

    fx_awaited awaited;
    fx_awaited_init(&awaited);
    for_each_lock(&all, pthread_mutex_lock);
    falx_status status = prepare(&all, &awaited);
    if (status == FALX_OK)
        status = fx_awaited_extend(&awaited, &order);
    fx_light_lock(&queue->lock);
    if (status == FALX_OK)
        status = fx_sequence_submit(&sequence, command, &order);
    if (status == FALX_OK) {
        fx_sequence_hand_on(&sequence, given->signal);
        note(&all, sequence.latest.signal);
    }
    for_each_lock(&all, pthread_mutex_unlock);
    fx_awaited_free(&awaited);
    return fx_outwait_if_refused(queue, fx_sequence_close(&sequence, status));
}

/* On success the caller has references to what it must wait for. */
static falx_status add_mapping(const accesses *all, fx_awaited *awaited, fx_signal **signal)
{
    FX_TRY(prepare(all, awaited));
    for (size_t i = 0; i < awaited->count; i++)
        FX_TRY(fx_own_task_may_wait_for(awaited->events[i].signal));
    FX_TRY(fx_signal_create_manual(signal));
    for (size_t i = 0; i < awaited->count; i++)
        fx_signal_retain(awaited->events[i].signal);
    note(all, *signal);
    return FALX_OK;
}

static falx_status wait_and_release(const fx_awaited *awaited)
{
    fx_message saved;
    fx_error_save(&saved);
    fx_failure failure = {0};
    for (size_t i = 0; i < awaited->count; i++) {
        falx_status status = fx_signal_wait(awaited->events[i].signal, FX_FOREVER);
        if (fx_failure_spreads(status))
            fx_failure_keep(&failure, status);
        fx_signal_release(awaited->events[i].signal);
    }
    falx_status status = fx_error_restore(&saved, fx_failure_raise(&failure));
    fx_failure_clear(&failure);
    return status;
}

falx_status falx_buffer_map(const falx_access *list, size_t count, falx_mapping **mapping)
{
    FX_ENTER();
    FX_REQUIRE(mapping);
    static _Thread_local char this_thread;
    const accesses all = {list, count, NULL, &this_thread};
    FX_TRY(check(&all));
    fx_awaited awaited;
    fx_awaited_init(&awaited);
    fx_signal *signal = NULL;
    for_each_lock(&all, pthread_mutex_lock);
    falx_status status = add_mapping(&all, &awaited, &signal);
    for_each_lock(&all, pthread_mutex_unlock);
    if (status == FALX_OK && (status = wait_and_release(&awaited)) != FALX_OK)
        fx_signal_end_manual(signal, status);
    fx_awaited_free(&awaited);
    if (status == FALX_OK)
        *mapping = (falx_mapping *)signal;
    return status;
}

void falx_buffer_unmap(falx_mapping *mapping)
{
    if (mapping && !fx_forked)
        fx_signal_end_manual((fx_signal *)mapping, FALX_OK);
}
