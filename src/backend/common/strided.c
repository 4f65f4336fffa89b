#include "backend/common/strided.h"

#include "backend/common/fill.h"

#include <string.h>

size_t fx_strided_rows(const fx_strided *work)
{
    size_t rows = 1;
    for (size_t d = 0; d < work->stride_count; d++)
        rows *= work->strides[d].count;
    return rows;
}

fx_work fx_strided_row(const fx_strided *work, size_t row)
{
    size_t to = 0, from = 0;
    for (size_t d = 0; d < work->stride_count; row /= work->strides[d++].count) {
        to += row % work->strides[d].count * work->strides[d].to_pitch;
        from += row % work->strides[d].count * work->strides[d].from_pitch;
    }
    if (!work->is_fill)
        return (fx_work){FX_WORK_COPY,
                         .copy = {(char *)work->copy.to + to, (const char *)work->copy.from + from,
                                  work->copy.bytes}};
    fx_work one = {FX_WORK_FILL, .fill = work->fill};
    one.fill.to = (char *)one.fill.to + to;
    return one;
}

static inline void copy_rows(char *to, const char *from, size_t bytes, falx_stride stride)
{
    for (size_t i = 0; i < stride.count; i++)
        memcpy(to + i * stride.to_pitch, from + i * stride.from_pitch, bytes);
}

/* A column of numbers would otherwise take a call for each. */
static void copy_run(char *to, const void *from, size_t bytes, falx_stride stride)
{
    if (bytes == sizeof(float))
        copy_rows(to, from, sizeof(float), stride);
    else if (bytes == sizeof(double))
        copy_rows(to, from, sizeof(double), stride);
    else
        copy_rows(to, from, bytes, stride);
}

static void fill_run(const fx_fill *first, falx_stride stride)
{
    stride.from_pitch = 0;
    if (first->bytes <= sizeof first->pattern) {
        copy_run(first->to, first->pattern, first->bytes, stride);
        return;
    }
    for (size_t i = 0; i < stride.count; i++)
        fx_fill_on_host(first, i * stride.to_pitch, first->bytes);
}

void fx_strided_on_host(const fx_strided *work, size_t begin, size_t end)
{
    size_t full = work->strides[0].count;
    for (falx_stride run = work->strides[0]; begin < end; begin += run.count) {
        run.count = fx_min(end - begin, full - begin % full);
        fx_work first = fx_strided_row(work, begin);
        if (work->is_fill)
            fill_run(&first.fill, run);
        else
            copy_run(first.copy.to, first.copy.from, first.copy.bytes, run);
    }
}
