/* Makes falx's arrays. Those named queue_* are methods of falx.Queue. */
#ifndef METHODS_NEW_ARRAY_H
#define METHODS_NEW_ARRAY_H

#include "arrays/array.h"

extern const char *const memory_names[]; /* by falx_memory_kind, and then NULL */

PyObject *queue_empty(PyObject *queue, PyObject *args, PyObject *keywords);
PyObject *queue_zeros(PyObject *queue, PyObject *args, PyObject *keywords);
PyObject *queue_array(PyObject *queue, PyObject *args, PyObject *keywords);
/* A new array with the source's contents, after the commands that use it. */
PyObject *copy_of_array(PyObject *queue, PyObject *source, falx_memory_kind kind);

#endif
