/* Views as the library's rows and strides. */
#ifndef ARRAYS_STRIDES_H
#define ARRAYS_STRIDES_H

#include "arrays/view.h"

typedef struct rows {
    char *to, *from;
    size_t bytes, stride_count;
    falx_stride strides[MAX_DIMS];
} rows;

/* For two views with the same number of elements, of one size; they may be one. */
bool find_rows(const view *target, const view *source, rows *found);

#endif
