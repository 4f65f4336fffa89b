/* Waiting for the commands of a queue, or for those that use an array. */
#ifndef COMMANDS_WAIT_H
#define COMMANDS_WAIT_H

#include "arrays/array.h"
#include "objects/queue.h"

/* Only the second raises the exceptions of host tasks. */
bool await_commands(queue_object *queue, PyObject *timeout);
bool wait_for_queue(queue_object *queue, PyObject *timeout);
/* Waits for the pending commands that use it, if it is one of falx's. */
bool await_users(PyObject *array);
/* Has another library's stream wait for them, and not the host. */
bool make_stream_wait(array_object *array, void *stream);

#endif
