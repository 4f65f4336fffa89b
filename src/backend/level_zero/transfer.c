/* Copies and fills. */
#include "backend/level_zero/level_zero_backend.h"

falx_status fx_ze_copy(const fx_stream *stream, const fx_copy *copy, fx_ze_event *after)
{
    return FX_ZE(zeCommandListAppendMemoryCopy, stream->list, copy->to, copy->from, copy->bytes,
                 NULL, after != NULL, after ? &after->handle : NULL);
}

/* A region is described in 32 bits. */
bool fx_ze_takes_strided(const fx_strided *work)
{
    const falx_stride *rows = work->strides;
    return fx_ze.zeCommandListAppendMemoryCopyRegion && !work->is_fill && work->stride_count == 1 &&
           fx_max(rows->to_pitch, rows->from_pitch) <= UINT32_MAX / rows->count;
}

falx_status fx_ze_copy_rows(const fx_stream *stream, const fx_strided *work)
{
    const falx_stride *rows = work->strides;
    const ze_copy_region_t region = {.width = (uint32_t)work->copy.bytes,
                                     .height = (uint32_t)rows->count};
    return FX_ZE(zeCommandListAppendMemoryCopyRegion, stream->list, work->copy.to, &region,
                 (uint32_t)rows->to_pitch, 0, work->copy.from, &region, (uint32_t)rows->from_pitch,
                 0, NULL, 0, NULL);
}

static falx_status fill_in_pieces(const fx_stream *stream, const fx_fill *fill)
{
    for (size_t at = 0; at < fill->bytes; at += FX_ZE_FILL_PIECE_BYTES) {
        if (at > 0)
            FX_TRY(fx_ze_keep_order(stream));
        FX_TRY(FX_ZE(zeCommandListAppendMemoryFill, stream->list, (char *)fill->to + at,
                     fill->pattern, fill->pattern_size,
                     fx_min(fill->bytes - at, FX_ZE_FILL_PIECE_BYTES), NULL, 0, NULL));
    }
    return FALX_OK;
}

/* Sets one pattern as runs of equal bytes, and doubles it by copies. */
static falx_status fill_by_copies(const fx_stream *stream, const fx_fill *fill)
{
    char *to = fill->to;
    size_t done = 0;
    while (done < fill->pattern_size) {
        fx_fill run = {to + done, 1, {fill->pattern[done]}, 1};
        while (done + run.bytes < fill->pattern_size &&
               fill->pattern[done + run.bytes] == run.pattern[0])
            run.bytes++;
        if (done > 0)
            FX_TRY(fx_ze_keep_order(stream));
        FX_TRY(fill_in_pieces(stream, &run));
        done += run.bytes;
    }
    for (; done < fill->bytes; done *= 2) {
        FX_TRY(fx_ze_keep_order(stream));
        FX_TRY(
            fx_ze_copy(stream, &(fx_copy){to + done, to, fx_min(done, fill->bytes - done)}, NULL));
    }
    return FALX_OK;
}

/* Intel's driver keeps each pattern of several bytes until the list is destroyed. So a list of
 * falx's takes only so many, and an adopted one none. */
falx_status fx_ze_fill(fx_stream *stream, const fx_fill *fill)
{
    assert(fx_holds(&stream->lock));
    if (fill->pattern_size == 1)
        return fill_in_pieces(stream, fill);
    if (fill->pattern_size > stream->context->device->widest_pattern || !stream->is_owned ||
        stream->patterns >= FX_ZE_PATTERNS_PER_LIST)
        return fill_by_copies(stream, fill);
    stream->patterns += fx_divide_up(fill->bytes, FX_ZE_FILL_PIECE_BYTES);
    return fill_in_pieces(stream, fill);
}
