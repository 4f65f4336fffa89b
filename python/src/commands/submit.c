#include "commands/submit.h"
#include "arrays/locate.h"
#include "arrays/open.h"
#include "arrays/protocols.h"
#include "commands/pointees.h"
#include "commands/recorded.h"
#include "commands/streams.h"

static bool read_after(submission *draft, PyObject *after, size_t more)
{
    draft->room_for_events = more;
    if (!after || after == Py_None)
        return true;
    PyObject *events =
        Py_TYPE(after) == event_type ? PyTuple_Pack(1, after) : PySequence_Tuple(after);
    if (!events)
        return false;
    Py_ssize_t count = PyTuple_Size(events);
    draft->after = PyMem_New(falx_event *, (size_t)count + more);
    bool ok = draft->after || PyErr_NoMemory();
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        const event_object *event =
            read_event(PyTuple_GetItem(events, i), "what a command waits for is a falx.Event");
        if ((ok = event != NULL))
            falx_event_retain(draft->after[draft->after_count++] = event->wrapped);
    }
    Py_DECREF(events);
    return ok;
}

static bool read_signal(submission *draft, PyObject *signal)
{
    if (!signal || signal == Py_None)
        return true;
    draft->signal = read_event(signal, "'signal' is a falx.Event");
    return draft->signal &&
           (falx_event_context(draft->signal->wrapped) == draft->queue->context ||
            fail(FALX_ERROR_INVALID, "the event to signal is of another context "
                                     "than the queue; make it with queue.event()"));
}

static bool read_state(submission *draft)
{
    falx_graph *graph;
    const falx_order order = {draft->after, draft->after_count};
    return succeeded(falx_queue_get_state(draft->queue->wrapped, &order, &draft->state, &graph)) &&
           (!graph || (draft->graph = find_recording(graph)));
}

bool begin_update(submission *draft, PyObject *queue, size_t most_arrays)
{
    *draft = (submission){.queue = (queue_object *)queue, .state = FALX_QUEUE_RECORDING};
    draft->pending = PyMem_Malloc(sizeof(pending) + most_arrays * sizeof(use));
    if (!draft->pending)
        return PyErr_NoMemory();
    *draft->pending = (pending){0};
    return true;
}

bool begin_submission(submission *draft, PyObject *queue, size_t most_arrays, PyObject *after,
                      PyObject *signal)
{
    release_ended_now_and_then((queue_object *)queue);
    if (!begin_update(draft, queue, most_arrays))
        return false;
    return (read_signal(draft, signal) && read_after(draft, after, most_arrays) &&
            read_state(draft)) ||
           finish_submission(draft, false);
}

/* The queue would be drawn into a capture that nothing leads back to. */
static bool check_may_follow(const submission *draft, falx_queue *producer)
{
    falx_queue_state state;
    return succeeded(falx_queue_get_state(producer, NULL, &state, NULL)) &&
           (state != FALX_QUEUE_CAPTURED || draft->state == FALX_QUEUE_CAPTURED ||
            fail(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                 "its library's stream is being captured, and this queue is not; use "
                 "falx.Queue.adopt on that stream"));
}

static bool follow_stream(submission *draft, falx_device *device, void *stream)
{
    const queue_object *queue = draft->queue;
    if ((queue->adopted && device == queue->device && is_same_stream(stream, queue->stream)) ||
        (device == draft->followed_device && stream == draft->followed_stream))
        return true;
    if (!draft->after && !(draft->after = PyMem_New(falx_event *, draft->room_for_events)))
        return PyErr_NoMemory();
    falx_queue *producer = queue_for_stream(draft->queue, device, stream);
    falx_event *made = NULL;
    bool ok = producer && check_may_follow(draft, producer) &&
              succeeded(falx_event_create(falx_queue_context(producer), 0, &made)) &&
              succeeded(WITHOUT_GIL(falx_enqueue_signal_event(producer, made)));
    if (made)
        draft->after[draft->after_count++] = made;
    falx_queue_release(producer);
    draft->followed_device = device;
    draft->followed_stream = stream;
    return ok;
}

void hold_object(submission *draft, PyObject *object)
{
    draft->pending->uses[draft->pending->use_count++] = (use){{Py_NewRef(object)}};
}

bool take_array(submission *draft, PyObject *array, const falx_param_info *param, view *found)
{
    bool for_kernel = param != NULL;
    const queue_object *queue = draft->queue;
    pending *command = draft->pending;
    if (!open_view(array, !param || checks_shape(param), found,
                   &command->uses[command->use_count].held))
        return false;
    use *added = &command->uses[command->use_count++];
    added->link = NULL;
    added->has_stream = false;
    if (for_kernel && !check_contiguous(found))
        return false;
    falx_device *device = NULL;
    if (found->bytes == 0)
        return true;
    if (!locate_view(queue, array, found, for_kernel, &device))
        return false;
    if (is_cupy_array(array) && !found->has_stream && device != draft->device_of_cupy) {
        draft->device_of_cupy = device;
        if (!find_cupy_stream(found))
            return false;
    }
    /* A graph follows it at each replay. */
    added->has_stream = found->has_stream && device;
    return !added->has_stream || draft->state == FALX_QUEUE_RECORDING ||
           follow_stream(draft, device, found->stream);
}

/* A command with arrays signals an event of its own, which nobody can signal again. */
bool seal_submission(submission *draft)
{
    queue_object *queue = draft->queue;
    pending *command = draft->pending;
    draft->order = (falx_order){draft->after, draft->after_count,
                                draft->signal ? draft->signal->wrapped : NULL};
    if (command->use_count == 0 || draft->state != FALX_QUEUE_EXECUTING)
        return true;
    uint32_t flags = draft->signal && draft->signal->profiling ? FALX_EVENT_PROFILING : 0;
    if (!succeeded(falx_event_create(queue->context, flags, &command->done)))
        return false;
    draft->order.signal = command->done;
    queue->is_shuffled |= queue->submitters++ > 0;
    return true;
}

PyObject *finish_submission(submission *draft, bool was_accepted)
{
    pending *command = draft->pending;
    if (command->done)
        draft->queue->submitters--;
    if (was_accepted && command->done) {
        if (draft->signal)
            falx_event_assign(draft->signal->wrapped, command->done);
        keep_pending(draft->queue, command);
    } else if (was_accepted && draft->graph) {
        was_accepted = keep_recorded(draft->graph, command, draft->kernel, draft->task);
    } else {
        free_pending(command);
    }
    if (was_accepted && draft->signal)
        note_signaller(draft->signal, draft->queue->weak, draft->task);
    for (size_t i = 0; i < draft->after_count; i++)
        falx_event_release(draft->after[i]);
    PyMem_Free((void *)draft->after);
    Py_XDECREF((PyObject *)draft->graph);
    return was_accepted ? Py_NewRef(Py_None) : NULL;
}
