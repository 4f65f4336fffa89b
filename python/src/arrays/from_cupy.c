/* Takes CuPy's arrays in through their attributes, as building their __cuda_array_interface__ and
 * asking the driver for their device would double the cost of a launch. */
#include "arrays/protocols.h"
#include "support/object.h"
#include "support/readers.h"

enum {
    KNOWN_DTYPES = 16,
    KNOWN_ARRAYS = 64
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

static bool read_attributes(PyObject *array, view *found)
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

/* A contiguous array of numbers keeps all of this for life. Only its shape can be set. */
typedef struct known_array {
    const PyObject *array; /* valid while the weak reference is */
    PyObject *reference;
    void *data;
    size_t bytes, native_index;
    const element *element;
} known_array;

static void recall(const known_array *known, view *found)
{
    found->data = known->data;
    found->bytes = known->bytes;
    found->native_index = known->native_index;
    found->element = known->element;
    found->item_bytes = known->element->bytes;
    found->space = cupy_space;
    found->is_contiguous = true;
    found->dims = 1;
    found->shape[0] = known->bytes / known->element->bytes;
}

static void remember(known_array *known, PyObject *array, const view *found)
{
    PyObject *reference = PyWeakref_NewRef(array, NULL), *earlier = known->reference;
    if (!reference) {
        PyErr_Clear();
        return;
    }
    *known = (known_array){array,        reference,           found->data,
                           found->bytes, found->native_index, found->element};
    Py_XDECREF(earlier);
}

static bool is_alive(PyObject *reference)
{
    PyObject *object = PyObject_CallNoArgs(reference);
    Py_XDECREF(object);
    return object != Py_None;
}

bool view_cupy_array(PyObject *array, bool needs_shape, view *found)
{
    static known_array all[KNOWN_ARRAYS][2];
    known_array *pair = all[((uintptr_t)array * UINT64_C(0x9e3779b97f4a7c15) >> 32) % KNOWN_ARRAYS];
    for (size_t i = 0; !needs_shape && i < 2; i++) {
        if (pair[i].array == array && is_alive(pair[i].reference)) {
            recall(&pair[i], found);
            return true;
        }
    }
    if (!read_attributes(array, found))
        return false;
    if (!needs_shape && found->is_contiguous && found->element)
        remember(&pair[pair[0].reference && is_alive(pair[0].reference)], array, found);
    return true;
}
