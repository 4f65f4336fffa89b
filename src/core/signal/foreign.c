#include "core/signal/foreign.h"

#include "base/threads/host_clock.h"
#include "core/signal/stamps.h"

static void fail(fx_signal *signal, falx_status status)
{
    assert(fx_holds(&signal->pool->visit_lock));
    fx_failure_keep(&signal->failure, status);
    atomic_store(&signal->state, FX_SIGNAL_FAILED);
}

static falx_status look_at(fx_signal *signal)
{
    falx_status status = fx_signal_wait(signal, FX_NO_WAIT);
    if (status != FALX_ERROR_TIMEOUT && fx_signal_get_state(signal) == FX_SIGNAL_ISSUED)
        fail(signal, status);
    return status;
}

falx_status fx_signal_outwait(fx_signal *signal)
{
    falx_status status;
    if (!signal->pool->is_foreign) {
        status = fx_signal_wait(signal, FX_FOREVER);
        fx_failure_keep(&signal->failure, status);
        return status;
    }
    fx_backoff backoff = fx_backoff_begin(FX_FOREVER);
    do {
        fx_lock(&signal->pool->visit_lock);
        status = look_at(signal);
        fx_unlock(&signal->pool->visit_lock);
    } while (status == FALX_ERROR_TIMEOUT && fx_backoff_pause(&backoff));
    return status;
}

static void for_each_alive(fx_signal_pool *pool, void (*act)(fx_signal *signal))
{
    for (size_t timed = 0; timed < FX_COUNT(pool->made); timed++) {
        for (fx_signal *signal = atomic_load(&pool->made[timed]); signal;
             signal = signal->next_made) {
            if (fx_signal_try_retain(signal)) {
                act(signal);
                fx_signal_release(signal);
            }
        }
    }
}

static void take_outcome(void *data, falx_status status)
{
    fx_signal *signal = data;
    atomic_store(&signal->relayed, status);
    fx_signal_release(signal);
}

static void relay(fx_signal *signal)
{
    const fx_backend *backend = signal->pool->backend;
    if (signal->is_relayed || !backend->marker_relay)
        return;
    atomic_store(&signal->relayed, FALX_ERROR_TIMEOUT);
    if (backend->marker_relay(signal->end, take_outcome, fx_signal_retain(signal)) == FALX_OK)
        signal->is_relayed = true;
    else
        fx_signal_release(signal);
}

static void find_out(fx_signal *signal)
{
    fx_clock *clock = &signal->pool->clock;
    if (look_at(signal) == FALX_ERROR_TIMEOUT) {
        if (atomic_load(&signal->has_dependents))
            relay(signal);
        else
            fail(signal, FX_INVALID("unfinished"));
    }
    if (fx_signal_get_state(signal) != FX_SIGNAL_DONE || !signal->timed || signal->is_cut_off ||
        !fx_clock_try_lock(clock))
        return;
    if (signal->has_start)
        fx_clock_place(clock, signal->start, &signal->refs, &signal->start_ns);
    fx_clock_place(clock, signal->end, &signal->refs, &signal->end_ns);
    fx_unlock(&clock->lock);
}

static void forget_markers(fx_signal *signal)
{
    signal->is_cut_off = true;
}

/* False if one had to stay. */
static bool clear_markers(fx_signal_pool *pool)
{
    bool are_all_clear = true;
    for (size_t timed = 0; timed < FX_COUNT(pool->made); timed++) {
        for (fx_signal *signal = atomic_load(&pool->made[timed]); signal;
             signal = signal->next_made) {
            if (atomic_load(&signal->refs) > 0 && fx_signal_get_state(signal) == FX_SIGNAL_ISSUED &&
                !signal->is_relayed) {
                are_all_clear = false;
            } else if (pool->backend->marker_clear) {
                pool->backend->marker_clear(signal->end);
                if (signal->start)
                    pool->backend->marker_clear(signal->start);
            }
        }
    }
    return are_all_clear;
}

bool fx_signal_pool_settle(fx_signal_pool *pool)
{
    fx_message saved;
    fx_error_save(&saved);
    fx_clock_call_off(&pool->clock);
    fx_lock(&pool->visit_lock);
    for_each_alive(pool, find_out);
    if (fx_clock_needs_anchors(&pool->clock))
        fx_signal_pool_estimate_stamps(pool, false);
    for_each_alive(pool, forget_markers);
    fx_clock_clear(&pool->clock);
    bool is_settled = clear_markers(pool);
    fx_unlock(&pool->visit_lock);
    fx_error_restore(&saved, FALX_OK);
    return is_settled;
}
