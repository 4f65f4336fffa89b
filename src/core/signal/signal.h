/* A signal is one signalling of an event. An event is a handle to its current signal, and a
 * dependency is a reference to a signal. So signalling again disturbs nothing, and no cycle can
 * form. */
#ifndef FX_SIGNAL_H
#define FX_SIGNAL_H

#include "backend/backend.h"
#include "base/support/error.h"
#include "base/threads/lock.h"
#include "core/clock/clock.h"
#include "core/signal/workers.h"

typedef struct fx_signal fx_signal;

/* A signal only moves down this list. */
typedef enum fx_signal_state {
    FX_SIGNAL_HELD,
    FX_SIGNAL_RUNNING, /* a host task */
    FX_SIGNAL_ISSUED,  /* its marker is in a stream, and may have completed unseen */
    FX_SIGNAL_DONE,
    FX_SIGNAL_FAILED
} fx_signal_state;

struct fx_signal {
    fx_refs refs;
    atomic_uint state;
    atomic_bool has_sleepers;
    atomic_bool has_dependents; /* among held commands, now or earlier */

    /* Fixed for as long as the process lives. */
    struct fx_signal_pool *pool;
    bool timed;
    fx_marker *end, *start; /* `start` is made at its first use */
    fx_signal *next_made;

    /* Fixed before the state that needs them is published. */
    bool has_start;
    bool shows_times;             /* it is not timed for a trace alone */
    const falx_queue *behind;     /* if HELD: it follows all earlier commands of this queue */
    uint64_t stream_id, position; /* once ISSUED; a host task has the id 0 */
    fx_failure failure;           /* if FAILED */

    /* The last two are 0 until known. */
    uint64_t submit_ns;
    _Atomic uint64_t start_ns, end_ns;
    /* Once its context is left no stamp is to come. If it was pending then, the driver may be
     * relaying its outcome: FALX_ERROR_TIMEOUT until that is known. Both flags are under the visit
     * lock. */
    bool is_cut_off, is_relayed;
    _Atomic falx_status relayed;
    /* What its stamps must not precede; see fx_stamp_order. */
    uint64_t not_before_ns;
    fx_signal *not_before; /* a reference, or NULL */
    /* If it ends several commands: a reference to the tag before them, at which it starts. Set
     * before a user's event has it. */
    fx_signal *began;

    /* The trace's, and valid if `trace` is not 0. */
    struct {
        unsigned trace;
        uint64_t issued_ns;   /* the host's time, or 0 */
        uint64_t row, end_ns; /* where it was drawn; the row is 0 until then */
    } traced;

    /* watch.c's, under its lock. */
    struct fx_waiter *waiters;
    bool watched;
    fx_job watch_job;
    fx_signal *next_leader, *next_follower, *last_follower;

    fx_signal *next_free;
};

/* The signals of one native context. None is ever freed, so a thread may walk `made` and try to
 * retain what it meets. */
typedef struct fx_signal_pool {
    const fx_backend *backend;
    fx_native_context *native;
    bool is_foreign;
    /* Held by those who use the markers without a reference to the context, so that leaving it can
     * wait for them. They do not wait for the device meanwhile. */
    fx_mutex visit_lock;
    fx_spinlock lock;             /* guards `free` */
    fx_signal *free[2];           /* untimed, timed */
    _Atomic(fx_signal *) made[2]; /* the same */
    fx_clock clock;
} fx_signal_pool;

/* What a queue keeps under its own lock, so that reusing an event never takes the pool's. */
typedef struct fx_spare_signals {
    fx_signal *of[2]; /* untimed, timed */
} fx_spare_signals;

/* Which times a signal gets from the device. */
typedef enum fx_stamps {
    FX_STAMPS_NONE,
    FX_STAMPS_END,
    FX_STAMPS_BOTH
} fx_stamps;

void fx_signal_pool_init(fx_signal_pool *pool, const fx_backend *backend, fx_native_context *native,
                         bool is_foreign);

/* The slow half of fx_signal_acquire. */
falx_status fx_signal_provide_spare(fx_signal_pool *pool, fx_spare_signals *spares,
                                    fx_stamps stamps);
