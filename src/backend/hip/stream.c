#include "backend/hip/hip_backend.h"

#include "base/threads/host_clock.h"
#include "base/threads/thread.h"

#include <stdlib.h>

struct fx_stream {
    fx_native_context *context;
    hipStream_t handle;
    bool is_owned;
    fx_stream *next_closed;
};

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

falx_status fx_hip_stream_create(fx_native_context *context, fx_stream **created)
{
    fx_stream *stream;
    FX_TRY(fx_hip_stream_adopt(context, NULL, &stream));
    stream->is_owned = true;
    falx_status status = FX_HIP_WITHIN(
        context, FX_HIP(hipStreamCreateWithFlags, &stream->handle, FX_hipStreamNonBlocking));
    if (status == FALX_OK)
        *created = stream;
    else
        free(stream);
    return status;
}

/* hipStreamDestroy waits for the stream's commands, which a release must not. So a busy stream is
 * left to a later one. */
void fx_hip_stream_destroy(fx_stream *stream)
{
    if (!stream->is_owned) {
        free(stream);
        return;
    }
    _Atomic(fx_stream *) *closed = &stream->context->closed_streams;
    fx_message saved;
    fx_error_save(&saved);
    stream->next_closed = atomic_exchange(closed, NULL);
    for (fx_stream *next; stream; stream = next) {
        next = stream->next_closed;
        falx_status status =
            fx_exiting() ? FALX_ERROR_TIMEOUT : fx_hip_stream_sync(stream, FX_NO_WAIT);
        if (status == FALX_OK || status == FALX_ERROR_DEVICE_LOST) {
            FX_HIP_WITHIN(stream->context, FX_HIP(hipStreamDestroy, stream->handle));
            free(stream);
            continue;
        }
        stream->next_closed = atomic_load(closed);
        while (!atomic_compare_exchange_weak(closed, &stream->next_closed, stream))
            continue;
    }
    fx_error_restore(&saved, FALX_OK);
}

void *fx_hip_stream_handle(fx_stream *stream)
{
    return stream->handle;
}

falx_status fx_hip_stream_check(fx_stream *stream)
{
    hipStreamCaptureStatus capture = FX_hipStreamCaptureStatusNone;
    if (fx_hip.hipStreamIsCapturing)
        FX_TRY(
            FX_HIP_WITHIN(stream->context, FX_HIP(hipStreamIsCapturing, stream->handle, &capture)));
    return capture == FX_hipStreamCaptureStatusNone
               ? FALX_OK
               : FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                         "the stream is being captured into a HIP graph, which falx cannot join; "
                         "end the capture first");
}

static falx_status submit(hipStream_t stream, const fx_work *work, fx_marker *start, fx_marker *end)
{
    if (start)
        FX_TRY(fx_hip_marker_record(start, stream));
    if (work->kind == FX_WORK_LAUNCH)
        FX_TRY(fx_hip_launch(stream, &work->launch));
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
    return fx_hip_leave(&scope, submit(stream->handle, work, start, end));
}

falx_status fx_hip_stream_wait(fx_stream *stream, fx_marker *marker)
{
    fx_hip_scope scope;
    FX_TRY(fx_hip_enter(stream->context, false, &scope));
    return fx_hip_leave(&scope,
                        FX_HIP(hipStreamWaitEvent, stream->handle, fx_hip_marker_event(marker), 0));
}

static falx_status look_at(hipStream_t stream, hipEvent_t event, bool blocks)
{
    hipError_t result =
        event ? (blocks ? fx_hip.hipEventSynchronize : fx_hip.hipEventQuery)(event)
              : (blocks ? fx_hip.hipStreamSynchronize : fx_hip.hipStreamQuery)(stream);
    if (result != FX_hipErrorNotReady)
        return fx_hip_check(result, "waiting for the GPU");
    /* ROCm 5 and 6 keep even this as the thread's last error. Later ones keep only real errors,
     * which may be the caller's. */
    if (fx_hip.major < 7)
        fx_hip_clear_error();
    return FALX_ERROR_TIMEOUT;
}

/* The runtime's own wait has no time limit, so library threads poll: they must let the process
 * exit. */
falx_status fx_hip_await(const fx_native_context *context, hipStream_t stream, hipEvent_t event,
                         uint64_t deadline)
{
    bool blocks = deadline == FX_FOREVER && !fx_on_library_thread;
    falx_status status;
    for (fx_backoff backoff = fx_backoff_begin(deadline);
         (status = FX_HIP_WITHIN(context, look_at(stream, event, blocks))) == FALX_ERROR_TIMEOUT &&
         fx_backoff_pause(&backoff);)
        continue;
    return status;
}

falx_status fx_hip_stream_sync(fx_stream *stream, uint64_t deadline)
{
    return fx_hip_await(stream->context, stream->handle, NULL, deadline);
}
