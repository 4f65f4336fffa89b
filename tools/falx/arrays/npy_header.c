#include "arrays/npy_header.h"

#include "common/errors.h"
#include "common/memory.h"
#include "common/text.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_DEPTH = 32,
    MAX_FIELDS = 1 << 16,
    MAX_RECORD_BYTES = INT32_MAX /* NumPy's own limit */
};

typedef struct parser {
    const char *path;
    char *at;
    record_layout *layout;
    size_t room; /* for its fields */
} parser;

typedef struct slice {
    char *start;
    int length;
} slice;

static void expect(const parser *in, bool holds)
{
    if (!holds)
        CLI_BAD_INPUT("'%s' has a damaged header; save the array again with numpy.save", in->path);
}

static bool accept(parser *in, const char *text)
{
    while (isspace((unsigned char)*in->at))
        in->at++;
    if (strncmp(in->at, text, strlen(text)) != 0)
        return false;
    in->at += strlen(text);
    return true;
}

/* Escapes stay as they are. */
static slice read_string(parser *in)
{
    accept(in, "u"); /* as Python 2 wrote it */
    expect(in, accept(in, "'") || accept(in, "\""));
    char *start = in->at;
    for (; *in->at != start[-1]; in->at++) {
        in->at += *in->at == '\\';
        expect(in, *in->at != '\0');
    }
    return (slice){start, (int)(in->at++ - start)};
}

static bool is_word(slice text, const char *word)
{
    return (size_t)text.length == strlen(word) && memcmp(text.start, word, strlen(word)) == 0;
}

static void read_shape(parser *in, array *into)
{
    expect(in, accept(in, "("));
    for (into->dims = 0; !accept(in, ")"); into->dims++) {
        expect(in, into->dims < ARRAY_MAX_DIMS &&
                       cli_read_size((const char **)&in->at, &into->shape[into->dims]));
        accept(in, "L"); /* as Python 2 wrote it */
        expect(in, accept(in, ",") || *in->at == ')');
    }
}

