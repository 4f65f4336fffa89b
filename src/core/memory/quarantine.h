/* In the checked mode, the CPU's freed memory keeps its addresses for a while, so that a pointer to
 * it can be told from one to a later allocation. It stays in the table, without a context. */
#ifndef FX_QUARANTINE_H
#define FX_QUARANTINE_H

#include "core/memory/allocations.h"

/* For one that has left the table. False if the caller must free it. */
bool fx_quarantine_keep(const fx_allocation *freed);
/* Frees all. False if there was nothing. */
bool fx_quarantine_empty(void);

static inline bool fx_is_in_quarantine(const fx_allocation *allocation)
{
    return !allocation->context && !allocation->block;
}

#endif
