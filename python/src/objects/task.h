/* Host tasks, and their exceptions. */
#ifndef OBJECTS_TASK_H
#define OBJECTS_TASK_H

#include "support/object.h"

bool add_tasks(PyObject *module);
/* `call` is a tuple of the function and its arguments. */
PyObject *new_task(PyObject *queue, PyObject *call);
/* For falx_enqueue_host_task, so they need no GIL. The first takes over a reference to the task.
 * The second is for a graph, which keeps it. */
int run_task(void *data, falx_status before);
int run_recorded_task(void *data, falx_status before);
/* Has a recorded task's exceptions go to that queue. */
void report_task_to(PyObject *task, PyObject *queue);
/* Raises the task's exception if it has one. `task` may be NULL. */
bool has_not_raised(PyObject *task);
bool is_in_host_task(void);

#endif
