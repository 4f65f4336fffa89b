/* The ways in which other libraries' arrays come, each in a file from_*.c. */
#ifndef ARRAYS_PROTOCOLS_H
#define ARRAYS_PROTOCOLS_H

#include "arrays/view.h"

const dl_exchange *find_exchange(PyObject *capsule); /* or NULL, without an exception */
/* Only if the object itself keeps its memory. */
bool view_by_loan(const dl_exchange *exchange, view *found, const hold *held);
bool view_by_exchange(const dl_exchange *exchange, view *found, hold *held);
bool view_by_dlpack(view *found, hold *held);
bool prepare_interfaces(void);
bool view_by_interface(PyObject *interface, view *found);
/* Whether it is recent enough to say which stream to follow. Sets no exception. */
bool interface_has_stream(PyObject *interface);
bool read_typestr(PyObject *typestr, view *found);
/* After the type. `strides` count bytes, and may be NULL. */
bool read_layout(PyObject *shape, PyObject *strides, view *found);
/* The second is false until the first has found CuPy imported. They set no exception. */
void look_for_cupy(void);
bool is_cupy_array(PyObject *object);
/* The first leaves out the stream, which is the same for all of CuPy's arrays on a device. */
bool view_cupy_array(PyObject *array, bool needs_shape, view *found);
bool find_cupy_stream(view *found);

#endif
