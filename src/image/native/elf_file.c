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

static bool table_fits(uint64_t offset, uint64_t rows, size_t row_bytes, size_t size)
{
    return rows <= size && lies_within(offset, rows * row_bytes, size);
}

static bool segments_are_whole(const char *bytes, size_t size, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    if (!table_fits(header->e_phoff, header->e_phnum, sizeof segment, size) ||
        (header->e_phnum > 0 && header->e_phentsize != sizeof segment))
        return false;
    for (size_t i = 0; i < header->e_phnum; i++) {
        memcpy(&segment, bytes + header->e_phoff + i * sizeof segment, sizeof segment);
        if (!lies_within(segment.p_offset, segment.p_filesz, size))
            return false;
    }
    return true;
}

static Elf64_Shdr section_at(const char *bytes, const Elf64_Ehdr *header, size_t index)
{
    Elf64_Shdr section;
    memcpy(&section, bytes + header->e_shoff + index * sizeof section, sizeof section);
    return section;
}

static bool sections_are_whole(const char *bytes, size_t size, const Elf64_Ehdr *header)
{
    if (header->e_shoff == 0 && header->e_shnum == 0)
        return true;
    if (header->e_shentsize != sizeof(Elf64_Shdr) ||
        !table_fits(header->e_shoff, 1, sizeof(Elf64_Shdr), size))
        return false;
    /* The first row has the numbers that are too large for the header. */
    Elf64_Shdr first = section_at(bytes, header, 0);
    size_t count = header->e_shnum ? header->e_shnum : first.sh_size;
    size_t names_index = header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx;
    if (!table_fits(header->e_shoff, count, sizeof first, size) || names_index >= fx_max(count, 1))
        return false;
    Elf64_Shdr names = section_at(bytes, header, names_index);
    bool has_names = names_index != SHN_UNDEF;
    if (has_names && (names.sh_size == 0 || !lies_within(names.sh_offset, names.sh_size, size) ||
                      bytes[names.sh_offset + names.sh_size - 1] != '\0'))
        return false;

    for (size_t i = 0; i < count; i++) {
        Elf64_Shdr section = section_at(bytes, header, i);
        /* Vendors have section types of their own that take no room in the file. */
        bool has_contents = section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC;
        if ((has_contents && !lies_within(section.sh_offset, section.sh_size, size)) ||
            (has_names && section.sh_name >= names.sh_size))
            return false;
    }
    return true;
}

static bool elf_is_whole(const char *bytes, size_t size)
{
    Elf64_Ehdr header;
    if (size < sizeof header)
        return false;
    memcpy(&header, bytes, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
           segments_are_whole(bytes, size, &header) && sections_are_whole(bytes, size, &header);
}

falx_status fx_elf_check(const void *bytes, size_t size)
{
    if (!elf_is_whole(bytes, size))
        return FX_INVALID(
            "the ELF image is truncated or damaged (%zu bytes); copy or build it again", size);
    return FALX_OK;
}
