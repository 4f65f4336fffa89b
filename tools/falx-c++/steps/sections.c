#include "steps/sections.h"

#include "support/memory.h"
#include "system/lists.h"

#include "image/native/elf_file.h"

const Elf64_Shdr *cxx_find_section(const char *file, size_t size, const char *name)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    if (fx_elf_check(file, size) != FALX_OK || header->e_shstrndx == SHN_UNDEF ||
        header->e_shstrndx >= header->e_shnum)
        return NULL;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    const char *names = file + sections[header->e_shstrndx].sh_offset;
    for (size_t i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_PROGBITS && cxx_equal(names + sections[i].sh_name, name))
            return &sections[i];
    return NULL;
}

/* At the file's end, where they move nothing else. */
bool cxx_fill_section(fx_buffer *object, const char *name, const fx_buffer *contents)
{
    Elf64_Shdr *section = (Elf64_Shdr *)cxx_find_section(object->data, object->size, name);
    if (!section || section->sh_size > 0)
        return false;
    section->sh_offset = object->size;
    section->sh_size = contents->size;
    fx_buffer_append(object, contents->data, contents->size);
    cc_allocated(object->failed ? NULL : object);
    return true;
}
