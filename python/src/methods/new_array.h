/* Makes falx's arrays. Those named queue_* are methods of falx.Queue. */
#ifndef METHODS_NEW_ARRAY_H
#define METHODS_NEW_ARRAY_H

#include "arrays/array.h"
#include "arrays/view.h"

PyObject *queue_empty(PyObject *queue, PyObject *args, PyObject *keywords);
PyObject *queue_zeros(PyObject *queue, PyObject *args, PyObject *keywords);
PyObject *queue_array(PyObject *queue, PyObject *args, PyObject *keywords);
/* A new array with the source's contents, after the commands that use it. */
PyObject *copy_of_array(PyObject *queue, PyObject *source, falx_memory_kind kind);
PyObject *queue_malloc(PyObject *queue, PyObject *args, PyObject *keywords);
/* `part` lies within the array. */
PyObject *new_view_of(array_object *array, const view *part);

#endif
