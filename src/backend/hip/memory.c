#include "backend/hip/hip_backend.h"

#include "base/support/tuning.h"

#include <string.h>

static falx_status allocate(falx_memory_kind kind, size_t bytes, void **pointer)
{
    const unsigned pinned =
        FX_hipHostMallocPortable | FX_hipHostMallocMapped | FX_hipHostMallocCoherent;
    if (kind == FALX_MEMORY_HOST)
        return FX_HIP(hipHostMalloc, pointer, bytes, pinned);
    return kind == FALX_MEMORY_DEVICE
               ? FX_HIP(hipMalloc, pointer, bytes)
               : FX_HIP(hipMallocManaged, pointer, bytes, FX_hipMemAttachGlobal);
}

falx_status fx_hip_allocate(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                            void **pointer)
{
    return FX_HIP_WITHIN(context, allocate(kind, bytes, pointer));
}

static falx_status deallocate(fx_native_context *context, falx_memory_kind kind, void *pointer)
{
    fx_hip_unload_closed_modules(context);
    return kind == FALX_MEMORY_HOST ? FX_HIP(hipHostFree, pointer) : FX_HIP(hipFree, pointer);
}

falx_status fx_hip_free(fx_native_context *context, falx_memory_kind kind, void *pointer)
{
    return FX_HIP_WITHIN(context, deallocate(context, kind, pointer));
}

/* For plain memory ROCm 5 fails, and later releases give no device pointer. */
bool fx_hip_describe_pointer(const void *pointer, falx_memory_kind *kind, size_t *native_index)
{
    struct fx_hip_pointer_attributes found = {0};
    if (fx_hip.hipPointerGetAttributes(&found, pointer) != FX_hipSuccess) {
        fx_hip_clear_error();
        return false;
    }
    if (!found.devicePointer || found.device < 0)
        return false;
    *kind = found.isManaged     ? FALX_MEMORY_SHARED
            : found.hostPointer ? FALX_MEMORY_HOST
                                : FALX_MEMORY_DEVICE;
    *native_index = (size_t)found.device;
    return true;
}

static hipError_t copy(hipStream_t stream, void *to, const void *from, size_t bytes)
{
    return fx_hip.hipMemcpyAsync(to, from, bytes, FX_hipMemcpyDefault, stream);
}

/* The runtime fills with four bytes at most, so each byte of the pattern is set as a column. Copies
 * then double that, except in host memory, where they may wait for the stream. */
static hipError_t fill_wide(hipStream_t stream, const fx_fill *fill)
{
    char *to = fill->to;
    size_t done = fill->bytes, unused;
    falx_memory_kind kind;
    if (done > FX_FILL_SEED_BYTES && fx_hip_describe_pointer(to, &kind, &unused) &&
        kind == FALX_MEMORY_DEVICE)
        done = FX_FILL_SEED_BYTES;
    hipError_t result = FX_hipSuccess;
    for (size_t i = 0; i < fill->pattern_size && result == FX_hipSuccess; i++)
        result = fx_hip.hipMemset2DAsync(to + i, fill->pattern_size, fill->pattern[i], 1,
                                         done / fill->pattern_size, stream);
    for (; done < fill->bytes && result == FX_hipSuccess; done *= 2)
        result = copy(stream, to + done, to, fx_min(done, fill->bytes - done));
    return result;
}

static hipError_t fill(hipStream_t stream, const fx_fill *with)
{
    int word;
    memcpy(&word, with->pattern, sizeof word);
    size_t count = with->bytes / with->pattern_size;
    switch (with->pattern_size) {
    case 1: return fx_hip.hipMemsetD8Async(with->to, (unsigned char)word, count, stream);
    case 2: return fx_hip.hipMemsetD16Async(with->to, (unsigned short)word, count, stream);
    case 4: return fx_hip.hipMemsetD32Async(with->to, word, count, stream);
    default: return fill_wide(stream, with);
    }
}

falx_status fx_hip_transfer(hipStream_t stream, const fx_work *work)
{
    bool is_copy = work->kind == FX_WORK_COPY;
    hipError_t result = is_copy ? copy(stream, work->copy.to, work->copy.from, work->copy.bytes)
                                : fill(stream, &work->fill);
    falx_status status = fx_hip_check(result, is_copy ? "the copy" : "the fill");
    if (result == FX_hipErrorInvalidValue)
        return FX_INVALID("%s: a range must lie inside one allocation, and a fill needs memory of "
                          "the device",
                          falx_last_error());
    return status;
}
