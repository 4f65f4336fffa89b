#ifndef FX_FILL_H
#define FX_FILL_H

#include "backend/backend.h"

/* Sets part of the fill's memory, from an offset that the array's size divides. */
void fx_fill_on_host(const fx_fill *fill, size_t offset, size_t bytes);

#endif
