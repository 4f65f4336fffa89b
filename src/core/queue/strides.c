#include "core/queue/strides.h"

#include "base/support/error.h"

static falx_status check_pitch(const char *side, size_t index, size_t pitch, size_t bytes)
{
    return pitch >= bytes ? FALX_OK
                          : FX_INVALID("the %s's pitch %zu is %zu bytes, less than a row of %zu",
                                       side, index, pitch, bytes);
}

static bool extend(size_t *span, size_t count, size_t pitch)
{
    size_t more;
    return !__builtin_mul_overflow(count - 1, pitch, &more) &&
           !__builtin_add_overflow(*span, more, span) && *span <= PTRDIFF_MAX;
}

static bool continues(size_t count, size_t pitch, size_t next_pitch)
{
    return next_pitch % count == 0 && next_pitch / count == pitch;
}

/* A fill's pitches are the same on both sides. */
static void add_stride(fx_strided *work, size_t *bytes, falx_stride next)
{
    falx_stride *last = work->stride_count > 0 ? &work->strides[work->stride_count - 1] : NULL;
    if (!last && next.to_pitch == *bytes && next.from_pitch == *bytes)
        *bytes *= next.count;
    else if (last && continues(last->count, last->to_pitch, next.to_pitch) &&
             continues(last->count, last->from_pitch, next.from_pitch))
        last->count *= next.count;
    else
        work->strides[work->stride_count++] = next;
}

static falx_status check_stride(const fx_work *row, size_t index, falx_stride stride)
{
    if (row->kind == FX_WORK_FILL)
        return check_pitch("target", index, stride.to_pitch, row->fill.bytes);
    FX_TRY(check_pitch("target", index, stride.to_pitch, row->copy.bytes));
    return check_pitch("source", index, stride.from_pitch, row->copy.bytes);
}

falx_status fx_strides_apply(fx_work *work, const falx_stride *strides, size_t count,
                             fx_spans *spans)
{
    if (count > FALX_MAX_STRIDES)
        return FX_INVALID("a command has at most %d strides, not %zu", FALX_MAX_STRIDES, count);
    fx_strided all = {.is_fill = work->kind == FX_WORK_FILL};
    size_t *bytes = all.is_fill ? &work->fill.bytes : &work->copy.bytes, total = *bytes;
    *spans = (fx_spans){*bytes, *bytes};
    bool is_empty = *bytes == 0;
    for (size_t d = 0; d < count; d++) {
        FX_TRY(check_stride(work, d, strides[d]));
        is_empty |= strides[d].count == 0;
    }
    for (size_t d = 0; !is_empty && d < count; d++) {
        falx_stride next = strides[d];
        if (all.is_fill)
            next.from_pitch = next.to_pitch;
        if (!extend(&spans->to, next.count, next.to_pitch) ||
            !extend(&spans->from, next.count, next.from_pitch) ||
            __builtin_mul_overflow(total, next.count, &total))
            return FX_INVALID("stride %zu makes the command larger than any memory", d);
        if (next.count > 1)
            add_stride(&all, bytes, next);
    }
    if (total > spans->to && !is_empty)
        return FX_INVALID("the target's rows overlap; a pitch must skip all that it repeats");
    /* Joined rows are longer. */
    for (size_t d = 0; d < all.stride_count; d++)
        FX_TRY(check_stride(work, d, all.strides[d]));
    if (is_empty)
        work->kind = FX_WORK_NONE;
    if (all.stride_count == 0)
        return FALX_OK;
    if (all.is_fill)
        all.fill = work->fill;
    else
        all.copy = work->copy;
    *work = (fx_work){FX_WORK_STRIDED, .strided = all};
    return FALX_OK;
}

static bool do_rows_ascend(const fx_strided *work)
{
    fx_spans spans = {work->copy.bytes, work->copy.bytes};
    for (const falx_stride *each = work->strides; each < work->strides + work->stride_count;
         each++) {
        if (each->to_pitch < spans.to || each->from_pitch < spans.from)
            return false;
        spans.to += (each->count - 1) * each->to_pitch;
        spans.from += (each->count - 1) * each->from_pitch;
    }
    return true;
}

/* With equal pitches, two rows meet if the distance is nearly a sum of whole steps. */
// NOLINTNEXTLINE(misc-no-recursion): once for each stride.
static bool is_within_steps(const fx_strided *work, size_t strides, size_t distance)
{
    if (strides == 0)
        return distance < work->copy.bytes;
    falx_stride outer = work->strides[strides - 1];
    size_t steps = distance / outer.to_pitch, rest = distance % outer.to_pitch;
    return (steps < outer.count && is_within_steps(work, strides - 1, rest)) ||
           (steps + 1 < outer.count && is_within_steps(work, strides - 1, outer.to_pitch - rest));
}

bool fx_strides_may_overlap(const fx_strided *work)
{
    if (!do_rows_ascend(work))
        return true;
    bool are_alike = true;
    for (size_t d = 0; d < work->stride_count; d++)
        are_alike &= work->strides[d].to_pitch == work->strides[d].from_pitch;
    uintptr_t to = (uintptr_t)work->copy.to, from = (uintptr_t)work->copy.from;
    if (are_alike)
        return is_within_steps(work, work->stride_count, fx_max(to, from) - fx_min(to, from));
    for (size_t rows = fx_strided_rows(work), target = 0, source = 0;
         target < rows && source < rows;) {
        to = (uintptr_t)fx_strided_row(work, target).copy.to;
        from = (uintptr_t)fx_strided_row(work, source).copy.from;
        if (fx_max(to, from) - fx_min(to, from) < work->copy.bytes)
            return true;
        ++*(to < from ? &target : &source);
    }
    return false;
}

/* The largest piece that the back end takes, with the first rows. */
static fx_strided first_piece(const fx_backend *backend, const fx_strided *work)
{
    fx_strided piece = *work;
    while (piece.stride_count > 0 && !(backend->takes_strided && backend->takes_strided(&piece)))
        piece.stride_count--;
    return piece;
}

falx_status fx_submit_in_pieces(const fx_backend *backend, fx_stream *stream,
                                const fx_strided *work, fx_marker *start, fx_marker *end)
{
    static const fx_work nothing = {.kind = FX_WORK_NONE};
    fx_work piece = {FX_WORK_STRIDED, .strided = first_piece(backend, work)};
    size_t rows = fx_strided_rows(work), step = fx_strided_rows(&piece.strided);
    if (step == rows)
        return backend->stream_submit(stream, &piece, start, end);
    if (start)
        FX_TRY(backend->stream_submit(stream, &nothing, NULL, start));
    for (size_t row = 0; row < rows; row += step) {
        fx_work first = fx_strided_row(work, row);
        if (work->is_fill)
            piece.strided.fill = first.fill;
        else
            piece.strided.copy = first.copy;
        FX_TRY(backend->stream_submit(stream, step > 1 ? &piece : &first, NULL, NULL));
    }
    return end ? backend->stream_submit(stream, &nothing, NULL, end) : FALX_OK;
}
