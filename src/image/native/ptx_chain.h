/* Rewrites PTX so that a kernel may be started while the one before it still runs. */
#ifndef FX_PTX_CHAIN_H
#define FX_PTX_CHAIN_H

#include "base/data/buffer.h"

/* Each kernel first waits for its predecessor's end, and then lets its successor start. The result
 * needs sm_90, which the caller sets. `looping` gets the names of the kernels that may run for
 * long, each between two line breaks. ptx_rewriter.h says what is refused. */
falx_status fx_ptx_add_chaining(const char *text, fx_buffer *result, fx_buffer *looping);

#endif
