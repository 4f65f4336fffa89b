/* A named range around a `with` block. */
#include "methods/methods.h"
#include "objects/queue.h"

typedef struct annotation_object {
    head head;
    PyObject *queue, *name;
    falx_annotation *open;
    bool is_entered;
} annotation_object;

static PyTypeObject *annotation_type;

PyObject *new_annotation(PyObject *queue, PyObject *name)
{
    const char *text;
    if (!PyArg_Parse(name, "s;a range's name is a str", &text))
        return NULL;
    annotation_object *self = new_object(annotation_type);
    if (!self)
        return NULL;
    self->queue = Py_NewRef(queue);
    self->name = Py_NewRef(name);
    return (PyObject *)self;
}

static PyObject *enter(annotation_object *self, PyObject *unused)
{
    (void)unused;
    const char *name = PyUnicode_AsUTF8AndSize(self->name, NULL);
    falx_queue *queue = ((queue_object *)self->queue)->wrapped;
    if (self->is_entered) {
        fail(FALX_ERROR_INVALID, "the range %R is open; call annotate() again to nest it",
             self->name);
        return NULL;
    }
    self->is_entered = true;
    falx_annotation *begun = NULL;
    self->is_entered = name && succeeded(WITHOUT_GIL(falx_annotation_begin(queue, name, &begun)));
    self->open = begun;
    return self->is_entered ? Py_NewRef(Py_None) : NULL;
}

static PyObject *leave(annotation_object *self, PyObject *unused)
{
    (void)unused;
    falx_annotation *open = self->open;
    self->open = NULL;
    self->is_entered = false;
    return succeeded(WITHOUT_GIL(falx_annotation_end(open))) ? Py_NewRef(Py_None) : NULL;
}

static void release(PyObject *self)
{
    falx_annotation *open = ((annotation_object *)self)->open;
    if (open)
        WITHOUT_GIL(falx_annotation_end(open));
}

static void destroy(PyObject *self)
{
    destroy_object(self, release);
}

static PyMemberDef members[] = {
    REFERENCE(annotation_object, "queue", queue),
    REFERENCE(annotation_object, "name", name),
    LAST_MEMBERS,
};

static PyMethodDef methods[] = {
    METHOD("__enter__", enter, METH_NOARGS, "__enter__($self, /)\n--\n\n"),
    METHOD("__exit__", leave, METH_VARARGS, "__exit__($self, /, *details)\n--\n\n"),
    {0},
};

bool add_annotations(PyObject *module)
{
    const PyType_Slot slots[] = {
        {Py_tp_doc, "Names what a `with` block puts on a queue, in a trace and for NVTX."},
        {Py_tp_dealloc, destroy},
        {Py_tp_members, members},
        {Py_tp_methods, methods},
        {0}};
    annotation_type = add_type(module, "falx.Annotation", sizeof(annotation_object), slots);
    return annotation_type != NULL;
}
