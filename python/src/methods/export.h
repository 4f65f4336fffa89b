/* Gives falx's arrays to other libraries, after the commands that use them. */
#ifndef METHODS_EXPORT_H
#define METHODS_EXPORT_H

#include "arrays/array.h"

/* ---- export.c ---- */

PyObject *array_for_numpy(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *array_numpy(PyObject *object, PyObject *unused);
PyObject *array_interface(PyObject *object, void *unused);
PyObject *strides_of(const array_object *array);
void array_release_buffer(PyObject *self, Py_buffer *buffer);
int array_get_buffer(PyObject *object, Py_buffer *buffer, int flags);
/* Raises a BufferError. Always false. */
bool refuse_export(const array_object *array, const char *protocol);

/* ---- to_dlpack.c ---- */

PyObject *array_dlpack(PyObject *object, PyObject *args, PyObject *keywords);
PyObject *array_dlpack_device(PyObject *object, PyObject *unused);

#endif
