#ifndef METHODS_SLICE_H
#define METHODS_SLICE_H

#include "support/prelude.h"

/* Array.__getitem__, which gives a view of the same memory. */
PyObject *slice_array(PyObject *object, PyObject *key);

#endif
