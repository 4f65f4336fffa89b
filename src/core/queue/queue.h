/* A queue's state. */
#ifndef FX_QUEUE_H
#define FX_QUEUE_H

#include "core/context/device_context.h"
#include "core/context/event.h"
#include "core/queue/command.h"
#include "core/signal/own_task.h"
#include "core/signal/stamps.h"

/* A back end's stream, with what its queue knows of it. */
typedef struct fx_queue_stream {
    fx_stream *handle;
    uint64_t id;       /* unique in the process */
    uint64_t position; /* of its newest command */
    uint64_t joined;   /* a signal has waited for its commands up to here */
    /* What it last waited for, which need not be waited for again. */
    uint64_t awaited_stream, awaited_position;
} fx_queue_stream;

/* What a later layer keeps with a queue, until the queue's end. */
typedef struct fx_attachment {
    void (*release)(struct fx_attachment *attachment);
} fx_attachment;

struct falx_queue {
    fx_refs refs;
    falx_context *context;
    fx_device_context *device_context;
    falx_device *device; /* this and the back end are the device context's */
    const fx_backend *backend;
    bool in_order, profiling, adopted;
    atomic_bool exposed; /* others have its native handle, or have captured its stream */
    /* Written under the lock. It is no reference: the recorder clears it before its end. */
    _Atomic(fx_recorder *) recorder;

    /* Guards all that follows. While an in-order queue has a backlog, its stream is instead used by
     * the oldest held command alone. */
    fx_light_mutex lock;
    fx_queue_stream streams[FX_OUT_OF_ORDER_STREAMS];
    size_t stream_count, newest_stream;
    fx_signal *barrier; /* out of order: what every new command waits for */
    fx_spare_signals spares;
    fx_stamp_order stamp_order;
    fx_signal **gathered; /* room for one command's dependencies */
    size_t gathered_capacity;
    fx_attachment *observed; /* the observer's, or NULL */
    fx_attachment *scratch;  /* buffer/scratch.c's, or NULL */

    struct fx_held *oldest, *newest; /* the backlog */
    uint64_t held_so_far, first_awaited;
    atomic_uint awaited_passes; /* counts how often `first_awaited` has left */
    fx_failure unreported;
    fx_failure poison; /* fails whatever follows all earlier commands, until it is reported */
};

/* Fails if the device's back end has no streams that others could use. */
falx_status fx_queue_check_has_handles(const falx_device *device);

static inline fx_signal_pool *fx_queue_signals(const falx_queue *queue)
{
    return &queue->device_context->signals;
}

static inline bool fx_command_follows_all(const falx_queue *queue, const fx_command *command)
{
    return queue->in_order || command->role == FX_ROLE_SIGNAL;
}

static inline falx_status fx_queue_is_captured(falx_queue *queue, bool *is_captured)
{
    *is_captured = false;
    return atomic_load_explicit(&queue->exposed, memory_order_relaxed) &&
                   queue->backend->stream_is_captured
               ? queue->backend->stream_is_captured(queue->streams[0].handle, is_captured)
               : FALX_OK;
}

static inline falx_status fx_queue_check_may_wait(const falx_queue *queue)
{
    if (fx_own_task_is_on(queue))
        return FX_INVALID("a host task cannot wait for its own queue, which waits for the task%s",
                          queue->adopted ? "; nor can it add to an adopted one" : "");
    return FALX_OK;
}

#endif
