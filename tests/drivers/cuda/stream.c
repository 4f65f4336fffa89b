/* Streams, each a thread, and events. */
#include "stand_in.h"

#include "base/tuning.h"

#include <stdlib.h>

/* As with the real driver, a submitter that is this far ahead waits. */
enum {
    QUEUE_DEPTH = 1024
};

static pthread_cond_t context_drained = PTHREAD_COND_INITIALIZER;

CUresult await_stream(CUstream stream, uint64_t position)
{
    while (stream->completed < position)
        pthread_cond_wait(&stream->moved, &driver_lock);
    return lost;
}

void await_context(CUcontext context)
{
    while (context->unfinished > 0)
        pthread_cond_wait(&context_drained, &driver_lock);
}

static void perform(operation *next)
{
    if (next->awaited)
        await_stream(next->awaited, next->position);
    if (next->recorded && next->recorded->generation == next->event_generation)
        next->recorded->time_ns = device_time();
    if (next->run && !lost) {
        pthread_mutex_unlock(&driver_lock);
        next->run(next);
        pthread_mutex_lock(&driver_lock);
    }
}

static void *serve(void *data)
{
    CUstream stream = data;
    LOCK();
    while (stream->first || !stream->destroyed) {
        operation *next = stream->first;
        if (!next) {
            pthread_cond_wait(&stream->has_work, &driver_lock);
            continue;
        }
        perform(next);
        stream->first = next->next;
        free(next);
        stream->completed++;
        pthread_cond_broadcast(&stream->moved);
        if (--stream->context->unfinished == 0)
            pthread_cond_broadcast(&context_drained);
    }
    return NULL;
}

CUstream new_stream(CUcontext context)
{
    CUstream stream = new_object(sizeof *stream);
    *stream = (struct CUstream_st){.context = context,
                                   .has_work = PTHREAD_COND_INITIALIZER,
                                   .moved = PTHREAD_COND_INITIALIZER};
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, serve, stream) == 0);
    pthread_setname_np(thread, "stand-in");
    pthread_detach(thread);
    counts.streams++;
    return stream;
}

static CUstream resolve(CUstream stream)
{
    CUcontext context = current_context();
    if (!stream || (uintptr_t)stream == FX_CUDA_LEGACY_STREAM) {
        if (!context->default_stream)
            context->default_stream = new_stream(context);
        stream = context->default_stream;
    }
    REQUIRE(!stream->destroyed && stream->context == context);
    return stream;
}

CUstream usable_stream(CUstream stream)
{
    stream = resolve(stream);
    REQUIRE(!stream->capturing);
    if (stream->submitted - stream->completed >= QUEUE_DEPTH)
        await_stream(stream, stream->submitted - QUEUE_DEPTH / 2);
    return stream;
}

void enqueue(CUstream stream, operation *added)
{
    *(stream->first ? &stream->last->next : &stream->first) = added;
    stream->last = added;
    stream->submitted++;
    stream->context->unfinished++;
    pthread_cond_signal(&stream->has_work);
}

static void enqueue_copy_of(CUstream stream, operation added)
{
    operation *copy = malloc(sizeof *copy);
    REQUIRE(copy);
    *copy = added;
    enqueue(stream, copy);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    ENTER();
    REQUIRE(flags == FX_CU_STREAM_NON_BLOCKING);
    *stream = new_stream(current_context());
    return FX_CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
    LOCK();
    REQUIRE(!stream->destroyed && !stream->context->destroyed);
    stream->destroyed = true;
    counts.streams--;
    pthread_cond_signal(&stream->has_work);
    return lost;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    ENTER();
    REQUIRE(stream && !stream->destroyed);
    *context = stream->context;
    return FX_CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode)
{
    ENTER();
    REQUIRE(mode == 0);
    usable_stream(stream)->capturing = true;
    captures++;
    return FX_CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    ENTER();
    REQUIRE(stream->capturing);
    stream->capturing = false;
    captures--;
    *graph = NULL;
    return FX_CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    ENTER();
    *status = resolve(stream)->capturing;
    return FX_CUDA_SUCCESS;
}

static CUresult look_at_stream(CUstream stream, bool waits)
{
    ENTER();
    check_capture_allows("looking at a stream");
    stream = resolve(stream);
    REQUIRE(!stream->capturing);
    if (waits)
        return await_stream(stream, stream->submitted);
    return stream->first ? FX_CUDA_ERROR_NOT_READY : FX_CUDA_SUCCESS;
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
    REQUIRE(!event->destroyed && !event->context->destroyed);
    return !event->stream || event->stream->completed >= event->position;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    ENTER();
    REQUIRE(flags == 0 && event->stream);
    operation wait = {.awaited = event->stream, .position = event->position};
    bool is_needed = !is_complete(event);
    stream = usable_stream(stream);
    if (is_needed)
        enqueue_copy_of(stream, wait);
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
    return lost;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    ENTER();
    stream = usable_stream(stream);
    REQUIRE(!event->destroyed && event->context == stream->context);
    event->generation++;
    if (event->timed && stream->first)
        enqueue_copy_of(stream,
                        (operation){.recorded = event, .event_generation = event->generation});
    else
        event->time_ns = device_time();
    event->stream = stream;
    event->position = stream->submitted;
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
    REQUIRE(from->context == to->context && is_complete(from) && is_complete(to));
    *milliseconds =
        (float)((double)(int64_t)(to->time_ns - from->time_ns) / (double)FX_MILLISECOND);
    return FX_CUDA_SUCCESS;
}
