#ifndef FX_EVENT_H
#define FX_EVENT_H

#include "base/threads/lock.h"
#include "core/signal/signal.h"

struct falx_event {
    fx_refs refs;
    falx_context *context;
    bool profiling;
    fx_spinlock lock;  /* guards `signal` */
    fx_signal *signal; /* NULL until its first signal */
};

/* A reference to the event's current signal, or NULL. */
static inline fx_signal *fx_event_capture(falx_event *event)
{
    fx_spin_lock(&event->lock);
    fx_signal *signal = event->signal ? fx_signal_retain(event->signal) : NULL;
    fx_spin_unlock(&event->lock);
    return signal;
}

/* Takes over the caller's reference to `signal`, and gives it that to the earlier one, or NULL. */
static inline fx_signal *fx_event_exchange(falx_event *event, fx_signal *signal)
{
    fx_spin_lock(&event->lock);
    fx_signal *old = event->signal;
    event->signal = signal;
    fx_spin_unlock(&event->lock);
    return old;
}

#endif
