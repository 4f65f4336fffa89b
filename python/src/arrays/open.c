#include "arrays/open.h"
#include "arrays/array.h"
#include "arrays/protocols.h"
#include "arrays/records.h"

#include <string.h>

enum {
    MAX_KNOWN_TYPES = 64
};

enum attribute {
    EXCHANGE,
    INTERFACE,
    DLPACK,
    ATTRIBUTE_COUNT
};

static PyObject *attributes[ATTRIBUTE_COUNT];
/* A failed lookup is slow, so each type maps to its table of DLPack functions, or else to whether
 * it has __cuda_array_interface__. */
static PyObject *known_types;
/* A tensor of PyTorch's holds its memory just as its export would, and is never read-only. */
static PyObject *torch_tensor_type;
static const dl_exchange *torch_exchange;

bool prepare_views(void)
{
    static const char *const names[ATTRIBUTE_COUNT] = {"__dlpack_c_exchange_api__",
                                                       "__cuda_array_interface__", "__dlpack__"};
    return intern_all(names, attributes, ATTRIBUTE_COUNT) && (known_types = PyDict_New());
}

bool offers_device_view(PyObject *object)
{
    return PyObject_HasAttr(object, attributes[DLPACK]) ||
           PyObject_HasAttr(object, attributes[INTERFACE]);
}

static void view_own_array(const array_object *array, view *found)
{
    found->data = array->data;
    found->bytes = array->bytes;
    found->item_bytes = array->item_bytes;
    found->format = array->format;
    found->has_records = array->record != NULL;
    found->element = array->element;
    found->space = IN_FALX;
    found->dims = array->dims;
    memcpy(found->shape, array->extents, array->dims * sizeof(size_t));
    if (!(found->is_contiguous = array->is_contiguous))
        memcpy(found->strides, array->extents + 2 * array->dims, array->dims * sizeof(int64_t));
}

static bool read_long_format(const char *format, view *found)
{
    const char *type = format + strspn(format, "@=<>!^0123456789");
    found->has_records = *type == 'T' || *type == 'x';
    if (format_has_objects(format))
        return fail(FALX_ERROR_KERNEL_ARGUMENT,
                    "the array holds Python objects; convert them to numbers with astype");
    return found->has_records || !format_is_big_endian(format) ||
           fail(FALX_ERROR_KERNEL_ARGUMENT,
                "the array holds big-endian numbers; convert it with astype");
}

static bool view_buffer(const Py_buffer *buffer, view *found)
{
    const char *format = buffer->format ? buffer->format : "B";
    found->format = format;
    if (format[0] && format[1] == '\0' && *format != 'O')
        /* ctypes gives packed structures and unions the format of a byte. */
        found->has_records = *format == 'x' || (*format == 'B' && buffer->itemsize > 1);
    else if (!read_long_format(format, found))
        return false;
    if (!check_dims((size_t)buffer->ndim))
        return false;
    found->data = buffer->buf;
    found->item_bytes = (size_t)buffer->itemsize;
    found->element = element_of_format(format, found->item_bytes);
    found->read_only = buffer->readonly;
    found->dims = (size_t)buffer->ndim;
    for (size_t d = 0; d < found->dims; d++)
        found->shape[d] = (size_t)buffer->shape[d];
    return measure_view(found, buffer->strides, 1);
}

static void look_for_torch(PyObject *type, const dl_exchange *exchange)
{
    PyObject *torch = PyDict_GetItemString(PyImport_GetModuleDict(), "torch");
    PyObject *tensor = torch && !torch_tensor_type ? PyObject_GetAttrString(torch, "Tensor") : NULL;
    PyErr_Clear();
    if (tensor && tensor == type && exchange->lend_tensor) {
        torch_tensor_type = Py_NewRef(type);
        torch_exchange = exchange;
    }
    Py_XDECREF(tensor);
}

