/* Streams and events. */
#include "stand_in_hip.h"

struct ihipEvent_t {
    CUevent handle;
    int device;
    bool was_recorded;
};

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

/* As AMD's does, it waits for the stream. */
hipError_t hipStreamDestroy(hipStream_t stream)
{
    FORWARD(cuStreamSynchronize, cuda_stream(stream));
    cuda.cuStreamDestroy_v2(cuda_stream(stream));
    LOCK();
    stream->is_destroyed = true;
    counts.streams--;
    return hipSuccess;
}

int hipGetStreamDeviceId(hipStream_t stream)
{
    return stream->is_destroyed ? -1 : stream->device;
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode)
{
    return FORWARD(cuStreamBeginCapture_v2, cuda_stream(stream), (int)mode);
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph)
{
    return FORWARD(cuStreamEndCapture, cuda_stream(stream), (CUgraph *)graph);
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
    REQUIRE(flags == 0 && event->was_recorded);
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
        **created = (struct ihipEvent_t){handle, current_device};
        counts.events++;
    }
    return result;
}

/* AMD's header leaves recording a pending event undefined. */
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    REQUIRE(event->device == current_device);
    if (!begin_call())
        return hipErrorUnknown;
    REQUIRE(cuda.cuEventQuery(event->handle) != FX_CUDA_ERROR_NOT_READY);
    event->was_recorded = true;
    return end_call(cuda.cuEventRecord(event->handle, cuda_stream(stream)));
}

hipError_t hipEventQuery(hipEvent_t event)
{
    return FORWARD(cuEventQuery, event->handle);
}

hipError_t hipEventSynchronize(hipEvent_t event)
{
    return FORWARD(cuEventSynchronize, event->handle);
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t from, hipEvent_t to)
{
    REQUIRE(from->device == to->device);
    return FORWARD(cuEventElapsedTime, milliseconds, from->handle, to->handle);
}
