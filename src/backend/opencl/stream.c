/* Streams: in-order command queues, falx's own or adopted. */
#include "backend/opencl/opencl_backend.h"

#include "base/threads/float_mode.h"
#include "base/threads/host_clock.h"
#include "base/threads/thread.h"

#include <stdlib.h>

struct fx_stream {
    fx_native_context *context;
    cl_command_queue handle;
    fx_cl_queue *own; /* of the handle, unless that is adopted */
    bool is_profiled;
    atomic_bool is_exposed; /* so others may have put commands into it */

    /* For timed tags, and made at the first. */
    cl_mem scratch;
    fx_cl_queue *side; /* profiles in place of a queue that does not */
    cl_event newest_on_side;

    /* OpenCL cannot say whether a queue is idle, so this has the last command's event if it got
     * one. Once that has been asked, which an out-of-order queue does under its lock, every command
     * does.
     */
    cl_event newest;
    bool keeps_newest;
    _Atomic uint64_t submitted, seen_to_end; /* counts of commands */
};

falx_status fx_cl_stream_adopt(fx_native_context *context, void *handle, fx_stream **adopted)
{
    cl_ulong properties = 0;
    FX_TRY(fx_cl_enter(context));
    FX_TRY(fx_cl_leave(context, FX_CL(clGetCommandQueueInfo, handle, FX_CL_QUEUE_PROPERTIES,
                                      sizeof properties, &properties, NULL)));
    *adopted = malloc(sizeof **adopted);
    if (!*adopted)
        return FX_NO_MEMORY("a queue");
    **adopted = (fx_stream){context, handle, NULL, properties & FX_CL_QUEUE_PROFILING_ENABLE};
    return FALX_OK;
}

falx_status fx_cl_stream_create(fx_native_context *context, fx_stream **created)
{
    fx_stream *stream = malloc(sizeof *stream);
    if (!stream)
        return FX_NO_MEMORY("a queue");
    *stream = (fx_stream){.context = context, .is_profiled = context->device->has_timer};
    falx_status status = fx_cl_enter(context);
    if (status == FALX_OK)
        status = fx_cl_leave(context, fx_cl_queue_create(context, &stream->own));
    if (status != FALX_OK) {
        free(stream);
        return status;
    }
    stream->handle = stream->own->handle;
    *created = stream;
    return FALX_OK;
}

void fx_cl_stream_destroy(fx_stream *stream)
{
    if (stream->scratch && fx_cl_enter_to_release(stream->context)) {
        fx_cl.clReleaseMemObject(stream->scratch);
        fx_cl_leave(stream->context, FALX_OK);
    }
    if (stream->side)
        fx_cl_queue_retire(stream->side, stream->newest_on_side, !stream->newest_on_side);
    if (stream->own && !stream->is_exposed) {
        fx_cl_queue_retire(stream->own, stream->newest, stream->seen_to_end == stream->submitted);
    } else {
        fx_cl_drop_event(stream->context, stream->newest);
        if (stream->own)
            fx_cl_queue_retire(stream->own, NULL, false);
    }
    free(stream);
}

void *fx_cl_stream_handle(fx_stream *stream)
{
    stream->is_exposed = true;
    stream->context->family->is_shared = true;
    return stream->handle;
}

static falx_status fill_scratch(fx_stream *stream, cl_command_queue queue, cl_event after,
                                cl_event *event)
{
    const cl_uint zero = 0;
    if (!stream->scratch)
        FX_TRY(FX_CL_CREATE(stream->scratch, clCreateBuffer, stream->context->family->handle,
                            FX_CL_MEM_READ_WRITE, sizeof zero, NULL));
    return FX_CL(clEnqueueFillBuffer, queue, stream->scratch, &zero, sizeof zero, 0, sizeof zero,
                 after != NULL, after ? &after : NULL, event);
}

/* A wait across queues needs the other one flushed. */
static falx_status tag_on_side(fx_stream *stream, cl_event *reached, cl_event *event)
{
    if (!stream->side)
        FX_TRY(fx_cl_queue_create(stream->context, &stream->side));
    FX_TRY(FX_CL(clEnqueueMarkerWithWaitList, stream->handle, 0, NULL, reached));
    FX_TRY(FX_CL(clFlush, stream->handle));
    FX_TRY(fill_scratch(stream, stream->side->handle, *reached, event));
    fx_cl.clRetainEvent(*event);
    if (stream->newest_on_side)
        fx_cl.clReleaseEvent(stream->newest_on_side);
    stream->newest_on_side = *event;
    FX_TRY(FX_CL(clFlush, stream->side->handle));
    return FX_CL(clEnqueueBarrierWithWaitList, stream->handle, 1, event, NULL);
}

/* Some drivers stamp a marker before the commands ahead of it have ended, or not at all. So a timed
 * tag is a real command: a small fill. */
static falx_status tag(fx_stream *stream, bool timed, cl_event *event)
{
    if (!timed)
        return FX_CL(clEnqueueMarkerWithWaitList, stream->handle, 0, NULL, event);
    if (stream->is_profiled)
        return fill_scratch(stream, stream->handle, NULL, event);
    cl_event reached = NULL;
    falx_status status = tag_on_side(stream, &reached, event);
    if (reached)
        fx_cl.clReleaseEvent(reached);
    return status;
}

