#include "objects/event.h"

#include <math.h>

/* Between two looks for Ctrl-C. */
#define SLICE_SECONDS 0.02

PyTypeObject *event_type;

PyObject *new_event(falx_context *context, bool profiling)
{
    event_object *self = new_object(event_type);
    if (!self)
        return NULL;
    self->profiling = (char)profiling;
    if (!succeeded(
            falx_event_create(context, profiling ? FALX_EVENT_PROFILING : 0, &self->wrapped)))
        Py_CLEAR(self);
    return (PyObject *)self;
}

PyObject *new_event_from_call(falx_context *context, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"profiling", NULL};
    int profiling = 0;
    return PyArg_ParseTupleAndKeywords(args, keywords, "|$p:event", names, &profiling)
               ? new_event(context, profiling)
               : NULL;
}

PyObject *copy_event(falx_event *event)
{
    PyObject *copy = new_event(falx_event_context(event), false);
    if (copy && !succeeded(falx_event_assign(((event_object *)copy)->wrapped, event)))
        Py_CLEAR(copy);
    return copy;
}

void note_signaller(event_object *event, PyObject *weak_queue, PyObject *task)
{
    if (event->queue == weak_queue && event->task == task)
        return;
    PyObject *earlier_queue = event->queue, *earlier_task = event->task;
    event->queue = Py_XNewRef(weak_queue);
    event->task = Py_XNewRef(task);
    Py_XDECREF(earlier_queue);
    Py_XDECREF(earlier_task);
}

event_object *read_event(PyObject *object, const char *wanted)
{
    return Py_TYPE(object) == event_type || fail_on_type(wanted, object) ? (event_object *)object
                                                                         : NULL;
}

bool await_signal(falx_event *event, PyObject *timeout, falx_status *status)
{
    double seconds = timeout && timeout != Py_None ? PyFloat_AsDouble(timeout) : INFINITY;
    if (PyErr_Occurred())
        return false;
    if (!(seconds >= 0))
        return fail(FALX_ERROR_INVALID, "the timeout is None or seconds from 0, not %R", timeout);
    for (double deadline = monotonic_seconds() + seconds; PyErr_CheckSignals() == 0;) {
        double slice = seconds < SLICE_SECONDS ? seconds : SLICE_SECONDS;
        *status = WITHOUT_GIL(falx_event_wait_for(event, (uint64_t)(slice * 1e9)));
        if (*status != FALX_ERROR_TIMEOUT)
            return true;
        if ((seconds = deadline - monotonic_seconds()) <= 0)
            return fail(*status, "the work did not end within %S seconds; it goes on", timeout);
    }
    return false;
}
