/* An event's state, and waiting for its signal. */
#ifndef OBJECTS_EVENT_H
#define OBJECTS_EVENT_H

#include "support/object.h"

typedef struct event_object {
    head head;
    falx_event *wrapped;
    PyObject *task;  /* the host task that signals it, or NULL */
    PyObject *queue; /* a weak reference to the queue that last signalled it, or NULL */
    char profiling;
} event_object;

extern PyTypeObject *event_type; /* set when the module adds its types */

PyObject *new_event(falx_context *context, bool profiling);
/* For a method that takes `profiling`. */
PyObject *new_event_from_call(falx_context *context, PyObject *args, PyObject *keywords);
/* A new event that keeps the current signal of this one. */
PyObject *copy_event(falx_event *event);
/* `task` may be NULL. Sets no exception. */
void note_signaller(event_object *event, PyObject *weak_queue, PyObject *task);
event_object *read_event(PyObject *object, const char *wanted);
/* Waits without the GIL, and gives the signal's status. Nobody else may signal the event. False if
 * `timeout` (seconds, or NULL or None) has passed, or Ctrl-C or the like has raised. */
bool await_signal(falx_event *event, PyObject *timeout, falx_status *status);

#endif
