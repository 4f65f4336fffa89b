/* The shape of a copy or fill of several rows. */
#ifndef FX_STRIDES_H
#define FX_STRIDES_H

#include "backend/common/strided.h"

/* From the first byte of each side to after its last. */
typedef struct fx_spans {
    size_t to, from;
} fx_spans;

/* Checks the strides, and has a plain copy or fill repeated by them. Rows that touch are joined, so
 * the work may stay plain; with no rows it becomes none. */
falx_status fx_strides_apply(fx_work *work, const falx_stride *strides, size_t count,
                             fx_spans *spans);
/* For a copy whose spans overlap: could its rows? */
bool fx_strides_may_overlap(const fx_strided *work);

falx_status fx_submit_in_pieces(const fx_backend *backend, fx_stream *stream,
                                const fx_strided *work, fx_marker *start, fx_marker *end);

/* Like stream_submit, and also for strided work that the back end does not take. */
static inline falx_status fx_submit_work(const fx_backend *backend, fx_stream *stream,
                                         const fx_work *work, fx_marker *start, fx_marker *end)
{
    return work->kind == FX_WORK_STRIDED
               ? fx_submit_in_pieces(backend, stream, &work->strided, start, end)
               : backend->stream_submit(stream, work, start, end);
}

#endif
