/* The time between two markers, of which each is an event or a kernel's own stamp. */
#include "backend/cuda/timing.h"

#include "base/threads/host_clock.h"

#define DOUBTED_VARIANCE ((double)(FX_CUDA_DOUBT_NS * FX_CUDA_DOUBT_NS))

falx_status fx_cuda_events_apart(const fx_native_context *context, CUevent from, CUevent to,
                                 double *ns)
{
    float milliseconds = 0;
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter_relaxed(context->handle, &scope));
    CUresult result = fx_cuda.cuEventElapsedTime(&milliseconds, from, to);
    fx_cuda_leave(&scope, FALX_OK);
    *ns = (double)milliseconds * (double)FX_MILLISECOND;
    return result == FX_CUDA_ERROR_NOT_READY ? FALX_ERROR_TIMEOUT
                                             : fx_cuda_check(result, "cuEventElapsedTime");
}

static fx_cuda_reading advance(fx_cuda_reading from, double ns)
{
    double rounding = ns * 0x1p-25; /* of the driver's float */
    return (fx_cuda_reading){from.ns + (uint64_t)(int64_t)(ns < 0 ? ns - 0.5 : ns + 0.5),
                             from.variance + rounding * rounding, from.tie};
}

/* An event takes its reading from the newest tie, unless earlier events have handed it a better
 * one. One from an older tie must be far better. */
static falx_status read_event(fx_cuda_timer *timer, fx_marker *marker)
{
    fx_cuda_reading *own = &marker->origin.reading;
    if (marker->origin.checked_tie == timer->at_tie.tie)
        return FALX_OK;
    double ns;
    FX_TRY(fx_cuda_events_apart(timer->context, timer->tie, marker->handle, &ns));
    fx_cuda_reading tied = advance(timer->at_tie, ns + marker->origin.shift_ns);
    double margin = own->tie == tied.tie ? 0 : DOUBTED_VARIANCE;
    if (own->tie == 0 || tied.variance < own->variance + margin)
        *own = tied;
    marker->origin.checked_tie = tied.tie;
    return FALX_OK;
}

static falx_status check_completed(fx_cuda_timer *timer, fx_marker *end)
{
    const fx_cuda_cells *cells = end->cells;
    fx_cuda_progress *known = &timer->progress[cells->stream % FX_COUNT(timer->progress)];
    if (known->stream == cells->stream && known->ticket >= cells->ticket)
        return FALX_OK;
    if (!end->origin.has_completed)
        FX_TRY(fx_cuda_marker_sync(end, FX_NO_WAIT));
    *known = (fx_cuda_progress){cells->stream, cells->ticket};
    return FALX_OK;
}

/* A start is taken as soon as it shows, while anchors are near it. With a launch's last stamp its
 * cells go back to the pool, so that an event which is kept holds none. */
static falx_status read_stamp(fx_cuda_timer *timer, fx_marker *marker)
{
    if (marker->origin.reading.tie != 0)
        return FALX_OK;
    fx_marker *end = marker->origin.stamped_with;
    fx_cuda_cells *cells = end->cells;
    fx_cuda_reading stamp = {.tie = timer->at_tie.tie};
    if (!fx_cuda_cells_read_start(cells, &stamp.ns)) {
        FX_TRY(check_completed(timer, end));
        if (!fx_cuda_cells_read_start(cells, &stamp.ns))
            return FX_FAIL(FALX_ERROR_DRIVER, "a kernel's stamp did not reach the host; set "
                                              "FALX_TIMING=events");
    }
    end->origin.start->origin.reading = stamp;
    if (marker == end) {
        FX_TRY(check_completed(timer, end));
        stamp.ns = fx_cuda_cells_read_end(&timer->cells, cells);
        end->origin.reading = stamp;
    }
    if (marker == end || !cells->stamps_end) {
        end->cells = NULL;
        fx_cuda_cells_give_back(&timer->cells, cells);
    }
    return FALX_OK;
}

static falx_status read_timer(fx_cuda_timer *timer, fx_marker *marker)
{
    return marker->origin.stamped_with ? read_stamp(timer, marker) : read_event(timer, marker);
}

static falx_status compare_events(const fx_marker *from, const fx_marker *to, double *ns)
{
    FX_TRY(fx_cuda_events_apart(from->context, from->handle, to->handle, ns));
    *ns += to->origin.shift_ns - from->origin.shift_ns;
    return FALX_OK;
}

/* The clock compares each anchor with the one before. So a reading is handed on in short steps, and
 * stays exact without further probes. */
static falx_status compare_with_timer(fx_cuda_timer *timer, fx_marker *from, fx_marker *to,
                                      double *ns)
{
    assert(fx_holds(&timer->lock));
    FX_TRY(read_timer(timer, from));
    fx_cuda_reading *known = &from->origin.reading, *other = &to->origin.reading;
    if (!from->origin.stamped_with && !to->origin.stamped_with) {
        FX_TRY(compare_events(from, to, ns));
        fx_cuda_reading handed = advance(*known, *ns);
        if (other->tie == 0 || handed.variance < other->variance)
            *other = handed;
        return FALX_OK;
    }
    FX_TRY(read_timer(timer, to));
    *ns = (double)(int64_t)(other->ns - known->ns);
    if (known->variance > DOUBTED_VARIANCE)
        timer->is_doubted = true;
    return FALX_OK;
}

falx_status fx_cuda_marker_elapsed(fx_marker *from, fx_marker *to, double *ns)
{
    fx_cuda_timer *timer = atomic_load(&from->context->timer);
    if (!timer || timer->used_ns == 0)
        return compare_events(from, to, ns);
    fx_lock(&timer->lock);
    falx_status status = compare_with_timer(timer, from, to, ns);
    fx_unlock(&timer->lock);
    return status;
}

bool fx_cuda_marker_timing(const fx_marker *end, falx_timing *timing)
{
    if (end->origin.method == FALX_TIMING_EVENTS)
        return false;
    const fx_cuda_timer *timer = atomic_load(&end->context->timer);
    /* A step at each end. An event also waits for the kernel's last stores. */
    uint64_t error = 2 * (uint64_t)timer->step + timer->empty_kernel;
    *timing = (falx_timing){end->origin.method,
                            error + (end->origin.stamped_with ? 0 : FX_CUDA_EVENT_ERROR_NS)};
    return true;
}
