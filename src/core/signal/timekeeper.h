/* Where a clock needs anchors, a job takes them while timed signals are in flight, and places each
 * stamp soon after it is made: so it does not matter how late a stamp is read. */
#ifndef FX_TIMEKEEPER_H
#define FX_TIMEKEEPER_H

#include "core/signal/signal.h"

typedef struct fx_timekeeper {
    fx_signal_pool *pool;
    const fx_refs *users; /* of the native context, which is not touched while it has none */
    atomic_bool used;     /* since the job last looked */
    atomic_bool running;
    fx_job job;
    /* The job's. */
    size_t ticks;
    bool has_pending, awaits_first;
} fx_timekeeper;

void fx_timekeeper_init(fx_timekeeper *keeper, fx_signal_pool *pool, const fx_refs *users);
void fx_timekeeper_wake(fx_timekeeper *keeper);

/* Called after a timed signal has become ISSUED. */
static inline void fx_timekeeper_note_use(fx_timekeeper *keeper)
{
    if (!atomic_load(&keeper->used))
        fx_timekeeper_wake(keeper);
}

#endif
