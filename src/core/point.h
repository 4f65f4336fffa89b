/* A point is the record of one signal. An event is a handle to its current point, and a dependency
 * is a reference to a point. So signalling again disturbs nothing, and no cycle can form. */
#ifndef FX_POINT_H
#define FX_POINT_H

#include "backend/backend.h"
#include "base/support/error.h"
#include "base/threads/sync.h"
#include "core/workers.h"

typedef struct fx_port fx_port;
typedef struct fx_point fx_point;

/* A point only moves down this list. */
typedef enum fx_point_state {
    FX_POINT_HELD,
    FX_POINT_RUNNING, /* a host task */
    FX_POINT_ISSUED,  /* its marker is in a stream, and may have completed unseen */
    FX_POINT_DONE,
    FX_POINT_FAILED
} fx_point_state;

struct fx_point {
    fx_refs refs;
    atomic_uint state;
    atomic_bool has_sleepers;

    /* Fixed for as long as the process lives. */
    fx_port *port;
    bool timed;
    fx_marker *end, *start; /* `start` is made at its first use */
    fx_point *next_timed;

    /* Fixed before the state that needs them is published. */
    bool has_start;
    bool shows_times;         /* it is not timed for a trace alone */
    unsigned trace;           /* that has its record, or 0 */
    const falx_queue *behind; /* if HELD: it follows all earlier commands of this queue */
    uint64_t lane, position;  /* once ISSUED; a host task has lane 0 */
    fx_failure failure;       /* if FAILED */

    /* The last two are 0 until known. */
    uint64_t submit_ns;
    _Atomic uint64_t start_ns, end_ns;

    uint64_t trace_issued_ns; /* the host's time, or 0 */
    /* Where the trace's writer drew it; the row is 0 until then. */
    uint64_t trace_row, trace_end_ns;

    /* watch.c's, under its lock. */
    struct fx_waiter *waiters;
    bool watched;
    fx_job watch_job;
    fx_point *next_leader, *next_follower, *last_follower;

    fx_point *next_free;
};

/* Points are never freed, so a thread may walk `timed` and try to retain what it meets. */
typedef struct fx_point_pool {
    fx_spinlock lock;
    fx_point *free[2]; /* untimed, timed */
    _Atomic(fx_point *) timed;
} fx_point_pool;

/* What a queue keeps under its own lock, so that reusing an event never takes the pool's. */
typedef struct fx_spare_points {
    fx_point *of[2]; /* untimed, timed */
} fx_spare_points;

/* A HELD point with one reference. `with_start` asks a timed one for a second marker. */
falx_status fx_point_acquire(fx_port *port, fx_spare_points *spares, bool timed, bool with_start,
                             fx_point **acquired);
void fx_point_recycle(fx_point *point);
/* Like fx_point_release, but a point of `port` may become a spare. */
void fx_point_release_to(fx_point *point, const fx_port *port, fx_spare_points *spares);
void fx_point_return_spares(fx_spare_points *spares);
/* Clears the markers of the port's pooled points. */
void fx_point_pool_clear(fx_port *port);
/* False if the point is in the pool. */
bool fx_point_try_retain(fx_point *point);

static inline fx_point *fx_point_retain(fx_point *point)
{
    fx_refs_add(&point->refs);
    return point;
}

/* Accepts NULL. */
static inline void fx_point_release(fx_point *point)
{
    if (point && fx_refs_drop(&point->refs))
        fx_point_recycle(point);
}

static inline fx_point_state fx_point_get_state(fx_point *point)
{
    return (fx_point_state)atomic_load(&point->state);
}

/* A failed host task stops nothing. After any other failure, results cannot be trusted. */
static inline bool fx_failure_spreads(falx_status status)
{
    return status != FALX_OK && status != FALX_ERROR_HOST_TASK;
}

/* Saves a call of the driver: what lies before a DONE point in its stream is done too. */
void fx_point_infer_done(fx_point *point, const fx_point *done);
/* Returns the point's failure, or FALX_ERROR_TIMEOUT without a message. */
falx_status fx_point_wait(fx_point *point, uint64_t deadline);

#endif
