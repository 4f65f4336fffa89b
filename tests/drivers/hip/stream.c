/* Streams and events. */
#include "stand_in_hip.h"

struct ihipEvent_t {
    CUevent handle;
    int device;
    bool was_recorded, is_destroyed;
    hipStream_t stream;   /* of its last recording */
    pthread_mutex_t lock; /* held for a whole call, even one that waits */
};

static long captures;
static bool captures_are_spoiled;

bool spoil_captures(void)
{
    LOCK();
    return captures_are_spoiled = captures > 0;
}

static void unlock_event(const hipEvent_t *event)
{
    pthread_mutex_unlock(&(*event)->lock);
}

/* Holds the event's lock until the function returns. */
#define LOCK_EVENT(event)                                                                          \
    REQUIRE(pthread_mutex_lock(&(event)->lock) == 0 && !(event)->is_destroyed);                    \
    __attribute__((cleanup(unlock_event), unused)) hipEvent_t locked_ = (event)

/* AMD's runtime reads the stream through the address that the recording left. */
static void follow_stream(hipEvent_t event)
{
    LOCK();
    REQUIRE(!event->stream || !event->stream->is_destroyed);
}

CUstream cuda_stream(hipStream_t stream)
{
    REQUIRE(!stream || (!stream->is_destroyed && stream->device == current_device));
    return stream ? stream->handle : NULL;
}

hipError_t hipStreamCreateWithFlags(hipStream_t *created, unsigned flags)
{
    CUstream handle = NULL;
    REQUIRE(flags == hipStreamNonBlocking);
    hipError_t result = FORWARD(cuStreamCreate, &handle, FX_CU_STREAM_NON_BLOCKING);
    LOCK();
    if (result == hipSuccess) {
        *created = new_object(sizeof **created);
        **created = (struct ihipStream_t){handle, current_device};
        counts.streams++;
    }
    return result;
}

/* AMD's waits for a last marker, in a hardware queue that other streams share. */
hipError_t hipStreamDestroy(hipStream_t stream)
{
    FORWARD(cuCtxSynchronize, );
    cuda.cuStreamDestroy_v2(cuda_stream(stream));
    LOCK();
    stream->is_destroyed = true;
    counts.streams--;
    return hipSuccess;
}

int hipGetStreamDeviceId(hipStream_t stream)
{
    LOCK();
    return stream->is_destroyed ? -1 : stream->device;
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode)
{
    hipError_t result = FORWARD(cuStreamBeginCapture_v2, cuda_stream(stream), (int)mode);
    LOCK();
    captures++;
    return result;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph)
{
    hipError_t result = FORWARD(cuStreamEndCapture, cuda_stream(stream), (CUgraph *)graph);
    LOCK();
    result = captures_are_spoiled ? hipErrorStreamCaptureInvalidated : result;
    captures_are_spoiled &= --captures > 0;
    return result;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status)
{
    int as_cuda = 0;
    hipError_t result = FORWARD(cuStreamIsCapturing, cuda_stream(stream), &as_cuda);
    *status = (hipStreamCaptureStatus)as_cuda;
    return result;
}

hipError_t hipStreamQuery(hipStream_t stream)
{
    return FORWARD(cuStreamQuery, cuda_stream(stream));
}

hipError_t hipStreamSynchronize(hipStream_t stream)
{
    return FORWARD(cuStreamSynchronize, cuda_stream(stream));
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags)
{
    LOCK_EVENT(event);
    REQUIRE(flags == 0 && event->was_recorded);
    follow_stream(event);
    return FORWARD(cuStreamWaitEvent, cuda_stream(stream), event->handle, 0);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *created, unsigned flags)
{
    CUevent handle = NULL;
    REQUIRE(flags == 0 || flags == hipEventDisableTiming);
    hipError_t result = FORWARD(cuEventCreate, &handle, flags);
    LOCK();
    if (result == hipSuccess) {
        *created = new_object(sizeof **created);
        **created = (struct ihipEvent_t){handle, current_device, .lock = PTHREAD_MUTEX_INITIALIZER};
        counts.events++;
    }
    return result;
}

hipError_t hipEventDestroy(hipEvent_t event)
{
    LOCK_EVENT(event);
    event->is_destroyed = true;
    CUresult result = cuda.cuEventDestroy_v2(event->handle);
    LOCK();
    counts.events--;
    return note(result);
}

/* AMD's header leaves recording a pending event undefined. */
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    LOCK_EVENT(event);
    REQUIRE(event->device == current_device);
    if (!begin_call())
        return hipErrorUnknown;
    REQUIRE(cuda.cuEventQuery(event->handle) != FX_CUDA_ERROR_NOT_READY);
    event->was_recorded = true;
    event->stream = stream;
    return end_call(cuda.cuEventRecord(event->handle, cuda_stream(stream)));
}

hipError_t hipEventQuery(hipEvent_t event)
{
    LOCK_EVENT(event);
    follow_stream(event);
    return FORWARD(cuEventQuery, event->handle);
}

hipError_t hipEventSynchronize(hipEvent_t event)
{
    LOCK_EVENT(event);
    follow_stream(event);
    return FORWARD(cuEventSynchronize, event->handle);
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t from, hipEvent_t to)
{
    REQUIRE(from->device == to->device);
    return FORWARD(cuEventElapsedTime, milliseconds, from->handle, to->handle);
}
