/* Lets go of a graph's holdings once a replay is over. */
#ifndef FX_RETIRE_H
#define FX_RETIRE_H

#include "core/graph/nodes.h"

typedef struct fx_retirement fx_retirement;

/* One that is not used is given to free(). */
falx_status fx_retirement_create(fx_retirement **created);
/* With no lock held. Takes over all four; the signal may be NULL. */
void fx_retire(fx_retirement *retirement, fx_list own, fx_list inherited, fx_signal *after);

#endif
