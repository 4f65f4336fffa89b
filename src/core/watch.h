/* Tells held commands when a point moves on. Marker completions are noticed by a watcher job that
 * waits for them, one job for each stream as a rule. */
#ifndef FX_WATCH_H
#define FX_WATCH_H

#include "core/point.h"

typedef struct fx_waiter {
    struct fx_waiter *next;
    void (*resume)(struct fx_waiter *waiter);
} fx_waiter;

/* False if the point has already got to `state`, which is ISSUED or DONE. Otherwise the waiter is
 * resumed once, on a worker, when the point next moves; it may not have got there yet. */
bool fx_watch_point(fx_point *point, fx_point_state state, fx_waiter *waiter);

/* Moves a point on, and wakes whatever waits for it. */
void fx_watch_publish(fx_point *point, fx_point_state state);

#endif
