/* What falx reads of any ELF file before a loader gets it. */
#ifndef FX_ELF_FILE_H
#define FX_ELF_FILE_H

#include "base/support/common.h"

/* EM_NONE for what is no ELF file. */
unsigned fx_elf_machine(const void *bytes, size_t size);
/* Checks that an ELF file's tables, sections' names and contents lie within it: loaders take no
 * length. */
falx_status fx_elf_check(const void *bytes, size_t size);

#endif
