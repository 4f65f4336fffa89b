#include "backend/native_cpu/mapping.h"

#include "base/support/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__aarch64__)
#define RELOCATION(x86_name, arm_name) R_AARCH64_##arm_name
#else
#define RELOCATION(x86_name, arm_name) R_X86_64_##x86_name
#endif

typedef struct elf_image {
    const char *bytes;
    Elf64_Ehdr header;
} elf_image;

static Elf64_Phdr segment_at(const elf_image *image, size_t index)
{
    Elf64_Phdr segment;
    memcpy(&segment, image->bytes + image->header.e_phoff + index * sizeof segment, sizeof segment);
    return segment;
}

static Elf64_Shdr section_at(const elf_image *image, size_t index)
{
    Elf64_Shdr section = {0};
    if (index < image->header.e_shnum)
        memcpy(&section, image->bytes + image->header.e_shoff + index * sizeof section,
               sizeof section);
    return section;
}

static falx_status damaged(void)
{
    return FX_INVALID("the CPU code is damaged, or not falx-cc's; build it again");
}

static falx_status cannot_map(void)
{
    return FX_FAIL(
        errno == ENOMEM ? FALX_ERROR_OUT_OF_MEMORY : FALX_ERROR_IO,
        "cannot map the CPU code: %s; release programs that are no longer used, or raise "
        "vm.max_map_count",
        strerror(errno));
}

/* NULL unless all of it lies within the mapping. */
static void *locate(const fx_cpu_mapping *mapping, uint64_t address, uint64_t bytes,
                    size_t alignment)
{
    bool fits = address <= mapping->bytes && bytes <= mapping->bytes - address;
    return fits && address % alignment == 0 ? mapping->base + address : NULL;
}

static falx_status reserve(const elf_image *image, size_t page, fx_cpu_mapping *mapping)
{
    size_t bytes = 0, alignment = page;
    for (size_t i = 0; i < image->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(image, i);
        if (segment.p_type == PT_TLS)
            return damaged();
        if (segment.p_type != PT_LOAD)
            continue;
        if (segment.p_vaddr > UINT32_MAX || segment.p_memsz > UINT32_MAX ||
            segment.p_align > UINT32_MAX || (segment.p_align & (segment.p_align - 1)) ||
            segment.p_filesz > segment.p_memsz)
            return damaged();
        bytes = fx_max(bytes, fx_align_up(segment.p_vaddr + segment.p_memsz, page));
        alignment = fx_max(alignment, segment.p_align);
    }
    if (bytes == 0)
        return damaged();
    size_t slack = alignment - page;
    char *room =
        mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return cannot_map();
    size_t before = fx_align_up((uintptr_t)room, alignment) - (uintptr_t)room;
    if (before > 0)
        munmap(room, before);
    if (before < slack)
        munmap(room + before + bytes, slack - before);
    *mapping = (fx_cpu_mapping){room + before, bytes};
    return FALX_OK;
}

static falx_status find_symbols(const elf_image *image, fx_cpu_mapping *mapping)
{
    for (size_t i = 0; i < image->header.e_shnum; i++) {
        Elf64_Shdr symbols = section_at(image, i), names = section_at(image, symbols.sh_link);
        if (symbols.sh_type != SHT_DYNSYM)
            continue;
        mapping->symbols = locate(mapping, symbols.sh_addr, symbols.sh_size, alignof(Elf64_Sym));
        mapping->symbol_count = symbols.sh_size / sizeof(Elf64_Sym);
        mapping->names = locate(mapping, names.sh_addr, names.sh_size, 1);
        mapping->name_bytes = names.sh_size;
    }
    bool are_whole = mapping->symbols && mapping->names && mapping->name_bytes > 0 &&
                     mapping->names[mapping->name_bytes - 1] == '\0';
    return are_whole ? FALX_OK : damaged();
}

static const char *name_of(const fx_cpu_mapping *mapping, const Elf64_Sym *symbol)
{
    return symbol->st_name < mapping->name_bytes ? mapping->names + symbol->st_name : "";
}

/* The program's own definitions come first, as they do for dlopen. The others are those that
 * falx-cc links with, and stay open. */
