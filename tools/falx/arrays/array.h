/* Arrays of numbers or records on the host, in C order and the host's byte order. */
#ifndef CLI_ARRAYS_ARRAY_H
#define CLI_ARRAYS_ARRAY_H

#include <falx/falx.h>

#include <stdio.h>

enum {
    ARRAY_MAX_DIMS = 64
};

/* As in NumPy: `kind` is b(ool), i, u, f, c(omplex), or V for records. */
typedef struct element_type {
    char kind;
    size_t bytes;
    const struct record_layout *layout; /* of records, unless their fields are not known */
} element_type;

/* Neighbouring numbers in a record. Nested records are spread out, and padding is left out. */
typedef struct field {
    char name[64]; /* ".corner[1].x", cut to fit */
    element_type type;
    size_t offset, count;
    bool is_raw;        /* bytes of no type */
    bool is_big_endian; /* in the file that it came from */
} field;

typedef struct record_layout {
    field *fields;
    size_t count;
    const char *description; /* as a .npy header has it */
    bool is_utf8;            /* or else Latin-1 */
} record_layout;

typedef struct array {
    element_type type;
    size_t dims, shape[ARRAY_MAX_DIMS], count;
    char *data;
} array;

/* Its kind is 0 for FALX_SCALAR_UNKNOWN. */
element_type element_type_of(falx_scalar scalar);
/* Of records, it compares only the size. */
bool element_types_equal(element_type a, element_type b);
/* "float32" */
const char *element_type_name(element_type type);
/* A complex number's parts; any other type itself. */
element_type element_type_of_parts(element_type type);
/* Exact for every type: long double has 64 bits of precision. Not for complex types or records. */
long double element_read(element_type type, const char *bytes);
/* How many numbers a record has, if they are all of that type and side by side; otherwise 0. */
size_t record_count_numbers(element_type record, element_type number);
/* spellings.c. Its kind is 0 for an unknown name. A name that NumPy and OpenCL C use differently is
 * NumPy's if that is `wanted`. `components` counts a vector's, with its padding. */
element_type element_type_parse(const char *name, element_type wanted, size_t *components);

/* Sets `count` from the shape. False if the array could not be addressed. */
bool array_count_elements(array *of);
size_t array_bytes(const array *of);
/* "768x1024" */
const char *array_shape_text(const array *of);
/* Floats in [0, 1) and integers in [0, 100); the same for the same seed on every machine. Not for
 * records. */
void array_fill_random(array *into, uint64_t seed);

/* npy.c. Reading dies on bad input; writing leaves errors to the stream. */
array npy_read(const char *path);
void npy_write(FILE *file, const array *from);

#endif
