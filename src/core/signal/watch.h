/* Tells held commands when a signal moves on. Marker completions are noticed by a watcher job that
 * waits for them, one job for each stream as a rule. */
#ifndef FX_WATCH_H
#define FX_WATCH_H

#include "core/signal/signal.h"

typedef struct fx_waiter {
    struct fx_waiter *next;
    void (*resume)(struct fx_waiter *waiter);
} fx_waiter;

/* False if the signal has already got to `state`, which is ISSUED or DONE. Otherwise the waiter is
 * resumed once, on a worker, when the signal next moves; it may not have got there yet. */
bool fx_watch_signal(fx_signal *signal, fx_signal_state state, fx_waiter *waiter);

/* Moves a signal on, and wakes whatever waits for it. */
void fx_watch_publish(fx_signal *signal, fx_signal_state state);

#endif
