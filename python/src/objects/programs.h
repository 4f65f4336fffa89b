/* Programs and their kernels. */
#ifndef OBJECTS_PROGRAMS_H
#define OBJECTS_PROGRAMS_H

#include "support/wrapper.h"

extern PyTypeObject *kernel_type;

bool add_programs(PyObject *module);
bool add_kernels(PyObject *module);
PyObject *queue_program(PyObject *object, PyObject *args, PyObject *keywords);

#endif
