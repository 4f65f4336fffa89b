/* Memory, all of it the host's, and transfers. */
#include "stand_in.h"

#include <stdlib.h>
#include <string.h>

typedef struct allocation {
    struct allocation *next;
    char *start;
    size_t bytes;
    unsigned type, is_managed;
    CUdevice device;
} allocation;

static allocation *allocations;

static char *pointer_of(CUdeviceptr address)
{
    char *pointer;
    memcpy((void *)&pointer, &address, sizeof pointer);
    return pointer;
}

static allocation **link_to(const char *pointer)
{
    allocation **link = &allocations;
    while (*link && (uintptr_t)pointer - (uintptr_t)(*link)->start >= (*link)->bytes)
        link = &(*link)->next;
    return link;
}

static CUresult allocate(void *result, size_t bytes, unsigned type, bool is_managed)
{
    ENTER();
    check_capture_allows("allocating");
    allocation *added = malloc(sizeof *added);
    void *start;
    REQUIRE(bytes > 0 && added && posix_memalign(&start, 256, bytes) == 0);
    *added = (allocation){allocations, start, bytes, type, is_managed, current_context()->device};
    allocations = added;
    counts.allocations++;
    memcpy(result, (void *)&start, sizeof start);
    return FX_CUDA_SUCCESS;
}

static CUresult deallocate(const char *start, unsigned type)
{
    ENTER();
    check_capture_allows("freeing");
    await_context(current_context());
    allocation **link = link_to(start), *found = *link;
    REQUIRE(found && found->start == start && found->type == type);
    *link = found->next;
    free(found->start);
    free(found);
    counts.allocations--;
    return FX_CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
    return allocate(address, bytes, FX_CU_MEMORYTYPE_DEVICE, false);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags)
{
    REQUIRE(flags == FX_CU_MEM_ATTACH_GLOBAL);
    return allocate(address, bytes, FX_CU_MEMORYTYPE_DEVICE, true);
}

CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags)
{
    REQUIRE(flags & FX_CU_MEMHOSTALLOC_PORTABLE);
    return allocate((void *)pointer, bytes, FX_CU_MEMORYTYPE_HOST, false);
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    return deallocate(pointer_of(address), FX_CU_MEMORYTYPE_DEVICE);
}

CUresult cuMemFreeHost(void *pointer)
{
    return deallocate(pointer, FX_CU_MEMORYTYPE_HOST);
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *asked, void **answers,
                                CUdeviceptr address)
{
    ENTER();
    const allocation none = {0}, *found = *link_to(pointer_of(address));
    found = found ? found : &none;
    for (unsigned i = 0; i < count; i++)
        *(unsigned *)answers[i] = asked[i] == FX_CU_POINTER_ATTRIBUTE_MEMORY_TYPE ? found->type
                                  : asked[i] == FX_CU_POINTER_ATTRIBUTE_IS_MANAGED
                                      ? found->is_managed
                                      : (unsigned)found->device;
    return FX_CUDA_SUCCESS;
}

/* `count` pieces of `size` bytes, `pitch` apart; all from `from`, or else from `value`. */
typedef struct transfer {
    operation base;
    char *to;
    const char *from;
    size_t size, pitch, count;
    unsigned value;
} transfer;

static void run_transfer(operation *base)
{
    const transfer *own = (const transfer *)base;
    if (own->size == 1 && !own->from) {
        memset(own->to, (int)own->value, own->count);
        return;
    }
    for (size_t i = 0; i < own->count; i++)
        memcpy(own->to + i * own->pitch, own->from ? own->from : (const char *)&own->value,
               own->size);
}

static CUresult enqueue_transfer(CUstream stream, transfer wanted)
{
    ENTER();
    stream = usable_stream(stream);
    const allocation *target = *link_to(wanted.to);
    size_t span = (wanted.count - 1) * wanted.pitch + wanted.size;
    if (target ? span > (size_t)(target->start + target->bytes - wanted.to) : !wanted.from)
        return FX_CUDA_ERROR_INVALID_VALUE;
    transfer *copy = malloc(sizeof *copy);
    REQUIRE(copy && wanted.count > 0);
    *copy = wanted;
    copy->base.run = run_transfer;
    enqueue(stream, &copy->base);
    /* As on the H100: pageable memory, or host memory on both sides, makes a copy wait. */
    const allocation *source = *link_to(wanted.from);
    bool waits = wanted.from &&
                 (!target || !source || (target->type | source->type) == FX_CU_MEMORYTYPE_HOST);
    return waits ? await_stream(stream, stream->submitted) : FX_CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    return enqueue_transfer(stream, (transfer){{0}, pointer_of(to), pointer_of(from), bytes, 0, 1});
}

static CUresult set(CUdeviceptr to, unsigned value, size_t size, size_t pitch, size_t count,
                    CUstream stream)
{
    REQUIRE(to % size == 0 && pitch % size == 0);
    return enqueue_transfer(stream,
                            (transfer){{0}, pointer_of(to), NULL, size, pitch, count, value});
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

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream)
{
    REQUIRE(width == 1);
    return set(to, value, 4, pitch, height, stream);
}
