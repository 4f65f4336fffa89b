#include "methods/export.h"
#include "arrays/records.h"
#include "commands/commands.h"
#include "commands/wait.h"
#include "objects/devices.h"

PyObject *array_numpy(PyObject *object, PyObject *unused)
{
    (void)unused;
    const array_object *self = (array_object *)object;
    PyObject *numpy = PyImport_ImportModule("numpy");
    PyObject *copy =
        numpy ? PyObject_CallMethod(numpy, "empty", "ON", self->shape,
                                    self->record ? ask_records("for_numpy", self->record, NULL)
                                                 : new_text(self->element->name))
              : NULL;
    PyObject *result =
        copy && await_users(object) ? copy_array(self->helper, copy, object, NULL, NULL) : NULL;
    if (!result || !wait_for_queue((queue_object *)self->helper, NULL))
        Py_CLEAR(copy);
    Py_XDECREF(result);
    Py_XDECREF(numpy);
    return copy;
}

/* NumPy calls this once the buffer is refused. Without it, it would make an array of one object. */
PyObject *array_for_numpy(PyObject *self, PyObject *args, PyObject *keywords)
{
    PyObject *buffer = PyMemoryView_FromObject(self);
    PyObject *numpy = buffer ? PyImport_ImportModule("numpy") : NULL;
    PyObject *plain = numpy ? PyObject_CallMethod(numpy, "asarray", "O", buffer) : NULL;
    PyObject *method = plain ? PyObject_GetAttrString(plain, "__array__") : NULL;
    PyObject *result = method ? PyObject_Call(method, args, keywords) : NULL;
    Py_XDECREF(method);
    Py_XDECREF(plain);
    Py_XDECREF(numpy);
    Py_XDECREF(buffer);
    return result;
}

bool refuse_export(const array_object *array, const char *protocol)
{
    PyErr_Format(PyExc_BufferError, "%s cannot describe %R; numpy() gives a copy", protocol, array);
    return false;
}

PyObject *strides_of(const array_object *array)
{
    PyObject *strides = PyTuple_New((Py_ssize_t)array->dims);
    for (size_t d = 0; strides && d < array->dims; d++) {
        PyObject *stride = PyLong_FromLongLong(array->extents[2 * array->dims + d]);
        if (!stride || PyTuple_SetItem(strides, (Py_ssize_t)d, stride) != 0)
            Py_CLEAR(strides);
    }
    return strides;
}

PyObject *array_interface(PyObject *object, void *unused)
{
    (void)unused;
    const array_object *self = (array_object *)object;
    const element *of = self->element;
    if (backend_of(self->device) != FALX_BACKEND_CUDA || (of && !of->kind))
        return PyErr_Format(PyExc_AttributeError, "%R has no __cuda_array_interface__", self);
    if (!await_users(object))
        return NULL;
    PyObject *interface = Py_BuildValue(
        "{sisOsNs(NO)sNsO}", "version", 3, "shape", self->shape, "typestr",
        PyUnicode_FromFormat("%c%c%zu", of ? '<' : '|', of ? of->kind : 'V', self->item_bytes),
        "data", PyLong_FromVoidPtr(self->data), Py_False, "strides",
        self->is_contiguous ? Py_NewRef(Py_None) : strides_of(self), "stream", Py_None);
    if (interface && self->record &&
        PyDict_SetItemString(interface, "descr", PyTuple_GetItem(self->record, RECORD_DESCR)) != 0)
        Py_CLEAR(interface);
    return interface;
}

static bool asks_for(int flags, int request)
{
    return (flags & request) == request;
}

int array_get_buffer(PyObject *object, Py_buffer *buffer, int flags)
{
    static char nothing;
    const array_object *self = (array_object *)object;
    bool wants_fortran = asks_for(flags, PyBUF_F_CONTIGUOUS) && self->dims > 1;
    bool wants_dense = !asks_for(flags, PyBUF_STRIDES) || asks_for(flags, PyBUF_C_CONTIGUOUS) ||
                       asks_for(flags, PyBUF_F_CONTIGUOUS) || asks_for(flags, PyBUF_ANY_CONTIGUOUS);
    buffer->obj = NULL;
    if (((!host_can_use(self) || !self->format || wants_fortran ||
          (wants_dense && !self->is_contiguous)) &&
         !refuse_export(self, "a buffer")) ||
        !await_users(object) ||
        PyBuffer_FillInfo(buffer, object, self->data ? self->data : &nothing,
                          (Py_ssize_t)self->bytes, 0, flags) != 0)
        return -1;
    buffer->itemsize = (Py_ssize_t)self->item_bytes;
    if (buffer->format)
        buffer->format = (char *)self->format;
    if (buffer->shape) {
        buffer->ndim = (int)self->dims;
        buffer->shape = self->extents;
    }
    if (buffer->strides)
        buffer->strides = self->extents + 2 * self->dims;
    owner_of((array_object *)object)->exports++;
    return 0;
}

void array_release_buffer(PyObject *self, Py_buffer *buffer)
{
    (void)buffer;
    owner_of((array_object *)self)->exports--;
}
