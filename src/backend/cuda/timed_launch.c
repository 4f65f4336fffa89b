/* Launches between two markers, each by the best method that its kernel and the device allow. */
#include "backend/cuda/timing.h"

static falx_status provide_in_scope(fx_cuda_timer *timer, const fx_stream *stream, fx_marker *end)
{
    /* A launch in another stream may write them after this one has. */
    if (end->cells && end->cells->ticket != 0 && end->cells->stream != stream->id) {
        fx_cuda_cells_retire(&timer->cells, end->cells, &end->untimed);
        end->cells = NULL;
    }
    if (!end->cells)
        FX_TRY(fx_cuda_cells_take(&timer->cells, &end->cells));
    return end->untimed ? FALX_OK
                        : FX_CUDA(cuEventCreate, &end->untimed, FX_CU_EVENT_DISABLE_TIMING);
}

/* Gives the marker what a stamping kernel needs. Without that, events still serve. */
static bool provide(fx_cuda_timer *timer, const fx_stream *stream, fx_marker *end)
{
    if (end->cells && end->cells->stream == stream->id && end->untimed)
        return true;
    fx_message saved;
    fx_error_save(&saved);
    fx_cuda_scope scope;
    falx_status status = fx_cuda_enter_relaxed(stream->context->handle, &scope);
    if (status == FALX_OK)
        status = fx_cuda_leave(&scope, provide_in_scope(timer, stream, end));
    fx_error_restore(&saved, FALX_OK);
    return status == FALX_OK;
}

/* A stamp lengthens a warp's life by some 50 ns, which adds up once warps wait for each other's
 * places. Then only the start is stamped, and the end is taken from an event. */
static bool may_stamp_end(const fx_cuda_timer *timer, const fx_launch *launch)
{
    size_t warps =
        fx_divide_up(launch->local[0] * launch->local[1] * launch->local[2], FX_CUDA_WARP);
    return launch->groups[0] * launch->groups[1] * launch->groups[2] <=
           timer->most_stamping_warps / warps;
}

static falx_status launch_stamping(fx_cuda_timer *timer, fx_stream *stream, const fx_launch *launch,
                                   fx_marker *start, fx_marker *end)
{
    fx_cuda_cells *cells = end->cells;
    bool stamps_end = may_stamp_end(timer, launch);
    fx_ptx_stamp_args args = fx_cuda_cells_args(cells, ++timer->tickets, stamps_end);
    /* What lies between a kernel and an event was measured for plain launches. */
    FX_TRY(fx_cuda_launch(stream, launch, &args, stamps_end));
    cells->stream = stream->id;
    cells->ticket = args.ticket;
    cells->stamps_end = stamps_end;

    start->origin = (fx_cuda_origin){.stamped_with = end};
    end->origin = (fx_cuda_origin){.stamped_with = stamps_end ? end : NULL,
                                   .shift_ns = stamps_end ? 0 : -(double)timer->lag,
                                   .start = start,
                                   .method = FALX_TIMING_KERNEL_STAMPS};
    end->handle = stamps_end ? end->untimed : end->event;
    falx_status status = FX_CUDA(cuEventRecord, end->handle, stream->handle);
    /* Nothing would tell when the kernel has let go of them. */
    if (status != FALX_OK)
        end->cells = NULL;
    return status;
}

static falx_status launch_between_events(fx_stream *stream, const fx_launch *launch,
                                         fx_marker *start, fx_marker *end)
{
    FX_TRY(fx_cuda_record(start, stream->handle));
    FX_TRY(fx_cuda_launch(stream, launch, NULL, false));
    return fx_cuda_record(end, stream->handle);
}

/* What events add to a kernel is constant only if the device need not wait for the host. */
static falx_status launch_held(fx_cuda_timer *timer, fx_stream *stream, const fx_launch *launch,
                               fx_marker *start, fx_marker *end)
{
    uint64_t hold;
    FX_TRY(fx_cuda_hold(&timer->probes, stream->handle, &hold));
    falx_status status = launch_between_events(stream, launch, start, end);
    fx_cuda_release(&timer->probes, hold);
    start->origin.shift_ns = timer->launch_cost / 2.0;
    end->origin.shift_ns = -start->origin.shift_ns;
    end->origin.method = FALX_TIMING_CORRECTED_EVENTS;
    return status;
}

falx_status fx_cuda_launch_timed(fx_stream *stream, const fx_launch *launch, fx_marker *start,
                                 fx_marker *end)
{
    fx_cuda_timer *timer = atomic_load(&stream->context->timer);
    if (!timer || !fx_cuda_timer_is_ready(timer))
        return launch_between_events(stream, launch, start, end);
    return atomic_load(&launch->function->stamping) && provide(timer, stream, end)
               ? launch_stamping(timer, stream, launch, start, end)
               : launch_held(timer, stream, launch, start, end);
}
