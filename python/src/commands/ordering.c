/* Commands that only signal an event, or wait for some. */
#include "commands/commands.h"
#include "commands/submit.h"

PyObject *queue_signal(PyObject *self, PyObject *object)
{
    falx_queue *queue = ((queue_object *)self)->native;
    event_object *event = read_event(object, "signal takes a falx.Event");
    if (!event || !succeeded(WITHOUT_GIL(falx_enqueue_signal_event(queue, event->native))))
        return NULL;
    Py_CLEAR(event->task);
    return Py_NewRef(Py_None);
}

PyObject *queue_wait_event(PyObject *self, PyObject *events)
{
    submission job;
    if (!begin_submission(&job, self, 0, events, NULL))
        return NULL;
    return finish_submission(&job, succeeded(WITHOUT_GIL(falx_enqueue_wait_events(
                                       job.queue->native, job.after, job.after_count))));
}
