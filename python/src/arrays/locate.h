/* Decides whether a queue can use an array where it lies. */
#ifndef ARRAYS_LOCATE_H
#define ARRAYS_LOCATE_H

#include "arrays/view.h"
#include "objects/queue.h"

/* Checks that a kernel, or else a copy, of the queue can use the array. If it is another library's
 * on a GPU, that becomes `device`. */
bool locate_view(const queue_object *queue, PyObject *array, const view *found, bool for_kernel,
                 falx_device **device);

#endif
