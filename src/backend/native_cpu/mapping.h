/* Maps a shared object of falx-cc's without the dynamic loader. Those have no constructors and no
 * thread-local data, and import only from the C library and its like. */
#ifndef FX_CPU_MAPPING_H
#define FX_CPU_MAPPING_H

#include "base/support/common.h"

#include <elf.h>

typedef struct fx_cpu_mapping {
    char *base;
    size_t bytes;
    const Elf64_Sym *symbols;
    const char *names;
    size_t symbol_count, name_bytes;
} fx_cpu_mapping;

/* For an image that fx_elf_check has passed. */
falx_status fx_cpu_map(const void *bytes, fx_cpu_mapping *mapping);
/* NULL if it defines no such symbol. */
void *fx_cpu_mapping_find(const fx_cpu_mapping *mapping, const char *name);
void fx_cpu_unmap(const fx_cpu_mapping *mapping);

#endif
