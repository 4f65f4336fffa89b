/* The device code of a file that imports or exports SYCL_EXTERNAL functions. Its object has that
 * as a bundle in one section, so the linker gathers those of just the files that it takes. */
#ifndef CXX_STEPS_MODULES_H
#define CXX_STEPS_MODULES_H

#include "base/data/buffer.h"

typedef struct cxx_module {
    const char *bitcode;
    size_t size;
    const char *targets; /* for which its kernels are still to be compiled, or NULL */
} cxx_module;

typedef struct cxx_modules {
    cxx_module *at;
    size_t count;
} cxx_modules;

fx_buffer cxx_pack_module(const cxx_module *module);
/* Appends those in a program or a shared library. Any other file has none. */
void cxx_read_modules(const char *path, cxx_modules *modules);
/* What the object calls the bundle that the link is to make of the module's kernels. */
const char *cxx_linked_symbol(const cxx_module *module);

#endif
