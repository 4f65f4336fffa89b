/* The Python dictionary that describes a .npy file's array. */
#ifndef CLI_ARRAYS_NPY_HEADER_H
#define CLI_ARRAYS_NPY_HEADER_H

#include "arrays/array.h"

typedef struct npy_header {
    array described; /* without data */
    bool is_fortran;
    /* The numbers of one element as the file has them, also if it is no record. */
    record_layout *stored;
} npy_header;

/* Dies on bad input. It changes the text, which the result refers to. */
npy_header npy_parse_header(const char *path, char *text);

#endif
