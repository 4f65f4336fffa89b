/* An array is made on a queue's helper, so that no earlier command holds that up. */
#include "methods/new_array.h"
#include "arrays/open.h"
#include "arrays/records.h"
#include "commands/commands.h"
#include "commands/pending.h"
#include "commands/wait.h"
#include "objects/pool.h"
#include "support/readers.h"

static bool set_layout(array_object *self, const view *like, PyObject *record, bool is_dense)
{
    size_t dims = self->dims = like->dims;
    self->element = record ? NULL : like->element;
    self->record = Py_XNewRef(record);
    self->format =
        record ? PyBytes_AsString(PyTuple_GetItem(record, RECORD_FORMAT)) : like->element->format;
    self->item_bytes = like->item_bytes;
    self->bytes = like->bytes;
    self->is_contiguous = is_dense || like->is_contiguous;
    if (!(self->extents = PyMem_New(int64_t, 3 * dims)))
        return PyErr_NoMemory();
    self->shape = PyTuple_New((Py_ssize_t)dims);
    for (size_t d = dims, stride = 1; self->shape && d-- > 0; stride *= like->shape[d]) {
        self->extents[d] = (int64_t)like->shape[d];
        int64_t item = (int64_t)like->item_bytes;
        int64_t step = self->is_contiguous || item == 0 ? (int64_t)stride : like->strides[d] / item;
        self->extents[dims + d] = step;
        self->extents[2 * dims + d] = step * item;
        PyObject *extent = PyLong_FromSize_t(like->shape[d]);
        if (!extent || PyTuple_SetItem(self->shape, (Py_ssize_t)d, extent) != 0)
            return false;
    }
    return self->shape != NULL;
}

static bool find_room(array_object *self, falx_context *context)
{
    falx_status status =
        WITHOUT_GIL(falx_malloc(context, self->device, self->kind, self->bytes, &self->data));
    if (status != FALX_ERROR_OUT_OF_MEMORY)
        return succeeded(status);
    /* Arrays that only ended commands hold may be what fills the device. */
    release_all_ended();
    return succeeded(
        WITHOUT_GIL(falx_malloc(context, self->device, self->kind, self->bytes, &self->data)));
}

/* It has no memory yet. `record` is NULL for numbers. */
static array_object *describe(PyObject *queue, const view *like, PyObject *record,
                              falx_memory_kind kind)
{
    queue_object *helper = helper_of((queue_object *)queue);
    array_object *self = helper ? new_object(array_type) : NULL;
    if (!self)
        return NULL;
    self->helper = Py_NewRef((PyObject *)helper);
    self->device = helper->device;
    self->kind = kind;
    if (!set_layout(self, like, record, true))
        Py_CLEAR(self);
    return self;
}

/* Takes over the array, which may be NULL. */
static array_object *allocate(PyObject *queue, array_object *self)
{
    release_ended((queue_object *)queue);
    if (self && !find_room(self, ((queue_object *)queue)->context))
        Py_CLEAR(self);
    return self;
}

PyObject *new_view_of(array_object *array, const view *part)
{
    array_object *self = new_object(array_type);
    if (!self)
        return NULL;
    self->helper = Py_NewRef(array->helper);
    self->base = Py_NewRef((PyObject *)owner_of(array));
    self->device = array->device;
    self->kind = array->kind;
    self->data = part->data;
    if (!set_layout(self, part, array->record, false))
        Py_CLEAR(self);
    return (PyObject *)self;
}

/* False, with no exception, if it is not one of falx's own names. */
static bool read_name(PyObject *name, view *like)
{
    const char *text = PyUnicode_Check(name) ? PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
    PyErr_Clear();
    like->element = text ? element_of_name(text) : NULL;
    like->item_bytes = like->element ? like->element->bytes : 0;
    return like->element != NULL;
}

/* A vector adds a dimension to the shape. `*record` gets a reference, unless these are numbers. */
static bool read_dtype(PyObject *dtype, view *like, PyObject **record)
{
    if (read_name(dtype, like))
        return true;
    PyObject *module = PyImport_ImportModule("falx._dtypes"), *elements, *shape;
    PyObject *parsed = module ? PyObject_CallMethod(module, "parse", "(O)", dtype) : NULL;
    size_t more = 0;
    bool ok = parsed && PyArg_ParseTuple(parsed, "OO", &elements, &shape) &&
              read_sizes(shape, "the type", MAX_DIMS - like->dims, like->shape + like->dims, &more);
    if (ok && !read_name(elements, like)) {
        *record = Py_NewRef(elements);
        ok = read_size(PyTuple_GetItem(elements, RECORD_ITEMSIZE), "a record's size",
                       &like->item_bytes);
    }
    like->dims += more;
    Py_XDECREF(parsed);
    Py_XDECREF(module);
    return ok;
}

