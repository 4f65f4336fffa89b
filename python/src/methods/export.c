#include "methods/export.h"
#include "commands/commands.h"
#include "commands/wait.h"
#include "objects/devices.h"
#include "support/gate.h"

#include <stdlib.h>

PyObject *array_numpy(PyObject *object, PyObject *unused)
{
    (void)unused;
    const array_object *self = (array_object *)object;
    PyObject *numpy = PyImport_ImportModule("numpy");
    PyObject *copy =
        numpy ? PyObject_CallMethod(numpy, "empty", "Os", self->shape, self->element->name) : NULL;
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

static bool refuse(const array_object *array, const char *protocol)
{
    PyErr_Format(PyExc_BufferError, "%s cannot describe %R; numpy() gives a copy", protocol, array);
    return false;
}

/* Memory that the host can use counts as the host's, except CUDA's managed memory. */
static bool find_device_type(const array_object *array, int32_t *type, int32_t *ordinal)
{
    falx_backend backend = backend_of(array->device);
    if (backend == FALX_BACKEND_CUDA && array->kind != FALX_MEMORY_HOST)
        *type = array->kind == FALX_MEMORY_SHARED ? DL_CUDA_MANAGED : DL_CUDA;
    else if (backend == FALX_BACKEND_HIP && array->kind != FALX_MEMORY_HOST)
        *type = DL_ROCM;
    else
        *type = DL_CPU;
    *ordinal = *type == DL_CPU ? 0 : (int32_t)falx_device_get_info(array->device)->native_index;
    return *type != DL_CPU || host_can_use(array) || refuse(array, "DLPack");
}

PyObject *array_dlpack_device(PyObject *self, PyObject *unused)
{
    (void)unused;
    int32_t type, ordinal;
    return find_device_type((array_object *)self, &type, &ordinal)
               ? Py_BuildValue("ii", type, ordinal)
               : NULL;
}

/* A consumer may call these from any thread, and after the interpreter has gone. */
static void release_export(void *export, PyObject *array)
{
    PyGILState_STATE state;
    if (pass_gate(&state)) {
        Py_DECREF(array);
        leave_gate(state);
    }
    free(export);
}

static void release_managed(dl_managed *self)
{
    release_export(self, self->owner);
}

static void release_legacy(dl_legacy *self)
{
    release_export(self, self->owner);
}

static void release_unused(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, DL_CAPSULE))
        release_managed(PyCapsule_GetPointer(capsule, DL_CAPSULE));
    else if (PyCapsule_IsValid(capsule, DL_LEGACY_CAPSULE))
        release_legacy(PyCapsule_GetPointer(capsule, DL_LEGACY_CAPSULE));
}

static PyObject *new_capsule(PyObject *array, dl_tensor tensor, bool is_legacy)
{
    union {
        dl_managed managed;
        dl_legacy legacy;
    } *export = malloc(sizeof *export);
    if (!export)
        return PyErr_NoMemory();
    if (is_legacy)
        export->legacy = (dl_legacy){tensor, array, release_legacy};
    else
        export->managed = (dl_managed){DL_MAJOR_VERSION, 0, array, release_managed, 0, tensor};
    PyObject *capsule =
        PyCapsule_New(export, is_legacy ? DL_LEGACY_CAPSULE : DL_CAPSULE, release_unused);
    if (capsule)
        Py_INCREF(array);
    else
        free(export);
    return capsule;
}

/* -1 asks for no ordering. Without a stream, the consumer may be the host. */
static bool order_consumer(array_object *array, const dl_tensor *tensor, PyObject *stream)
{
    if (stream == Py_None || tensor->device_type == DL_CPU)
        return await_users((PyObject *)array);
    void *native = PyLong_AsVoidPtr(stream);
    return !PyErr_Occurred() && ((intptr_t)native == -1 || make_stream_wait(array, native));
}

PyObject *array_dlpack(PyObject *object, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"stream", "max_version", "dl_device", "copy", NULL};
    array_object *self = (array_object *)object;
    PyObject *stream = Py_None, *version = Py_None, *wanted = Py_None;
    int copies = 0, major = 0, minor, type = 0, ordinal = 0;
    dl_tensor tensor = {.data = self->data,
                        .ndim = (int32_t)self->dims,
                        .type_code = self->element->type_code,
                        .type_bits = (uint8_t)(8 * self->element->bytes),
                        .type_lanes = 1,
                        .shape = self->extents,
                        .strides = self->extents + self->dims};
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$OOOp:__dlpack__", names, &stream, &version,
                                     &wanted, &copies) ||
        (version != Py_None && !PyArg_Parse(version, "(ii)", &major, &minor)) ||
        (wanted != Py_None && !PyArg_Parse(wanted, "(ii)", &type, &ordinal)) ||
        !find_device_type(self, &tensor.device_type, &tensor.device_id))
        return NULL;
    if (copies ||
        (wanted != Py_None && (type != tensor.device_type || ordinal != tensor.device_id)))
        return PyErr_Format(PyExc_BufferError,
                            "%R is exported only as it is; numpy() gives a copy on the host", self);
    return order_consumer(self, &tensor, stream)
               ? new_capsule(object, tensor, major < DL_MAJOR_VERSION)
               : NULL;
}

PyObject *array_interface(PyObject *object, void *unused)
{
    (void)unused;
    const array_object *self = (array_object *)object;
    const element *of = self->element;
    if (backend_of(self->device) != FALX_BACKEND_CUDA || !of->kind)
        return PyErr_Format(PyExc_AttributeError, "%R has no __cuda_array_interface__", self);
    if (!await_users(object))
        return NULL;
    return Py_BuildValue("{sisOsNs(NO)sOsO}", "version", 3, "shape", self->shape, "typestr",
                         PyUnicode_FromFormat("<%c%d", of->kind, of->bytes), "data",
                         PyLong_FromVoidPtr(self->data), Py_False, "strides", Py_None, "stream",
                         Py_None);
}

int array_get_buffer(PyObject *object, Py_buffer *buffer, int flags)
{
    static char nothing;
    const array_object *self = (array_object *)object;
    bool wants_fortran = (flags & PyBUF_F_CONTIGUOUS) == PyBUF_F_CONTIGUOUS && self->dims > 1;
    buffer->obj = NULL;
    if (((!host_can_use(self) || !self->element->format || wants_fortran) &&
         !refuse(self, "a buffer")) ||
        !await_users(object) ||
        PyBuffer_FillInfo(buffer, object, self->data ? self->data : &nothing,
                          (Py_ssize_t)self->bytes, 0, flags) != 0)
        return -1;
    buffer->itemsize = self->element->bytes;
    if (buffer->format)
        buffer->format = (char *)self->element->format;
    if (buffer->shape) {
        buffer->ndim = (int)self->dims;
        buffer->shape = self->extents;
    }
    if (buffer->strides)
        buffer->strides = self->extents + 2 * self->dims;
    return 0;
}
