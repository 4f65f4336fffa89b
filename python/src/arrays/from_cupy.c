/* Takes CuPy's arrays in through their attributes, as building their __cuda_array_interface__ and
 * asking the driver for their device would add a fifth to a launch. */
#include "arrays/protocols.h"
#include "support/object.h"
#include "support/readers.h"

enum {
    KNOWN_DTYPES = 16
};

enum attribute {
    DATA,
    PTR,
    DEVICE_ID,
    DTYPE,
    STR,
    SHAPE,
    STRIDES,
    CONTIGUOUS,
    ATTRIBUTE_COUNT
};

static PyObject *attributes[ATTRIBUTE_COUNT];
static PyObject *cupy_array_type, *get_current_stream;
static memory_space cupy_space;

static bool learn_about_cupy(PyObject *cupy)
{
    static const char *const names[ATTRIBUTE_COUNT] = {
        "data", "ptr", "device_id", "dtype", "str", "shape", "strides", "_c_contiguous"};
    PyObject *cuda = PyObject_GetAttrString(cupy, "cuda");
    PyObject *runtime = cuda ? PyObject_GetAttrString(cuda, "runtime") : NULL;
    PyObject *is_hip = runtime ? PyObject_GetAttrString(runtime, "is_hip") : NULL;
    cupy_space = is_hip == Py_True ? IN_HIP : IN_CUDA;
    bool ok = is_hip && intern_all(names, attributes, ATTRIBUTE_COUNT) &&
              (get_current_stream = PyObject_GetAttrString(cuda, "get_current_stream")) &&
              (cupy_array_type = PyObject_GetAttrString(cupy, "ndarray"));
    Py_XDECREF(is_hip);
    Py_XDECREF(runtime);
    Py_XDECREF(cuda);
    return ok;
}

void look_for_cupy(void)
{
    PyObject *cupy = PyDict_GetItemString(PyImport_GetModuleDict(), "cupy");
    if (!cupy_array_type && cupy && !learn_about_cupy(cupy))
        PyErr_Clear();
}

bool is_cupy_array(PyObject *object)
{
    return (PyObject *)Py_TYPE(object) == cupy_array_type;
}

/* `owner` may be NULL. */
static bool read_ptr(PyObject *owner, void **pointer)
{
    PyObject *number = owner ? PyObject_GetAttr(owner, attributes[PTR]) : NULL;
    *pointer = number ? PyLong_AsVoidPtr(number) : NULL;
    Py_XDECREF(number);
    return *pointer || !PyErr_Occurred();
}

static bool read_memory(PyObject *array, view *found)
{
    PyObject *data = PyObject_GetAttr(array, attributes[DATA]);
    PyObject *ordinal =
        read_ptr(data, &found->data) ? PyObject_GetAttr(data, attributes[DEVICE_ID]) : NULL;
    bool ok = ordinal && read_size(ordinal, "its device", &found->native_index);
    found->space = cupy_space;
    Py_XDECREF(ordinal);
    Py_XDECREF(data);
    return ok;
}

bool find_cupy_stream(view *found)
{
    PyObject *ordinal = PyLong_FromSize_t(found->native_index);
    PyObject *stream =
        ordinal ? PyObject_CallFunctionObjArgs(get_current_stream, ordinal, NULL) : NULL;
    found->has_stream = read_ptr(stream, &found->stream);
    Py_XDECREF(stream);
    Py_XDECREF(ordinal);
    return found->has_stream;
}

/* NumPy formats a type's string anew each time, so what the last few gave is kept. */
static bool read_dtype(PyObject *array, view *found)
{
    static struct {
        PyObject *dtype;
        const element *element;
    } known[KNOWN_DTYPES];
    static size_t next;
    PyObject *dtype = PyObject_GetAttr(array, attributes[DTYPE]);
    for (size_t i = 0; dtype && i < COUNT(known); i++) {
        if (known[i].dtype == dtype) {
            found->element = known[i].element;
            found->item_bytes = found->element->bytes;
            Py_DECREF(dtype);
            return true;
        }
    }
    PyObject *typestr = dtype ? PyObject_GetAttr(dtype, attributes[STR]) : NULL;
    bool ok = typestr && read_typestr(typestr, found);
    PyObject *unwanted = dtype;
    if (ok && found->element) {
        unwanted = known[next].dtype;
        known[next].dtype = dtype;
        known[next].element = found->element;
        next = (next + 1) % COUNT(known);
    }
    Py_XDECREF(unwanted);
    Py_XDECREF(typestr);
    return ok;
}

bool view_cupy_array(PyObject *array, view *found)
{
    if (!read_memory(array, found) || !read_dtype(array, found))
        return false;
    /* The flag is private, so it only saves reading the strides. */
    PyObject *flag = PyObject_GetAttr(array, attributes[CONTIGUOUS]);
    if (!flag)
        PyErr_Clear();
    bool is_contiguous = flag == Py_True;
    Py_XDECREF(flag);
    PyObject *shape = PyObject_GetAttr(array, attributes[SHAPE]);
    PyObject *strides =
        shape && !is_contiguous ? PyObject_GetAttr(array, attributes[STRIDES]) : NULL;
    bool ok = shape && (is_contiguous || strides) && read_layout(shape, strides, found);
    Py_XDECREF(strides);
    Py_XDECREF(shape);
    return ok;
}
