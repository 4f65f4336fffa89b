#include "commands/recorded.h"

typedef struct holder_object {
    head head;
    pending *command;
} holder_object;

static PyTypeObject *holder_type;

static void count_holds(const pending *command, int change)
{
    for (size_t i = 0; i < command->use_count; i++)
        if (Py_TYPE(command->uses[i].held.object) == array_type)
            owner_of((array_object *)command->uses[i].held.object)->graph_holds += change;
}

PyObject *new_holder(pending *command)
{
    holder_object *self = new_object(holder_type);
    if (!self) {
        free_pending(command);
        return NULL;
    }
    count_holds(self->command = command, 1);
    return (PyObject *)self;
}

void note_change(graph_object *graph)
{
    Py_CLEAR(graph->kept);
    Py_CLEAR(graph->arrays);
}

bool keep_recorded(graph_object *graph, pending *command, PyObject *kernel, PyObject *task)
{
    note_change(graph);
    PyObject *holder = new_holder(command);
    return holder &&
           (kernel ? append_new(graph->launches, Py_BuildValue("ON", kernel, holder))
                   : append_new(graph->holders, holder)) &&
           (!task || PyList_Append(graph->tasks, task) == 0);
}

/* Of another library's arrays, one of each type tells the stream to follow. */
static bool list_arrays(PyObject *holder, PyObject *found)
{
    const pending *command = ((holder_object *)holder)->command;
    bool ok = true;
    for (const use *one = command->uses; ok && one < command->uses + command->use_count; one++) {
        PyObject *array = one->held.object, *key = (PyObject *)Py_TYPE(array);
        if (Py_TYPE(array) == array_type)
            key = array = (PyObject *)owner_of((array_object *)array);
        else if (!one->has_stream)
            continue;
        ok = PyDict_SetItem(found, key, array) == 0;
    }
    return ok;
}

bool summarise(graph_object *graph)
{
    if (graph->kept)
        return true;
    PyObject *found = PyDict_New();
    bool ok = found != NULL;
    for (Py_ssize_t i = 0; ok && i < PyList_Size(graph->launches); i++)
        ok = list_arrays(PyTuple_GetItem(PyList_GetItem(graph->launches, i), 1), found);
    for (Py_ssize_t i = 0; ok && i < PyList_Size(graph->holders); i++)
        ok = list_arrays(PyList_GetItem(graph->holders, i), found);
    PyObject *values = ok ? PyDict_Values(found) : NULL;
    PyObject *arrays = values ? PyList_AsTuple(values) : NULL;
    PyObject *kept =
        arrays ? Py_BuildValue("NNN", PyList_AsTuple(graph->launches),
                               PyList_AsTuple(graph->holders), PyList_AsTuple(graph->tasks))
               : NULL;
    note_change(graph);
    graph->arrays = arrays;
    graph->kept = kept;
    Py_XDECREF(values);
    Py_XDECREF(found);
    return kept != NULL;
}

static void release(PyObject *self)
{
    pending *command = ((holder_object *)self)->command;
    count_holds(command, -1);
    free_pending(command);
}

static void destroy(PyObject *self)
{
    destroy_object(self, release);
}

bool add_holders(PyObject *module)
{
    static PyMemberDef members[] = {LAST_MEMBERS};
    const PyType_Slot slots[] = {{Py_tp_dealloc, destroy}, {Py_tp_members, members}, {0}};
    return (holder_type = add_type(module, "falx._Holder", sizeof(holder_object), slots)) != NULL;
}
