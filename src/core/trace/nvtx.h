/* Ranges for a profiler that listens to NVTX, as Nsight Systems and Nsight Compute do. */
#ifndef FX_NVTX_H
#define FX_NVTX_H

#include "base/support/common.h"

/* The first call opens the profiler's library, if one is named. */
bool fx_nvtx_is_attached(void);
/* Only if it is. A range may end on another thread. */
uint64_t fx_nvtx_start(const char *name);
void fx_nvtx_end(uint64_t range);

#endif
