/* Host tasks, and their exceptions. */
#ifndef OBJECTS_TASK_H
#define OBJECTS_TASK_H

#include "support/object.h"

bool add_tasks(PyObject *module);
/* `call` is a tuple of the function and its arguments. */
PyObject *new_task(PyObject *queue, PyObject *call);
/* For falx_enqueue_host_task, so it needs no GIL. Takes over a reference to the task. */
int run_task(void *data, falx_status before);
/* Raises the task's exception if it has one. `task` may be NULL. */
bool has_not_raised(PyObject *task);
bool is_in_host_task(void);

#endif
