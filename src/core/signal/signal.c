#include "core/signal/signal.h"

#include "base/threads/host_clock.h"

#include <stdlib.h>

static void release_waypoint(fx_refs *owner)
{
    fx_signal_release(FX_CONTAINER(owner, fx_signal, refs));
}

void fx_signal_pool_init(fx_signal_pool *pool, const fx_backend *backend, fx_native_context *native,
                         bool is_foreign)
{
    *pool = (fx_signal_pool){backend, native, is_foreign, FX_MUTEX(VISIT)};
    fx_clock_init(&pool->clock, backend, native, release_waypoint);
}

static falx_status create(fx_signal_pool *pool, bool timed, fx_signal **created)
{
    /* For the timekeeper: once a timed signal is issued, waking it must not fail. */
    if (timed && fx_clock_needs_anchors(&pool->clock))
        FX_TRY(fx_workers_start());
    fx_signal *signal = malloc(sizeof *signal);
    if (!signal)
        return FX_NO_MEMORY("an event");
    *signal = (fx_signal){.pool = pool, .timed = timed};
    falx_status status = pool->backend->marker_create(pool->native, timed, &signal->end);
    if (status != FALX_OK) {
        free(signal);
        return status;
    }
    signal->next_made = atomic_load(&pool->made[timed]);
    while (!atomic_compare_exchange_weak(&pool->made[timed], &signal->next_made, signal))
        continue;
    *created = signal;
    return FALX_OK;
}

static fx_signal *take_from_pool(fx_signal_pool *pool, bool timed)
{
    fx_spin_lock(&pool->lock);
    fx_signal *signal = pool->free[timed];
    if (signal)
        pool->free[timed] = signal->next_free;
    fx_spin_unlock(&pool->lock);
    return signal;
}

falx_status fx_signal_provide_spare(fx_signal_pool *pool, fx_spare_signals *spares,
                                    fx_stamps stamps)
{
    bool timed = stamps != FX_STAMPS_NONE;
    fx_signal **spare = &spares->of[timed];
    if (!*spare && !(*spare = take_from_pool(pool, timed)))
        FX_TRY(create(pool, timed, spare));
    return stamps == FX_STAMPS_BOTH && !(*spare)->start
               ? pool->backend->marker_create(pool->native, true, &(*spare)->start)
               : FALX_OK;
}

static void put_back(fx_signal *signal)
{
    assert(!signal->waiters);
    if (signal->failure.status != FALX_OK)
        fx_failure_clear(&signal->failure);
    /* A spare may have kept its count. */
    atomic_store_explicit(&signal->refs, 0, memory_order_relaxed);
    fx_signal_pool *pool = signal->pool;
    fx_spin_lock(&pool->lock);
    signal->next_free = pool->free[signal->timed];
    pool->free[signal->timed] = signal;
    fx_spin_unlock(&pool->lock);
}

void fx_signal_recycle(fx_signal *signal)
{
    /* Those are a device's, and refer to no further ones. */
    fx_signal *earlier[] = {signal->not_before, signal->began};
    signal->not_before = signal->began = NULL;
    put_back(signal);
    for (size_t i = 0; i < FX_COUNT(earlier); i++)
        if (earlier[i] && fx_refs_drop(&earlier[i]->refs))
            put_back(earlier[i]);
}

void fx_signal_return_spares(fx_spare_signals *spares)
{
    for (size_t timed = 0; timed < FX_COUNT(spares->of); timed++)
        if (spares->of[timed])
            fx_signal_recycle(spares->of[timed]);
}

bool fx_signal_try_retain(fx_signal *signal)
{
    return fx_refs_try_add(&signal->refs);
}

static bool wait_until_issued(fx_signal *signal, uint64_t deadline)
{
    uint64_t spin_until = 0;
    for (fx_signal_state state; (state = fx_signal_get_state(signal)) < FX_SIGNAL_ISSUED;) {
        uint64_t now = fx_now();
        if (now >= deadline)
            return false;
        if (spin_until == 0)
            spin_until = now + FX_SPIN_NS;
        if (now < spin_until) {
            fx_cpu_relax();
        } else if (deadline != FX_FOREVER || !fx_workers_rescue(signal->behind, signal)) {
            atomic_store(&signal->has_sleepers, true);
            fx_futex_wait(&signal->state, state, fx_min(deadline, now + FX_WORKER_RESCUE_NS));
        }
    }
    return true;
}

void fx_signal_infer_done(fx_signal *signal, const fx_signal *done)
{
    unsigned state = FX_SIGNAL_ISSUED;
    if (fx_signal_get_state(signal) == FX_SIGNAL_ISSUED && signal->stream_id == done->stream_id &&
        signal->position <= done->position)
        atomic_compare_exchange_strong(&signal->state, &state, FX_SIGNAL_DONE);
}

static falx_status read_relayed(const fx_signal *signal)
{
    assert(fx_holds(&signal->pool->visit_lock));
    falx_status status = atomic_load(&signal->relayed);
    if (status == FALX_OK || status == FALX_ERROR_TIMEOUT)
        return status;
    return FX_FAIL(status, "the device failed before it signalled an event of an adopted stream");
}

falx_status fx_signal_wait(fx_signal *signal, uint64_t deadline)
{
    if (!wait_until_issued(signal, deadline))
        return FALX_ERROR_TIMEOUT;
    unsigned state = fx_signal_get_state(signal);
    if (state != FX_SIGNAL_ISSUED)
        return state == FX_SIGNAL_DONE ? FALX_OK : fx_failure_raise(&signal->failure);
    /* A failure is not stored: a lost device reports it again to whoever asks. */
    FX_TRY(signal->is_relayed ? read_relayed(signal)
                              : signal->pool->backend->marker_sync(signal->end, deadline));
    atomic_compare_exchange_strong(&signal->state, &state, FX_SIGNAL_DONE);
    return FALX_OK;
}

falx_status fx_signal_doze(fx_signal *signal, uint64_t deadline)
{
    if (!wait_until_issued(signal, deadline))
        return FALX_ERROR_TIMEOUT;
    if (signal->pool->backend->runs_on_host)
        return fx_signal_wait(signal, fx_min(deadline, FX_FOREVER - 1));
    /* Whether a driver's own wait sleeps is a setting of its context, which is not falx's. */
    for (uint64_t began = fx_now();;) {
        falx_status status = fx_signal_wait(signal, FX_NO_WAIT);
        uint64_t now = fx_now();
        if (status != FALX_ERROR_TIMEOUT || now >= deadline)
            return status;
        uint64_t nap = fx_max((now - began) / FX_POLL_SLEEP_FRACTION, FX_DOZE_LEAST_NS);
        fx_sleep_until(fx_min(now + fx_min(nap, FX_DOZE_MOST_NS), deadline));
    }
}

__attribute__((noinline)) falx_status fx_signal_poll(fx_signal *signal)
{
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = fx_signal_wait(signal, FX_NO_WAIT);
    fx_error_restore(&saved, FALX_OK);
    return status;
}
