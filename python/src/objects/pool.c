#include "objects/pool.h"
#include "objects/devices.h"
#include "objects/queue.h"
#include "support/readers.h"

PyTypeObject *pool_type;
const char *const memory_names[] = {"device", "host", "shared", NULL};

bool read_memory_kind(const char *name, falx_memory_kind *kind)
{
    int found = name ? read_choice(name, "kind of memory", memory_names) : FALX_MEMORY_DEVICE;
    *kind = (falx_memory_kind)found;
    return found >= 0;
}

static pool_object *new_pool(const queue_object *queue, const char *memory)
{
    pool_object *self = new_object(pool_type);
    if (!self)
        return NULL;
    self->device = queue->device;
    if (!read_memory_kind(memory, &self->kind))
        Py_CLEAR(self);
    return self;
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    (void)type;
    static char *names[] = {"queue", "memory", "max_bytes", NULL};
    queue_object *queue;
    const char *memory = NULL;
    PyObject *most = Py_None;
    size_t max_bytes = 0;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O!|$sO:Pool", names, queue_type, &queue,
                                     &memory, &most) ||
        (most != Py_None && !read_size(most, "max_bytes", &max_bytes)))
        return NULL;
    if (most != Py_None && max_bytes == 0)
        return PyErr_Format(error_of(FALX_ERROR_INVALID), "max_bytes is None or above 0");
    pool_object *self = new_pool(queue, memory);
    if (self && !succeeded(falx_pool_create(queue->context, queue->device, self->kind, 0, max_bytes,
                                            &self->wrapped)))
        Py_CLEAR(self);
    return (PyObject *)self;
}

PyObject *queue_default_pool(PyObject *object, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"memory", NULL};
    const queue_object *queue = (queue_object *)object;
    const char *memory = NULL;
    pool_object *self =
        PyArg_ParseTupleAndKeywords(args, keywords, "|s:default_pool", names, &memory)
            ? new_pool(queue, memory)
            : NULL;
    if (self && !succeeded(falx_context_default_pool(queue->context, queue->device, self->kind,
                                                     &self->wrapped)))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void release(PyObject *self)
{
    falx_pool_release(((pool_object *)self)->wrapped);
}

static void destroy(PyObject *self)
{
    destroy_object(self, release);
}

static PyObject *trim(pool_object *self, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"keep_bytes", NULL};
    PyObject *keep = NULL;
    size_t bytes = 0;
    return PyArg_ParseTupleAndKeywords(args, keywords, "|O:trim", names, &keep) &&
                   (!keep || read_size(keep, "keep_bytes", &bytes)) &&
                   succeeded(WITHOUT_GIL(falx_pool_trim(self->wrapped, bytes)))
               ? Py_NewRef(Py_None)
               : NULL;
}

static PyObject *get_fact(PyObject *self, void *fact)
{
    size_t value;
    return succeeded(
               falx_pool_query(((pool_object *)self)->wrapped, *(falx_pool_fact *)fact, &value))
               ? PyLong_FromSize_t(value)
               : NULL;
}

static PyObject *get_device(PyObject *self, void *unused)
{
    (void)unused;
    return wrap_device(((pool_object *)self)->device);
}

static PyObject *get_memory(PyObject *self, void *unused)
{
    (void)unused;
    return new_text(memory_names[((pool_object *)self)->kind]);
}

static PyMemberDef members[] = {LAST_MEMBERS};

static PyGetSetDef attributes[] = {
    {"device", get_device},
    {"memory", get_memory, NULL, "'device', 'host' or 'shared'."},
    {"used_bytes", get_fact, NULL, "What its arrays have now.",
     &(falx_pool_fact){FALX_POOL_USED_BYTES}},
    {"reserved_bytes", get_fact, NULL, "What it has taken from the driver.",
     &(falx_pool_fact){FALX_POOL_RESERVED_BYTES}},
    {0},
};

static PyMethodDef methods[] = {
    METHOD("trim", trim, WITH_KEYWORDS,
           "trim($self, keep_bytes=0)\n--\n\nGives the driver what no array has. It may wait."),
    {0},
};

bool add_pools(PyObject *module)
{
    const PyType_Slot slots[] = {
        {Py_tp_doc, "Pool(queue, *, memory='device', max_bytes=None)\n--\n\n"
                    "Keeps freed memory for Queue.malloc, in that queue's context and device."},
        {Py_tp_new, create},
        {Py_tp_dealloc, destroy},
        {Py_tp_members, members},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {0}};
    return (pool_type = add_type(module, "falx.Pool", sizeof(pool_object), slots)) != NULL;
}
