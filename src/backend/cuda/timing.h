/* How launches are timed: what the files that do it share. docs/timing.md says what each method
 * measures, and docs/design.md, "Kernels that stamp themselves", has the reasoning. */
#ifndef FX_CUDA_TIMING_H
#define FX_CUDA_TIMING_H

#include "backend/cuda/cuda_backend.h"
#include "base/support/tuning.h"
#include "base/threads/lock.h"

enum {
    FX_CUDA_WARP = 32
};

/* ---- cells.c ---- */

/* Stores to one cache line take turns, so a launch's cells lie a row apart, among other launches'.
 */
#define FX_CUDA_ROW_BYTES (FX_CUDA_CELL_COLUMNS * sizeof(uint64_t))

/* The host memory that a stamping kernel writes, with what is known of its latest launch. */
struct fx_cuda_cells {
    uint64_t *start, *ends;
    uint64_t stream, ticket; /* the ticket is 0 while no launch may write */
    bool stamps_end;
    CUevent done; /* after that launch, if it stamps its end and its marker has let go */
    fx_cuda_cells *next;
};

typedef struct fx_cuda_cell_pool {
    size_t rows;
    fx_spinlock lock; /* guards the rest */
    fx_cuda_cells *free;
    fx_cuda_cells *oldest_retired, *newest_retired; /* which a launch may still write */
} fx_cuda_cell_pool;

/* Inside a relaxed scope. The second takes cells whose stamps nobody wants, and may exchange
 * `done`, the event after their launch, for another or for NULL. */
falx_status fx_cuda_cells_take(fx_cuda_cell_pool *pool, fx_cuda_cells **cells);
void fx_cuda_cells_retire(fx_cuda_cell_pool *pool, fx_cuda_cells *cells, CUevent *done);
/* For cells that no launch will write. */
void fx_cuda_cells_give_back(fx_cuda_cell_pool *pool, fx_cuda_cells *cells);
fx_ptx_stamp_args fx_cuda_cells_args(const fx_cuda_cells *cells, uint64_t ticket, bool stamps_end);
/* False if the launch has not started. */
bool fx_cuda_cells_read_start(const fx_cuda_cells *cells, uint64_t *ns);
/* Once the launch has completed. */
uint64_t fx_cuda_cells_read_end(const fx_cuda_cell_pool *pool, const fx_cuda_cells *cells);

/* ---- probes.c: falx's own kernels ---- */

typedef struct fx_cuda_probes {
    CUmodule module;
    CUfunction hold, find_step, nothing, stamping_nothing;
    uint64_t *flags; /* host memory: FX_CUDA_HOLD_FLAGS for `hold`, and one for `find_step` */
    _Atomic uint64_t holds;
} fx_cuda_probes;

/* All inside a scope. The first two may wait for the device; the second also follows a failure. */
falx_status fx_cuda_probes_load(const fx_native_context *context, fx_cuda_probes *probes,
                                size_t rows);
void fx_cuda_probes_unload(const fx_cuda_probes *probes);
falx_status fx_cuda_probe_launch(CUfunction probe, CUstream stream, void *args);
/* What follows in the stream starts only at the release, or after FX_CUDA_HOLD_NS, and then runs
 * without waiting for the host. */
falx_status fx_cuda_hold(fx_cuda_probes *probes, CUstream stream, uint64_t *hold);
void fx_cuda_release(fx_cuda_probes *probes, uint64_t hold);

/* ---- timer.c and tie.c ---- */

/* A stream's launches up to this one have completed. */
typedef struct fx_cuda_progress {
    uint64_t stream, ticket;
} fx_cuda_progress;

struct fx_cuda_timer {
    fx_native_context *context;
    fx_cuda_probes probes;
    fx_cuda_cell_pool cells;
    size_t most_stamping_warps;
    _Atomic uint64_t tickets;

    /* Written under the lock. The durations are in nanoseconds, and 0 until the first tie. */
    atomic_uint step;
    atomic_uint slack; /* the least that two events have added to a stamping kernel */
    atomic_uint lag;   /* of an event behind such a kernel's end */
    atomic_uint
        launch_cost; /* what they usually add to a plain one that is waiting in its stream */
    atomic_uint empty_kernel; /* what one that does nothing reads by its own stamps */
    atomic_bool is_doubted;   /* a launch should make a new tie */
    /* On the host's clock. The first is 0 until there is a tie, and launches move it on. */
    _Atomic uint64_t used_ns, tied_ns, retry_at;

    fx_mutex lock; /* guards the rest, and the readings and cells of markers that are recorded */
    CUevent tie;   /* an event at which the timer's value is known */
    fx_cuda_reading at_tie;
    fx_cuda_progress progress[FX_CUDA_STREAMS_REMEMBERED];
    /* For making the next tie. */
    CUstream stream;
    CUevent origin, around[3];
    fx_cuda_cells *probe_cells;
};

/* Inside a relaxed scope, in a call that may wait for the device. */
falx_status fx_cuda_timer_open(fx_native_context *context);
/* Whether a launch can now be timed by more than its events. It may take a moment to find out. */
bool fx_cuda_timer_is_ready(fx_cuda_timer *timer);
/* With the lock held, inside a relaxed scope. FALX_ERROR_TIMEOUT if the device is too busy. */
falx_status fx_cuda_tie(fx_cuda_timer *timer);

/* ---- elapsed.c ---- */

/* FALX_ERROR_TIMEOUT if one has not completed. */
falx_status fx_cuda_events_apart(const fx_native_context *context, CUevent from, CUevent to,
                                 double *ns);

#endif