void fx_signal_recycle(fx_signal *signal);
void fx_signal_return_spares(fx_spare_signals *spares);
/* False if the signal is in the pool. */
bool fx_signal_try_retain(fx_signal *signal);

/* A HELD signal with one reference. */
static inline falx_status fx_signal_acquire(fx_signal_pool *pool, fx_spare_signals *spares,
                                            fx_stamps stamps, fx_signal **acquired)
{
    bool timed = stamps != FX_STAMPS_NONE, has_start = stamps == FX_STAMPS_BOTH;
    if (!spares->of[timed] || (has_start && !spares->of[timed]->start))
        FX_TRY(fx_signal_provide_spare(pool, spares, stamps));
    fx_signal *signal = spares->of[timed];
    spares->of[timed] = NULL;
    signal->has_start = has_start;
    signal->behind = NULL;
    signal->stream_id = 0;
    signal->watched = signal->is_cut_off = signal->is_relayed = false;
    signal->traced.trace = 0;
    atomic_store_explicit(&signal->state, FX_SIGNAL_HELD, memory_order_relaxed);
    atomic_store_explicit(&signal->has_sleepers, false, memory_order_relaxed);
    atomic_store_explicit(&signal->has_dependents, false, memory_order_relaxed);
    if (timed) {
        signal->not_before_ns = 0;
        atomic_store_explicit(&signal->start_ns, 0, memory_order_relaxed);
        atomic_store_explicit(&signal->end_ns, 0, memory_order_relaxed);
    }
    atomic_store_explicit(&signal->refs, 1, memory_order_release);
    *acquired = signal;
    return FALX_OK;
}

static inline fx_signal *fx_signal_retain(fx_signal *signal)
{
    fx_refs_add(&signal->refs);
    return signal;
}

/* Accepts NULL. */
static inline void fx_signal_release(fx_signal *signal)
{
    if (signal && fx_refs_drop(&signal->refs))
        fx_signal_recycle(signal);
}

/* Like fx_signal_release, but a signal of `pool` may become a spare. */
static inline void fx_signal_release_to(fx_signal *signal, const fx_signal_pool *pool,
                                        fx_spare_signals *spares)
{
    /* While a queue keeps the pool in use, only a timed signal can gain a reference from one who
     * holds none. */
    bool is_last = !signal->timed && atomic_load_explicit(&signal->refs, memory_order_acquire) == 1;
    if (!is_last && !fx_refs_drop(&signal->refs))
        return;
    if (signal->pool == pool && !spares->of[signal->timed] && signal->failure.status == FALX_OK &&
        !signal->not_before && !signal->began)
        spares->of[signal->timed] = signal;
    else
        fx_signal_recycle(signal);
}

static inline fx_signal_state fx_signal_get_state(fx_signal *signal)
{
    return (fx_signal_state)atomic_load(&signal->state);
}

/* True if a stream in the native context of `waiter` can itself wait for the signal's marker. */
static inline bool fx_signal_is_native_to(const fx_signal *signal, const fx_signal_pool *waiter)
{
    return waiter == signal->pool ||
           (waiter->backend == signal->pool->backend && waiter->backend->waits_across_contexts);
}

/* A failed host task stops nothing. After any other failure, results cannot be trusted. */
static inline bool fx_failure_spreads(falx_status status)
{
    return status != FALX_OK && status != FALX_ERROR_HOST_TASK;
}

/* Saves a call of the driver: what lies before a DONE signal in its stream is done too. */
void fx_signal_infer_done(fx_signal *signal, const fx_signal *done);
/* Returns the signal's failure, or FALX_ERROR_TIMEOUT without a message. */
falx_status fx_signal_wait(fx_signal *signal, uint64_t deadline);
/* The same, but the thread neither spins in a driver nor runs kernels. */
falx_status fx_signal_doze(fx_signal *signal, uint64_t deadline);
/* Gives the outcome so far in the same way, and leaves the last error alone. */
falx_status fx_signal_poll(fx_signal *signal);

#endif
