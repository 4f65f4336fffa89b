/* Memory, transfers, and the calls that wait for a whole device. */
#include "stand_in_hip.h"

#include <string.h>

static hipError_t count_synchronisation(hipError_t result)
{
    LOCK();
    synchronisations[current_device] += result == hipSuccess;
    return result;
}

/* No capture mode allows it. */
hipError_t hipDeviceSynchronize(void)
{
    return spoil_captures() ? hipErrorStreamCaptureUnsupported
                            : count_synchronisation(FORWARD(cuCtxSynchronize, ));
}

#define ADDRESS(pointer) ((CUdeviceptr)(uintptr_t)(pointer))

hipError_t hipMalloc(void **pointer, size_t bytes)
{
    return FORWARD(cuMemAlloc_v2, (CUdeviceptr *)pointer, bytes);
}

hipError_t hipMallocManaged(void **pointer, size_t bytes, unsigned flags)
{
    REQUIRE(flags == hipMemAttachGlobal);
    return FORWARD(cuMemAllocManaged, (CUdeviceptr *)pointer, bytes, FX_CU_MEM_ATTACH_GLOBAL);
}

/* Without the last flag a running kernel need not see the host's writes. */
hipError_t hipHostMalloc(void **pointer, size_t bytes, unsigned flags)
{
    REQUIRE(flags == (hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent));
    return FORWARD(cuMemHostAlloc, pointer, bytes,
                   FX_CU_MEMHOSTALLOC_PORTABLE | FX_CU_MEMHOSTALLOC_DEVICEMAP);
}

hipError_t hipFree(void *pointer)
{
    return count_synchronisation(FORWARD(cuMemFree_v2, ADDRESS(pointer)));
}

hipError_t hipHostFree(void *pointer)
{
    return FORWARD(cuMemFreeHost, pointer);
}

hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total)
{
    return FORWARD(cuMemGetInfo_v2, free_bytes, total);
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *found, const void *pointer)
{
    unsigned type = 0;
    CUpointer_attribute asked[] = {FX_CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   FX_CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   FX_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    *found = (hipPointerAttribute_t){0};
    void *answers[] = {&type, &found->isManaged, &found->device};
    cuda.cuPointerGetAttributes(FX_COUNT(asked), asked, answers, ADDRESS(pointer));
    if (type == 0)
        return setting("STAND_IN_HIP_VERSION", 0) >= 60000000 ? hipSuccess
                                                              : note(FX_CUDA_ERROR_INVALID_VALUE);
    found->devicePointer = (void *)pointer;
    found->hostPointer = type == FX_CU_MEMORYTYPE_HOST || found->isManaged ? (void *)pointer : NULL;
    return hipSuccess;
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream)
{
    REQUIRE(kind == hipMemcpyDefault);
    return FORWARD(cuMemcpyAsync, ADDRESS(to), ADDRESS(from), bytes, cuda_stream(stream));
}

hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream)
{
    REQUIRE(kind == hipMemcpyDefault);
    const int type = FX_CU_MEMORYTYPE_UNIFIED;
    const CUDA_MEMCPY3D copy = {
        {.type = type, .address = ADDRESS(from), .pitch = from_pitch, .rows = height},
        {.type = type, .address = ADDRESS(to), .pitch = to_pitch, .rows = height},
        width,
        height,
        1};
    return FORWARD(cuMemcpy3DAsync_v2, &copy, cuda_stream(stream));
}

static bool is_pinned(const void *pointer)
{
    hipPointerAttribute_t found;
    hipError_t before = last_error;
    hipPointerGetAttributes(&found, pointer);
    last_error = before;
    return found.hostPointer && !found.isManaged;
}

/* The calling thread fills pinned memory, after waiting for the stream. */
static hipError_t set_on_host(void *to, const void *value, size_t size, size_t count,
                              hipStream_t stream)
{
    hipError_t result = hipStreamSynchronize(stream);
    for (size_t i = 0; i < count && result == hipSuccess; i++)
        memcpy((char *)to + i * size, value, size);
    return result;
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count,
                            hipStream_t stream)
{
    if (is_pinned(to))
        return set_on_host(to, &value, sizeof value, count, stream);
    return FORWARD(cuMemsetD8Async, ADDRESS(to), value, count, cuda_stream(stream));
}

hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                             hipStream_t stream)
{
    if (is_pinned(to))
        return set_on_host(to, &value, sizeof value, count, stream);
    return FORWARD(cuMemsetD16Async, ADDRESS(to), value, count, cuda_stream(stream));
}

hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream)
{
    if (is_pinned(to))
        return set_on_host(to, &value, sizeof value, count, stream);
    return FORWARD(cuMemsetD32Async, ADDRESS(to), (unsigned)value, count, cuda_stream(stream));
}

/* In pinned memory it sets only the first row. */
hipError_t hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                            hipStream_t stream)
{
    if (is_pinned(to))
        return set_on_host(to, &value, 1, width, stream);
    return FORWARD(cuMemsetD2D8Async, ADDRESS(to), pitch, (unsigned char)value, width, height,
                   cuda_stream(stream));
}
