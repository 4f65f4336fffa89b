#include "core/queue/recorder.h"

/* With the lock that guards `slot`. One that is being destroyed counts as gone. */
static fx_recorder *retain(_Atomic(fx_recorder *) *slot)
{
    fx_recorder *recorder = atomic_load_explicit(slot, memory_order_relaxed);
    return recorder && recorder != &fx_capture && fx_refs_try_add(&recorder->counted.refs)
               ? recorder
               : NULL;
}

__attribute__((noinline)) falx_status fx_recorder_find(falx_queue *queue, const falx_order *order,
                                                       fx_recorder **recorder)
{
    *recorder = NULL;
    if (atomic_load_explicit(&queue->recorder, memory_order_relaxed)) {
        fx_light_lock(&queue->lock);
        *recorder = retain(&queue->recorder);
        fx_light_unlock(&queue->lock);
    }
    bool has_recorded_event = false;
    for (size_t i = 0; !*recorder && i < order->after_count; i++) {
        falx_event *event = order->after[i];
        if (!fx_event_is_recorded(event))
            continue;
        has_recorded_event = true;
        fx_spin_lock(&event->lock);
        *recorder = retain(&event->recorder);
        fx_spin_unlock(&event->lock);
    }
    if (*recorder)
        return FALX_OK;
    if (has_recorded_event)
        FX_TRY(fx_capture_join(queue, order));
    bool is_captured;
    FX_TRY(fx_queue_is_captured(queue, &is_captured));
    if (is_captured) {
        *recorder = &fx_capture;
        fx_refs_add(&fx_capture.counted.refs);
    }
    return FALX_OK;
}

__attribute__((noinline)) falx_status fx_recorder_submit(fx_recorder *recorder, falx_queue *queue,
                                                         const fx_command *command,
                                                         const falx_order *order)
{
    falx_status status = FALX_OK;
    if (order->signal && order->signal->channel)
        status = FX_INVALID(
            "a graph cannot signal an event that processes share; signal it after the replay");
    else if (!command->bounds_range) /* which is of the time at which its call is made */
        status = recorder->take(recorder, queue, command, order);
    fx_counted_release(&recorder->counted);
    return status;
}
