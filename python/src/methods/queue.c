/* falx.Queue. */
#include "commands/commands.h"
#include "commands/wait.h"
#include "methods/methods.h"
#include "methods/new_array.h"
#include "objects/devices.h"
#include "objects/event.h"
#include "objects/pool.h"
#include "objects/programs.h"

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    (void)type;
    static char *names[] = {"device", "context", "out_of_order", "profiling", NULL};
    PyObject *wanted = Py_None, *owner = Py_None;
    int out_of_order = 0, profiling = 0;
    falx_context *context;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|O$Opp:Queue", names, &wanted, &owner,
                                     &out_of_order, &profiling) ||
        !read_context(owner, &context))
        return NULL;
    falx_device *device =
        context && wanted == Py_None ? falx_context_device_at(context, 0) : read_device(wanted);
    uint32_t flags =
        (out_of_order ? FALX_QUEUE_OUT_OF_ORDER : 0) | (profiling ? FALX_QUEUE_PROFILING : 0);
    return device ? new_queue(context, device, flags) : NULL;
}

static void release(PyObject *self)
{
    falx_queue_release(((queue_object *)self)->neighbour);
    falx_queue_release(((queue_object *)self)->wrapped);
}

static void destroy(PyObject *self)
{
    destroy_object(self, release);
}

static PyObject *wait(PyObject *self, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"timeout", NULL};
    PyObject *timeout = NULL;
    return PyArg_ParseTupleAndKeywords(args, keywords, "|O:wait", names, &timeout) &&
                   wait_for_queue((queue_object *)self, timeout)
               ? Py_NewRef(Py_None)
               : NULL;
}

static PyObject *make_event(PyObject *self, PyObject *args, PyObject *keywords)
{
    return new_event_from_call(((queue_object *)self)->context, args, keywords);
}

static PyObject *get_device(PyObject *self, void *unused)
{
    (void)unused;
    return wrap_device(((queue_object *)self)->device);
}

static PyObject *get_context(PyObject *self, void *unused)
{
    (void)unused;
    return wrap_context(((queue_object *)self)->context);
}

static PyObject *get_native(PyObject *self, void *unused)
{
    (void)unused;
    void *stream = NULL;
    return succeeded(WITHOUT_GIL(falx_queue_get_native(((queue_object *)self)->wrapped, &stream)))
               ? PyLong_FromVoidPtr(stream)
               : NULL;
}

static PyObject *describe(PyObject *object)
{
    const queue_object *self = (queue_object *)object;
    return PyUnicode_FromFormat(
        "<falx.Queue on %s%s%s%s>", falx_device_get_info(self->device)->selector,
        self->adopted ? ", adopted" : "", self->out_of_order ? ", out of order" : "",
        self->profiling ? ", profiling" : "");
}

static PyMemberDef members[] = {
    {"out_of_order", T_BOOL, offsetof(queue_object, out_of_order), READONLY},
    {"profiling", T_BOOL, offsetof(queue_object, profiling), READONLY},
    REFERENCE(queue_object, "_adopted", adopted),
    REFERENCE(queue_object, "_failed", failed),
    REFERENCE(queue_object, "_helper", helper),
    REFERENCE(queue_object, "_weak", weak),
    LAST_MEMBERS,
};

static PyGetSetDef attributes[] = {
    {"device", get_device},
    {"context", get_context},
    {"native", get_native, NULL, "The driver's handle, once every command so far has reached it."},
    {0},
};

#define ORDER "after=None, signal=None)\n--\n\n"

