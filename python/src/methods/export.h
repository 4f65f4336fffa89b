/* Gives falx's arrays to other libraries, after the commands that use them. */
#ifndef METHODS_EXPORT_H
#define METHODS_EXPORT_H

#include "support/prelude.h"

PyObject *array_for_numpy(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *array_numpy(PyObject *object, PyObject *unused);
PyObject *array_dlpack(PyObject *object, PyObject *args, PyObject *keywords);
PyObject *array_dlpack_device(PyObject *self, PyObject *unused);
PyObject *array_interface(PyObject *object, void *unused);
int array_get_buffer(PyObject *object, Py_buffer *buffer, int flags);

#endif