static void *import(const char *name)
{
    static const char *const sonames[] = {"libm.so.6", "libgcc_s.so.1"};
    static _Atomic(void *) libraries[FX_COUNT(sonames)];
    void *address = dlsym(RTLD_DEFAULT, name);
    for (size_t i = 0; !address && i < FX_COUNT(sonames); i++) {
        if (!atomic_load(&libraries[i]))
            atomic_store(&libraries[i], dlopen(sonames[i], RTLD_NOW | RTLD_LOCAL));
        if (atomic_load(&libraries[i]))
            address = dlsym(atomic_load(&libraries[i]), name);
    }
    return address;
}

static falx_status relocate(const fx_cpu_mapping *mapping, const Elf64_Rela *relocation)
{
    void *place = locate(mapping, relocation->r_offset, sizeof(uint64_t), 1);
    size_t type = ELF64_R_TYPE(relocation->r_info), index = ELF64_R_SYM(relocation->r_info);
    if (!place || index >= mapping->symbol_count)
        return damaged();
    uint64_t value = (uintptr_t)mapping->base;
    if (type == RELOCATION(64, ABS64) || type == RELOCATION(GLOB_DAT, GLOB_DAT) ||
        type == RELOCATION(JUMP_SLOT, JUMP_SLOT)) {
        const Elf64_Sym *symbol = &mapping->symbols[index];
        if (symbol->st_shndx != SHN_UNDEF)
            value += symbol->st_value;
        else if (!(value = (uintptr_t)import(name_of(mapping, symbol))))
            return FX_FAIL(
                FALX_ERROR_IO,
                "the CPU code needs '%s', which this system's C library lacks; build it again here",
                name_of(mapping, symbol));
    } else if (type != RELOCATION(RELATIVE, RELATIVE)) {
        return damaged();
    }
    value += (uint64_t)relocation->r_addend;
    memcpy(place, &value, sizeof value);
    return FALX_OK;
}

static falx_status fill(const elf_image *image, fx_cpu_mapping *mapping)
{
    for (size_t i = 0; i < image->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(image, i);
        if (segment.p_type == PT_LOAD)
            memcpy(mapping->base + segment.p_vaddr, image->bytes + segment.p_offset,
                   segment.p_filesz);
    }
    FX_TRY(find_symbols(image, mapping));
    for (size_t i = 0; i < image->header.e_shnum; i++) {
        Elf64_Shdr section = section_at(image, i);
        if (section.sh_type != SHT_RELA || !(section.sh_flags & SHF_ALLOC))
            continue;
        for (size_t at = 0; at + sizeof(Elf64_Rela) <= section.sh_size; at += sizeof(Elf64_Rela)) {
            Elf64_Rela relocation;
            memcpy(&relocation, image->bytes + section.sh_offset + at, sizeof relocation);
            FX_TRY(relocate(mapping, &relocation));
        }
    }
    return FALX_OK;
}

static falx_status protect(const elf_image *image, size_t page, const fx_cpu_mapping *mapping)
{
    __builtin___clear_cache(mapping->base, mapping->base + mapping->bytes);
    for (size_t i = 0; i < image->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(image, i);
        size_t into_page = segment.p_vaddr % page;
        if (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W) &&
            mprotect(mapping->base + segment.p_vaddr - into_page, segment.p_memsz + into_page,
                     segment.p_flags & PF_X ? PROT_READ | PROT_EXEC : PROT_READ) != 0)
            return cannot_map();
    }
    return FALX_OK;
}

falx_status fx_cpu_map(const void *bytes, fx_cpu_mapping *mapping)
{
    elf_image image = {bytes};
    memcpy(&image.header, bytes, sizeof image.header);
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    FX_TRY(reserve(&image, page, mapping));
    falx_status status = fill(&image, mapping);
    if (status == FALX_OK)
        status = protect(&image, page, mapping);
    if (status != FALX_OK)
        fx_cpu_unmap(mapping);
    return status;
}

void *fx_cpu_mapping_find(const fx_cpu_mapping *mapping, const char *name)
{
    for (const Elf64_Sym *symbol = mapping->symbols;
         symbol < mapping->symbols + mapping->symbol_count; symbol++)
        if (symbol->st_shndx != SHN_UNDEF && strcmp(name_of(mapping, symbol), name) == 0)
            return locate(mapping, symbol->st_value, 1, 1);
    return NULL;
}

void fx_cpu_unmap(const fx_cpu_mapping *mapping)
{
    munmap(mapping->base, mapping->bytes);
}
