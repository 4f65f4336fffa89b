#include "backend/cuda/cuda_backend.h"

#include "base/support/tuning.h"

#include <string.h>

falx_status fx_cuda_allocate_pinned(size_t bytes, void **pointer)
{
    return FX_CUDA(cuMemHostAlloc, pointer, bytes,
                   FX_CU_MEMHOSTALLOC_PORTABLE | FX_CU_MEMHOSTALLOC_DEVICEMAP);
}

static falx_status allocate(falx_memory_kind kind, size_t bytes, void **pointer)
{
    /* The driver aligns device memory to 256 bytes, and pinned memory at least as well. */
    if (kind == FALX_MEMORY_HOST)
        return fx_cuda_allocate_pinned(bytes, pointer);
    CUdeviceptr address;
    FX_TRY(kind == FALX_MEMORY_DEVICE
               ? FX_CUDA(cuMemAlloc_v2, &address, bytes)
               : FX_CUDA(cuMemAllocManaged, &address, bytes, FX_CU_MEM_ATTACH_GLOBAL));
    memcpy((void *)pointer, &address, sizeof *pointer);
    return FALX_OK;
}

falx_status fx_cuda_allocate(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                             void **pointer)
{
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter_relaxed(context->handle, &scope));
    return fx_cuda_leave(&scope, allocate(kind, bytes, pointer));
}

falx_status fx_cuda_free(fx_native_context *context, falx_memory_kind kind, void *pointer)
{
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter_relaxed(context->handle, &scope));
    fx_cuda_unload_closed_modules(context);
    return fx_cuda_leave(&scope, kind == FALX_MEMORY_HOST
                                     ? FX_CUDA(cuMemFreeHost, pointer)
                                     : FX_CUDA(cuMemFree_v2, fx_cuda_address(pointer)));
}

bool fx_cuda_describe_pointer(const void *pointer, falx_memory_kind *kind, size_t *native_index)
{
    unsigned type = 0, is_managed = 0;
    int ordinal = 0;
    CUpointer_attribute asked[] = {FX_CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   FX_CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   FX_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    void *answers[] = {&type, &is_managed, &ordinal};
    if (fx_cuda.cuPointerGetAttributes(FX_COUNT(asked), asked, answers, fx_cuda_address(pointer)) !=
            FX_CUDA_SUCCESS ||
        type == 0)
        return false;
    *kind = type == FX_CU_MEMORYTYPE_HOST ? FALX_MEMORY_HOST : FALX_MEMORY_DEVICE;
    if (is_managed)
        *kind = FALX_MEMORY_SHARED;
    *native_index = (size_t)ordinal;
    return true;
}

static falx_status check_transfer(CUresult result, const char *call)
{
    if (result == FX_CUDA_ERROR_INVALID_VALUE)
        return FX_INVALID("%s refused an address range: it must lie inside one allocation, and a "
                          "fill needs memory of the device",
                          call);
    return fx_cuda_check(result, call);
}

#define TRANSFER(function, ...) check_transfer(fx_cuda.function(__VA_ARGS__), #function)

falx_status fx_cuda_copy(CUstream stream, const fx_copy *copy)
{
    return TRANSFER(cuMemcpyAsync, fx_cuda_address(copy->to), fx_cuda_address(copy->from),
                    copy->bytes, stream);
}

/* The driver fills with at most four bytes. A kernel would need a module, and loading one can wait
 * for the device. */
static falx_status fill_wide(CUstream stream, const fx_fill *fill, const uint32_t *words)
{
    CUdeviceptr to = fx_cuda_address(fill->to);
    size_t done = fill->bytes, unused;
    falx_memory_kind kind;
    /* A copy within host memory would wait for the stream. */
    if (done > FX_FILL_SEED_BYTES && fx_cuda_describe_pointer(fill->to, &kind, &unused) &&
        kind == FALX_MEMORY_DEVICE)
        done = FX_FILL_SEED_BYTES;
    for (size_t i = 0; i < fill->pattern_size / sizeof *words; i++)
        FX_TRY(TRANSFER(cuMemsetD2D32Async, to + i * sizeof *words, fill->pattern_size, words[i], 1,
                        done / fill->pattern_size, stream));
    for (; done < fill->bytes; done *= 2)
        FX_TRY(TRANSFER(cuMemcpyAsync, to + done, to, fx_min(done, fill->bytes - done), stream));
    return FALX_OK;
}

falx_status fx_cuda_fill(CUstream stream, const fx_fill *fill)
{
    uint32_t words[4];
    memcpy(words, fill->pattern, sizeof words);
    CUdeviceptr to = fx_cuda_address(fill->to);
    size_t count = fill->bytes / fill->pattern_size;
    switch (fill->pattern_size) {
    case 1: return TRANSFER(cuMemsetD8Async, to, (unsigned char)words[0], count, stream);
    case 2: return TRANSFER(cuMemsetD16Async, to, (unsigned short)words[0], count, stream);
    case 4: return TRANSFER(cuMemsetD32Async, to, words[0], count, stream);
    default: return fill_wide(stream, fill, words);
    }
}

falx_status fx_cuda_prefetch(const fx_stream *stream, const fx_prefetch *prefetch)
{
    CUmemLocation device = {FX_CU_MEM_LOCATION_TYPE_DEVICE,
                            (int)stream->context->device->info.native_index};
    return TRANSFER(cuMemPrefetchAsync_v2, fx_cuda_address(prefetch->start), prefetch->bytes,
                    device, 0, stream->handle);
}
