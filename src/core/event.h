#ifndef FX_EVENT_H
#define FX_EVENT_H

#include "core/point.h"

struct falx_event {
    fx_refs refs;
    falx_context *context;
    bool profiling;
    fx_spinlock lock;
    fx_point *point; /* NULL until its first signal */
};

/* A reference to the event's current point, or NULL. */
static inline fx_point *fx_event_capture(falx_event *event)
{
    fx_spin_lock(&event->lock);
    fx_point *point = event->point ? fx_point_retain(event->point) : NULL;
    fx_spin_unlock(&event->lock);
    return point;
}

/* Takes over the caller's reference to `point`, and gives it that to the earlier one, or NULL. */
static inline fx_point *fx_event_exchange(falx_event *event, fx_point *point)
{
    fx_spin_lock(&event->lock);
    fx_point *old = event->point;
    event->point = point;
    fx_spin_unlock(&event->lock);
    return old;
}

#endif
