#ifndef FX_EVENT_H
#define FX_EVENT_H

#include "base/threads/lock.h"
#include "core/signal/channel.h"

/* What takes commands in place of a queue; queue/recorder.h has it. */
typedef struct fx_recorder fx_recorder;

struct falx_event {
    fx_refs refs;
    falx_context *context;
    bool profiling, is_low_power, is_opened;
    fx_channel *channel; /* has the signal in its place, if processes share it */
    fx_spinlock lock;    /* guards the rest */
    fx_signal *signal;   /* NULL until its first signal */
    /* Set while it stands for a recorded command, with no reference: the recorder clears it before
     * its end. */
    _Atomic(fx_recorder *) recorder;
};

/* A reference to the event's current signal, or NULL. */
static inline fx_signal *fx_event_get_signal(falx_event *event)
{
    if (event->channel)
        return fx_channel_get_signal(event->channel);
    fx_spin_lock(&event->lock);
    fx_signal *signal = event->signal ? fx_signal_retain(event->signal) : NULL;
    fx_spin_unlock(&event->lock);
    return signal;
}

static inline bool fx_event_is_recorded(const falx_event *event)
{
    return atomic_load_explicit(&event->recorder, memory_order_relaxed);
}

/* Takes over the caller's reference to `signal`, and gives it that to the earlier one, or NULL. */
static inline fx_signal *fx_event_exchange(falx_event *event, fx_signal *signal)
{
    if (event->channel)
        return fx_channel_exchange(event->channel, signal);
    fx_spin_lock(&event->lock);
    fx_signal *old = event->signal;
    event->signal = signal;
    atomic_store_explicit(&event->recorder, NULL, memory_order_relaxed);
    fx_spin_unlock(&event->lock);
    return old;
}

#endif