/* `dtype` may be NULL. */
static array_object *describe_as(PyObject *queue, PyObject *shape, PyObject *dtype,
                                 falx_memory_kind kind)
{
    PyObject *record = NULL;
    view like = {.element = element_of_scalar(FALX_SCALAR_F32), .item_bytes = sizeof(float)};
    bool ok = read_sizes(shape, "the shape", MAX_DIMS, like.shape, &like.dims) &&
              (!dtype || read_dtype(dtype, &like, &record)) && measure_view(&like, NULL, 0);
    array_object *self = ok ? describe(queue, &like, record, kind) : NULL;
    Py_XDECREF(record);
    return self;
}

static array_object *allocate_for_call(PyObject *queue, PyObject *args, PyObject *keywords,
                                       const char *format)
{
    static char *names[] = {"shape", "dtype", "memory", NULL};
    PyObject *shape, *dtype = NULL;
    const char *memory = NULL;
    falx_memory_kind kind;
    return PyArg_ParseTupleAndKeywords(args, keywords, format, names, &shape, &dtype, &memory) &&
                   read_memory_kind(memory, &kind)
               ? allocate(queue, describe_as(queue, shape, dtype, kind))
               : NULL;
}

PyObject *queue_malloc(PyObject *queue, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"shape", "dtype", "pool", "after", "signal", NULL};
    PyObject *shape, *dtype = NULL, *given = Py_None, *after = NULL, *signal = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|O$OOO:malloc", names, &shape, &dtype,
                                     &given, &after, &signal) ||
        (given != Py_None && Py_TYPE(given) != pool_type &&
         !fail_on_type("'pool' is a falx.Pool", given)))
        return NULL;
    const pool_object *pool = given == Py_None ? NULL : (pool_object *)given;
    array_object *self = describe_as(queue, shape, dtype, pool ? pool->kind : FALX_MEMORY_DEVICE);
    if (self && !allocate_in_order(queue, self, pool ? pool->wrapped : NULL, after, signal))
        Py_CLEAR(self);
    return (PyObject *)self;
}

/* Takes over the result of the command that gives the array its contents. */
static PyObject *once_filled(array_object *self, PyObject *result)
{
    Py_XDECREF(result);
    if (!result || !wait_for_queue((queue_object *)self->helper, NULL))
        Py_CLEAR(self);
    return (PyObject *)self;
}

PyObject *queue_empty(PyObject *queue, PyObject *args, PyObject *keywords)
{
    return (PyObject *)allocate_for_call(queue, args, keywords, "O|O$s:empty");
}

PyObject *queue_zeros(PyObject *queue, PyObject *args, PyObject *keywords)
{
    array_object *self = allocate_for_call(queue, args, keywords, "O|O$s:zeros");
    if (!self)
        return NULL;
    PyObject *zero = PyObject_CallFunction((PyObject *)&PyBytes_Type, "k", self->item_bytes);
    PyObject *result = zero ? fill_array(self->helper, (PyObject *)self, zero, NULL, NULL) : NULL;
    Py_XDECREF(zero);
    return once_filled(self, result);
}

/* `*record` gets a reference if the source has records. */
static bool read_source(PyObject *source, view *like, PyObject **record)
{
    hold held;
    if (!open_view(source, true, like, &held))
        return false;
    release_hold(&held);
    if (like->has_records)
        return (*record = ask_records("records_of", source, NULL)) != NULL;
    return like->element || fail(FALX_ERROR_KERNEL_ARGUMENT,
                                 "its elements are no plain numbers or records; view it as uint8");
}

PyObject *copy_of_array(PyObject *queue, PyObject *source, falx_memory_kind kind)
{
    view like;
    PyObject *record = NULL;
    if (!read_source(source, &like, &record)) {
        blame("the source");
        return NULL;
    }
    array_object *self = allocate(queue, describe(queue, &like, record, kind));
    Py_XDECREF(record);
    if (!self)
        return NULL;
    return once_filled(self, await_users(source)
                                 ? copy_array(self->helper, (PyObject *)self, source, NULL, NULL)
                                 : NULL);
}

/* A copy is made anyway, so big-endian numbers are converted on the way. */
static PyObject *in_host_order(PyObject *source)
{
    Py_buffer buffer;
    if (Py_TYPE(source) == array_type || !PyObject_CheckBuffer(source))
        return Py_NewRef(source);
    if (PyObject_GetBuffer(source, &buffer, PyBUF_FULL_RO) != 0) {
        PyErr_Clear();
        return Py_NewRef(source);
    }
    bool is_big_endian = buffer.format && format_is_big_endian(buffer.format);
    PyBuffer_Release(&buffer);
    return is_big_endian ? ask_records("in_host_order", source, NULL) : Py_NewRef(source);
}

PyObject *queue_array(PyObject *queue, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"source", "memory", NULL};
    PyObject *source;
    const char *memory = NULL;
    falx_memory_kind kind;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|$s:array", names, &source, &memory) ||
        !read_memory_kind(memory, &kind))
        return NULL;
    PyObject *ordered = in_host_order(source);
    PyObject *copy = ordered ? copy_of_array(queue, ordered, kind) : NULL;
    Py_XDECREF(ordered);
    return copy;
}
