/* Host memory for kernels to work on. */
#ifndef FX_SYSTEM_MEMORY_H
#define FX_SYSTEM_MEMORY_H

#include "base/support/common.h"

/* In huge pages if it is large. free() takes it back. */
falx_status fx_allocate_array(size_t bytes, size_t least_alignment, void **pointer);

#endif
