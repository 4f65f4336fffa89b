/* Readers of plain arguments. */
#ifndef SUPPORT_READERS_H
#define SUPPORT_READERS_H

#include "support/errors.h"

/* A whole number that is not negative. `name` is for the message. */
bool read_size(PyObject *object, const char *name, size_t *size);
/* One such number, or up to `most` of them. */
bool read_sizes(PyObject *object, const char *name, size_t most, size_t *sizes, size_t *count);
/* The position of `word` in a list that ends with NULL, or -1. */
int read_choice(const char *word, const char *name, const char *const *choices);

#endif
