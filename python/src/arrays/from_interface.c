/* Takes arrays in through __cuda_array_interface__. */
#include "arrays/protocols.h"
#include "support/object.h"
#include "support/readers.h"

#include <stdlib.h>
#include <string.h>

enum key {
    DATA,
    TYPESTR,
    SHAPE,
    STRIDES,
    STREAM,
    MASK,
    KEY_COUNT
};

static PyObject *keys[KEY_COUNT];

bool prepare_interfaces(void)
{
    static const char *const names[KEY_COUNT] = {"data",    "typestr", "shape",
                                                 "strides", "stream",  "mask"};
    return intern_all(names, keys, KEY_COUNT);
}

/* Lent; NULL for None too. */
static PyObject *entry(PyObject *interface, enum key key)
{
    PyObject *value = PyDict_GetItem(interface, keys[key]);
    return value == Py_None ? NULL : value;
}

bool interface_has_stream(PyObject *interface)
{
    return PyDict_GetItem(interface, keys[STREAM]) != NULL;
}

bool read_typestr(PyObject *typestr, view *found)
{
    const char *text = PyUnicode_AsUTF8AndSize(typestr, NULL);
    if (!text)
        return false;
    if (strlen(text) < 3 || text[0] == '>' || text[1] == 'O')
        return fail(FALX_ERROR_KERNEL_ARGUMENT, "a kernel cannot read elements of type %R",
                    typestr);
    found->item_bytes = strtoul(text + 2, NULL, 10);
    found->element = element_of_kind(text[1], found->item_bytes);
    found->has_records = text[1] == 'V';
    return true;
}

bool read_layout(PyObject *shape, PyObject *strides, view *found)
{
    int64_t steps[MAX_DIMS];
    if (!read_sizes(shape, "its shape", MAX_DIMS, found->shape, &found->dims))
        return false;
    for (size_t d = 0; strides && d < found->dims; d++) {
        PyObject *step = PySequence_GetItem(strides, (Py_ssize_t)d);
        steps[d] = step ? PyLong_AsLongLong(step) : 0;
        Py_XDECREF(step);
        if (PyErr_Occurred())
            return false;
    }
    return measure_view(found, strides ? steps : NULL, 1);
}

bool view_by_interface(PyObject *interface, view *found)
{
    PyObject *data = entry(interface, DATA), *typestr = entry(interface, TYPESTR);
    PyObject *shape = entry(interface, SHAPE), *stream = entry(interface, STREAM);
    if (!data || !typestr || !shape || !PyTuple_Check(data) || PyTuple_Size(data) != 2 ||
        entry(interface, MASK))
        return fail(FALX_ERROR_KERNEL_ARGUMENT,
                    "its __cuda_array_interface__ needs data, typestr and shape, and no mask");
    found->space = IN_EITHER;
    found->data = PyLong_AsVoidPtr(PyTuple_GetItem(data, 0));
    found->has_stream = stream != NULL;
    found->stream = stream && !PyErr_Occurred() ? PyLong_AsVoidPtr(stream) : NULL;
    found->read_only = !PyErr_Occurred() && PyObject_IsTrue(PyTuple_GetItem(data, 1));
    return !PyErr_Occurred() && read_typestr(typestr, found) &&
           read_layout(shape, entry(interface, STRIDES), found);
}
