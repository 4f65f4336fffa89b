#include "objects/devices.h"
#include "objects/event.h"

PyTypeObject *context_type;

PyObject *wrap_context(falx_context *context)
{
    PyObject *self = new_wrapper(context_type, context, NULL);
    if (self)
        falx_context_retain(context);
    return self;
}

bool read_context(PyObject *object, falx_context **context)
{
    *context = Py_TYPE(object) == context_type ? WRAPPED(object) : NULL;
    return *context || object == Py_None || fail_on_type("'context' is a falx.Context", object);
}

static PyObject *create_for(PyObject *tuple)
{
    size_t count = (size_t)PyTuple_Size(tuple), read = 0;
    falx_device **devices = PyMem_New(falx_device *, count);
    if (!devices)
        return PyErr_NoMemory();
    while (read < count && (devices[read] = read_device(PyTuple_GetItem(tuple, (Py_ssize_t)read))))
        read++;
    falx_context *context = NULL;
    PyObject *self = read == count && succeeded(falx_context_create(devices, count, &context))
                         ? wrap_context(context)
                         : NULL;
    falx_context_release(context);
    PyMem_Free((void *)devices);
    return self;
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    (void)type;
    static char *names[] = {"devices", NULL};
    PyObject *given;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O:Context", names, &given))
        return NULL;
    bool is_one = Py_TYPE(given) == device_type || PyUnicode_Check(given);
    PyObject *tuple = is_one ? PyTuple_Pack(1, given) : PySequence_Tuple(given);
    PyObject *self = tuple ? create_for(tuple) : NULL;
    Py_XDECREF(tuple);
    return self;
}

static void release(PyObject *self)
{
    falx_context_release(WRAPPED(self));
}

static void destroy(PyObject *self)
{
    destroy_object(self, release);
}

static PyObject *get_devices(PyObject *self, void *unused)
{
    (void)unused;
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && falx_context_device_at(WRAPPED(self), i); i++)
        if (!append_new(list, wrap_device(falx_context_device_at(WRAPPED(self), i))))
            Py_CLEAR(list);
    return list;
}

static PyObject *make_event(PyObject *self, PyObject *args, PyObject *keywords)
{
    return new_event_from_call(WRAPPED(self), args, keywords);
}

static PyGetSetDef attributes[] = {{"devices", get_devices}, {0}};

static PyMethodDef methods[] = {
    METHOD("event", make_event, WITH_KEYWORDS,
           "event($self, *, profiling=False)\n--\n\nA new event, which its queues can signal."),
    {0},
};

bool add_contexts(PyObject *module)
{
    const PyType_Slot slots[] = {
        {Py_tp_doc, "Context(devices)\n--\n\nDevices of one platform whose queues share events."},
        {Py_tp_new, create},
        {Py_tp_dealloc, destroy},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        WRAPPER_SLOTS,
        {0}};
    return (context_type = add_type(module, "falx.Context", sizeof(wrapper), slots)) != NULL;
}
