#include "backend/hip/hip_backend.h"

#include "base/threads/host_clock.h"
#include "base/threads/thread.h"

#include <stdlib.h>

falx_status fx_hip_context_of(const fx_device_desc *device, void *handle,
                              fx_native_context **context, bool *is_own)
{
    *context = device->native;
    *is_own = true;
    if ((uintptr_t)handle == FX_HIP_PER_THREAD_STREAM)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "hipStreamPerThread is another stream on every thread, so it cannot be a "
                       "queue; adopt a stream that was created, or NULL");
    if ((uintptr_t)handle <= FX_HIP_LEGACY_STREAM || !fx_hip.hipGetStreamDeviceId)
        return FALX_OK;
    int owner = fx_hip.hipGetStreamDeviceId(handle);
    if (owner < 0)
        return FX_INVALID("the handle is not a hipStream_t, or the stream has been destroyed");
    if (owner != (*context)->ordinal)
        return FX_INVALID("the stream belongs to hip:%d, not to hip:%d; adopt it on that device",
                          owner, (*context)->ordinal);
    return FALX_OK;
}

falx_status fx_hip_stream_adopt(fx_native_context *context, void *handle, fx_stream **stream)
{
    if (!(*stream = malloc(sizeof **stream)))
        return FX_NO_MEMORY("a queue");
    /* Not every function knows the legacy stream's name. */
    **stream = (fx_stream){context, (uintptr_t)handle == FX_HIP_LEGACY_STREAM ? NULL : handle};
    return FALX_OK;
}

/* A busy one would put the new queue behind the commands of an old one. */
static fx_stream *take_idle_stream(fx_native_context *context)
{
    fx_message saved;
    fx_error_save(&saved);
    fx_lock(&context->streams_lock);
    fx_stream **link = &context->closed_streams;
    while (*link && fx_hip_stream_sync(*link, FX_NO_WAIT) != FALX_OK)
        link = &(*link)->next_closed;
    fx_stream *idle = *link;
    if (idle)
        *link = idle->next_closed;
    fx_unlock(&context->streams_lock);
    fx_error_restore(&saved, FALX_OK);
    return idle;
}

falx_status fx_hip_stream_create(fx_native_context *context, fx_stream **created)
{
    fx_stream *stream = take_idle_stream(context);
    falx_status status = FALX_OK;
    if (!stream) {
        FX_TRY(fx_hip_stream_adopt(context, NULL, &stream));
        stream->is_owned = true;
        status = FX_HIP_WITHIN(
            context, FX_HIP(hipStreamCreateWithFlags, &stream->handle, FX_hipStreamNonBlocking));
    }
    if (status == FALX_OK)
        *created = stream;
    else
        free(stream);
    return status;
}

/* A stream is kept for a later queue. Events refer to it, and hipStreamDestroy waits, even for
 * other streams that share its hardware queue. */
void fx_hip_stream_destroy(fx_stream *stream)
{
    if (!stream->is_owned) {
        free(stream);
        return;
    }
    fx_native_context *context = stream->context;
    fx_lock(&context->streams_lock);
    stream->next_closed = context->closed_streams;
    context->closed_streams = stream;
    fx_unlock(&context->streams_lock);
}

void *fx_hip_stream_handle(fx_stream *stream)
{
    return stream->handle;
}

falx_status fx_hip_stream_is_captured(fx_stream *stream, bool *is_captured)
{
    hipStreamCaptureStatus capture = FX_hipStreamCaptureStatusNone;
    if (fx_hip.hipStreamIsCapturing)
        FX_TRY(
            FX_HIP_WITHIN(stream->context, FX_HIP(hipStreamIsCapturing, stream->handle, &capture)));
    *is_captured = capture != FX_hipStreamCaptureStatusNone;
    return FALX_OK;
}

static falx_status submit(const fx_stream *stream, const fx_work *work, fx_marker *start,
                          fx_marker *end)
{
    if (start)
        FX_TRY(fx_hip_marker_record(start, stream));
    if (work->kind == FX_WORK_LAUNCH)
        FX_TRY(fx_hip_launch(stream->handle, &work->launch));
    else if (work->kind != FX_WORK_NONE)
        FX_TRY(fx_hip_transfer(stream, work));
    return end ? fx_hip_marker_record(end, stream) : FALX_OK;
}

falx_status fx_hip_stream_submit(fx_stream *stream, const fx_work *work, fx_marker *start,
                                 fx_marker *end)
{
    /* Recording may have to look at an event, or make one. */
    fx_hip_scope scope;
    FX_TRY(fx_hip_enter(stream->context, end != NULL, &scope));
    return fx_hip_leave(&scope, submit(stream, work, start, end));
}

falx_status fx_hip_stream_wait(fx_stream *stream, fx_marker *marker)
{
    fx_hip_scope scope;
    FX_TRY(fx_hip_enter(stream->context, false, &scope));
    return fx_hip_leave(&scope, fx_hip_marker_hold_back(marker, stream));
}

/* The runtime's own wait has no time limit, so library threads poll: they must let the process
 * exit. */
falx_status fx_hip_stream_sync(fx_stream *stream, uint64_t deadline)
{
    bool blocks = deadline == FX_FOREVER && !fx_on_library_thread;
    hipError_t (*look_at)(hipStream_t) =
        blocks ? fx_hip.hipStreamSynchronize : fx_hip.hipStreamQuery;
    fx_backoff backoff = fx_backoff_begin(deadline);
    falx_status status;
    do
        status = FX_HIP_WITHIN(stream->context, fx_hip_check_progress(look_at(stream->handle)));
    while (status == FALX_ERROR_TIMEOUT && fx_backoff_pause(&backoff));
    return status;
}
