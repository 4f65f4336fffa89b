/* Takes arrays in through DLPack. */
#include "arrays/protocols.h"

static bool read_space(int32_t type, memory_space *where)
{
    switch (type) {
    case DL_CPU:
    case DL_CUDA_HOST:
    case DL_ROCM_HOST: *where = IN_HOST; return true;
    case DL_CUDA:
    case DL_CUDA_MANAGED: *where = IN_CUDA; return true;
    case DL_ROCM: *where = IN_HIP; return true;
    default:
        return fail(FALX_ERROR_KERNEL_ARGUMENT,
                    "the array is on a device of DLPack's type %d; copy it to the host first",
                    type);
    }
}

static bool view_tensor(const dl_tensor *tensor, view *found)
{
    if (!read_space(tensor->device_type, &found->space) || !check_dims((size_t)tensor->ndim))
        return false;
    size_t bits = (size_t)tensor->type_bits * tensor->type_lanes;
    if (bits % 8 != 0)
        return fail(FALX_ERROR_KERNEL_ARGUMENT,
                    "the elements are no whole bytes; view it as uint8");
    found->data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    found->item_bytes = bits / 8;
    found->element = element_of_tensor(tensor);
    found->native_index = (size_t)tensor->device_id;
    found->dims = (size_t)tensor->ndim;
    for (size_t d = 0; d < found->dims; d++)
        found->shape[d] = (size_t)tensor->shape[d];
    return measure_view(found, tensor->strides, found->item_bytes);
}

static bool view_managed(const dl_managed *managed, view *found)
{
    if (managed->major != DL_MAJOR_VERSION)
        return fail(FALX_ERROR_KERNEL_ARGUMENT, "the array comes as DLPack %u, and falx takes 1",
                    managed->major);
    /* What a kernel wrote into a copy would be lost. */
    found->read_only = managed->flags & (DL_READ_ONLY | DL_IS_COPIED);
    return view_tensor(&managed->tensor, found);
}

const dl_exchange *find_exchange(PyObject *capsule)
{
    const dl_exchange *exchange = PyCapsule_GetPointer(capsule, DL_EXCHANGE_CAPSULE);
    while (exchange && exchange->major != DL_MAJOR_VERSION)
        exchange = exchange->older;
    return exchange;
}

static bool find_stream(const dl_exchange *exchange, const dl_tensor *tensor, view *found)
{
    found->has_stream = found->space != IN_HOST && exchange->current_stream;
    return !found->has_stream ||
           exchange->current_stream(tensor->device_type, tensor->device_id, &found->stream) == 0;
}

bool view_by_exchange(const dl_exchange *exchange, view *found, hold *held)
{
    return exchange->export_tensor(held->object, &held->managed) == 0 &&
           view_managed(held->managed, found) &&
           find_stream(exchange, &held->managed->tensor, found);
}

bool view_by_loan(const dl_exchange *exchange, view *found, const hold *held)
{
    dl_tensor tensor;
    return exchange->lend_tensor(held->object, &tensor) == 0 && view_tensor(&tensor, found) &&
           find_stream(exchange, &tensor, found);
}

/* A producer from before DLPack 1 knows no max_version. */
static PyObject *ask_for_capsule(PyObject *object, PyObject *stream)
{
    PyObject *method = PyObject_GetAttrString(object, "__dlpack__"), *no_args = PyTuple_New(0);
    PyObject *keywords =
        Py_BuildValue("{sOs(ii)}", "stream", stream, "max_version", DL_MAJOR_VERSION, 0);
    PyObject *capsule = NULL;
    if (method && no_args && keywords && !(capsule = PyObject_Call(method, no_args, keywords)) &&
        PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear();
        if (PyDict_DelItemString(keywords, "max_version") == 0)
            capsule = PyObject_Call(method, no_args, keywords);
    }
    Py_XDECREF(keywords);
    Py_XDECREF(no_args);
    Py_XDECREF(method);
    return capsule;
}

/* DLPack's number for the default stream of the array's device. Some producers take None to mean
 * that no ordering is wanted. */
static PyObject *default_stream_of(PyObject *object)
{
    PyObject *device = PyObject_CallMethod(object, "__dlpack_device__", NULL);
    int type, ordinal;
    memory_space where = IN_HOST;
    bool ok = device && PyArg_Parse(device, "(ii)", &type, &ordinal) && read_space(type, &where);
    Py_XDECREF(device);
    return !ok ? NULL : where == IN_HOST ? Py_NewRef(Py_None) : PyLong_FromLong(where == IN_CUDA);
}

static bool take_capsule(PyObject *capsule, view *found, hold *held)
{
    if (PyCapsule_IsValid(capsule, DL_CAPSULE)) {
        held->managed = PyCapsule_GetPointer(capsule, DL_CAPSULE);
        PyCapsule_SetName(capsule, "used_" DL_CAPSULE);
        return view_managed(held->managed, found);
    }
    if (!PyCapsule_IsValid(capsule, DL_LEGACY_CAPSULE))
        return fail_on_type("__dlpack__ must give an unused capsule", capsule);
    held->legacy = PyCapsule_GetPointer(capsule, DL_LEGACY_CAPSULE);
    PyCapsule_SetName(capsule, "used_" DL_LEGACY_CAPSULE);
    return view_tensor(&held->legacy->tensor, found);
}

/* The producer gets the array ready for the default stream, which is then followed. */
bool view_by_dlpack(view *found, hold *held)
{
    PyObject *stream = default_stream_of(held->object);
    PyObject *capsule = stream ? ask_for_capsule(held->object, stream) : NULL;
    Py_XDECREF(stream);
    bool ok = capsule && take_capsule(capsule, found, held);
    Py_XDECREF(capsule);
    found->has_stream = found->space != IN_HOST;
    found->stream = NULL;
    return ok;
}
