/* Copies and fills. */
#include "backend/hip/hip_backend.h"

#include "base/support/tuning.h"

#include <stdlib.h>
#include <string.h>

/* Device memory from which one stream's fills of pinned memory are copied. As the stream keeps
 * order, the next fill can have it at once. So can a later stream at the same address, since
 * destroying one waits for it. */
typedef struct fx_hip_seed {
    void *memory;
    hipStream_t stream;
    struct fx_hip_seed *next;
} fx_hip_seed;

static falx_status check(hipError_t result, const char *call)
{
    falx_status status = fx_hip_check(result, call);
    if (result == FX_hipErrorInvalidValue)
        return FX_INVALID("%s: a range must lie inside one allocation, and a fill needs memory of "
                          "the device",
                          falx_last_error());
    return status;
}

static hipError_t copy(hipStream_t stream, void *to, const void *from, size_t bytes)
{
    return fx_hip.hipMemcpyAsync(to, from, bytes, FX_hipMemcpyDefault, stream);
}

/* The runtime fills with four bytes at most, so each byte of the pattern is set as a column. Copies
 * then double that, except in shared memory, where they may wait for the stream. */
static hipError_t fill_wide(hipStream_t stream, const fx_fill *fill, falx_memory_kind kind)
{
    char *to = fill->to;
    size_t done = fx_min(fill->bytes, kind == FALX_MEMORY_DEVICE ? FX_FILL_SEED_BYTES : SIZE_MAX);
    hipError_t result = FX_hipSuccess;
    for (size_t i = 0; i < fill->pattern_size && result == FX_hipSuccess; i++)
        result = fx_hip.hipMemset2DAsync(to + i, fill->pattern_size, fill->pattern[i], 1,
                                         done / fill->pattern_size, stream);
    for (; done < fill->bytes && result == FX_hipSuccess; done *= 2)
        result = copy(stream, to + done, to, fx_min(done, fill->bytes - done));
    return result;
}

static hipError_t fill_on_device(hipStream_t stream, const fx_fill *fill, falx_memory_kind kind)
{
    int word;
    memcpy(&word, fill->pattern, sizeof word);
    size_t count = fill->bytes / fill->pattern_size;
    switch (fill->pattern_size) {
    case 1: return fx_hip.hipMemsetD8Async(fill->to, (unsigned char)word, count, stream);
    case 2: return fx_hip.hipMemsetD16Async(fill->to, (unsigned short)word, count, stream);
    case 4: return fx_hip.hipMemsetD32Async(fill->to, word, count, stream);
    default: return fill_wide(stream, fill, kind);
    }
}

static falx_status take_seed(const fx_stream *stream, fx_hip_seed **taken)
{
    fx_native_context *context = stream->context;
    fx_spin_lock(&context->seeds_lock);
    fx_hip_seed **link = &context->seeds;
    while (*link && (*link)->stream != stream->handle)
        link = &(*link)->next;
    if ((*taken = *link))
        *link = (*taken)->next;
    fx_spin_unlock(&context->seeds_lock);
    if (*taken)
        return FALX_OK;

    fx_hip_seed *seed = malloc(sizeof *seed);
    if (!seed)
        return FX_NO_MEMORY("a fill");
    seed->stream = stream->handle;
    falx_status status =
        fx_hip_allocate(context, FALX_MEMORY_DEVICE, FX_FILL_SEED_BYTES, &seed->memory);
    if (status == FALX_OK)
        *taken = seed;
    else
        free(seed);
    return status;
}

static void keep_seed(fx_native_context *context, fx_hip_seed *seed)
{
    fx_spin_lock(&context->seeds_lock);
    seed->next = context->seeds;
    context->seeds = seed;
    fx_spin_unlock(&context->seeds_lock);
}

void fx_hip_free_seeds(fx_native_context *context)
{
    fx_spin_lock(&context->seeds_lock);
    fx_hip_seed *seed = context->seeds;
    context->seeds = NULL;
    fx_spin_unlock(&context->seeds_lock);
    for (fx_hip_seed *next; seed; seed = next) {
        next = seed->next;
        if (fx_hip.hipFree(seed->memory) == FX_hipSuccess) {
            free(seed);
        } else {
            fx_hip_clear_error();
            keep_seed(context, seed);
        }
    }
}

/* The runtime would fill pinned memory on this thread, after waiting for the stream, and some
 * releases would set only the first cell of a column. It copies within pinned memory here too. */
static falx_status fill_pinned(const fx_stream *stream, const fx_fill *fill)
{
    fx_hip_seed *seed;
    FX_TRY(take_seed(stream, &seed));
    fx_fill part = *fill;
    part.to = seed->memory;
    part.bytes = fx_min(fill->bytes, FX_FILL_SEED_BYTES);
    hipError_t result = fill_on_device(stream->handle, &part, FALX_MEMORY_DEVICE);
    for (size_t at = 0; at < fill->bytes && result == FX_hipSuccess; at += part.bytes)
        result = copy(stream->handle, (char *)fill->to + at, part.to,
                      fx_min(part.bytes, fill->bytes - at));
    keep_seed(stream->context, seed);
    return check(result, "the fill");
}

/* A pattern of several bytes is set as columns, if those are fewer than the rows. */
bool fx_hip_takes_strided(const fx_strided *work)
{
    const falx_stride *rows = work->strides;
    size_t unused;
    falx_memory_kind kind;
    if (work->stride_count > 1 || fx_max(rows->to_pitch, rows->from_pitch) > INT32_MAX)
        return false;
    if (!work->is_fill)
        return fx_hip.hipMemcpy2DAsync != NULL;
    return (work->fill.pattern_size == 1 || work->fill.bytes < rows->count) &&
           fx_hip_describe_pointer(work->fill.to, &kind, &unused) && kind == FALX_MEMORY_DEVICE;
}

static falx_status transfer_rows(hipStream_t stream, const fx_strided *work)
{
    const falx_stride *rows = work->strides;
    if (!work->is_fill)
        return check(fx_hip.hipMemcpy2DAsync(work->copy.to, rows->to_pitch, work->copy.from,
                                             rows->from_pitch, work->copy.bytes, rows->count,
                                             FX_hipMemcpyDefault, stream),
                     "the copy");
    const fx_fill *fill = &work->fill;
    size_t width = fill->pattern_size == 1 ? fill->bytes : 1;
    for (size_t at = 0; at < fill->bytes; at += width)
        FX_TRY(check(fx_hip.hipMemset2DAsync((char *)fill->to + at, rows->to_pitch,
                                             fill->pattern[at % fill->pattern_size], width,
                                             rows->count, stream),
                     "the fill"));
    return FALX_OK;
}

falx_status fx_hip_transfer(const fx_stream *stream, const fx_work *work)
{
    if (work->kind == FX_WORK_STRIDED)
        return transfer_rows(stream->handle, &work->strided);
    if (work->kind == FX_WORK_COPY)
        return check(copy(stream->handle, work->copy.to, work->copy.from, work->copy.bytes),
                     "the copy");
    size_t unused;
    falx_memory_kind kind;
    if (!fx_hip_describe_pointer(work->fill.to, &kind, &unused))
        kind = FALX_MEMORY_SHARED;
    return kind == FALX_MEMORY_HOST
               ? fill_pinned(stream, &work->fill)
               : check(fill_on_device(stream->handle, &work->fill, kind), "the fill");
}
