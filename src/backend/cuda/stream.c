/* Streams and markers. A CUDA event may be recorded again at any time, as the core requires. */
#include "backend/cuda/cuda_backend.h"

#include "base/threads/host_clock.h"
#include "base/threads/thread.h"

#include <stdlib.h>
#include <strings.h>

falx_status fx_cuda_stream_adopt(fx_native_context *context, void *handle, fx_stream **stream)
{
    static _Atomic uint64_t streams;
    const char *asked = getenv("FALX_LAUNCH");
    bool is_plain = asked && *asked;
    if (is_plain && strcasecmp(asked, "plain") != 0)
        return FX_INVALID("FALX_LAUNCH is '%s'; set it to 'plain', or leave it unset for the "
                          "fastest launches",
                          asked);
    *stream = malloc(sizeof **stream);
    if (!*stream)
        return FX_NO_MEMORY("a queue");
    **stream = (fx_stream){.context = context,
                           .handle = handle,
                           .id = ++streams,
                           .may_use_graphs = fx_cuda.cuGraphLaunch && !is_plain};
    return FALX_OK;
}

falx_status fx_cuda_stream_create(fx_native_context *context, fx_stream **created)
{
    fx_stream *stream;
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_stream_adopt(context, NULL, &stream));
    falx_status status = fx_cuda_enter_relaxed(context->handle, &scope);
    if (status == FALX_OK)
        status = fx_cuda_leave(&scope,
                               FX_CUDA(cuStreamCreate, &stream->handle, FX_CU_STREAM_NON_BLOCKING));
    if (status != FALX_OK) {
        free(stream);
        return status;
    }
    stream->owned = true;
    *created = stream;
    return FALX_OK;
}

void fx_cuda_stream_destroy(fx_stream *stream)
{
    fx_cuda_drop_graphs(stream);
    /* This call needs no current context, and a release must not touch the last error. */
    if (stream->owned && fx_driver_enter() == FALX_OK) {
        fx_cuda.cuStreamDestroy_v2(stream->handle);
        fx_driver_leave();
    }
    free(stream);
}

void *fx_cuda_stream_handle(fx_stream *stream)
{
    return stream->handle;
}

/* Pushing and popping a context costs a third as much as recording an event. Any stream but the
 * default one brings its own. Drivers before 13.0 may be no different, but have not been tried. */
static bool needs_scope(const fx_stream *stream)
{
    return fx_cuda_is_default_stream(stream->handle) || fx_cuda_version < 13000 ||
           fx_on_library_thread;
}

static falx_status query_capture(fx_stream *stream, CUstreamCaptureStatus *capture)
{
    if (!needs_scope(stream))
        return FX_CUDA(cuStreamIsCapturing, stream->handle, capture);
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter(stream->context->handle, &scope));
    return fx_cuda_leave(&scope, FX_CUDA(cuStreamIsCapturing, stream->handle, capture));
}

/* The default stream is never captured. Using it while a blocking stream is spoils that capture, as
 * it would for its owner. */
falx_status fx_cuda_stream_is_captured(fx_stream *stream, bool *is_captured)
{
    CUstreamCaptureStatus capture = FX_CU_STREAM_CAPTURE_STATUS_NONE;
    if (!fx_cuda_is_default_stream(stream->handle))
        FX_TRY(query_capture(stream, &capture));
    *is_captured = capture != FX_CU_STREAM_CAPTURE_STATUS_NONE;
    return FALX_OK;
}

falx_status fx_cuda_stream_join_capture(fx_stream *stream, fx_marker *marker)
{
    if (fx_cuda_is_default_stream(stream->handle))
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "the event was signalled in a stream's capture, which the default stream "
                       "cannot join; use another queue, or signal the event again");
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter(stream->context->handle, &scope));
    CUresult result = fx_cuda.cuStreamWaitEvent(stream->handle, marker->handle, 0);
    bool has_ended = result == FX_CUDA_ERROR_INVALID_VALUE;
    return fx_cuda_leave(&scope, has_ended ? FALX_OK : fx_cuda_check(result, "cuStreamWaitEvent"));
}

static falx_status issue(fx_stream *target, const fx_work *work)
{
    CUstream stream = target->handle;
    switch (work->kind) {
    case FX_WORK_LAUNCH: return fx_cuda_launch(target, &work->launch, NULL, true);
    case FX_WORK_COPY: return fx_cuda_copy(stream, &work->copy);
    case FX_WORK_FILL: return fx_cuda_fill(stream, &work->fill);
    case FX_WORK_STRIDED: return fx_cuda_transfer_rows(stream, work);
    case FX_WORK_REPLAY: return fx_cuda_graph_replay(&work->replay, stream);
    case FX_WORK_PREFETCH: return fx_cuda_prefetch(target, &work->prefetch);
    default: return FALX_OK;
    }
}

static inline falx_status submit(fx_stream *stream, const fx_work *work, fx_marker *start,
                                 fx_marker *end)
{
    if (start && work->kind == FX_WORK_LAUNCH)
        return fx_cuda_launch_timed(stream, &work->launch, start, end);
    if (start)
        FX_TRY(fx_cuda_record(start, stream->handle));
    FX_TRY(issue(stream, work));
    return end ? fx_cuda_record(end, stream->handle) : FALX_OK;
}

