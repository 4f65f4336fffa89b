/* Gives falx's arrays out through DLPack. */
#include "commands/wait.h"
#include "methods/export.h"
#include "methods/new_array.h"
#include "objects/devices.h"
#include "support/gate.h"

#include <stdlib.h>
#include <string.h>

enum {
    COPY_ALIGNMENT = 256 /* as DLPack asks */
};

typedef struct dl_device {
    int32_t type, ordinal;
} dl_device;

/* Where memory of that kind lies on the array's device; type 0 if DLPack has no word for it. Memory
 * that the host can use counts as the host's, except that which a GPU manages. */
static dl_device device_of(const array_object *array, falx_memory_kind kind)
{
    falx_backend backend = backend_of(array->device);
    int32_t ordinal = (int32_t)falx_device_get_info(array->device)->native_index;
    if (backend == FALX_BACKEND_CUDA && kind != FALX_MEMORY_HOST)
        return (dl_device){kind == FALX_MEMORY_SHARED ? DL_CUDA_MANAGED : DL_CUDA, ordinal};
    if (backend == FALX_BACKEND_HIP && kind != FALX_MEMORY_HOST)
        return (dl_device){DL_ROCM, ordinal};
    return (dl_device){kind != FALX_MEMORY_DEVICE || backend == FALX_BACKEND_NATIVE_CPU ? DL_CPU
                                                                                        : 0};
}

static bool is_same(dl_device one, dl_device other)
{
    return one.type != 0 && one.type == other.type && one.ordinal == other.ordinal;
}

PyObject *array_dlpack_device(PyObject *object, PyObject *unused)
{
    (void)unused;
    const array_object *self = (array_object *)object;
    dl_device own = device_of(self, self->kind);
    return own.type != 0 || refuse_export(self, "DLPack")
               ? Py_BuildValue("ii", own.type, own.ordinal)
               : NULL;
}

static void count_export(PyObject *owner, int change)
{
    if (Py_TYPE(owner) == array_type)
        owner_of((array_object *)owner)->exports += change;
}

