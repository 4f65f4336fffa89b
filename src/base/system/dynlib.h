/* Vendor libraries, opened at run time and never closed. */
#ifndef FX_DYNLIB_H
#define FX_DYNLIB_H

#include "base/support/common.h"

typedef struct fx_symbol {
    const char *name;
    size_t offset; /* of its function pointer in the table */
    bool required; /* otherwise a missing symbol leaves NULL */
} fx_symbol;

/* Opens the first of the NULL-terminated `names` that loads. A failure speaks of names[0]. */
falx_status fx_dynlib_open(const char *const *names, void **library);
/* Fills `table`. `name` is what a failure calls the library. */
falx_status fx_dynlib_bind(void *library, const char *name, const fx_symbol *symbols, size_t count,
                           void *table);

#endif
