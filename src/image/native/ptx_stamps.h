/* Rewrites PTX so that its kernels store the device's timer as they start and end. */
#ifndef FX_PTX_STAMPS_H
#define FX_PTX_STAMPS_H

#include "base/data/buffer.h"

/* The parameter that comes ahead of a stamping kernel's own. */
typedef struct fx_ptx_stamp_args {
    uint64_t start; /* the address of two words, which get the timer and `ticket` at once */
    uint64_t ends;  /* the address of the first row; a warp stores the timer in that of its SM */
    uint64_t ticket;
    uint64_t stamps_end; /* 0 or 1 */
} fx_ptx_stamp_args;

/* ptx_rewriter.h says what is refused. SMs from `rows` on share the last row. */
falx_status fx_ptx_add_stamps(const char *text, size_t rows, size_t row_bytes, fx_buffer *result);

#endif
