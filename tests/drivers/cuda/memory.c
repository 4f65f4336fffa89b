/* Memory, all of it the host's, and transfers. */
#include "stand_in_cuda.h"

#include <string.h>

#define DEVICE_BYTES (4096 * FX_MIB)

static size_t used_device_bytes;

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
    if (kind == FALX_MEMORY_DEVICE && bytes > DEVICE_BYTES - used_device_bytes)
        return FX_CUDA_ERROR_OUT_OF_MEMORY;
    used_device_bytes += kind == FALX_MEMORY_DEVICE ? bytes : 0;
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
    if (allocation_of(start)->kind == FALX_MEMORY_DEVICE)
        used_device_bytes -= allocation_of(start)->bytes;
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
    *total = DEVICE_BYTES;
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
    struct fx_cuda_copy_side side = {.type = FX_CU_MEMORYTYPE_UNIFIED, .pitch = bytes, .rows = 1};
    CUDA_MEMCPY3D as_node = {side, side, bytes, 1, 1};
    as_node.to.address = to;
    as_node.from.address = from;
    if (is_captured(stream, (node_work){.copy = as_node}))
        return FX_CUDA_SUCCESS;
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

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *copy, CUstream stream)
{
    ENTER();
    const struct fx_cuda_copy_side *sides[] = {&copy->to, &copy->from};
    for (size_t i = 0; i < FX_COUNT(sides); i++) {
        const struct fx_cuda_copy_side *side = sides[i];
        REQUIRE(side->type == FX_CU_MEMORYTYPE_UNIFIED && side->pitch >= copy->bytes);
        REQUIRE(side->rows >= copy->rows && side->x + side->y + side->z == 0);
        size_t last_row = (copy->slices - 1) * side->rows + copy->rows - 1;
        if (!fits(pointer_of(side->address), last_row * side->pitch + copy->bytes))
            return FX_CUDA_ERROR_INVALID_VALUE;
    }
    if (is_captured(stream, (node_work){.copy = *copy}))
        return FX_CUDA_SUCCESS;
    stream = usable_stream(stream);
    char *to = pointer_of(copy->to.address), *from = pointer_of(copy->from.address);
    for (size_t slice = 0; slice < copy->slices; slice++)
        for (size_t row = 0; row < copy->rows; row++)
            enqueue(&stream->engine,
                    new_copy(to + (slice * copy->to.rows + row) * copy->to.pitch,
                             from + (slice * copy->from.rows + row) * copy->from.pitch,
                             copy->bytes));
    if (!allocation_of(to) || !allocation_of(from))
        await_engine(&stream->engine, stream->engine.submitted);
    return outcome();
}

CUresult set_rows(CUDA_MEMSET_NODE_PARAMS fill, CUstream stream)
{
    ENTER();
    char *to = pointer_of(fill.to);
    size_t size = fill.element_bytes;
    REQUIRE(size <= sizeof fill.value && (fill.rows == 1 || fill.pitch >= fill.elements * size));
    if (!allocation_of(to) || !fits(to, (fill.rows - 1) * fill.pitch + fill.elements * size))
        return FX_CUDA_ERROR_INVALID_VALUE;
    if (is_captured(stream, (node_work){.fill = fill}))
        return FX_CUDA_SUCCESS;
    engine *into = &usable_stream(stream)->engine;
    if (fill.elements == 1 && fill.rows > 1)
        enqueue(into, new_fill(to, &fill.value, size, fill.pitch, fill.rows));
    else
        for (size_t row = 0; row < fill.rows; row++)
            enqueue(into, new_fill(to + row * fill.pitch, &fill.value, size, size, fill.elements));
    return FX_CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream)
{
    return set_rows((CUDA_MEMSET_NODE_PARAMS){to, 0, value, 1, count, 1}, stream);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream)
{
    return set_rows((CUDA_MEMSET_NODE_PARAMS){to, pitch, value, 1, width, height}, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream)
{
    return set_rows((CUDA_MEMSET_NODE_PARAMS){to, 0, value, 2, count, 1}, stream);
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                            size_t height, CUstream stream)
{
    return set_rows((CUDA_MEMSET_NODE_PARAMS){to, pitch, value, 2, width, height}, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream)
{
    return set_rows((CUDA_MEMSET_NODE_PARAMS){to, 0, value, 4, count, 1}, stream);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream)
{
    return set_rows((CUDA_MEMSET_NODE_PARAMS){to, pitch, value, 4, width, height}, stream);
}
