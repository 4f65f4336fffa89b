/* falx.Array. One is made on a queue's helper, so that no earlier command holds that up. */
#include "arrays/open.h"
#include "commands/commands.h"
#include "commands/pending.h"
#include "commands/wait.h"
#include "methods/export.h"
#include "methods/methods.h"
#include "objects/devices.h"
#include "support/gate.h"
#include "support/readers.h"

static const char *const memories[] = {"device", "host", "shared", NULL};

static bool set_layout(array_object *self, const view *like)
{
    size_t dims = self->dims = like->dims;
    self->element = like->element;
    self->bytes = like->bytes;
    if (!(self->extents = PyMem_New(int64_t, 3 * dims)))
        return PyErr_NoMemory();
    self->shape = PyTuple_New((Py_ssize_t)dims);
    for (size_t d = dims, stride = 1; self->shape && d-- > 0; stride *= like->shape[d]) {
        self->extents[d] = (int64_t)like->shape[d];
        self->extents[dims + d] = (int64_t)stride;
        self->extents[2 * dims + d] = (int64_t)(stride * like->item_bytes);
        PyObject *extent = PyLong_FromSize_t(like->shape[d]);
        if (!extent || PyTuple_SetItem(self->shape, (Py_ssize_t)d, extent) != 0)
            return false;
    }
    return self->shape != NULL;
}

static bool find_room(array_object *self, falx_context *context)
{
    falx_status status =
        WITHOUT_GIL(falx_malloc(context, self->device, self->kind, self->bytes, &self->data));
    if (status != FALX_ERROR_OUT_OF_MEMORY)
        return succeeded(status);
    /* Arrays that only ended commands hold may be what fills the device. */
    release_all_ended();
    return succeeded(
        WITHOUT_GIL(falx_malloc(context, self->device, self->kind, self->bytes, &self->data)));
}

static array_object *allocate(PyObject *queue, const view *like, const char *memory)
{
    int kind = read_choice(memory, "kind of memory", memories);
    queue_object *helper = kind >= 0 ? helper_of((queue_object *)queue) : NULL;
    array_object *self = helper ? new_object(array_type) : NULL;
    if (!self)
        return NULL;
    release_ended((queue_object *)queue);
    self->helper = Py_NewRef((PyObject *)helper);
    self->device = helper->device;
    self->kind = (falx_memory_kind)kind;
    if (!set_layout(self, like) || !find_room(self, helper->context))
        Py_CLEAR(self);
    return self;
}

static array_object *allocate_for_call(PyObject *queue, PyObject *args, PyObject *keywords,
                                       const char *format)
{
    static char *names[] = {"shape", "dtype", "memory", NULL};
    PyObject *shape, *dtype = NULL;
    const char *memory = memories[FALX_MEMORY_DEVICE];
    view like;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, format, names, &shape, &dtype, &memory) ||
        !read_sizes(shape, "the shape", MAX_DIMS, like.shape, &like.dims) ||
        !(like.element = dtype ? read_element(dtype) : element_of_scalar(FALX_SCALAR_F32)))
        return NULL;
    like.item_bytes = like.element->bytes;
    return measure_view(&like, NULL, 0) ? allocate(queue, &like, memory) : NULL;
}

/* Takes over the result of the command that gives the array its contents. */
static PyObject *once_filled(array_object *self, PyObject *result)
{
    Py_XDECREF(result);
    if (!result || !wait_for_queue((queue_object *)self->helper, NULL))
        Py_CLEAR(self);
    return (PyObject *)self;
}

PyObject *queue_empty(PyObject *queue, PyObject *args, PyObject *keywords)
{
    return (PyObject *)allocate_for_call(queue, args, keywords, "O|O$s:empty");
}

PyObject *queue_zeros(PyObject *queue, PyObject *args, PyObject *keywords)
{
    static const char zeros[16];
    array_object *self = allocate_for_call(queue, args, keywords, "O|O$s:zeros");
    if (!self)
        return NULL;
    PyObject *zero = PyBytes_FromStringAndSize(zeros, self->element->bytes);
    PyObject *result = zero ? fill_array(self->helper, (PyObject *)self, zero, NULL, NULL) : NULL;
    Py_XDECREF(zero);
    return once_filled(self, result);
}

