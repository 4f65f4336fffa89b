/* Numeric arrays on the host, in C order and the host's byte order. */
#ifndef CLI_ARRAYS_ARRAY_H
#define CLI_ARRAYS_ARRAY_H

#include <falx/falx.h>

#include <stdio.h>

enum {
    ARRAY_MAX_DIMS = 64
};

/* As in NumPy: `kind` is b(ool), i, u, f or c(omplex). */
typedef struct element_type {
    char kind;
    size_t bytes;
} element_type;

typedef struct array {
    element_type type;
    size_t dims, shape[ARRAY_MAX_DIMS], count;
    char *data;
} array;

/* Its kind is 0 for FALX_SCALAR_UNKNOWN. */
element_type element_type_of(falx_scalar scalar);
bool element_types_equal(element_type a, element_type b);
/* "float32" */
const char *element_type_name(element_type type);
/* A complex number's parts; any other type itself. */
element_type element_type_of_parts(element_type type);
/* Exact for every type: long double has 64 bits of precision. Not for complex types. */
long double element_read(element_type type, const char *bytes);

/* Sets `count` from the shape. False if the array could not be addressed. */
bool array_count_elements(array *of);
size_t array_bytes(const array *of);
/* "768x1024" */
const char *array_shape_text(const array *of);
/* Floats in [0, 1) and integers in [0, 100); the same for the same seed on every machine. */
void array_fill_random(array *into, uint64_t seed);

/* npy.c. Reading dies on bad input; writing leaves errors to the stream. */
array npy_read(const char *path);
void npy_write(FILE *file, const array *from);

#endif
