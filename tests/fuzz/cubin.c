/* The driver lists a cubin's kernels, but takes no length. So a cubin is refused with a message, or
 * a loader that trusts its tables stays within it. */
#include "fuzz.h"
#include "image/native/elf_file.h"
#include "image/native/identify.h"

#include <elf.h>
#include <string.h>

typedef struct file {
    const uint8_t *bytes;
    size_t size;
    Elf64_Ehdr header;
} file;

static const uint8_t *part(const file *in, uint64_t offset, uint64_t length)
{
    MUST(offset <= in->size && length <= in->size - offset);
    return in->bytes + offset;
}

static Elf64_Shdr section_at(const file *in, size_t index)
{
    Elf64_Shdr section;
    uint64_t offset = in->header.e_shoff + index * in->header.e_shentsize;
    memcpy(&section, part(in, offset, sizeof section), sizeof section);
    return section;
}

static void load_segments(const file *in)
{
    for (size_t i = 0; i < in->header.e_phnum; i++) {
        Elf64_Phdr segment;
        uint64_t offset = in->header.e_phoff + i * in->header.e_phentsize;
        memcpy(&segment, part(in, offset, sizeof segment), sizeof segment);
        part(in, segment.p_offset, segment.p_filesz);
    }
}

/* Numbers that do not fit the header are in the first section's row. */
static void load_sections(const file *in)
{
    size_t count = in->header.e_shnum, names_index = in->header.e_shstrndx;
    if (count == 0 && in->header.e_shoff != 0)
        count = section_at(in, 0).sh_size;
    if (count == 0)
        return;
    if (names_index == SHN_XINDEX)
        names_index = section_at(in, 0).sh_link;
    Elf64_Shdr names = section_at(in, names_index);
    for (size_t i = 0; i < count; i++) {
        Elf64_Shdr section = section_at(in, i);
        if (section.sh_type != SHT_NULL && section.sh_type != SHT_NOBITS &&
            section.sh_type < SHT_LOPROC)
            part(in, section.sh_offset, section.sh_size);
        if (names_index != SHN_UNDEF && section.sh_type != SHT_NULL) {
            const uint8_t *name = part(in, names.sh_offset + section.sh_name, 1);
            MUST(memchr(name, '\0', (size_t)(in->bytes + in->size - name)));
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (fx_image_identify(data, size) != FX_IMAGE_CUBIN)
        return 0;
    if (fx_elf_check(data, size) != FALX_OK) {
        MUST(*falx_last_error());
        return 0;
    }
    file in = {data, size};
    memcpy(&in.header, part(&in, 0, sizeof in.header), sizeof in.header);
    load_segments(&in);
    load_sections(&in);
    return 0;
}
