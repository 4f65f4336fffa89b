#include "image/native/elf_file.h"

#include "base/support/error.h"

#include <elf.h>
#include <string.h>

unsigned fx_elf_machine(const void *bytes, size_t size)
{
    Elf64_Half machine = EM_NONE;
    size_t machine_at = offsetof(Elf64_Ehdr, e_machine);
    if (size >= machine_at + sizeof machine && memcmp(bytes, ELFMAG, SELFMAG) == 0)
        memcpy(&machine, (const char *)bytes + machine_at, sizeof machine);
    return machine;
}

static bool lies_within(uint64_t offset, uint64_t length, size_t size)
{
    return offset <= size && length <= size - offset;
}

static bool elf_is_whole(const char *bytes, size_t size)
{
    Elf64_Ehdr header;
    if (size < sizeof header)
        return false;
    memcpy(&header, bytes, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        !lies_within(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), size) ||
        !lies_within(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr), size))
        return false;

    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, bytes + header.e_phoff + i * sizeof segment, sizeof segment);
        if (!lies_within(segment.p_offset, segment.p_filesz, size))
            return false;
    }
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, bytes + header.e_shoff + i * sizeof section, sizeof section);
        /* Vendors have section types of their own that take no room in the file. */
        bool has_contents = section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC;
        if (has_contents && !lies_within(section.sh_offset, section.sh_size, size))
            return false;
    }
    return true;
}

falx_status fx_elf_check(const void *bytes, size_t size)
{
    if (!elf_is_whole(bytes, size))
        return FX_INVALID(
            "the ELF image is truncated or damaged (%zu bytes); copy or build it again", size);
    return FALX_OK;
}
