#ifndef FX_FILL_H
#define FX_FILL_H

#include "backend/backend.h"

/* Sets `bytes` from an offset at which the pattern starts. */
void fx_fill_on_host(const fx_fill *fill, size_t offset, size_t bytes);

#endif
