/* Queue.adopt, which finds the handle and the device of another library's stream. */
#include "methods/methods.h"
#include "objects/devices.h"
#include "objects/queue.h"
#include "support/readers.h"

/* The first of these attributes that it has, or None. */
static PyObject *find_attribute(PyObject *object, const char *const *names)
{
    for (; *names; names++) {
        PyObject *found = PyObject_GetAttrString(object, *names);
        if (found || !PyErr_ExceptionMatches(PyExc_AttributeError))
            return found;
        PyErr_Clear();
    }
    return Py_NewRef(Py_None);
}

/* __cuda_stream__ gives a version and the handle. Older releases of PyTorch and CuPy lack it. */
static PyObject *number_of(PyObject *stream)
{
    if (!PyObject_HasAttrString(stream, "__cuda_stream__"))
        return PyLong_Check(stream)
                   ? Py_NewRef(stream)
                   : find_attribute(stream, (const char *const[]){"cuda_stream", "ptr", NULL});
    PyObject *pair = PyObject_CallMethod(stream, "__cuda_stream__", NULL);
    PyObject *number = pair ? PySequence_GetItem(pair, 1) : NULL;
    Py_XDECREF(pair);
    return number;
}

static bool read_handle(PyObject *stream, void **native)
{
    PyObject *number = number_of(stream);
    if (number && PyLong_Check(number) && !PyBool_Check(number))
        *native = PyLong_AsVoidPtr(number);
    else if (number)
        fail_on_type("adopt takes a stream of PyTorch or CuPy, or a driver's handle", stream);
    Py_XDECREF(number);
    return !PyErr_Occurred();
}

/* The same libraries run on AMD's GPUs under CUDA's names. */
static falx_device *any_gpu(void)
{
    falx_device *device = NULL;
    if (WITHOUT_GIL(falx_device_select("cuda", &device)) != FALX_OK &&
        WITHOUT_GIL(falx_device_select("hip", &device)) != FALX_OK)
        succeeded(WITHOUT_GIL(falx_device_select("cuda", &device)));
    return device;
}

/* CuPy's default stream is that of whichever device is current. */
static PyObject *current_device_of_cupy(void)
{
    PyObject *runtime = PyImport_ImportModule("cupy.cuda.runtime");
    PyObject *ordinal = runtime ? PyObject_CallMethod(runtime, "getDevice", NULL) : NULL;
    Py_XDECREF(runtime);
    return ordinal;
}

static falx_device *find_device(PyObject *stream)
{
    PyObject *said =
        find_attribute(stream, (const char *const[]){"device_index", "device_id", NULL});
    falx_device *gpu = said ? any_gpu() : NULL, *device = NULL;
    if (gpu && said != Py_None && PyLong_AsLong(said) == -1 && !PyErr_Occurred()) {
        Py_DECREF(said);
        said = current_device_of_cupy();
    }
    size_t ordinal;
    if (!gpu || PyErr_Occurred())
        device = NULL;
    else if (said == Py_None)
        device = falx_platform_get_info(falx_device_get_info(gpu)->platform)->device_count == 1 ||
                         fail(FALX_ERROR_INVALID, "the stream does not say which GPU it is of; "
                                                  "give adopt a device")
                     ? gpu
                     : NULL;
    else if (read_size(said, "the stream's device", &ordinal) &&
             !(device = device_beside(gpu, ordinal)))
        fail(FALX_ERROR_NOT_FOUND,
             "the stream is of GPU %zu, which falx does not see; check ONEAPI_DEVICE_SELECTOR",
             ordinal);
    Py_XDECREF(said);
    return device;
}

PyObject *queue_adopt(PyObject *type, PyObject *args, PyObject *keywords)
{
    (void)type;
    static char *names[] = {"stream", "device", "profiling", NULL};
    PyObject *stream, *wanted = Py_None;
    int profiling = 0;
    void *native = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|$Op:adopt", names, &stream, &wanted,
                                     &profiling) ||
        !read_handle(stream, &native))
        return NULL;
    if (wanted == Py_None && PyLong_Check(stream))
        return PyErr_Format(PyExc_TypeError, "a handle does not say which driver it is of; give "
                                             "adopt a device");
    falx_device *device = wanted == Py_None ? find_device(stream) : read_device(wanted);
    uint32_t flags = profiling ? FALX_QUEUE_PROFILING : 0;
    falx_queue *adopted = NULL;
    if (!device || !succeeded(WITHOUT_GIL(falx_queue_adopt(device, native, flags, &adopted))))
        return NULL;
    queue_object *self = wrap_queue(adopted, flags);
    if (self) {
        self->adopted = Py_NewRef(stream);
        self->stream = native;
    }
    return (PyObject *)self;
}
