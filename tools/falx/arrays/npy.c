/* NumPy's .npy format, versions 1 to 3: a magic, a Python dictionary as text, and the elements. */
#include "arrays/array.h"

#include "common/errors.h"
#include "common/memory.h"
#include "common/text.h"

#include <ctype.h>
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
    const char *at; /* in the header */
    bool is_big_endian, is_fortran;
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

static const char *read_header(const reader *in)
{
    unsigned char start[MAGIC_BYTES + 2], length_bytes[4] = {0};
    read_part(in, "header", start, sizeof start);
    if (memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        CLI_BAD_INPUT("'%s' is %s; write the array with numpy.save", in->path,
                      memcmp(start, "PK", 2) == 0 ? "an .npz archive" : "not a .npy file");
    unsigned version = start[MAGIC_BYTES];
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

static void expect(const reader *in, bool holds)
{
    if (!holds)
        CLI_BAD_INPUT("'%s' has a damaged header; save the array again with numpy.save", in->path);
}

static bool accept(reader *in, const char *text)
{
    while (isspace((unsigned char)*in->at))
        in->at++;
    if (strncmp(in->at, text, strlen(text)) != 0)
        return false;
    in->at += strlen(text);
    return true;
}

static const char *read_string(reader *in)
{
    expect(in, accept(in, "'") || accept(in, "\""));
    const char *start = in->at, *end = strchr(start, start[-1]);
    expect(in, end != NULL);
    in->at = end + 1;
    return cli_format("%.*s", (int)(end - start), start);
}

static bool is_numeric(element_type type)
{
    size_t bytes = element_type_of_parts(type).bytes;
    bool is_word = bytes == 2 || bytes == 4 || bytes == 8;
    switch (type.kind) {
    case 'b': return bytes == 1;
    case 'i':
    case 'u': return bytes == 1 || is_word;
    case 'f':
    case 'c': return type.bytes % 2 == 0 && (is_word || bytes == sizeof(long double));
    default: return false;
    }
}

static void read_type(reader *in, element_type *type)
{
    if (accept(in, "["))
        CLI_BAD_INPUT("'%s' holds records, not numbers; save array.view('uint8') for a struct",
                      in->path);
    const char *name = read_string(in), *at = name;
    in->is_big_endian = *at == '>';
    at += strspn(at, "<>|=") > 0;
    type->kind = *at;
    at += *at != '\0';
    if (!cli_read_size(&at, &type->bytes) || *at != '\0' || !is_numeric(*type))
        CLI_BAD_INPUT("'%s' holds the type '%s', not numbers; convert it with astype", in->path,
                      name);
}

static void read_shape(reader *in, array *into)
{
    expect(in, accept(in, "("));
    for (into->dims = 0; !accept(in, ")"); into->dims++) {
        expect(in, into->dims < ARRAY_MAX_DIMS && cli_read_size(&in->at, &into->shape[into->dims]));
        accept(in, "L"); /* as Python 2 wrote it */
        expect(in, accept(in, ",") || *in->at == ')');
    }
}

static void read_dictionary(reader *in, array *into)
{
    bool has_order = false, has_shape = false;
    expect(in, accept(in, "{"));
    while (!accept(in, "}")) {
        const char *key = read_string(in);
        expect(in, accept(in, ":"));
        if (strcmp(key, "descr") == 0) {
            read_type(in, &into->type);
        } else if (strcmp(key, "shape") == 0) {
            read_shape(in, into);
            has_shape = true;
        } else {
            in->is_fortran = accept(in, "True");
            expect(in,
                   strcmp(key, "fortran_order") == 0 && (in->is_fortran || accept(in, "False")));
            has_order = true;
        }
        accept(in, ",");
    }
    expect(in, has_order && has_shape && into->type.bytes > 0 && array_count_elements(into));
}

static void swap_bytes(array *of)
{
    size_t size = element_type_of_parts(of->type).bytes;
    for (char *part = of->data; part < of->data + array_bytes(of); part += size) {
        for (size_t i = 0; i < size / 2; i++) {
            char low = part[i];
            part[i] = part[size - 1 - i];
            part[size - 1 - i] = low;
        }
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
    array read = {0};
    in.at = read_header(&in);
    read_dictionary(&in, &read);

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
    if (in.is_big_endian)
        swap_bytes(&read);
    if (in.is_fortran)
        reorder_from_fortran(&read);
    return read;
}

void npy_write(FILE *file, const array *from)
{
    const char *shape = "";
    for (size_t d = 0; d < from->dims; d++)
        shape = cli_format("%s%s%zu", shape, d > 0 ? ", " : "", from->shape[d]);
    const char *dictionary =
        cli_format("{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%s%s), }",
                   from->type.bytes == 1 ? '|' : '<', from->type.kind, from->type.bytes, shape,
                   from->dims == 1 ? "," : "");
    const size_t before = MAGIC_BYTES + 4;
    size_t length = (before + strlen(dictionary)) / HEADER_ALIGNMENT * HEADER_ALIGNMENT +
                    HEADER_ALIGNMENT - before;
    fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, (int)(length & 0xff), (int)(length >> 8),
            (int)length - 1, dictionary);
    fwrite(from->data, 1, array_bytes(from), file);
}
