/* Commands for a stream that its other user captures. They go straight to the driver, and leave the
 * queue as it was: nothing runs, so no later command may count on a wait made here. */
#include "base/threads/host_clock.h"
#include "core/queue/recorder.h"
#include "core/queue/strides.h"

falx_status fx_capture_refuse(const char *deed)
{
    return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                   "the stream is being captured into a graph, so falx cannot %s; end the capture "
                   "first",
                   deed);
}

/* A reference, or NULL if the event was not signalled in a capture. */
static fx_signal *captured_signal(falx_event *event)
{
    fx_spin_lock(&event->lock);
    fx_signal *signal = event->recorder == &fx_capture ? fx_signal_retain(event->signal) : NULL;
    fx_spin_unlock(&event->lock);
    return signal;
}

static falx_status join(falx_queue *queue, fx_signal *signal)
{
    if (!queue->in_order || signal->pool != fx_queue_signals(queue))
        return FX_FAIL(
            FALX_ERROR_FEATURE_NOT_SUPPORTED,
            "the event was signalled in a stream's capture, which only an in-order queue "
            "of the same device can join; use such a queue, or signal the event again");
    atomic_store(&queue->exposed, true);
    fx_light_lock(&queue->lock);
    falx_status status =
        queue->oldest ? fx_capture_refuse("add a queue whose commands still wait for the host")
                      : queue->backend->stream_join_capture(queue->streams[0].handle, signal->end);
    fx_light_unlock(&queue->lock);
    return status;
}

falx_status fx_capture_join(falx_queue *queue, const falx_order *order)
{
    falx_status status = FALX_OK;
    for (size_t i = 0; status == FALX_OK && i < order->after_count; i++) {
        fx_signal *signal = captured_signal(order->after[i]);
        if (signal)
            status = join(queue, signal);
        fx_signal_release(signal);
    }
    return status;
}

/* The driver takes no edge from outside its graph, and that cannot run before this call returns. */
static falx_status await_earlier(falx_event *event)
{
    fx_signal *signal = fx_event_get_signal(event);
    falx_status status = signal ? fx_own_task_may_wait_for(signal) : FALX_OK;
    if (signal && status == FALX_OK)
        status = fx_signal_wait(signal, FX_FOREVER);
    fx_signal_release(signal);
    return fx_failure_spreads(status) ? status : FALX_OK;
}

/* The signal counts as done, so that nobody asks the driver, which would spoil the capture. */
static void set_signal(falx_event *event, fx_signal *signal)
{
    signal->shows_times = false;
    atomic_store(&signal->state, FX_SIGNAL_DONE);
    fx_spin_lock(&event->lock);
    fx_signal *old = event->signal;
    event->signal = signal;
    event->recorder = &fx_capture;
    fx_spin_unlock(&event->lock);
    fx_signal_release(old);
}

static falx_status issue(falx_queue *queue, const fx_work *work, falx_event *event)
{
    assert(fx_holds(&queue->lock));
    if (queue->oldest)
        return fx_capture_refuse("add to a queue whose commands still wait for the host");
    fx_signal *signal = NULL;
    if (event)
        FX_TRY(fx_signal_acquire(fx_queue_signals(queue), &queue->spares, FX_STAMPS_NONE, &signal));
    falx_status status = fx_submit_work(queue->backend, queue->streams[0].handle, work, NULL,
                                        signal ? signal->end : NULL);
    if (status == FALX_OK && event)
        set_signal(event, signal);
    else
        fx_signal_release(signal);
    return status;
}

static falx_status take(fx_recorder *recorder, falx_queue *queue, const fx_command *command,
                        const falx_order *order)
{
    (void)recorder;
    falx_event *event = order->signal;
    if (command->task)
        return fx_capture_refuse("run a host task, or a copy that needs the host");
    if (event && event->profiling)
        return fx_capture_refuse("give an event timestamps");
    if (event && !queue->backend->stream_join_capture)
        return fx_capture_refuse("signal an event");
    for (size_t i = 0; i < order->after_count; i++)
        FX_TRY(await_earlier(order->after[i]));
    fx_work work = command->work;
    if (work.kind == FX_WORK_LAUNCH)
        work.launch.is_captured = true;
    /* The driver cannot capture this hint. */
    if (work.kind == FX_WORK_PREFETCH)
        work.kind = FX_WORK_NONE;
    if (work.kind == FX_WORK_NONE && !event)
        return FALX_OK;
    fx_light_lock(&queue->lock);
    falx_status status = issue(queue, &work, event);
    fx_light_unlock(&queue->lock);
    return status;
}

fx_recorder fx_capture = {{.refs = 1}, take};
