/* falx.Array. */
#include "arrays/records.h"
#include "methods/export.h"
#include "methods/methods.h"
#include "methods/new_array.h"
#include "methods/slice.h"
#include "objects/devices.h"
#include "objects/pool.h"
#include "objects/queue.h"
#include "support/gate.h"

/* Freeing may wait for the device, which exit must not. */
static void release(PyObject *object)
{
    array_object *self = (array_object *)object;
    if (self->data && !self->base && !self->is_freed && !is_gate_closed())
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
    const array_object *array = (array_object *)self;
    return array->record ? Py_NewRef(PyTuple_GetItem(array->record, RECORD_DTYPE))
                         : new_text(array->element->name);
}

static PyObject *get_strides(PyObject *self, void *unused)
{
    (void)unused;
    return strides_of((array_object *)self);
}

static PyObject *get_device(PyObject *self, void *unused)
{
    (void)unused;
    return wrap_device(((array_object *)self)->device);
}

static PyObject *get_memory(PyObject *self, void *unused)
{
    (void)unused;
    return new_text(memory_names[((array_object *)self)->kind]);
}

static PyObject *describe(PyObject *object)
{
    const array_object *self = (array_object *)object;
    return PyUnicode_FromFormat("<falx.Array %R of %s in %s memory of %s>", self->shape,
                                self->record ? "records" : self->element->name,
                                memory_names[self->kind],
                                falx_device_get_info(self->device)->selector);
}

static PyMemberDef members[] = {
    REFERENCE(array_object, "shape", shape),
    REFERENCE(array_object, "base", base),
    {"nbytes", T_PYSSIZET, offsetof(array_object, bytes), READONLY},
    {"address", T_ULONG, offsetof(array_object, data), READONLY},
    REFERENCE(array_object, "_helper", helper),
    REFERENCE(array_object, "_record", record),
    LAST_MEMBERS,
};

static PyGetSetDef attributes[] = {
    {"dtype", get_dtype, NULL, "NumPy's name for numbers; for records, their type."},
    {"strides", get_strides, NULL, "In bytes."},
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
        {Py_tp_doc,
         "Memory of a device, or a slice of that. Other libraries take it without a copy."},
        {Py_tp_dealloc, destroy},
        {Py_tp_repr, describe},
        {Py_tp_members, members},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {Py_bf_getbuffer, array_get_buffer},
        {Py_bf_releasebuffer, array_release_buffer},
        {Py_mp_subscript, slice_array},
        {0}};
    return (array_type = add_type(module, "falx.Array", sizeof(array_object), slots)) != NULL;
}
