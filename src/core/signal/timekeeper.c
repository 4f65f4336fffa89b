#include "core/signal/timekeeper.h"

#include "base/threads/host_clock.h"
#include "core/signal/stamps.h"

/* Takes an anchor and places every finished stamp. True if some are still to come. */
static bool tick(fx_timekeeper *keeper)
{
    fx_signal_pool *pool = keeper->pool;
    bool anchored = fx_clock_take_anchor(&pool->clock), pending = false;
    for (fx_signal *signal = atomic_load(&pool->timed); signal; signal = signal->next_timed) {
        if (atomic_load(&signal->end_ns) == 0 && fx_signal_try_retain(signal)) {
            pending |= fx_signal_stamp_so_far(signal);
            fx_signal_release(signal);
        }
    }
    if (anchored)
        fx_clock_drop_waypoints(&pool->clock);
    return pending || ++keeper->ticks < FX_ANCHORS_TO_LEARN_DRIFT;
}

/* Sleeps before each tick, so that it never competes with the command that woke it. */
static void keep_time(fx_job *job)
{
    fx_timekeeper *keeper = FX_CONTAINER(job, fx_timekeeper, job);
    for (bool pending = false;;) {
        fx_sleep_until(fx_deadline(FX_ANCHOR_PERIOD_NS));
        if (atomic_exchange(&keeper->used, false) || pending) {
            fx_lock(&keeper->lock);
            pending = atomic_load(keeper->users) > 0 && tick(keeper);
            fx_unlock(&keeper->lock);
            continue;
        }
        atomic_store(&keeper->running, false);
        if (!atomic_load(&keeper->used) || atomic_exchange(&keeper->running, true))
            return;
    }
}

void fx_timekeeper_init(fx_timekeeper *keeper, fx_signal_pool *pool, const fx_refs *users)
{
    /* Without anchors `used` stays set, and so nothing ever wakes the job. */
    *keeper = (fx_timekeeper){pool, users, .used = !fx_clock_needs_anchors(&pool->clock),
                              .job.run = keep_time, .lock = FX_MUTEX(TIMEKEEPER)};
}

void fx_timekeeper_wake(fx_timekeeper *keeper)
{
    atomic_store(&keeper->used, true);
    if (!atomic_exchange(&keeper->running, true))
        fx_workers_post(&keeper->job);
}

void fx_timekeeper_leave(fx_timekeeper *keeper)
{
    fx_lock(&keeper->lock);
    if (keeper->pool->backend->context_leave)
        fx_clock_clear(&keeper->pool->clock);
    fx_unlock(&keeper->lock);
}