static PyMethodDef methods[] = {
    METHOD("adopt", queue_adopt, WITH_KEYWORDS | METH_STATIC,
           "adopt(stream, *, device=None, profiling=False)\n--\n\n"
           "A queue for a stream that its owner goes on using: PyTorch's, CuPy's, or a handle."),
    METHOD("program", queue_program, WITH_KEYWORDS,
           "program($self, *, path=None, source=None, image=None, language=None, options=None)\n"
           "--\n\nBuilds or loads kernels for its device."),
    METHOD("event", make_event, WITH_KEYWORDS,
           "event($self, *, profiling=False)\n--\n\nA new event of its context."),
    METHOD(
        "timer", queue_timer, WITH_KEYWORDS,
        "timer($self, *, accumulate=False)\n--\n\n"
        "A context manager that times the work of its block, or adds up that of all its blocks."),
    METHOD("annotate", new_annotation, METH_O,
           "annotate($self, name, /)\n--\n\n"
           "A context manager that names the work of its block, in a trace and for NVTX."),
    METHOD("signal", queue_signal, METH_O,
           "signal($self, event, /)\n--\n\nThe event completes after all earlier commands."),
    METHOD(
        "wait_event", queue_wait_event, METH_VARARGS,
        "wait_event($self, /, *events)\n--\n\nLater commands wait for these; the host does not."),
    METHOD("wait", wait, WITH_KEYWORDS,
           "wait($self, timeout=None)\n--\n\n"
           "Waits for all commands so far, and raises the first failure since the last wait."),
    METHOD("launch", queue_launch, METH_FASTCALL | METH_KEYWORDS,
           "launch($self, kernel, /, *args, global_size, local_size=None, local_bytes=0, "
           "resident=False, " ORDER "Runs a kernel. The first size varies fastest."),
    METHOD("copy", queue_copy, WITH_KEYWORDS,
           "copy($self, target, source, *, " ORDER
           "Copies between arrays or views of one type and size."),
    METHOD("fill", queue_fill, WITH_KEYWORDS,
           "fill($self, target, value, *, " ORDER "Sets every element."),
    METHOD("host_task", queue_host_task, WITH_KEYWORDS,
           "host_task($self, function, /, *args, " ORDER
           "Calls function(*args) on another thread, in its turn in the queue."),
    METHOD("record", queue_record, METH_VARARGS,
           "record($self, /, *others)\n--\n\n"
           "A graph, which gets these queues' commands during its `with` block. None runs."),
    METHOD("replay", queue_replay, WITH_KEYWORDS,
           "replay($self, graph, *, " ORDER "Runs the graph's commands, as one."),
    METHOD("malloc", queue_malloc, WITH_KEYWORDS,
           "malloc($self, shape, dtype='float32', *, pool=None, " ORDER
           "A new array from a pool, for the commands that follow."),
    METHOD("free", queue_free, WITH_KEYWORDS,
           "free($self, array, *, " ORDER
           "Gives its memory back to the pool, after the commands that use it."),
    METHOD("default_pool", queue_default_pool, WITH_KEYWORDS,
           "default_pool($self, memory='device')\n--\n\nIts device's pool for that memory."),
    METHOD("empty", queue_empty, WITH_KEYWORDS,
           "empty($self, shape, dtype='float32', *, memory='device')\n--\n\n"
           "A new array with any contents."),
    METHOD("zeros", queue_zeros, WITH_KEYWORDS,
           "zeros($self, shape, dtype='float32', *, memory='device')\n--\n\n"
           "A new array of zeros, ready for any queue."),
    METHOD("array", queue_array, WITH_KEYWORDS,
           "array($self, source, *, memory='device')\n--\n\n"
           "A new array with the source's contents, ready for any queue."),
    {0},
};

bool add_queues(PyObject *module)
{
    const PyType_Slot slots[] = {
        {Py_tp_doc, "Queue(device=None, *, context=None, out_of_order=False, profiling=False)\n"
                    "--\n\nRuns commands on a device, which may be given by a selector."},
        {Py_tp_new, create},
        {Py_tp_dealloc, destroy},
        {Py_tp_repr, describe},
        {Py_tp_members, members},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {0}};
    return (queue_type = add_type(module, "falx.Queue", sizeof(queue_object), slots)) != NULL;
}
