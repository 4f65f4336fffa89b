/* NumPy's .npy format, versions 1 to 3: a magic, a Python dictionary as text, and the elements. */
#include "arrays/npy_header.h"

#include "common/errors.h"
#include "common/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC "\223NUMPY"

enum {
    MAGIC_BYTES = 6,
    MAX_HEADER_BYTES = 1 << 20,
    HEADER_ALIGNMENT = 64
};

typedef struct reader {
    const char *path;
    FILE *file;
    unsigned version;
} reader;

static _Noreturn void truncated(const reader *in, const char *part, size_t has, size_t needs)
{
    CLI_BAD_INPUT("'%s' is truncated: it has %zu of the %zu bytes of its %s; save or copy it again",
                  in->path, has, needs, part);
}

static void read_part(const reader *in, const char *part, void *bytes, size_t size)
{
    size_t got = fread(bytes, 1, size, in->file);
    if (ferror(in->file))
        CLI_BAD_INPUT("cannot read '%s': %s", in->path, strerror(errno));
    if (got < size)
        truncated(in, part, got, size);
}

static char *read_header(reader *in)
{
    unsigned char start[MAGIC_BYTES + 2], length_bytes[4] = {0};
    read_part(in, "header", start, sizeof start);
    if (memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        CLI_BAD_INPUT("'%s' is %s; write the array with numpy.save", in->path,
                      memcmp(start, "PK", 2) == 0 ? "an .npz archive" : "not a .npy file");
    unsigned version = in->version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        CLI_BAD_INPUT("'%s' has .npy format version %u, but falx reads 1 to 3", in->path, version);
    read_part(in, "header", length_bytes, version == 1 ? 2 : 4);
    size_t length = 0;
    for (size_t i = 0; i < sizeof length_bytes; i++)
        length |= (size_t)length_bytes[i] << (8 * i);
    if (length > MAX_HEADER_BYTES)
        CLI_BAD_INPUT("'%s' is damaged: its header claims %zu bytes", in->path, length);
    char *header = cli_allocate(length + 1, 1);
    read_part(in, "header", header, length);
    return header;
}

static void reverse(char *bytes, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        char low = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = low;
    }
}

static void swap_bytes(array *of, const field *numbers)
{
    size_t size = element_type_of_parts(numbers->type).bytes;
    for (size_t element = 0; element < of->count; element++) {
        char *start = of->data + element * of->type.bytes + numbers->offset;
        for (size_t at = 0; at < numbers->count * numbers->type.bytes; at += size)
            reverse(start + at, size);
    }
}

static void reorder_from_fortran(array *of)
{
    size_t index[ARRAY_MAX_DIMS] = {0}, stride[ARRAY_MAX_DIMS], size = of->type.bytes;
    for (size_t d = of->dims, elements = 1; d-- > 0; elements *= of->shape[d])
        stride[d] = elements;
    char *ordered = cli_allocate(of->count, size);
    for (size_t from = 0, to = 0; from < of->count; from++) {
        memcpy(ordered + to * size, of->data + from * size, size);
        for (size_t d = 0; d < of->dims; d++) {
            to += stride[d];
            if (++index[d] < of->shape[d])
                break;
            to -= index[d] * stride[d];
            index[d] = 0;
        }
    }
    of->data = ordered;
}

array npy_read(const char *path)
{
    reader in = {.path = path, .file = fopen(path, "rbe")};
    if (!in.file)
        CLI_BAD_INPUT("cannot open '%s': %s", path, strerror(errno));
    npy_header header = npy_parse_header(path, read_header(&in));
    array read = header.described;
    header.stored->is_utf8 = in.version == 3;

    /* A short file must not first cost all the memory that it claims. */
    struct stat file;
    if (fstat(fileno(in.file), &file) == 0 && S_ISREG(file.st_mode)) {
        size_t left = (size_t)(file.st_size - ftello(in.file));
        if (left < array_bytes(&read))
            truncated(&in, "elements", left, array_bytes(&read));
    }
    read.data = cli_allocate(read.count, read.type.bytes);
    read_part(&in, "elements", read.data, array_bytes(&read));
    fclose(in.file);
    for (size_t i = 0; i < header.stored->count; i++)
        if (header.stored->fields[i].is_big_endian)
            swap_bytes(&read, &header.stored->fields[i]);
    if (header.is_fortran)
        reorder_from_fortran(&read);
    return read;
}

void npy_write(FILE *file, const array *from)
{
    const char *shape = "";
    for (size_t d = 0; d < from->dims; d++)
        shape = cli_format("%s%s%zu", shape, d > 0 ? ", " : "", from->shape[d]);
    element_type type = from->type;
    const char *description =
        type.layout ? type.layout->description
                    : cli_format("'%c%c%zu'", type.bytes == 1 || type.kind == 'V' ? '|' : '<',
                                 type.kind, type.bytes);
    const char *dictionary = cli_format("{'descr': %s, 'fortran_order': False, 'shape': (%s%s), }",
                                        description, shape, from->dims == 1 ? "," : "");
    /* Version 2 has room for a longer header, and 3 has it in UTF-8. */
    int version = type.layout && type.layout->is_utf8                  ? 3
                  : strlen(dictionary) + HEADER_ALIGNMENT > UINT16_MAX ? 2
                                                                       : 1;
    size_t length_bytes = version == 1 ? 2 : 4, before = MAGIC_BYTES + 2 + length_bytes;
    size_t length = (before + strlen(dictionary)) / HEADER_ALIGNMENT * HEADER_ALIGNMENT +
                    HEADER_ALIGNMENT - before;
    fprintf(file, MAGIC "%c%c", version, 0);
    for (size_t i = 0; i < length_bytes; i++)
        fputc((int)(length >> (8 * i) & 0xff), file);
    fprintf(file, "%-*s\n", (int)length - 1, dictionary);
    fwrite(from->data, 1, array_bytes(from), file);
}
