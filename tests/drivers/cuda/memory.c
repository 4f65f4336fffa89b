/* Memory, all of it the host's, and transfers. */
#include "stand_in_cuda.h"

#include <string.h>

static char *pointer_of(CUdeviceptr address)
{
    char *pointer;
    memcpy((void *)&pointer, &address, sizeof pointer);
    return pointer;
}

static CUresult allocate_into(void *result, size_t bytes, falx_memory_kind kind)
{
    ENTER();
    check_capture_allows("allocating");
    void *start = allocate(bytes, kind, NULL, current_context()->device);
    memcpy(result, (void *)&start, sizeof start);
    return FX_CUDA_SUCCESS;
}

static CUresult free_memory(const char *start, bool is_pinned)
{
    ENTER();
    check_capture_allows("freeing");
    await_context(current_context());
    REQUIRE(allocation_of(start) && (allocation_of(start)->kind == FALX_MEMORY_HOST) == is_pinned);
    deallocate(start);
    return FX_CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
    return allocate_into(address, bytes, FALX_MEMORY_DEVICE);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags)
{
    REQUIRE(flags == FX_CU_MEM_ATTACH_GLOBAL);
    return allocate_into(address, bytes, FALX_MEMORY_SHARED);
}

CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags)
{
    REQUIRE(flags & FX_CU_MEMHOSTALLOC_PORTABLE);
    return allocate_into((void *)pointer, bytes, FALX_MEMORY_HOST);
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    return free_memory(pointer_of(address), false);
}

CUresult cuMemFreeHost(void *pointer)
{
    return free_memory(pointer, true);
}

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total)
{
    ENTER();
    REQUIRE(current_context());
    *total = 4096 * FX_MIB;
    *free_bytes = 3072 * FX_MIB;
    return FX_CUDA_SUCCESS;
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr start, size_t bytes, CUmemLocation to, unsigned flags,
                               CUstream stream)
{
    ENTER();
    const allocation *around = allocation_of(pointer_of(start));
    REQUIRE(usable_stream(stream) && flags == 0 && bytes > 0);
    REQUIRE(to.type == FX_CU_MEM_LOCATION_TYPE_DEVICE && to.id == current_context()->device);
    REQUIRE(around && around->kind == FALX_MEMORY_SHARED && fits(pointer_of(start), bytes));
    counts.prefetched_bytes += (long)bytes;
    return outcome();
}

static unsigned answer(const allocation *about, CUpointer_attribute asked)
{
    if (asked == FX_CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        return about->kind == FALX_MEMORY_HOST ? FX_CU_MEMORYTYPE_HOST : FX_CU_MEMORYTYPE_DEVICE;
    return asked == FX_CU_POINTER_ATTRIBUTE_IS_MANAGED ? about->kind == FALX_MEMORY_SHARED
                                                       : (unsigned)about->device;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *asked, void **answers,
                                CUdeviceptr address)
{
    ENTER();
    const allocation *found = allocation_of(pointer_of(address));
    for (unsigned i = 0; i < count; i++)
        *(unsigned *)answers[i] = found ? answer(found, asked[i]) : 0;
    return FX_CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    ENTER();
    stream = usable_stream(stream);
    const allocation *target = allocation_of(pointer_of(to)),
                     *source = allocation_of(pointer_of(from));
    if (!fits(pointer_of(to), bytes))
        return FX_CUDA_ERROR_INVALID_VALUE;
    enqueue(&stream->engine, new_copy(pointer_of(to), pointer_of(from), bytes));
    /* As on the H100: pageable memory, or host memory on both sides, makes a copy wait. */
    if (!target || !source ||
        (target->kind == FALX_MEMORY_HOST && source->kind == FALX_MEMORY_HOST))
        await_engine(&stream->engine, stream->engine.submitted);
    return outcome();
}

static CUresult set(CUdeviceptr address, unsigned value, size_t size, size_t pitch, size_t count,
                    CUstream stream)
{
    ENTER();
    char *to = pointer_of(address);
    stream = usable_stream(stream);
    if (!allocation_of(to) || !fits(to, (count - 1) * pitch + size))
        return FX_CUDA_ERROR_INVALID_VALUE;
    enqueue(&stream->engine, new_fill(to, &value, size, pitch, count));
    return FX_CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream)
{
    return set(to, value, 1, 1, count, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream)
{
    return set(to, value, 2, 2, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream)
{
    return set(to, value, 4, 4, count, stream);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream)
{
    REQUIRE(width == 1);
    return set(to, value, 1, pitch, height, stream);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream)
{
    REQUIRE(width == 1);
    return set(to, value, 4, pitch, height, stream);
}
