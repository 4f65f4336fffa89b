/* Ties the timer that kernels read to the driver's events, which tell only differences of it. */
#include "backend/cuda/timing.h"

#include "base/threads/host_clock.h"

#include <stdlib.h>

enum {
    HIGHEST_PRIORITY = -100 /* the driver takes the nearest that it has */
};

/* One passage of an event, a stamping kernel, an event, a plain kernel and an event. */
typedef struct passage {
    double events_ns[3]; /* from the origin */
    uint64_t start_ns, end_ns;
} passage;

static falx_status make_tools(fx_cuda_timer *timer)
{
    /* So that a probe starts as soon as any work-group ends. */
    if (!timer->stream)
        FX_TRY(FX_CUDA(cuStreamCreateWithPriority, &timer->stream, FX_CU_STREAM_NON_BLOCKING,
                       HIGHEST_PRIORITY));
    CUevent *events[] = {&timer->origin, &timer->around[0], &timer->around[1], &timer->around[2]};
    for (size_t i = 0; i < FX_COUNT(events); i++)
        if (!*events[i])
            FX_TRY(FX_CUDA(cuEventCreate, events[i], 0));
    return timer->probe_cells ? FALX_OK : fx_cuda_cells_take(&timer->cells, &timer->probe_cells);
}

static falx_status await_probes(const fx_cuda_timer *timer, uint64_t deadline)
{
    fx_backoff backoff = fx_backoff_begin(deadline);
    CUresult result;
    while ((result = fx_cuda.cuStreamQuery(timer->stream)) == FX_CUDA_ERROR_NOT_READY)
        if (!fx_backoff_pause(&backoff))
            return FALX_ERROR_TIMEOUT;
    return fx_cuda_check(result, "cuStreamQuery");
}

static falx_status measure_step(fx_cuda_timer *timer, uint64_t deadline)
{
    uint64_t *result = &timer->probes.flags[FX_CUDA_HOLD_FLAGS];
    FX_TRY(fx_cuda_probe_launch(timer->probes.find_step, timer->stream, (void *)&result));
    FX_TRY(await_probes(timer, deadline));
    timer->step = (unsigned)fx_min(*result, FX_SECOND);
    return FALX_OK;
}

static falx_status enqueue_passage(fx_cuda_timer *timer)
{
    fx_cuda_cells *cells = timer->probe_cells;
    cells->ticket = ++timer->tickets;
    fx_ptx_stamp_args args = fx_cuda_cells_args(cells, cells->ticket, true);
    FX_TRY(FX_CUDA(cuEventRecord, timer->around[0], timer->stream));
    FX_TRY(fx_cuda_probe_launch(timer->probes.stamping_nothing, timer->stream, &args));
    FX_TRY(FX_CUDA(cuEventRecord, timer->around[1], timer->stream));
    FX_TRY(fx_cuda_probe_launch(timer->probes.nothing, timer->stream, NULL));
    return FX_CUDA(cuEventRecord, timer->around[2], timer->stream);
}

static falx_status pass(fx_cuda_timer *timer, uint64_t deadline, passage *seen)
{
    uint64_t hold;
    FX_TRY(fx_cuda_hold(&timer->probes, timer->stream, &hold));
    falx_status status = enqueue_passage(timer);
    fx_cuda_release(&timer->probes, hold);
    FX_TRY(status);
    FX_TRY(await_probes(timer, deadline));
    if (!fx_cuda_cells_read_start(timer->probe_cells, &seen->start_ns))
        return FX_FAIL(FALX_ERROR_DRIVER, "a kernel's stamp did not reach the host");
    seen->end_ns = fx_cuda_cells_read_end(&timer->cells, timer->probe_cells);
    for (size_t i = 0; i < FX_COUNT(timer->around); i++)
        FX_TRY(fx_cuda_events_apart(timer->context, timer->origin, timer->around[i],
                                    &seen->events_ns[i]));
    return FALX_OK;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Leaves them sorted. */
static double median(double values[FX_CUDA_TIE_PASSAGES])
{
    qsort(values, FX_CUDA_TIE_PASSAGES, sizeof *values, compare);
    return values[FX_CUDA_TIE_PASSAGES / 2];
}

/* A busy device only adds to these. */
static void keep_least(atomic_uint *kept, double ns)
{
    if (*kept == 0 || ns < *kept)
        *kept = ns < 1 ? 1 : (unsigned)ns;
}

/* A kernel starts after the event before it, and ends before the next. That bounds the timer's
 * value at the origin from both sides, and the middle keeps all later stamps in their order. */
static falx_status conclude(fx_cuda_timer *timer, const passage *passages)
{
    double most[FX_CUDA_TIE_PASSAGES], least[FX_CUDA_TIE_PASSAGES];
    double plain[FX_CUDA_TIE_PASSAGES], empty[FX_CUDA_TIE_PASSAGES];
    uint64_t base = passages[0].start_ns;
    for (size_t i = 0; i < FX_CUDA_TIE_PASSAGES; i++) {
        const passage *one = &passages[i];
        most[i] = (double)(int64_t)(one->start_ns - base) - one->events_ns[0];
        least[i] = (double)(int64_t)(one->end_ns - base) - one->events_ns[1];
        plain[i] = one->events_ns[2] - one->events_ns[1];
        empty[i] = (double)(one->end_ns - one->start_ns);
    }
    double usual_most = median(most), usual_least = median(least);
    double upper = most[0], lower = least[FX_CUDA_TIE_PASSAGES - 1];
    double origin = (upper + lower) / 2, slack = upper - lower;
    if (slack < 0 || usual_most - usual_least > (double)FX_CUDA_TIE_SLACK_NS)
        return FALX_ERROR_TIMEOUT;

    keep_least(&timer->slack, slack);
    keep_least(&timer->lag, origin - usual_least);
    keep_least(&timer->launch_cost, median(plain));
    keep_least(&timer->empty_kernel, median(empty));
    double doubt = (usual_most - usual_least - timer->slack) / 2;
    CUevent displaced = timer->tie;
    timer->tie = timer->origin;
    timer->origin = displaced;
    timer->at_tie =
        (fx_cuda_reading){base + (uint64_t)(int64_t)origin, doubt * doubt, timer->at_tie.tie + 1};
    /* Only a second tie can show that the device was busy during all of the first. */
    timer->is_doubted = doubt > (double)FX_CUDA_DOUBT_NS || timer->at_tie.tie == 1;
    return FALX_OK;
}

falx_status fx_cuda_tie(fx_cuda_timer *timer)
{
    assert(fx_holds(&timer->lock));
    FX_TRY(make_tools(timer));
    /* Those of an earlier try, so that none pile up. */
    FX_TRY(await_probes(timer, FX_NO_WAIT));
    uint64_t deadline = fx_deadline(FX_CUDA_TIE_PATIENCE_NS);
    if (timer->step == 0)
        FX_TRY(measure_step(timer, deadline));
    if (timer->step > FX_CUDA_COARSEST_STEP_NS)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "its timer has a step of %u ns",
                       timer->step);
    FX_TRY(FX_CUDA(cuEventRecord, timer->origin, timer->stream));
    passage passages[FX_CUDA_TIE_PASSAGES];
    for (size_t i = 0; i < FX_COUNT(passages); i++)
        FX_TRY(fx_now() < deadline ? pass(timer, deadline, &passages[i]) : FALX_ERROR_TIMEOUT);
    return conclude(timer, passages);
}