static void add_field(parser *in, field new_field)
{
    record_layout *layout = in->layout;
    if (layout->count == MAX_FIELDS)
        CLI_BAD_INPUT("'%s' has records of over %d fields; save array.view('uint8')", in->path,
                      MAX_FIELDS);
    if (layout->count == in->room) {
        field *more = cli_allocate(in->room = 4 * in->room + 4, sizeof *more);
        if (layout->count > 0)
            memcpy(more, layout->fields, layout->count * sizeof *more);
        layout->fields = more;
    }
    layout->fields[layout->count++] = new_field;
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

/* Adds one field. Inside a record, texts and times count as their integers. */
static size_t read_plain_type(parser *in, bool is_inside)
{
    slice name = read_string(in);
    const char *at = name.start + (strspn(name.start, "<>|=") > 0), *end = name.start + name.length;
    field read = {.type.kind = *at, .count = 1, .is_big_endian = *name.start == '>'};
    at += at < end;
    bool is_time = is_inside && strchr("Mm", read.type.kind);
    bool is_whole = cli_read_size(&at, &read.type.bytes) && (at == end || is_time) &&
                    read.type.bytes <= MAX_RECORD_BYTES;
    if (is_time) {
        read.type.kind = 'i';
    } else if (read.type.kind == 'V' || (is_inside && strchr("SU", read.type.kind))) {
        read.count = read.type.bytes;
        read.is_raw = read.type.kind == 'V';
        read.type = (element_type){'u', read.type.kind == 'U' ? 4 : 1};
    }
    if (!is_whole || !is_numeric(read.type))
        CLI_BAD_INPUT("'%s' holds the type '%.*s', not numbers; convert it with astype", in->path,
                      name.length, name.start);
    /* The text is saved again with the results, which are in the host's order. */
    if (read.is_big_endian)
        *name.start = '<';
    add_field(in, read);
    return read.count * read.type.bytes;
}

static void prefix_name(field *of, const char *prefix)
{
    char name[2 * sizeof of->name];
    snprintf(name, sizeof name, "%s%s", prefix, of->name);
    memcpy(of->name, name, sizeof of->name - 1);
}

/* Repeats the fields from `first` on, which take `bytes`, for each element of the shape. */
static size_t read_repetition(parser *in, size_t first, size_t bytes)
{
    array shape = {.type.bytes = bytes + (bytes == 0)};
    read_shape(in, &shape);
    expect(in, array_count_elements(&shape) && shape.count * bytes <= MAX_RECORD_BYTES);
    record_layout *layout = in->layout;
    size_t each = layout->count - first;
    if (shape.count == 0 || each == 0) {
        layout->count = first;
    } else if (each == 1 && !*layout->fields[first].name) {
        layout->fields[first].count *= shape.count;
    } else {
        for (size_t i = each; i / each < shape.count; i++) {
            field copy = layout->fields[first + i % each];
            copy.offset += i / each * bytes;
            add_field(in, copy);
        }
        for (size_t i = 0; first + i < layout->count; i++) {
            char index[24];
            snprintf(index, sizeof index, "[%zu]", i / each);
            prefix_name(&layout->fields[first + i], index);
        }
    }
    return shape.count * bytes;
}

// NOLINTBEGIN(misc-no-recursion): records nest, and MAX_DEPTH bounds that
static size_t read_type(parser *in, size_t depth);

/* What is left of a tuple: a type, perhaps a shape, and the bracket. */
static size_t read_shaped_type(parser *in, size_t depth)
{
    size_t first = in->layout->count, bytes = read_type(in, depth + 1);
    if (accept(in, ","))
        bytes = read_repetition(in, first, bytes);
    expect(in, accept(in, ")"));
    return bytes;
}

static slice read_field_name(parser *in)
{
    if (!accept(in, "("))
        return read_string(in);
    read_string(in); /* its title */
    expect(in, accept(in, ","));
    slice name = read_string(in);
    expect(in, accept(in, ")"));
    return name;
}

static size_t read_fields(parser *in, size_t depth)
{
    record_layout *layout = in->layout;
    size_t offset = 0;
    for (; !accept(in, "]"); accept(in, ",")) {
        expect(in, accept(in, "("));
        slice name = read_field_name(in);
        expect(in, accept(in, ","));
        size_t first = layout->count, bytes = read_shaped_type(in, depth);
        if (name.length == 0 && layout->count == first + 1 && layout->fields[first].is_raw)
            layout->count = first; /* padding */
        char prefix[sizeof layout->fields->name];
        snprintf(prefix, sizeof prefix, ".%.*s", name.length, name.start);
        for (size_t i = first; i < layout->count; i++) {
            layout->fields[i].offset += offset;
            prefix_name(&layout->fields[i], prefix);
        }
        expect(in, (offset += bytes) <= MAX_RECORD_BYTES);
    }
    return offset;
}

/* Adds its fields, with offsets from its own start, and gives its size. */
static size_t read_type(parser *in, size_t depth)
{
    expect(in, depth < MAX_DEPTH);
    if (accept(in, "["))
        return read_fields(in, depth);
    return depth > 0 && accept(in, "(") ? read_shaped_type(in, depth)
                                        : read_plain_type(in, depth > 0);
}
// NOLINTEND(misc-no-recursion)

static element_type read_element_type(parser *in)
{
    accept(in, "");
    const char *start = in->at;
    size_t bytes = read_type(in, 0);
    if (*start != '[') {
        const field *only = in->layout->fields;
        return only->is_raw ? (element_type){'V', bytes} : only->type;
    }
    in->layout->description = cli_format("%.*s", (int)(in->at - start), start);
    return (element_type){'V', bytes, in->layout};
}

npy_header npy_parse_header(const char *path, char *text)
{
    npy_header header = {.stored = cli_allocate(1, sizeof(record_layout))};
    parser *in = &(parser){path, text, header.stored};
    array *described = &header.described;
    bool has_order = false, has_shape = false;
    expect(in, accept(in, "{"));
    for (; !accept(in, "}"); accept(in, ",")) {
        slice key = read_string(in);
        expect(in, accept(in, ":"));
        if (is_word(key, "descr") && !described->type.kind) {
            described->type = read_element_type(in);
        } else if (is_word(key, "shape")) {
            read_shape(in, described);
            has_shape = true;
        } else {
            header.is_fortran = accept(in, "True");
            expect(in, is_word(key, "fortran_order") && (header.is_fortran || accept(in, "False")));
            has_order = true;
        }
    }
    expect(in,
           has_order && has_shape && described->type.bytes > 0 && array_count_elements(described));
    return header;
}