FX_HOT __attribute__((noinline)) static falx_status
submit_in_scope(fx_stream *stream, const fx_work *work, fx_marker *start, fx_marker *end)
{
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter(stream->context->handle, &scope));
    return fx_cuda_leave(&scope, submit(stream, work, start, end));
}

FX_HOT falx_status fx_cuda_stream_submit(fx_stream *stream, const fx_work *work, fx_marker *start,
                                         fx_marker *end)
{
    if (!needs_scope(stream) &&
        (work->kind == FX_WORK_NONE || (work->kind == FX_WORK_LAUNCH && !work->launch.resident)))
        return submit(stream, work, start, end);
    return submit_in_scope(stream, work, start, end);
}

falx_status fx_cuda_stream_wait(fx_stream *stream, fx_marker *marker)
{
    if (!needs_scope(stream))
        return FX_CUDA(cuStreamWaitEvent, stream->handle, marker->handle, 0);
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter(stream->context->handle, &scope));
    return fx_cuda_leave(&scope, FX_CUDA(cuStreamWaitEvent, stream->handle, marker->handle, 0));
}

/* Waits for the marker, or else for the stream. The driver's own wait has no time limit and spins,
 * so library threads poll instead: they must leave a core free and let the process exit. */
static falx_status await(CUcontext context, CUstream stream, CUevent marker, uint64_t deadline)
{
    bool blocks = deadline == FX_FOREVER && !fx_on_library_thread;
    fx_backoff backoff = fx_backoff_begin(deadline);
    do {
        fx_cuda_scope scope;
        FX_TRY(fx_cuda_enter_relaxed(context, &scope));
        CUresult result;
        if (marker)
            result = blocks ? fx_cuda.cuEventSynchronize(marker) : fx_cuda.cuEventQuery(marker);
        else
            result = blocks ? fx_cuda.cuStreamSynchronize(stream) : fx_cuda.cuStreamQuery(stream);
        if (result != FX_CUDA_ERROR_NOT_READY)
            return fx_cuda_leave(&scope, fx_cuda_check(result, "waiting for the GPU"));
        fx_cuda_leave(&scope, FALX_OK);
    } while (fx_backoff_pause(&backoff));
    return FALX_ERROR_TIMEOUT;
}

falx_status fx_cuda_stream_sync(fx_stream *stream, uint64_t deadline)
{
    return await(stream->context->handle, stream->handle, NULL, deadline);
}

falx_status fx_cuda_marker_sync(fx_marker *marker, uint64_t deadline)
{
    FX_TRY(await(marker->context->handle, NULL, marker->handle, deadline));
    atomic_store_explicit(&marker->origin.has_completed, true, memory_order_release);
    return FALX_OK;
}

falx_status fx_cuda_marker_create(fx_native_context *context, bool timed, fx_marker **created)
{
    fx_marker *marker = malloc(sizeof *marker);
    if (!marker)
        return FX_NO_MEMORY("an event");
    *marker = (fx_marker){context, .is_timed = timed};
    fx_cuda_scope scope;
    falx_status status = fx_cuda_enter_relaxed(context->handle, &scope);
    if (status == FALX_OK)
        status = fx_cuda_leave(&scope, FX_CUDA(cuEventCreate, &marker->handle,
                                               timed ? 0 : FX_CU_EVENT_DISABLE_TIMING));
    marker->event = marker->handle;
    if (status == FALX_OK)
        *created = marker;
    else
        free(marker);
    return status;
}

typedef struct listener {
    void (*tell)(void *data, falx_status status);
    void *data;
} listener;

static void pass_on(CUstream stream, CUresult result, void *data)
{
    (void)stream;
    listener own = *(listener *)data;
    free(data);
    own.tell(own.data, result == FX_CUDA_SUCCESS ? FALX_OK : FALX_ERROR_DEVICE_LOST);
}

/* Unlike a host function, a callback is also called after a fault. */
static falx_status call_back_after(CUevent event, listener *waiting)
{
    CUstream stream;
    FX_TRY(FX_CUDA(cuStreamCreate, &stream, FX_CU_STREAM_NON_BLOCKING));
    falx_status status = FX_CUDA(cuStreamWaitEvent, stream, event, 0);
    if (status == FALX_OK)
        status = FX_CUDA(cuStreamAddCallback, stream, pass_on, waiting, 0);
    fx_cuda.cuStreamDestroy_v2(stream);
    return status;
}

falx_status fx_cuda_marker_relay(fx_marker *marker, void (*tell)(void *data, falx_status status),
                                 void *data)
{
    if (!fx_cuda.cuStreamAddCallback)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "the driver has no cuStreamAddCallback");
    listener *waiting = malloc(sizeof *waiting);
    if (!waiting)
        return FX_NO_MEMORY("an event");
    *waiting = (listener){tell, data};
    fx_cuda_scope scope;
    falx_status status = fx_cuda_enter_relaxed(marker->context->handle, &scope);
    if (status == FALX_OK)
        status = fx_cuda_leave(&scope, call_back_after(marker->handle, waiting));
    if (status != FALX_OK)
        free(waiting);
    return status; // NOLINT(clang-analyzer-unix.Malloc): the callback frees it.
}
