/* Events, and waiting. */
#include "queue.h"

#include <math.h>

/* Between two looks for Ctrl-C. */
#define SLICE_SECONDS 0.02

PyTypeObject *event_type;
static PyTypeObject *times_type;

PyObject *new_event(falx_context *context, bool profiling)
{
    event_object *self = new_object(event_type);
    if (!self)
        return NULL;
    self->profiling = (char)profiling;
    if (!succeeded(falx_event_create(context, profiling ? FALX_EVENT_PROFILING : 0, &self->native)))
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

/* Waits for the event's current signal, and gives a new event that keeps it. */
static event_object *settle(PyObject *object, PyObject *timeout)
{
    const event_object *event = (event_object *)object;
    event_object *copy = (event_object *)copy_event(event->native);
    if (!copy)
        return NULL;
    copy->task = Py_XNewRef(event->task);
    falx_status status;
    if (!await_signal(copy->native, timeout, &status) || !has_not_raised(copy->task) ||
        !succeeded(status))
        Py_CLEAR(copy);
    release_ended();
    return copy;
}

PyObject *copy_event(falx_event *event)
{
    PyObject *copy = new_event(falx_event_context(event), false);
    if (copy && !succeeded(falx_event_assign(((event_object *)copy)->native, event)))
        Py_CLEAR(copy);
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

static bool read_times(PyObject *event, falx_times *times)
{
    event_object *ended = settle(event, NULL);
    if (!ended)
        return false;
    falx_status status = WITHOUT_GIL(falx_event_get_times(ended->native, times));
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
    if (!read_times(self, &times))
        return NULL;
    return new_record(times_type,
                      Py_BuildValue("kkk", times.submit_ns, times.start_ns, times.end_ns));
}

PyObject *event_elapsed_ns(PyObject *from, PyObject *to)
{
    falx_times earlier, later;
    if (!read_event(to, "elapsed_ns takes a falx.Event") || !read_times(from, &earlier) ||
        !read_times(to, &later))
        return NULL;
    return PyLong_FromLongLong((int64_t)later.end_ns - (int64_t)earlier.end_ns);
}

static PyObject *get_state(PyObject *self, void *unused)
{
    (void)unused;
    static const char *const names[] = {"submitted", "running", "complete"};
    falx_event_state state = FALX_EVENT_SUBMITTED;
    return succeeded(WITHOUT_GIL(falx_event_get_state(((event_object *)self)->native, &state)))
               ? new_text(names[state])
               : NULL;
}

static PyObject *get_context(PyObject *self, void *unused)
{
    (void)unused;
    return wrap_context(falx_event_context(((event_object *)self)->native));
}

static void release(PyObject *self)
{
    falx_event_release(((event_object *)self)->native);
}

static void destroy(PyObject *self)
{
    destroy_object(self, release);
}

static PyMemberDef members[] = {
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
    METHOD("elapsed_ns", event_elapsed_ns, METH_O,
           "elapsed_ns($self, end, /)\n--\n\nWaits for both, and gives the time from end to end."),
    {0},
};

bool add_events(PyObject *module)
{
    static PyStructSequence_Field fields[] = {{"submit_ns"}, {"start_ns"}, {"end_ns"}, {0}};
    static PyStructSequence_Desc times = {
        "falx.Times", "A device's timestamps, on the clock of time.monotonic_ns.", fields, 3};
    const PyType_Slot slots[] = {
        {Py_tp_doc, "Stands for its latest signal, and can be signalled again at any time."},
        {Py_tp_dealloc, destroy},
        {Py_tp_members, members},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {0}};
    return (event_type = add_type(module, "falx.Event", sizeof(event_object), slots)) &&
           (times_type = add_record_type(module, &times));
}
