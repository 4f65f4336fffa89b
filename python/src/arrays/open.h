/* Finds an array's memory, through the cheapest protocol that its type has. */
#ifndef ARRAYS_OPEN_H
#define ARRAYS_OPEN_H

#include "arrays/view.h"

bool prepare_views(void);
/* On failure nothing is held. Unless its shape is needed, an array of numbers may come flat. */
bool open_view(PyObject *object, bool needs_shape, view *found, hold *held);
/* Sets no exception. */
bool offers_device_view(PyObject *object);

#endif
