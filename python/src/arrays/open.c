#include "arrays/open.h"
#include "arrays/array.h"
#include "arrays/protocols.h"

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
    found->item_bytes = array->element->bytes;
    found->element = array->element;
    found->space = IN_FALX;
    found->dims = array->dims;
    memcpy(found->shape, array->extents, array->dims * sizeof(size_t));
}

static bool view_buffer(const Py_buffer *buffer, view *found)
{
    const char *format = buffer->format ? buffer->format : "B";
    if (strchr(">!O", *format))
        return fail(FALX_ERROR_KERNEL_ARGUMENT,
                    "the array holds objects or big-endian numbers; convert it with astype");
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

static bool find_memory(view *found, hold *held)
{
    PyObject *object = held->object;
    if (Py_TYPE(object) == array_type) {
        view_own_array((array_object *)object, found);
        return true;
    }
    PyObject *protocol = protocol_of((PyObject *)Py_TYPE(object));
    if (!protocol)
        return false;
    if (!PyBool_Check(protocol))
        return view_by_exchange(find_exchange(protocol), found, held);
    if (is_cupy_array(object))
        return view_cupy_array(object, found);
    if (protocol == Py_False && PyObject_CheckBuffer(object)) {
        if (PyObject_GetBuffer(object, &held->buffer, PyBUF_RECORDS_RO) == 0)
            return view_buffer(&held->buffer, found);
        PyErr_Clear();
    }
    return view_by_attributes(found, held);
}

bool open_view(PyObject *object, view *found, hold *held)
{
    *held = (hold){Py_NewRef(object)};
    found->space = IN_HOST;
    found->read_only = found->has_stream = false;
    if (find_memory(found, held))
        return true;
    release_hold(held);
    return false;
}
