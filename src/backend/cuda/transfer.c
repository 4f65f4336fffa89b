/* Copies, fills and prefetches. */
#include "backend/cuda/cuda_backend.h"

#include "base/support/tuning.h"

#include <string.h>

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

static bool describe_side(struct fx_cuda_copy_side *side, const void *start, size_t rows,
                          size_t row_pitch, size_t slice_pitch)
{
    *side = (struct fx_cuda_copy_side){.type = FX_CU_MEMORYTYPE_UNIFIED,
                                       .address = fx_cuda_address(start),
                                       .pitch = row_pitch,
                                       .rows = slice_pitch ? slice_pitch / row_pitch : rows};
    return row_pitch <= INT32_MAX && slice_pitch % row_pitch == 0 && side->rows >= rows;
}

bool fx_cuda_describe_copy(const fx_work *work, struct fx_cuda_copy_params *params)
{
    size_t strides = work->kind == FX_WORK_STRIDED ? work->strided.stride_count : 0;
    const fx_copy *row = strides > 0 ? &work->strided.copy : &work->copy;
    falx_stride rows =
        strides > 0 ? work->strided.strides[0] : (falx_stride){1, row->bytes, row->bytes};
    falx_stride slices = strides > 1 ? work->strided.strides[1] : (falx_stride){1};
    params->bytes = row->bytes;
    params->rows = rows.count;
    params->slices = slices.count;
    return strides <= 2 &&
           describe_side(&params->to, row->to, rows.count, rows.to_pitch, slices.to_pitch) &&
           describe_side(&params->from, row->from, rows.count, rows.from_pitch, slices.from_pitch);
}

bool fx_cuda_describe_fill(const fx_work *work, struct fx_cuda_fill_params *params)
{
    size_t strides = work->kind == FX_WORK_STRIDED ? work->strided.stride_count : 0;
    const fx_fill *row = strides > 0 ? &work->strided.fill : &work->fill;
    falx_stride rows = strides > 0 ? work->strided.strides[0] : (falx_stride){1, row->bytes};
    *params = (struct fx_cuda_fill_params){
        fx_cuda_address(row->to),       rows.to_pitch, 0, (unsigned)row->pattern_size,
        row->bytes / row->pattern_size, rows.count};
    memcpy(&params->value, row->pattern, fx_min(row->pattern_size, sizeof params->value));
    return strides <= 1 && row->pattern_size <= sizeof params->value;
}

/* A wide pattern is set as columns of words, if those are fewer than the rows. */
bool fx_cuda_takes_strided(const fx_strided *work)
{
    struct fx_cuda_copy_params unused;
    if (!work->is_fill)
        return fx_cuda_describe_copy(&(fx_work){FX_WORK_STRIDED, .strided = *work}, &unused);
    return work->stride_count == 1 && work->strides->to_pitch <= INT32_MAX &&
           (work->fill.pattern_size <= sizeof(uint32_t) ||
            work->fill.bytes / sizeof(uint32_t) < work->strides->count);
}

static falx_status fill_rows(CUstream stream, const struct fx_cuda_fill_params *fill)
{
    switch (fill->element_bytes) {
    case 1:
        return TRANSFER(cuMemsetD2D8Async, fill->to, fill->pitch, (unsigned char)fill->value,
                        fill->elements, fill->rows, stream);
    case 2:
        return TRANSFER(cuMemsetD2D16Async, fill->to, fill->pitch, (unsigned short)fill->value,
                        fill->elements, fill->rows, stream);
    default:
        return TRANSFER(cuMemsetD2D32Async, fill->to, fill->pitch, fill->value, fill->elements,
                        fill->rows, stream);
    }
}

falx_status fx_cuda_transfer_rows(CUstream stream, const fx_work *work)
{
    if (!work->strided.is_fill) {
        struct fx_cuda_copy_params copy;
        fx_cuda_describe_copy(work, &copy);
        return TRANSFER(cuMemcpy3DAsync_v2, &copy, stream);
    }
    struct fx_cuda_fill_params fill;
    if (fx_cuda_describe_fill(work, &fill))
        return fill_rows(stream, &fill);
    const fx_fill *row = &work->strided.fill;
    fill.elements = 1;
    for (size_t at = 0; at < row->bytes; at += sizeof fill.value, fill.to += sizeof fill.value) {
        memcpy(&fill.value, row->pattern + at % row->pattern_size, sizeof fill.value);
        FX_TRY(fill_rows(stream, &fill));
    }
    return FALX_OK;
}