static falx_status issue(const fx_stream *stream, const fx_work *work, cl_event *event)
{
    if (work->kind == FX_WORK_LAUNCH)
        return fx_cl_launch(stream->handle, &work->launch, event);
    if (work->kind == FX_WORK_COPY)
        return fx_cl_copy(stream->context, stream->handle, &work->copy, event);
    return fx_cl_fill(stream->context, stream->handle, &work->fill, event);
}

/* Gives an event for the end if anyone wants it, and one for the start if that is not the same. */
static falx_status enqueue(fx_stream *stream, const fx_work *work, const fx_marker *start,
                           const fx_marker *end, cl_event *began, cl_event *ended)
{
    bool timed = end && end->timed;
    if (work->kind == FX_WORK_NONE)
        return tag(stream, timed, ended);
    if (!timed || stream->is_profiled)
        return issue(stream, work, end || stream->keeps_newest ? ended : NULL);
    if (start)
        FX_TRY(tag(stream, true, began));
    FX_TRY(issue(stream, work, NULL));
    return tag(stream, true, ended);
}

static bool starts_unflushed(const fx_native_context *context)
{
    const fx_cl_platform *platform = context->device->platform;
    return context->desc->info.type == FALX_DEVICE_CPU ? platform->cpus_start_unflushed
                                                       : platform->gpus_start_unflushed;
}

/* Takes over the event, which may be NULL. A failed flush leaves the command to the next. */
static void conclude(fx_stream *stream, cl_event event, bool is_launch)
{
    if (event || !is_launch || !starts_unflushed(stream->context))
        fx_cl.clFlush(stream->handle);
    if (stream->newest)
        fx_cl.clReleaseEvent(stream->newest);
    stream->newest = event;
    /* There is one writer at a time, so this needs no locked instruction. */
    uint64_t before = atomic_load_explicit(&stream->submitted, memory_order_relaxed);
    atomic_store_explicit(&stream->submitted, before + 1, memory_order_release);
}

static falx_status submit(fx_stream *stream, const fx_work *work, fx_marker *start, fx_marker *end)
{
    cl_event began = NULL, ended = NULL;
    if (work->kind == FX_WORK_COPY && fx_cl_may_read_early(stream->context, &work->copy))
        FX_TRY(fx_cl_stream_sync(stream, FX_FOREVER));
    FX_TRY(fx_cl_enter(stream->context));
    falx_status status = enqueue(stream, work, start, end, &began, &ended);
    if (status == FALX_OK && start)
        fx_cl_marker_set(start, began ? began : ended,
                         began ? FX_CL_PROFILING_COMMAND_END : FX_CL_PROFILING_COMMAND_START);
    if (status == FALX_OK && end)
        fx_cl_marker_set(end, ended, FX_CL_PROFILING_COMMAND_END);
    if (began)
        fx_cl.clReleaseEvent(began);
    conclude(stream, ended, work->kind == FX_WORK_LAUNCH);
    return fx_cl_leave(stream->context, status);
}

/* A driver for the CPU may run a kernel on the calling thread. */
falx_status fx_cl_stream_submit(fx_stream *stream, const fx_work *work, fx_marker *start,
                                fx_marker *end)
{
    if (fx_computes_as_by_default())
        return submit(stream, work, start, end);
    fx_float_mode callers = fx_swap_float_mode(FX_DEFAULT_FLOAT_MODE);
    falx_status status = submit(stream, work, start, end);
    fx_swap_float_mode(callers);
    return status;
}

falx_status fx_cl_stream_wait(fx_stream *stream, fx_marker *marker)
{
    cl_event passed = NULL;
    FX_TRY(fx_cl_enter(stream->context));
    falx_status status = FX_CL(clEnqueueBarrierWithWaitList, stream->handle, 1, &marker->event,
                               stream->keeps_newest ? &passed : NULL);
    conclude(stream, passed, false);
    return fx_cl_leave(stream->context, status);
}

static falx_status check_idle(fx_stream *stream)
{
    stream->keeps_newest = true;
    if (stream->submitted > 0 && !stream->newest)
        FX_TRY(fx_cl_mark_end(stream->context, stream->handle, &stream->newest));
    return stream->newest ? fx_cl_await(stream->context, stream->newest, FX_NO_WAIT) : FALX_OK;
}

/* rusticl's clFinish succeeds after a failed command, whose failure only events pass on. */
static falx_status await_end(const fx_stream *stream, uint64_t deadline)
{
    const fx_native_context *context = stream->context;
    if (deadline == FX_FOREVER && !fx_on_library_thread &&
        context->device->platform->finish_suffices) {
        FX_TRY(fx_cl_enter(context));
        return fx_cl_leave(context, fx_cl_check_wait(fx_cl.clFinish(stream->handle)));
    }
    cl_event end;
    FX_TRY(fx_cl_mark_end(context, stream->handle, &end));
    falx_status status = fx_cl_await(context, end, deadline);
    fx_cl_drop_event(context, end);
    return status;
}

falx_status fx_cl_stream_sync(fx_stream *stream, uint64_t deadline)
{
    if (deadline == FX_NO_WAIT)
        return check_idle(stream);
    uint64_t submitted = stream->submitted;
    FX_TRY(await_end(stream, deadline));
    atomic_store_explicit(&stream->seen_to_end, submitted, memory_order_release);
    return FALX_OK;
}
