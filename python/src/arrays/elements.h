/* The types of array elements, under the names of each protocol. */
#ifndef ARRAYS_ELEMENTS_H
#define ARRAYS_ELEMENTS_H

#include "arrays/dlpack.h"
#include "support/errors.h"

typedef struct element {
    const char *name;   /* NumPy's */
    const char *format; /* the buffer protocol's, or NULL */
    char kind;          /* the letter in an array interface, or 0 */
    uint8_t type_code, bytes;
    falx_scalar scalar; /* what a kernel reads it as */
} element;

/* These give NULL for a type that falx does not know, and set no exception. */
const element *element_of_kind(char kind, size_t bytes);
const element *element_of_format(const char *format, size_t bytes);
const element *element_of_tensor(const dl_tensor *tensor);
const element *element_of_scalar(falx_scalar scalar);
const element *element_of_name(const char *name);
/* As in an array interface, without the byte order: "f4". */
PyObject *name_kind(const element *of);

#endif