/* A consumer may call these from any thread, and after the interpreter has gone. */
static void release_export(void *export, PyObject *owner)
{
    PyGILState_STATE state;
    if (pass_gate(&state)) {
        count_export(owner, -1);
        Py_DECREF(owner);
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

/* `owner` keeps the tensor's memory, shape and strides. */
static PyObject *new_capsule(PyObject *owner, dl_tensor tensor, bool is_legacy, uint64_t flags)
{
    union {
        dl_managed managed;
        dl_legacy legacy;
    } *export = malloc(sizeof *export);
    if (!export)
        return PyErr_NoMemory();
    if (is_legacy)
        export->legacy = (dl_legacy){tensor, owner, release_legacy};
    else
        export->managed = (dl_managed){DL_MAJOR_VERSION, 0, owner, release_managed, flags, tensor};
    PyObject *capsule =
        PyCapsule_New(export, is_legacy ? DL_LEGACY_CAPSULE : DL_CAPSULE, release_unused);
    if (capsule)
        count_export(Py_NewRef(owner), 1);
    else
        free(export);
    return capsule;
}

static dl_tensor tensor_of(const array_object *array, dl_device where)
{
    return (dl_tensor){.data = array->data,
                       .device_type = where.type,
                       .device_id = where.ordinal,
                       .ndim = (int32_t)array->dims,
                       .type_code = array->element->type_code,
                       .type_bits = (uint8_t)(8 * array->element->bytes),
                       .type_lanes = 1,
                       .shape = array->extents,
                       .strides = array->extents + array->dims};
}

/* -1 asks for no ordering. Without a stream, the consumer may be the host. */
static bool order_consumer(array_object *array, dl_device where, PyObject *stream)
{
    if (stream == Py_None || where.type == DL_CPU)
        return await_users((PyObject *)array);
    void *native = PyLong_AsVoidPtr(stream);
    return !PyErr_Occurred() && ((intptr_t)native == -1 || make_stream_wait(array, native));
}

/* Into plain memory, which not every device can allocate. Gives the owner of the new tensor. */
static PyObject *copy_to_host(array_object *array, dl_tensor *tensor)
{
    size_t layout_bytes = 2 * array->dims * sizeof(int64_t);
    PyObject *owner = PyByteArray_FromStringAndSize(
        NULL, (Py_ssize_t)(layout_bytes + COPY_ALIGNMENT + array->bytes));
    if (!owner)
        return NULL;
    char *start = PyByteArray_AsString(owner), *data = start + layout_bytes;
    tensor->shape = memcpy(start, array->extents, layout_bytes);
    tensor->strides = tensor->shape + array->dims;
    tensor->data = data + -(uintptr_t)data % COPY_ALIGNMENT;
    falx_queue *helper = ((queue_object *)array->helper)->wrapped;
    /* No command holds the copy, so nothing may interrupt this wait. */
    if (!await_users((PyObject *)array) ||
        !succeeded(WITHOUT_GIL(
            falx_enqueue_copy(helper, tensor->data, array->data, array->bytes, NULL))) ||
        !succeeded(WITHOUT_GIL(falx_queue_wait(helper))))
        Py_CLEAR(owner);
    return owner;
}

/* A copy is complete when it is handed over, so it is ready for any stream. */
static PyObject *export_copy(array_object *array, dl_device where, bool is_legacy)
{
    dl_tensor tensor = tensor_of(array, where);
    PyObject *owner;
    if (where.type == DL_CPU) {
        PyObject *dense = array->is_contiguous
                              ? Py_NewRef((PyObject *)array)
                              : copy_of_array(array->helper, (PyObject *)array, array->kind);
        owner = dense ? copy_to_host((array_object *)dense, &tensor) : NULL;
        Py_XDECREF(dense);
    } else {
        bool stays = is_same(where, device_of(array, array->kind));
        owner = copy_of_array(array->helper, (PyObject *)array,
                              stays ? array->kind : FALX_MEMORY_DEVICE);
        if (owner)
            tensor = tensor_of((array_object *)owner, where);
    }
    PyObject *capsule = owner ? new_capsule(owner, tensor, is_legacy, DL_IS_COPIED) : NULL;
    Py_XDECREF(owner);
    return capsule;
}

PyObject *array_dlpack(PyObject *object, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"stream", "max_version", "dl_device", "copy", NULL};
    array_object *self = (array_object *)object;
    PyObject *stream = Py_None, *version = Py_None, *device = Py_None, *copy = Py_None;
    int major = 0, minor, must_copy = 0;
    dl_device own = device_of(self, self->kind), wanted = own;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$OOOO:__dlpack__", names, &stream, &version,
                                     &device, &copy) ||
        (version != Py_None && !PyArg_Parse(version, "(ii)", &major, &minor)) ||
        (device != Py_None && !PyArg_Parse(device, "(ii)", &wanted.type, &wanted.ordinal)) ||
        !PyArg_Parse(copy, "p", &must_copy) || !check_not_freed(self) ||
        ((self->record || wanted.type == 0) && !refuse_export(self, "DLPack")))
        return NULL;
    bool is_for_host = is_same(wanted, (dl_device){DL_CPU});
    bool is_for_gpu = !is_for_host && is_same(wanted, device_of(self, FALX_MEMORY_DEVICE));
    bool is_there = is_same(wanted, own) || (is_for_host && host_can_use(self)) ||
                    (is_for_gpu && self->kind == FALX_MEMORY_SHARED);
    if (!is_there && !is_for_host && !is_for_gpu)
        return PyErr_Format(PyExc_BufferError,
                            "%R cannot go to DLPack's device %R; ask for the host, (1, 0)", self,
                            device);
    if (!is_there && copy != Py_None && !must_copy)
        return PyErr_Format(PyExc_BufferError,
                            "%R reaches DLPack's device %R only as a copy; leave out copy=False",
                            self, device);
    bool is_legacy = major < DL_MAJOR_VERSION;
    if (must_copy || !is_there)
        return export_copy(self, wanted, is_legacy);
    return order_consumer(self, wanted, stream)
               ? new_capsule(object, tensor_of(self, wanted), is_legacy, 0)
               : NULL;
}
