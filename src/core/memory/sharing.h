/* Device memory between processes. */
#ifndef FX_SHARING_H
#define FX_SHARING_H

#include "core/memory/allocations.h"

/* Before an allocation that `is_exported` is freed. */
void fx_sharing_end(const fx_allocation *allocation);

#endif
