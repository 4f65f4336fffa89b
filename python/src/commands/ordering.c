/* Commands that only signal an event, or wait for some. */
#include "commands/commands.h"
#include "commands/submit.h"

PyObject *queue_signal(PyObject *self, PyObject *object)
{
    falx_queue *queue = ((queue_object *)self)->wrapped;
    event_object *event = read_event(object, "signal takes a falx.Event");
    if (!event || !succeeded(WITHOUT_GIL(falx_enqueue_signal_event(queue, event->wrapped))))
        return NULL;
    note_signaller(event, ((queue_object *)self)->weak, NULL);
    return Py_NewRef(Py_None);
}

PyObject *queue_wait_event(PyObject *self, PyObject *events)
{
    submission draft;
    if (!begin_submission(&draft, self, 0, events, NULL))
        return NULL;
    return finish_submission(&draft, succeeded(WITHOUT_GIL(falx_enqueue_wait_events(
                                         draft.queue->wrapped, draft.after, draft.after_count))));
}
