#include "commands/wait.h"
#include "commands/pending.h"
#include "commands/streams.h"
#include "objects/event.h"
#include "objects/task.h"

/* The library's own wait cannot be interrupted, so this signals an event and waits for that. */
bool await_commands(queue_object *queue, PyObject *timeout)
{
    falx_event *end;
    falx_queue_state state;
    if (!succeeded(falx_queue_get_state(queue->wrapped, NULL, &state, NULL)))
        return false;
    /* The library says why not. */
    if (state != FALX_QUEUE_EXECUTING)
        return succeeded(WITHOUT_GIL(falx_queue_wait(queue->wrapped)));
    if (!succeeded(falx_event_create(queue->context, 0, &end)))
        return false;
    falx_status status = WITHOUT_GIL(falx_enqueue_signal_event(queue->wrapped, end));
    bool ok = (status != FALX_OK || await_signal(end, timeout, &status)) && succeeded(status);
    falx_event_release(end);
    /* A failure that the library has reported no longer fails new commands. */
    if (status != FALX_OK && status != FALX_ERROR_TIMEOUT)
        WITHOUT_GIL(falx_queue_wait(queue->wrapped));
    return ok;
}

bool wait_for_queue(queue_object *queue, PyObject *timeout)
{
    bool ok = await_commands(queue, timeout);
    if (ok) {
        PyObject *failed = queue->failed;
        queue->failed = NULL;
        ok = has_not_raised(failed);
        Py_XDECREF(failed);
    }
    release_ended(queue);
    return ok;
}

/* A host task has its own turn in a queue, and the commands behind it would never come. */
static PyObject *events_to_follow(PyObject *array)
{
    if (Py_TYPE(array) == array_type && !check_not_freed((array_object *)array))
        return NULL;
    return is_in_host_task() || Py_TYPE(array) != array_type ? PyList_New(0)
                                                             : users_of((array_object *)array);
}

static falx_event *event_at(PyObject *events, Py_ssize_t index)
{
    return ((event_object *)PyList_GetItem(events, index))->wrapped;
}

bool await_users(PyObject *array)
{
    PyObject *events = events_to_follow(array);
    bool ok = events != NULL;
    for (Py_ssize_t i = 0; ok && i < PyList_Size(events); i++) {
        falx_status status;
        ok = await_signal(event_at(events, i), NULL, &status) && succeeded(status);
    }
    Py_XDECREF(events);
    return ok;
}

bool make_stream_wait(array_object *array, void *stream)
{
    PyObject *events = events_to_follow((PyObject *)array);
    bool ok = events != NULL;
    for (Py_ssize_t i = 0; ok && i < PyList_Size(events); i++) {
        falx_event *event = event_at(events, i);
        falx_queue *consumer =
            queue_for_stream((queue_object *)array->helper, array->device, stream);
        ok = consumer && succeeded(WITHOUT_GIL(falx_enqueue_wait_event(consumer, event)));
        falx_queue_release(consumer);
    }
    Py_XDECREF(events);
    return ok;
}
