/* Streams: in-order command queues. falx's own always profile, which costs next to nothing, as any
 * event may ask for times. */
#include "backend/opencl/opencl_backend.h"

#include "base/threads/host_clock.h"
#include "base/threads/thread.h"

#include <stdlib.h>

struct fx_stream {
    fx_native_context *context;
    cl_command_queue handle;
    bool is_owned, is_profiled;

    /* For timed tags, and made at the first. */
    cl_mem scratch;
    cl_command_queue side; /* profiles in place of a queue that does not */

    /* OpenCL cannot say whether a queue is idle. So once that has been asked, which an out-of-order
     * queue does under its lock, every command leaves an event here. */
    bool keeps_newest, has_commands;
    cl_event newest;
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
    **adopted = (fx_stream){context, handle, false, properties & FX_CL_QUEUE_PROFILING_ENABLE};
    return FALX_OK;
}

static falx_status create_queue(const fx_native_context *context, cl_command_queue *queue)
{
    return FX_CL_CREATE(*queue, clCreateCommandQueue, context->family->handle, context->device->id,
                        FX_CL_QUEUE_PROFILING_ENABLE);
}

falx_status fx_cl_stream_create(fx_native_context *context, fx_stream **created)
{
    fx_stream *stream = malloc(sizeof *stream);
    if (!stream)
        return FX_NO_MEMORY("a queue");
    *stream = (fx_stream){.context = context, .is_owned = true, .is_profiled = true};
    falx_status status = fx_cl_enter(context);
    if (status == FALX_OK)
        status = fx_cl_leave(context, create_queue(context, &stream->handle));
    if (status == FALX_OK)
        *created = stream;
    else
        free(stream);
    return status;
}

void fx_cl_stream_destroy(fx_stream *stream)
{
    if (fx_cl_enter_to_release(stream->context)) {
        if (stream->newest)
            fx_cl.clReleaseEvent(stream->newest);
        if (stream->scratch)
            fx_cl.clReleaseMemObject(stream->scratch);
        if (stream->side)
            fx_cl.clReleaseCommandQueue(stream->side);
        if (stream->is_owned)
            fx_cl.clReleaseCommandQueue(stream->handle);
        fx_cl_leave(stream->context, FALX_OK);
    }
    free(stream);
}

void *fx_cl_stream_handle(fx_stream *stream)
{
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
        FX_TRY(create_queue(stream->context, &stream->side));
    FX_TRY(FX_CL(clEnqueueMarkerWithWaitList, stream->handle, 0, NULL, reached));
    FX_TRY(FX_CL(clFlush, stream->handle));
    FX_TRY(fill_scratch(stream, stream->side, *reached, event));
    FX_TRY(FX_CL(clFlush, stream->side));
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
    stream->has_commands = true;
    cl_event unwanted = stream->keeps_newest ? stream->newest : event;
    if (stream->keeps_newest)
        stream->newest = event;
    if (unwanted)
        fx_cl.clReleaseEvent(unwanted);
}

falx_status fx_cl_stream_submit(fx_stream *stream, const fx_work *work, fx_marker *start,
                                fx_marker *end)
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

falx_status fx_cl_stream_wait(fx_stream *stream, fx_marker *marker)
{
    cl_event passed = NULL;
    FX_TRY(fx_cl_enter(stream->context));
    falx_status status = FX_CL(clEnqueueBarrierWithWaitList, stream->handle, 1, &marker->event,
                               stream->keeps_newest ? &passed : NULL);
    conclude(stream, passed, false);
    return fx_cl_leave(stream->context, status);
}

static falx_status mark_end(const fx_stream *stream, cl_event *event)
{
    FX_TRY(fx_cl_enter(stream->context));
    falx_status status = FX_CL(clEnqueueMarkerWithWaitList, stream->handle, 0, NULL, event);
    if (status == FALX_OK)
        fx_cl.clFlush(stream->handle);
    return fx_cl_leave(stream->context, status);
}

static falx_status check_idle(fx_stream *stream)
{
    stream->keeps_newest = true;
    if (stream->has_commands && !stream->newest)
        FX_TRY(mark_end(stream, &stream->newest));
    return stream->newest ? fx_cl_await(stream->context, stream->newest, FX_NO_WAIT) : FALX_OK;
}

falx_status fx_cl_stream_sync(fx_stream *stream, uint64_t deadline)
{
    const fx_native_context *context = stream->context;
    if (deadline == FX_NO_WAIT)
        return check_idle(stream);
    if (deadline == FX_FOREVER && !fx_on_library_thread) {
        FX_TRY(fx_cl_enter(context));
        return fx_cl_leave(context, fx_cl_check_wait(fx_cl.clFinish(stream->handle)));
    }
    cl_event end;
    FX_TRY(mark_end(stream, &end));
    falx_status status = fx_cl_await(context, end, deadline);
    if (fx_cl_enter_to_release(context)) {
        fx_cl.clReleaseEvent(end);
        fx_cl_leave(context, FALX_OK);
    }
    return status;
}
