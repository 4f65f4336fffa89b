#include "commands/submit.h"
#include "arrays/locate.h"
#include "arrays/open.h"
#include "arrays/protocols.h"
#include "commands/streams.h"

static bool read_after(submission *job, PyObject *after, size_t more)
{
    PyObject *events = !after || after == Py_None     ? PyTuple_New(0)
                       : Py_TYPE(after) == event_type ? PyTuple_Pack(1, after)
                                                      : PySequence_Tuple(after);
    if (!events)
        return false;
    Py_ssize_t count = PyTuple_Size(events);
    job->after = PyMem_New(falx_event *, (size_t)count + more);
    bool ok = job->after || PyErr_NoMemory();
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        const event_object *event =
            read_event(PyTuple_GetItem(events, i), "what a command waits for is a falx.Event");
        if ((ok = event != NULL))
            falx_event_retain(job->after[job->after_count++] = event->native);
    }
    Py_DECREF(events);
    return ok;
}

static bool read_signal(submission *job, PyObject *signal)
{
    if (!signal || signal == Py_None)
        return true;
    job->signal = read_event(signal, "'signal' is a falx.Event");
    return job->signal && (falx_event_context(job->signal->native) == job->queue->context ||
                           fail(FALX_ERROR_INVALID, "the event to signal is of another context "
                                                    "than the queue; make it with queue.event()"));
}

bool begin_submission(submission *job, PyObject *queue, size_t most_arrays, PyObject *after,
                      PyObject *signal)
{
    *job = (submission){.queue = (queue_object *)queue};
    release_ended_now_and_then(job->queue);
    job->pending = PyMem_Malloc(sizeof(pending) + most_arrays * sizeof(hold));
    if (!job->pending)
        return PyErr_NoMemory();
    *job->pending = (pending){0};
    return (read_signal(job, signal) && read_after(job, after, most_arrays)) ||
           finish_submission(job, false);
}

static bool follow_stream(submission *job, falx_device *device, void *stream)
{
    const queue_object *queue = job->queue;
    if ((queue->adopted && device == queue->device && is_same_stream(stream, queue->stream)) ||
        (device == job->followed_device && stream == job->followed_stream))
        return true;
    falx_queue *producer = queue_for_stream(job->queue, device, stream);
    falx_event *made = NULL;
    bool ok = producer && succeeded(falx_event_create(falx_queue_context(producer), 0, &made)) &&
              succeeded(WITHOUT_GIL(falx_enqueue_signal_event(producer, made)));
    if (made)
        job->after[job->after_count++] = made;
    falx_queue_release(producer);
    job->followed_device = device;
    job->followed_stream = stream;
    return ok;
}

bool take_array(submission *job, PyObject *array, bool for_kernel, view *found)
{
    const queue_object *queue = job->queue;
    pending *command = job->pending;
    if (!open_view(array, found, &command->holds[command->hold_count]))
        return false;
    command->hold_count++;
    falx_device *device = NULL;
    if (found->bytes == 0)
        return true;
    if (!locate_view(queue, array, found, for_kernel, &device))
        return false;
    if (is_cupy_array(array) && !found->has_stream && device != job->device_of_cupy) {
        job->device_of_cupy = device;
        if (!find_cupy_stream(found))
            return false;
    }
    return !found->has_stream || !device || follow_stream(job, device, found->stream);
}

/* A command with arrays signals an event of its own, which nobody can signal again. */
bool seal_submission(submission *job)
{
    queue_object *queue = job->queue;
    pending *command = job->pending;
    job->order =
        (falx_order){job->after, job->after_count, job->signal ? job->signal->native : NULL};
    if (command->hold_count == 0)
        return true;
    uint32_t flags = job->signal && job->signal->profiling ? FALX_EVENT_PROFILING : 0;
    if (!succeeded(falx_event_create(queue->context, flags, &command->done)))
        return false;
    job->order.signal = command->done;
    queue->is_shuffled |= queue->submitters++ > 0;
    return true;
}

PyObject *finish_submission(submission *job, bool was_accepted)
{
    pending *command = job->pending;
    if (command->done)
        job->queue->submitters--;
    if (was_accepted && command->done) {
        if (job->signal)
            falx_event_assign(job->signal->native, command->done);
        keep_pending(job->queue, command);
    } else {
        free_pending(command);
    }
    if (was_accepted && job->signal) {
        PyObject *earlier = job->signal->task;
        job->signal->task = Py_XNewRef(job->task);
        Py_XDECREF(earlier);
    }
    for (size_t i = 0; i < job->after_count; i++)
        falx_event_release(job->after[i]);
    PyMem_Free((void *)job->after);
    return was_accepted ? Py_NewRef(Py_None) : NULL;
}