PyObject *queue_array(PyObject *queue, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"source", "memory", NULL};
    PyObject *source;
    const char *memory = memories[FALX_MEMORY_DEVICE];
    view like;
    hold held;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|$s:array", names, &source, &memory))
        return NULL;
    if (!open_view(source, &like, &held)) {
        blame("the source");
        return NULL;
    }
    release_hold(&held);
    if (!like.element)
        return PyErr_Format(error_of(FALX_ERROR_KERNEL_ARGUMENT),
                            "the source's elements are no plain numbers; view it as uint8");
    array_object *self = allocate(queue, &like, memory);
    if (!self)
        return NULL;
    return once_filled(self, await_users(source)
                                 ? copy_array(self->helper, (PyObject *)self, source, NULL, NULL)
                                 : NULL);
}

/* Freeing may wait for the device, which exit must not. */
static void release(PyObject *object)
{
    array_object *self = (array_object *)object;
    if (self->data && !is_gate_closed())
        WITHOUT_GIL(falx_free(((queue_object *)self->helper)->context, self->data));
    PyMem_Free(self->extents);
}

static void destroy(PyObject *self)
{
    destroy_object(self, release);
}

static PyObject *get_dtype(PyObject *self, void *unused)
{
    (void)unused;
    return new_text(((array_object *)self)->element->name);
}

static PyObject *get_device(PyObject *self, void *unused)
{
    (void)unused;
    return wrap_device(((array_object *)self)->device);
}

static PyObject *get_memory(PyObject *self, void *unused)
{
    (void)unused;
    return new_text(memories[((array_object *)self)->kind]);
}

static PyObject *describe(PyObject *object)
{
    const array_object *self = (array_object *)object;
    return PyUnicode_FromFormat("<falx.Array %R of %s in %s memory of %s>", self->shape,
                                self->element->name, memories[self->kind],
                                falx_device_get_info(self->device)->selector);
}

static PyMemberDef members[] = {
    REFERENCE(array_object, "shape", shape),
    {"nbytes", T_PYSSIZET, offsetof(array_object, bytes), READONLY},
    {"address", T_ULONG, offsetof(array_object, data), READONLY},
    REFERENCE(array_object, "_helper", helper),
    LAST_MEMBERS,
};

static PyGetSetDef attributes[] = {
    {"dtype", get_dtype, NULL, "The elements' type, by NumPy's name."},
    {"device", get_device},
    {"memory", get_memory, NULL, "'device', 'host' or 'shared'."},
    {"__cuda_array_interface__", array_interface},
    {0},
};

static PyMethodDef methods[] = {
    METHOD("numpy", array_numpy, METH_NOARGS,
           "numpy($self, /)\n--\n\nWaits for the commands that use it, and gives a copy."),
    METHOD("__array__", array_for_numpy, WITH_KEYWORDS,
           "__array__($self, dtype=None, /, *, copy=None)\n--\n\n"),
    METHOD("__dlpack__", array_dlpack, WITH_KEYWORDS,
           "__dlpack__($self, /, *, stream=None, max_version=None, dl_device=None, copy=None)\n"
           "--\n\n"),
    METHOD("__dlpack_device__", array_dlpack_device, METH_NOARGS,
           "__dlpack_device__($self, /)\n--\n\n"),
    {0},
};

bool add_arrays(PyObject *module)
{
    const PyType_Slot slots[] = {
        {Py_tp_doc, "Memory of a device, in C order. Other libraries take it without a copy."},
        {Py_tp_dealloc, destroy},
        {Py_tp_repr, describe},
        {Py_tp_members, members},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {Py_bf_getbuffer, array_get_buffer},
        {0}};
    return (array_type = add_type(module, "falx.Array", sizeof(array_object), slots)) != NULL;
}