/* Lent. */
static PyObject *protocol_of(PyObject *type)
{
    PyObject *known = PyDict_GetItemWithError(known_types, type);
    if (known || PyErr_Occurred())
        return known;
    look_for_cupy();
    known = PyObject_GetAttr(type, attributes[EXCHANGE]);
    PyErr_Clear();
    if (!PyCapsule_IsValid(known, DL_EXCHANGE_CAPSULE) || !find_exchange(known)) {
        Py_XDECREF(known);
        known = PyBool_FromLong(PyObject_HasAttr(type, attributes[INTERFACE]));
    } else {
        look_for_torch(type, find_exchange(known));
    }
    if (PyDict_Size(known_types) >= MAX_KNOWN_TYPES)
        PyDict_Clear(known_types);
    int stored = PyDict_SetItem(known_types, type, known);
    Py_DECREF(known);
    return stored == 0 ? known : NULL;
}

static bool view_by_buffer(view *found, hold *held)
{
    return PyObject_GetBuffer(held->object, &held->buffer, PyBUF_RECORDS_RO) == 0 &&
           view_buffer(&held->buffer, found);
}

/* An array on the host raises AttributeError for the interface that its kin on a GPU have. */
static bool view_by_attributes(view *found, hold *held)
{
    PyObject *object = held->object, *interface = PyObject_GetAttr(object, attributes[INTERFACE]);
    if (!interface && !PyErr_ExceptionMatches(PyExc_AttributeError))
        return false;
    PyErr_Clear();
    bool by_dlpack = !(interface && interface_has_stream(interface)) &&
                     PyObject_HasAttr(object, attributes[DLPACK]);
    bool ok = by_dlpack                      ? view_by_dlpack(found, held)
              : interface                    ? view_by_interface(interface, found)
              : PyObject_CheckBuffer(object) ? view_by_buffer(found, held)
                                             : fail_on_type("this takes an array", object);
    Py_XDECREF(interface);
    return ok;
}

/* NumPy's ValueError for a buffer says more than its refusal of DLPack. */
static bool view_without_buffer(view *found, hold *held)
{
    bool is_telling = PyErr_ExceptionMatches(PyExc_ValueError);
    PyObject *refusal = take_exception();
    bool ok = view_by_attributes(found, held);
    if (!ok && is_telling && !PyErr_ExceptionMatches(error_of(FALX_OK)))
        PyErr_SetObject((PyObject *)Py_TYPE(refusal), refusal);
    Py_DECREF(refusal);
    return ok;
}

static bool find_memory(bool needs_shape, view *found, hold *held)
{
    PyObject *object = held->object;
    if (Py_TYPE(object) == array_type) {
        view_own_array((array_object *)object, found);
        return check_not_freed((array_object *)object);
    }
    if ((PyObject *)Py_TYPE(object) == torch_tensor_type)
        return view_by_loan(torch_exchange, found, held);
    if (is_cupy_array(object))
        return view_cupy_array(object, needs_shape, found);
    PyObject *protocol = protocol_of((PyObject *)Py_TYPE(object));
    if (!protocol)
        return false;
    if (is_cupy_array(object))
        return view_cupy_array(object, needs_shape, found);
    if (!PyBool_Check(protocol))
        return view_by_exchange(find_exchange(protocol), found, held);
    if (protocol == Py_False && PyObject_CheckBuffer(object)) {
        if (PyObject_GetBuffer(object, &held->buffer, PyBUF_RECORDS_RO) == 0)
            return view_buffer(&held->buffer, found);
        return view_without_buffer(found, held);
    }
    return view_by_attributes(found, held);
}

bool open_view(PyObject *object, bool needs_shape, view *found, hold *held)
{
    held->object = Py_NewRef(object);
    held->buffer.obj = NULL;
    held->managed = NULL;
    held->legacy = NULL;
    found->space = IN_HOST;
    found->format = NULL;
    found->has_records = found->read_only = found->has_stream = false;
    if (find_memory(needs_shape, found, held))
        return true;
    release_hold(held);
    return false;
}
