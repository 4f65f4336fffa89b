/* Sections of ELF files, by their names. */
#ifndef CXX_STEPS_SECTIONS_H
#define CXX_STEPS_SECTIONS_H

#include "base/data/buffer.h"

#include <elf.h>

/* NULL if the file has none of that name, or is no ELF file. */
const Elf64_Shdr *cxx_find_section(const char *file, size_t size, const char *name);
/* Gives contents to an object's empty section. False if there is no such section. */
bool cxx_fill_section(fx_buffer *object, const char *name, const fx_buffer *contents);

#endif
