#include "core/queue/streams.h"

#include "base/threads/host_clock.h"
#include "core/queue/strides.h"

static falx_status poll(const falx_queue *queue, const fx_queue_stream *stream)
{
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = queue->backend->stream_sync(stream->handle, FX_NO_WAIT);
    fx_error_restore(&saved, FALX_OK);
    return status;
}

/* Best is a stream that adds no waiting: one that ends in a dependency, or an idle one. */
__attribute__((noinline)) static size_t choose_stream(const falx_queue *queue,
                                                      const fx_command *command)
{
    if (command->role == FX_ROLE_SIGNAL)
        return queue->newest_stream;
    for (size_t i = 0; i < command->after.count; i++) {
        fx_signal *signal = command->after.signals[i];
        if (fx_signal_get_state(signal) != FX_SIGNAL_ISSUED)
            continue;
        for (size_t stream = 0; stream < FX_OUT_OF_ORDER_STREAMS; stream++)
            if (queue->streams[stream].id == signal->stream_id &&
                queue->streams[stream].position == signal->position)
                return stream;
    }
    for (size_t step = 1; step <= FX_OUT_OF_ORDER_STREAMS; step++) {
        size_t stream = (queue->newest_stream + step) % FX_OUT_OF_ORDER_STREAMS;
        if (poll(queue, &queue->streams[stream]) == FALX_OK)
            return stream;
    }
    return (queue->newest_stream + 1) % FX_OUT_OF_ORDER_STREAMS;
}

static falx_status wait_natively(const falx_queue *queue, fx_queue_stream *stream,
                                 fx_signal *signal)
{
    if (fx_signal_get_state(signal) != FX_SIGNAL_ISSUED || signal->stream_id == stream->id ||
        (signal->stream_id == stream->awaited_stream &&
         signal->position <= stream->awaited_position))
        return FALX_OK;
    FX_TRY(queue->backend->stream_wait(stream->handle, signal->end));
    stream->awaited_stream = signal->stream_id;
    stream->awaited_position = signal->position;
    return FALX_OK;
}

static falx_status join(falx_queue *queue, fx_queue_stream *into, const fx_queue_stream *other)
{
    const fx_work nothing = {.kind = FX_WORK_NONE};
    const fx_backend *backend = queue->backend;
    fx_signal *signal;
    FX_TRY(fx_signal_acquire(fx_queue_signals(queue), &queue->spares, FX_STAMPS_NONE, &signal));
    falx_status status = backend->stream_submit(other->handle, &nothing, NULL, signal->end);
    if (status == FALX_OK)
        status = backend->stream_wait(into->handle, signal->end);
    fx_signal_release_to(signal, fx_queue_signals(queue), &queue->spares);
    return status;
}

__attribute__((noinline)) static falx_status join_all(falx_queue *queue, fx_queue_stream *into)
{
    for (fx_queue_stream *other = queue->streams; other < queue->streams + queue->stream_count;
         other++)
        if (other != into && other->joined != other->position)
            FX_TRY(join(queue, into, other));
    return FALX_OK;
}

#ifndef NDEBUG
/* What backend.h promises: work that is not empty, and that can finish by itself. */
static bool is_fit_for_driver(const falx_queue *queue, const fx_command *command)
{
    const fx_signal_pool *pool = fx_queue_signals(queue);
    for (size_t i = 0; i < command->after.count; i++) {
        fx_signal *dependency = command->after.signals[i];
        if (fx_signal_get_state(dependency) < fx_command_needs(command, dependency, pool))
            return false;
    }
    if (command->task || (command->signal && command->signal->pool != pool))
        return false;
    const fx_work *work = &command->work;
    switch (work->kind) {
    case FX_WORK_LAUNCH:
        return work->launch.groups[0] && work->launch.groups[1] && work->launch.groups[2];
    case FX_WORK_COPY: return work->copy.bytes > 0;
    case FX_WORK_FILL: return work->fill.bytes > 0;
    case FX_WORK_PREFETCH: return work->prefetch.bytes > 0;
    case FX_WORK_LOOP: return work->loop.count > 0 && queue->backend->runs_on_host;
    case FX_WORK_STRIDED: return fx_strided_row_bytes(&work->strided) > 0;
    case FX_WORK_REPLAY:
    case FX_WORK_NONE: break;
    }
    return true;
}
#endif

/* What only out-of-order queues need is kept out of line: a driver's launch leaves the instruction
 * cache cold. */
FX_HOT falx_status fx_streams_issue(falx_queue *queue, const fx_command *command)
{
    assert(queue->in_order || fx_holds(&queue->lock));
    assert(is_fit_for_driver(queue, command));
    fx_signal *signal = command->signal;
    size_t chosen = queue->in_order ? 0 : choose_stream(queue, command);
    fx_queue_stream *stream = &queue->streams[chosen];
    bool joins = !queue->in_order && command->role == FX_ROLE_SIGNAL;
    if (joins)
        FX_TRY(join_all(queue, stream));
    for (size_t i = 0; i < command->after.count; i++)
        FX_TRY(wait_natively(queue, stream, command->after.signals[i]));

    /* Waking the timekeeper takes microseconds, which must not fall into the interval. */
    if (signal && signal->timed)
        fx_timekeeper_note_use(&queue->device_context->timekeeper);
    /* Even a failed submission may leave its command in the stream, which a signal must then join.
     */
    stream->position++;
    if (signal || command->work.kind != FX_WORK_NONE)
        FX_TRY(fx_submit_work(queue->backend, stream->handle, &command->work,
                              signal && signal->has_start ? signal->start : NULL,
                              signal ? signal->end : NULL));
    queue->newest_stream = chosen;
    for (size_t i = 0; joins && i < queue->stream_count; i++)
        queue->streams[i].joined = queue->streams[i].position;
    if (signal) {
        signal->stream_id = stream->id;
        signal->position = stream->position;
        if (signal->shows_times && queue->in_order)
            fx_stamp_order_add_marker(&queue->stamp_order, signal);
    }
    return FALX_OK;
}

bool fx_streams_are_idle(const falx_queue *queue)
{
    for (size_t i = 0; i < queue->stream_count; i++)
        if (poll(queue, &queue->streams[i]) == FALX_ERROR_TIMEOUT)
            return false;
    return true;
}

falx_status fx_streams_sync(falx_queue *queue)
{
    falx_status status = FALX_OK;
    /* A finding leaves the other streams running, and those that it stopped to be told. */
    for (size_t i = 0; i < queue->stream_count && (status == FALX_OK || status == FALX_ERROR_CHECK);
         i++) {
        falx_status own = queue->backend->stream_sync(queue->streams[i].handle, FX_FOREVER);
        status = own != FALX_OK ? own : status;
    }
    return status;
}
