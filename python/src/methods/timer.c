/* Two profiling events around a `with` block. */
#include "commands/commands.h"
#include "methods/methods.h"
#include "objects/event.h"
#include "objects/queue.h"

typedef struct timer_object {
    head head;
    PyObject *queue, *start, *end;
    bool has_ended;
} timer_object;

static PyTypeObject *timer_type;

static PyObject *new_timer(PyObject *queue)
{
    falx_context *context = ((queue_object *)queue)->context;
    timer_object *self = new_object(timer_type);
    if (!self)
        return NULL;
    self->queue = Py_NewRef(queue);
    if (!(self->start = new_event(context, true)) || !(self->end = new_event(context, true)))
        Py_CLEAR(self);
    return (PyObject *)self;
}

PyObject *queue_timer(PyObject *queue, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"accumulate", NULL};
    int accumulates = 0;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$p:timer", names, &accumulates))
        return NULL;
    if (!accumulates)
        return new_timer(queue);
    PyObject *module = PyImport_ImportModule("falx._accumulator");
    PyObject *made = module ? PyObject_CallMethod(module, "AccumulatingTimer", "O", queue) : NULL;
    Py_XDECREF(module);
    return made;
}

static PyObject *enter(timer_object *self, PyObject *unused)
{
    (void)unused;
    self->has_ended = false;
    PyObject *result = queue_signal(self->queue, self->start);
    Py_XDECREF(result);
    return result ? Py_NewRef((PyObject *)self) : NULL;
}

static PyObject *leave(timer_object *self, PyObject *unused)
{
    (void)unused;
    PyObject *result = queue_signal(self->queue, self->end);
    self->has_ended = result != NULL;
    return result;
}

static PyObject *get_elapsed_ns(PyObject *object, void *unused)
{
    (void)unused;
    const timer_object *self = (timer_object *)object;
    if (self->has_ended)
        return event_elapsed_ns(self->start, self->end);
    fail(FALX_ERROR_INVALID, "the timer has not ended; read it after its `with` block");
    return NULL;
}

static PyMemberDef members[] = {
    REFERENCE(timer_object, "queue", queue),
    REFERENCE(timer_object, "start", start),
    REFERENCE(timer_object, "end", end),
    LAST_MEMBERS,
};

static PyGetSetDef attributes[] = {
    {"elapsed_ns", get_elapsed_ns, NULL, "Waits for the block's work, and gives its device time."},
    {0},
};

static PyMethodDef methods[] = {
    METHOD("__enter__", enter, METH_NOARGS, "__enter__($self, /)\n--\n\n"),
    METHOD("__exit__", leave, METH_VARARGS, "__exit__($self, /, *details)\n--\n\n"),
    {0},
};

bool add_timers(PyObject *module)
{
    const PyType_Slot slots[] = {
        {Py_tp_doc, "Times what a `with` block puts on a queue. It can be entered again."},
        {Py_tp_members, members},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {0}};
    return (timer_type = add_type(module, "falx.Timer", sizeof(timer_object), slots)) != NULL;
}
