/* Loads a shared object from memory.
 *
 * Debuggers and profilers know what dlopen has loaded. But each of its calls walks all libraries,
 * so only a bounded number go that way, and falx maps any further ones itself. */
#ifndef FX_CPU_LIBRARY_H
#define FX_CPU_LIBRARY_H

#include "backend/native_cpu/mapping.h"

typedef struct fx_cpu_library {
    void *handle;   /* dlopen's, or NULL */
    int descriptor; /* of its file */
    fx_cpu_mapping mapping;
} fx_cpu_library;

/* For an image that fx_elf_check has passed. `path`, if not NULL, is a file with the same bytes. */
falx_status fx_cpu_library_open(const void *image, size_t size, const char *path,
                                fx_cpu_library *library);
/* NULL if there is no such symbol. */
void *fx_cpu_library_find(const fx_cpu_library *library, const char *name);
void fx_cpu_library_close(const fx_cpu_library *library);

#endif
