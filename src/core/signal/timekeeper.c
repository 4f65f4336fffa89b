#include "core/signal/timekeeper.h"

#include "core/signal/stamps.h"

/* Takes an anchor and places every finished stamp. True if some are still to come. */
static bool tick(fx_timekeeper *keeper)
{
    fx_signal_pool *pool = keeper->pool;
    falx_status anchored = fx_clock_take_anchor(&pool->clock);
    keeper->awaits_first = anchored == FALX_ERROR_TIMEOUT && !fx_clock_has_anchor(&pool->clock);
    if (keeper->awaits_first)
        return true;
    bool pending = false;
    for (fx_signal *signal = atomic_load(&pool->made[true]); signal; signal = signal->next_made) {
        if (atomic_load(&signal->end_ns) == 0 && fx_signal_try_retain(signal)) {
            pending |= fx_signal_stamp_so_far(signal);
            fx_signal_release(signal);
        }
    }
    if (anchored == FALX_OK)
        fx_clock_drop_waypoints(&pool->clock);
    return pending || ++keeper->ticks < FX_ANCHORS_TO_LEARN_DRIFT;
}

/* A period passes before each tick, so that it never competes with the command that woke it. */
static void keep_time(fx_job *job)
{
    fx_timekeeper *keeper = FX_CONTAINER(job, fx_timekeeper, job);
    if (atomic_exchange(&keeper->used, false) || keeper->has_pending) {
        fx_lock(&keeper->pool->visit_lock);
        keeper->has_pending = atomic_load(keeper->users) > 0 && tick(keeper);
        fx_unlock(&keeper->pool->visit_lock);
    } else {
        atomic_store(&keeper->running, false);
        if (!atomic_load(&keeper->used) || atomic_exchange(&keeper->running, true))
            return;
    }
    bool polls = keeper->has_pending && keeper->awaits_first;
    fx_workers_post_in(job, polls ? FX_POLL_MAX_SLEEP_NS : FX_ANCHOR_PERIOD_NS);
}

void fx_timekeeper_init(fx_timekeeper *keeper, fx_signal_pool *pool, const fx_refs *users)
{
    /* Without anchors `used` stays set, and so nothing ever wakes the job. */
    *keeper = (fx_timekeeper){pool, users, .used = !fx_clock_needs_anchors(&pool->clock),
                              .job = {keep_time, FX_JOB_WAIT}};
}

void fx_timekeeper_wake(fx_timekeeper *keeper)
{
    atomic_store(&keeper->used, true);
    if (!atomic_exchange(&keeper->running, true))
        fx_workers_post_in(&keeper->job, FX_ANCHOR_PERIOD_NS);
}
