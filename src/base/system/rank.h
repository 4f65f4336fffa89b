/* This process's rank in an MPI, Slurm or torchrun job, from its launcher's variables. */
#ifndef FX_RANK_H
#define FX_RANK_H

#include "base/support/common.h"

/* Both give 0 outside a job, and fail for a variable that is not a number. */
falx_status fx_local_rank(size_t *rank);
falx_status fx_global_rank(size_t *rank);

#endif
