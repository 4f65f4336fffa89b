/* falx.Graph. */
#include "commands/commands.h"
#include "commands/recorded.h"
#include "methods/methods.h"

PyObject *queue_record(PyObject *queue, PyObject *others)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(others); i++)
        if (Py_TYPE(PyTuple_GetItem(others, i)) != queue_type &&
            !fail_on_type("record takes further queues", PyTuple_GetItem(others, i)))
            return NULL;
    const queue_object *own = (queue_object *)queue;
    PyObject *first = PyTuple_Pack(1, queue);
    graph_object *self = first ? new_object(graph_type) : NULL;
    if (self &&
        !((self->queues = PySequence_Concat(first, others)) && (self->launches = PyList_New(0)) &&
          (self->holders = PyList_New(0)) && (self->tasks = PyList_New(0)) &&
          succeeded(falx_graph_create(own->context, own->device, 0, &self->wrapped))))
        Py_CLEAR(self);
    Py_XDECREF(first);
    return (PyObject *)self;
}

static falx_status end_recording(graph_object *self)
{
    falx_status status = WITHOUT_GIL(falx_graph_end_recording(self->wrapped, NULL));
    set_recording(self, false);
    return status;
}

static PyObject *enter(graph_object *self, PyObject *unused)
{
    (void)unused;
    if (self->is_recording)
        return PyErr_Format(error_of(FALX_ERROR_INVALID), "the graph is being recorded already");
    set_recording(self, true);
    for (Py_ssize_t i = 0; i < PyTuple_Size(self->queues); i++) {
        falx_queue *queue = ((queue_object *)PyTuple_GetItem(self->queues, i))->wrapped;
        if (!succeeded(WITHOUT_GIL(falx_graph_begin_recording(self->wrapped, queue)))) {
            end_recording(self);
            return NULL;
        }
    }
    return Py_NewRef((PyObject *)self);
}

static PyObject *leave(graph_object *self, PyObject *details)
{
    bool has_raised = PyTuple_Size(details) > 0 && PyTuple_GetItem(details, 0) != Py_None;
    return succeeded(end_recording(self)) &&
                   (has_raised || succeeded(WITHOUT_GIL(falx_graph_prepare(self->wrapped))))
               ? Py_NewRef(Py_None)
               : NULL;
}

static PyObject *get_nodes(PyObject *self, void *unused)
{
    (void)unused;
    PyObject *names = PyList_New(0);
    const falx_node_info *node;
    for (size_t i = 0; names && (node = falx_graph_node_at(((graph_object *)self)->wrapped, i));
         i++)
        if (!append_new(names, new_text(node->name)))
            Py_CLEAR(names);
    return names;
}

static void release(PyObject *object)
{
    graph_object *self = (graph_object *)object;
    set_recording(self, false);
    falx_graph_release(self->wrapped);
}

static void destroy(PyObject *self)
{
    destroy_object(self, release);
}

static int break_cycle(PyObject *self)
{
    note_change((graph_object *)self);
    return 0;
}

static PyMemberDef members[] = {
    REFERENCE(graph_object, "_queues", queues),
    REFERENCE(graph_object, "_launches", launches),
    REFERENCE(graph_object, "_holders", holders),
    REFERENCE(graph_object, "_tasks", tasks),
    REFERENCE(graph_object, "_kept", kept),
    REFERENCE(graph_object, "_arrays", arrays),
    LAST_MEMBERS,
};

static PyGetSetDef attributes[] = {
    {"nodes", get_nodes, NULL, "For each command, its kernel's name or that of its kind."},
    {0},
};

static PyMethodDef methods[] = {
    METHOD("__enter__", enter, METH_NOARGS, "__enter__($self, /)\n--\n\n"),
    METHOD("__exit__", leave, METH_VARARGS, "__exit__($self, /, *details)\n--\n\n"),
    METHOD("update", graph_update, METH_FASTCALL,
           "update($self, launch, /, *args)\n--\n\n"
           "Gives later replays other arguments for a launch; those are counted from 0."),
    {0},
};

bool add_graphs(PyObject *module)
{
    const PyType_Slot slots[] = {
        {Py_tp_doc, "The commands of a `with` block, which run only when a queue replays them."},
        {Py_tp_dealloc, destroy},
        {Py_tp_clear, break_cycle},
        {Py_tp_members, members},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {0}};
    return (graph_type = add_type(module, "falx.Graph", sizeof(graph_object), slots)) &&
           add_holders(module);
}
