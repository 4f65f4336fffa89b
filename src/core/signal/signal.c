#include "core/signal/signal.h"

#include "base/threads/host_clock.h"

#include <stdlib.h>

static void release_waypoint(fx_refs *owner)
{
    fx_signal_release(FX_CONTAINER(owner, fx_signal, refs));
}

void fx_signal_pool_init(fx_signal_pool *pool, const fx_backend *backend, fx_native_context *native)
{
    *pool = (fx_signal_pool){backend, native};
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
    if (timed) {
        signal->next_timed = atomic_load(&pool->timed);
        while (!atomic_compare_exchange_weak(&pool->timed, &signal->next_timed, signal))
            continue;
    }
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

falx_status fx_signal_acquire(fx_signal_pool *pool, fx_spare_signals *spares, fx_stamps stamps,
                              fx_signal **acquired)
{
    bool timed = stamps != FX_STAMPS_NONE;
    fx_signal *signal = spares->of[timed] ? spares->of[timed] : take_from_pool(pool, timed);
    spares->of[timed] = NULL;
    if (!signal)
        FX_TRY(create(pool, timed, &signal));

    signal->has_start = stamps == FX_STAMPS_BOTH;
    if (signal->has_start && !signal->start) {
        falx_status status = pool->backend->marker_create(pool->native, true, &signal->start);
        if (status != FALX_OK) {
            fx_signal_recycle(signal);
            return status;
        }
    }
    signal->behind = NULL;
    signal->stream_id = 0;
    signal->watched = false;
    signal->traced.trace = 0;
    atomic_store_explicit(&signal->state, FX_SIGNAL_HELD, memory_order_relaxed);
    atomic_store_explicit(&signal->has_sleepers, false, memory_order_relaxed);
    atomic_store_explicit(&signal->start_ns, 0, memory_order_relaxed);
    atomic_store_explicit(&signal->end_ns, 0, memory_order_relaxed);
    atomic_store_explicit(&signal->refs, 1, memory_order_release);
    *acquired = signal;
    return FALX_OK;
}

void fx_signal_recycle(fx_signal *signal)
{
    assert(!signal->waiters);
    if (signal->failure.status != FALX_OK)
        fx_failure_clear(&signal->failure);
    fx_signal_pool *pool = signal->pool;
    fx_spin_lock(&pool->lock);
    signal->next_free = pool->free[signal->timed];
    pool->free[signal->timed] = signal;
    fx_spin_unlock(&pool->lock);
}

void fx_signal_release_to(fx_signal *signal, const fx_signal_pool *pool, fx_spare_signals *spares)
{
    /* Only a timed signal can gain a reference from one who holds none. */
    bool is_last = !signal->timed && atomic_load_explicit(&signal->refs, memory_order_acquire) == 1;
    if (!is_last && !fx_refs_drop(&signal->refs))
        return;
    if (signal->pool == pool && !spares->of[signal->timed] && signal->failure.status == FALX_OK)
        spares->of[signal->timed] = signal;
    else
        fx_signal_recycle(signal);
}

void fx_signal_return_spares(fx_spare_signals *spares)
{
    for (size_t timed = 0; timed < FX_COUNT(spares->of); timed++)
        if (spares->of[timed])
            fx_signal_recycle(spares->of[timed]);
}

void fx_signal_pool_clear(fx_signal_pool *pool)
{
    for (size_t timed = 0; timed < FX_COUNT(pool->free); timed++) {
        fx_spin_lock(&pool->lock);
        fx_signal *idle = pool->free[timed];
        pool->free[timed] = NULL;
        fx_spin_unlock(&pool->lock);
        for (fx_signal *next; idle; idle = next) {
            next = idle->next_free;
            pool->backend->marker_clear(idle->end);
            if (idle->start)
                pool->backend->marker_clear(idle->start);
            fx_signal_recycle(idle);
        }
    }
}

bool fx_signal_try_retain(fx_signal *signal)
{
    size_t refs = atomic_load(&signal->refs);
    while (refs > 0 && !atomic_compare_exchange_weak(&signal->refs, &refs, refs + 1))
        continue;
    return refs > 0;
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
        } else {
            atomic_store(&signal->has_sleepers, true);
            fx_futex_wait(&signal->state, state, deadline);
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

falx_status fx_signal_wait(fx_signal *signal, uint64_t deadline)
{
    if (!wait_until_issued(signal, deadline))
        return FALX_ERROR_TIMEOUT;
    unsigned state = fx_signal_get_state(signal);
    if (state != FX_SIGNAL_ISSUED)
        return state == FX_SIGNAL_DONE ? FALX_OK : fx_failure_raise(&signal->failure);
    /* A failure is not stored: a lost device reports it again to whoever asks. */
    FX_TRY(signal->pool->backend->marker_sync(signal->end, deadline));
    atomic_compare_exchange_strong(&signal->state, &state, FX_SIGNAL_DONE);
    return FALX_OK;
}
