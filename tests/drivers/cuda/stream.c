/* Streams, each a thread, and events. */
#include "stand_in_cuda.h"

/* As with the real driver, a submitter that is this far ahead waits. */
enum {
    QUEUE_DEPTH = 1024
};

static CUresult await_stream(CUstream stream, uint64_t position)
{
    await_engine(&stream->engine, position);
    return outcome();
}

void await_context(CUcontext context)
{
    for (CUstream stream = context->streams; stream; stream = stream->next)
        await_stream(stream, stream->engine.submitted);
}

CUstream new_stream(CUcontext context)
{
    CUstream stream = new_object(sizeof *stream);
    *stream = (struct CUstream_st){.context = context, .next = context->streams};
    context->streams = stream;
    open_engine(&stream->engine);
    return stream;
}

static bool is_default(CUstream stream)
{
    return !stream || (uintptr_t)stream == FX_CUDA_LEGACY_STREAM;
}

static CUstream resolve_in(CUstream stream, CUcontext context)
{
    if (is_default(stream)) {
        if (!context->default_stream)
            context->default_stream = new_stream(context);
        stream = context->default_stream;
    }
    REQUIRE(!stream->engine.is_closed && stream->context == context);
    return stream;
}

static CUstream resolve_in_any_context(CUstream stream)
{
    return resolve_in(stream, is_default(stream) ? current_context() : stream->context);
}

static CUstream resolve(CUstream stream)
{
    return resolve_in(stream, current_context());
}

CUstream usable_stream(CUstream stream)
{
    return usable_in_any_context(resolve(stream));
}

CUstream usable_in_any_context(CUstream stream)
{
    stream = resolve_in_any_context(stream);
    REQUIRE(!stream->capture);
    if (stream->engine.submitted - stream->engine.completed >= QUEUE_DEPTH)
        await_stream(stream, stream->engine.submitted - QUEUE_DEPTH / 2);
    return stream;
}

/* A wait for a stream's position, or the recording of an event. */
typedef struct step {
    operation base;
    struct CUevent_st as_it_was;
    CUevent event;
    CUstream stream;
} step;

static bool has_happened(const struct CUevent_st *event)
{
    return !event->stream || event->stream->engine.completed >= event->position;
}

static bool is_over(const operation *wait)
{
    return has_happened(&((const step *)wait)->as_it_was);
}

static void stamp(operation *recording)
{
    const step *own = (const step *)recording;
    if (own->event->generation == own->as_it_was.generation)
        own->event->time_ns = stream_time(own->stream);
}

static void enqueue_step(CUstream stream, operation kind, CUevent event)
{
    step *added = new_operation(sizeof *added);
    *added = (step){kind, *event, event, stream};
    enqueue(&stream->engine, &added->base);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    ENTER();
    REQUIRE(flags == FX_CU_STREAM_NON_BLOCKING);
    *stream = new_stream(current_context());
    return FX_CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority)
{
    CUresult result = cuStreamCreate(stream, flags);
    if (result == FX_CUDA_SUCCESS)
        (*stream)->has_priority = priority < 0;
    return result;
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
    LOCK();
    REQUIRE(!stream->context->destroyed);
    close_engine(&stream->engine);
    return outcome();
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    ENTER();
    REQUIRE(stream && !stream->engine.is_closed);
    *context = stream->context;
    return FX_CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode)
{
    ENTER();
    REQUIRE(mode == 0);
    usable_stream(stream)->capture = new_graph();
    captures++;
    return FX_CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    ENTER();
    REQUIRE(stream->capture);
    *graph = stream->capture;
    for (CUstream joined = stream->context->streams; joined; joined = joined->next)
        if (joined->capture == *graph)
            joined->capture = NULL;
    captures--;
    return FX_CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    ENTER();
    *status = resolve_in_any_context(stream)->capture != NULL;
    return FX_CUDA_SUCCESS;
}

static CUresult look_at_stream(CUstream stream, bool waits)
{
    ENTER();
    check_capture_allows("looking at a stream");
    stream = resolve(stream);
    REQUIRE(!stream->capture);
    if (waits)
        return await_stream(stream, stream->engine.submitted);
    return stream->engine.first ? FX_CUDA_ERROR_NOT_READY : FX_CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream)
{
    return look_at_stream(stream, false);
}

CUresult cuStreamSynchronize(CUstream stream)
{
    return look_at_stream(stream, true);
}

static bool is_complete(CUevent event)
{
    REQUIRE(!event->destroyed && !event->context->destroyed && !event->capture);
    return has_happened(event);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    ENTER();
    REQUIRE(flags == 0 && event->stream);
    if (event->capture && event->capture != event->stream->capture)
        return FX_CUDA_ERROR_INVALID_VALUE;
    if (event->capture) {
        resolve_in_any_context(stream)->capture = event->capture;
        return FX_CUDA_SUCCESS;
    }
    stream = usable_in_any_context(stream);
    if (!is_complete(event) && !(planted_faults & IGNORES_WAITS))
        enqueue_step(stream, (operation){.is_ready = is_over}, event);
    return FX_CUDA_SUCCESS;
}

typedef struct callback {
    operation base;
    void (*call)(CUstream stream, CUresult result, void *data);
    CUstream stream;
    void *data;
} callback;

static void call_back(operation *self)
{
    const callback *own = (const callback *)self;
    own->call(own->stream, outcome(), own->data);
}

CUresult cuStreamAddCallback(CUstream stream, void (*call)(CUstream, CUresult, void *), void *data,
                             unsigned flags)
{
    ENTER();
    REQUIRE(flags == 0);
    callback *added = new_operation(sizeof *added);
    *added = (callback){{.finish = call_back}, call, stream, data};
    enqueue(&usable_stream(stream)->engine, &added->base);
    return FX_CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    ENTER();
    *event = new_object(sizeof **event);
    **event = (struct CUevent_st){current_context(), !(flags & FX_CU_EVENT_DISABLE_TIMING)};
    counts.events++;
    return FX_CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event)
{
    LOCK();
    REQUIRE(!event->destroyed);
    event->destroyed = true;
    counts.events--;
    return outcome();
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    ENTER();
    stream = resolve_in_any_context(stream);
    REQUIRE(!event->destroyed && event->context == stream->context);
    REQUIRE(!is_default(stream));
    if ((event->capture = stream->capture)) {
        event->stream = stream;
        return FX_CUDA_SUCCESS;
    }
    usable_in_any_context(stream);
    event->generation++;
    if (event->timed && stream->engine.first && !(planted_faults & STAMPS_AT_SUBMISSION))
        enqueue_step(stream, (operation){.finish = stamp}, event);
    else
        event->time_ns = device_time();
    event->stream = stream;
    event->position = stream->engine.submitted;
    return FX_CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event)
{
    ENTER();
    check_capture_allows(__func__);
    return is_complete(event) ? FX_CUDA_SUCCESS : FX_CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent event)
{
    ENTER();
    check_capture_allows(__func__);
    return is_complete(event) ? FX_CUDA_SUCCESS : await_stream(event->stream, event->position);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent from, CUevent to)
{
    ENTER();
    REQUIRE(from->timed && to->timed && from->stream && to->stream);
    REQUIRE(from->context == to->context);
    REQUIRE(is_complete(from));
    if (!is_complete(to))
        return FX_CUDA_ERROR_NOT_READY;
    *milliseconds =
        (float)((double)(int64_t)(to->time_ns - from->time_ns) / (double)FX_MILLISECOND);
    return FX_CUDA_SUCCESS;
}
