/* Copies and fills of several rows. */
#ifndef FX_STRIDED_H
#define FX_STRIDED_H

#include "backend/backend.h"

static inline size_t fx_strided_row_bytes(const fx_strided *work)
{
    return work->is_fill ? work->fill.bytes : work->copy.bytes;
}

size_t fx_strided_rows(const fx_strided *work);
/* One row, as a plain copy or fill. */
fx_work fx_strided_row(const fx_strided *work, size_t row);
/* Carries out the rows from `begin` to before `end`. */
void fx_strided_on_host(const fx_strided *work, size_t begin, size_t end);

#endif
