/* falx.Event. */
#include "objects/event.h"
#include "commands/pending.h"
#include "methods/methods.h"
#include "objects/devices.h"
#include "objects/task.h"

static PyTypeObject *times_type, *timing_type;

/* Waits for the event's current signal, and gives a new event that keeps it. */
static event_object *settle(PyObject *object, PyObject *timeout)
{
    const event_object *event = (event_object *)object;
    event_object *copy = (event_object *)copy_event(event->wrapped);
    if (!copy)
        return NULL;
    copy->task = Py_XNewRef(event->task);
    PyObject *queue = event->queue ? PyObject_CallNoArgs(event->queue) : Py_NewRef(Py_None);
    falx_status status;
    if (!queue || !await_signal(copy->wrapped, timeout, &status) || !has_not_raised(copy->task) ||
        !succeeded(status))
        Py_CLEAR(copy);
    release_ended(queue == Py_None ? NULL : (queue_object *)queue);
    Py_XDECREF(queue);
    return copy;
}

static PyObject *wait(PyObject *self, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"timeout", NULL};
    PyObject *timeout = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|O:wait", names, &timeout))
        return NULL;
    event_object *ended = settle(self, timeout);
    Py_XDECREF((PyObject *)ended);
    return ended ? Py_NewRef(Py_None) : NULL;
}

/* `timing` may be NULL. */
static bool read_times(PyObject *event, falx_times *times, falx_timing *timing)
{
    event_object *ended = settle(event, NULL);
    if (!ended)
        return false;
    falx_status status = WITHOUT_GIL(falx_event_get_times(ended->wrapped, times));
    if (status == FALX_OK && timing)
        status = WITHOUT_GIL(falx_event_get_timing(ended->wrapped, timing));
    bool ok = status == FALX_ERROR_INVALID && !((event_object *)event)->profiling
                  ? fail(status, "the event has no timestamps; make it or its queue with "
                                 "profiling=True, and signal it")
                  : succeeded(status);
    Py_DECREF(ended);
    return ok;
}

static PyObject *get_times(PyObject *self, PyObject *unused)
{
    (void)unused;
    falx_times times;
    if (!read_times(self, &times, NULL))
        return NULL;
    return new_named_tuple(times_type,
                           Py_BuildValue("kkk", times.submit_ns, times.start_ns, times.end_ns));
}

static PyObject *get_timing(PyObject *self, PyObject *unused)
{
    (void)unused;
    falx_times times;
    falx_timing timing = {0};
    if (!read_times(self, &times, &timing))
        return NULL;
    return new_named_tuple(
        timing_type, Py_BuildValue("sk", falx_timing_method_name(timing.method), timing.error_ns));
}

PyObject *event_elapsed_ns(PyObject *from, PyObject *to)
{
    falx_times earlier, later;
    if (!read_event(to, "elapsed_ns takes a falx.Event") || !read_times(from, &earlier, NULL) ||
        !read_times(to, &later, NULL))
        return NULL;
    return PyLong_FromLongLong((int64_t)later.end_ns - (int64_t)earlier.end_ns);
}

static PyObject *get_state(PyObject *self, void *unused)
{
    (void)unused;
    static const char *const names[] = {"submitted", "running", "complete"};
    falx_event_state state = FALX_EVENT_SUBMITTED;
    return succeeded(WITHOUT_GIL(falx_event_get_state(((event_object *)self)->wrapped, &state)))
               ? new_text(names[state])
               : NULL;
}

static PyObject *get_context(PyObject *self, void *unused)
{
    (void)unused;
    return wrap_context(falx_event_context(((event_object *)self)->wrapped));
}

static void release(PyObject *self)
{
    falx_event_release(((event_object *)self)->wrapped);
}

static void destroy(PyObject *self)
{
    destroy_object(self, release);
}

static PyMemberDef members[] = {
    REFERENCE(event_object, "_queue", queue),
    {"profiling", T_BOOL, offsetof(event_object, profiling), READONLY},
    REFERENCE(event_object, "_task", task),
    LAST_MEMBERS,
};

static PyGetSetDef attributes[] = {
    {"state", get_state, NULL, "'submitted', 'running' or 'complete'. This does not wait."},
    {"context", get_context},
    {0},
};

static PyMethodDef methods[] = {
    METHOD("wait", wait, WITH_KEYWORDS,
           "wait($self, timeout=None)\n--\n\n"
           "Waits for its current signal, and raises what that command ran into."),
    METHOD("times", get_times, METH_NOARGS,
           "times($self, /)\n--\n\nWaits, and gives the device's timestamps."),
    METHOD("timing", get_timing, METH_NOARGS,
           "timing($self, /)\n--\n\nWaits, and tells how those were taken, and their error."),
    METHOD("elapsed_ns", event_elapsed_ns, METH_O,
           "elapsed_ns($self, end, /)\n--\n\nWaits for both, and gives the time from end to end."),
    {0},
};

bool add_events(PyObject *module)
{
    static PyStructSequence_Field fields[] = {{"submit_ns"}, {"start_ns"}, {"end_ns"}, {0}};
    static PyStructSequence_Desc times = {
        "falx.Times", "A device's timestamps, on the clock of time.monotonic_ns.", fields, 3};
    static PyStructSequence_Field timing_fields[] = {{"method"}, {"error_ns"}, {0}};
    static PyStructSequence_Desc timing = {"falx.Timing", "How an event's timestamps were taken.",
                                           timing_fields, 2};
    const PyType_Slot slots[] = {
        {Py_tp_doc, "Stands for its latest signal, and can be signalled again at any time."},
        {Py_tp_dealloc, destroy},
        {Py_tp_members, members},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {0}};
    return (event_type = add_type(module, "falx.Event", sizeof(event_object), slots)) &&
           (times_type = add_named_tuple_type(module, &times)) &&
           (timing_type = add_named_tuple_type(module, &timing));
}
