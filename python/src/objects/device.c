#include "objects/devices.h"
#include "support/readers.h"

enum {
    MAX_ASPECTS = 64,
    MAX_FACTS = 128,
    MAX_PARTS = 1 << 16
};

PyTypeObject *device_type;

PyObject *wrap_device(falx_device *device)
{
    return new_wrapper(device_type, device, falx_device_get_info(device));
}

falx_backend backend_of(const falx_device *device)
{
    return falx_platform_get_info(falx_device_get_info(device)->platform)->backend;
}

falx_device *device_beside(const falx_device *device, size_t native_index)
{
    const falx_platform *platform = falx_device_get_info(device)->platform;
    falx_device *other;
    for (size_t i = 0; falx_platform_device_at_index(platform, i, &other) == FALX_OK; i++)
        if (falx_device_get_info(other)->native_index == native_index)
            return other;
    return NULL;
}

static falx_device *select_with(falx_status (*select)(const char *, falx_device **),
                                const char *selector)
{
    falx_device *device = NULL;
    return succeeded(WITHOUT_GIL(select(selector, &device))) ? device : NULL;
}

falx_device *read_device(PyObject *object)
{
    const char *selector;
    if (Py_TYPE(object) == device_type)
        return WRAPPED(object);
    if (object != Py_None && !PyUnicode_Check(object)) {
        fail_on_type("a device is a falx.Device or a selector such as 'gpu'", object);
        return NULL;
    }
    return PyArg_Parse(object, "z", &selector) ? select_with(falx_device_select, selector) : NULL;
}

bool read_aspect(PyObject *name, falx_aspect *aspect)
{
    const char *names[MAX_ASPECTS + 1] = {0}, *text;
    for (size_t i = 0; i < MAX_ASPECTS; i++)
        names[i] = falx_aspect_name((falx_aspect)i);
    int found = PyArg_Parse(name, "s", &text) ? read_choice(text, "aspect", names) : -1;
    *aspect = (falx_aspect)found;
    return found >= 0;
}

static PyObject *select_device(PyObject *module, PyObject *args, PyObject *keywords)
{
    (void)module;
    static char *names[] = {"selector", "for_local_rank", NULL};
    const char *selector = NULL;
    int spreads = 0;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|z$p:device", names, &selector, &spreads))
        return NULL;
    falx_device *device =
        select_with(spreads ? falx_device_select_for_local_rank : falx_device_select, selector);
    return device ? wrap_device(device) : NULL;
}

static PyObject *get_platform(PyObject *self, void *unused)
{
    (void)unused;
    return wrap_platform(falx_device_get_info(WRAPPED(self))->platform);
}

static PyObject *get_backend(PyObject *self, void *unused)
{
    (void)unused;
    return new_text(falx_backend_name(backend_of(WRAPPED(self))));
}

static PyObject *get_parent(PyObject *self, void *unused)
{
    (void)unused;
    falx_device *parent = falx_device_get_info(WRAPPED(self))->parent;
    return parent ? wrap_device(parent) : Py_NewRef(Py_None);
}

static PyObject *get_type(PyObject *self, void *unused)
{
    (void)unused;
    static const char *const names[] = {"cpu", "gpu", "accelerator"};
    return new_text(names[falx_device_get_info(WRAPPED(self))->type]);
}

static PyObject *get_index(PyObject *self, void *unused)
{
    (void)unused;
    size_t index;
    return succeeded(falx_device_index_within_platform(WRAPPED(self), &index))
               ? PyLong_FromSize_t(index)
               : NULL;
}

static PyObject *get_sub_group_sizes(PyObject *self, void *unused)
{
    (void)unused;
    const falx_device_info *info = falx_device_get_info(WRAPPED(self));
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < info->sub_group_size_count; i++)
        if (!append_new(list, PyLong_FromSize_t(info->sub_group_sizes[i])))
            Py_CLEAR(list);
    return list;
}

static PyObject *query(PyObject *self, PyObject *name)
{
    const char *names[MAX_FACTS + 1] = {0}, *text;
    for (size_t i = 0; i < MAX_FACTS; i++)
        names[i] = falx_fact_name((falx_fact)i);
    int fact = PyArg_Parse(name, "s", &text) ? read_choice(text, "fact", names) : -1;
    uint64_t value = 0;
    if (fact < 0 ||
        !succeeded(WITHOUT_GIL(falx_device_query(WRAPPED(self), (falx_fact)fact, &value))))
        return NULL;
    return PyLong_FromSize_t(value);
}

static PyObject *free_memory(PyObject *self, PyObject *unused)
{
    (void)unused;
    uint64_t bytes = 0;
    return succeeded(WITHOUT_GIL(falx_device_free_memory(WRAPPED(self), &bytes)))
               ? PyLong_FromSize_t(bytes)
               : NULL;
}

static PyObject *has(PyObject *self, PyObject *name)
{
    falx_aspect aspect;
    return read_aspect(name, &aspect) ? PyBool_FromLong(falx_device_has(WRAPPED(self), aspect))
                                      : NULL;
}

static PyObject *partition(PyObject *self, PyObject *number)
{
    size_t count;
    if (!read_size(number, "the count", &count))
        return NULL;
    /* The library refuses a count beyond its compute units, and then writes nothing. */
    falx_device **parts = PyMem_New(falx_device *, count < MAX_PARTS ? count : MAX_PARTS);
    if (!parts)
        return PyErr_NoMemory();
    PyObject *list = succeeded(WITHOUT_GIL(falx_device_partition(WRAPPED(self), count, parts)))
                         ? PyList_New(0)
                         : NULL;
    for (size_t i = 0; list && i < count; i++)
        if (!append_new(list, wrap_device(parts[i])))
            Py_CLEAR(list);
    PyMem_Free((void *)parts);
    return list;
}

static PyObject *describe(PyObject *self)
{
    const falx_device_info *info = falx_device_get_info(WRAPPED(self));
    return PyUnicode_FromFormat("<falx.Device %s: %s>", info->selector, info->name);
}

static PyGetSetDef attributes[] = {
    {"platform", get_platform},
    {"backend", get_backend},
    {"parent", get_parent},
    {"type", get_type},
    {"index", get_index, NULL, "Its position in its platform. A sub-device has none."},
    FIELD(falx_device_info, selector, get_text),
    FIELD(falx_device_info, name, get_text),
    FIELD(falx_device_info, vendor, get_text),
    FIELD(falx_device_info, driver_version, get_text),
    FIELD(falx_device_info, architecture, get_text),
    FIELD(falx_device_info, native_index, get_size),
    FIELD(falx_device_info, num_compute_units, get_size),
    FIELD(falx_device_info, compute_unit_name, get_text),
    FIELD(falx_device_info, max_work_group_size, get_size),
    FIELD(falx_device_info, max_work_item_sizes, get_three_sizes),
    FIELD(falx_device_info, global_mem_size, get_size),
    FIELD(falx_device_info, local_mem_size, get_size),
    FIELD(falx_device_info, timer_resolution_ns, get_real),
    FIELD(falx_device_info, uuid, get_text),
    FIELD(falx_device_info, pci_address, get_text),
    {"sub_group_sizes", get_sub_group_sizes},
    FIELD(falx_device_info, default_sub_group_size, get_size),
    FIELD(falx_device_info, extensions, get_text),
    FIELD(falx_device_info, profile, get_text),
    {0},
};

static PyMethodDef methods[] = {
    METHOD("has", has, METH_O,
           "has($self, aspect, /)\n--\n\nWhether it has an aspect, such as 'fp64'."),
    METHOD("query", query, METH_O,
           "query($self, fact, /)\n--\n\nWhat its driver tells of a fact, such as 'clock_mhz'."),
    METHOD("free_memory", free_memory, METH_NOARGS,
           "free_memory($self)\n--\n\nThe bytes that no process uses now."),
    METHOD("partition", partition, METH_O,
           "partition($self, count, /)\n--\n\nSplits it into that many disjoint sub-devices."),
    {0},
};

static PyMethodDef functions[] = {
    METHOD("device", select_device, WITH_KEYWORDS,
           "device(selector=None, *, for_local_rank=False)\n--\n\n"
           "The best device that a selector such as 'gpu' or 'cuda:1' matches. for_local_rank\n"
           "spreads the processes of an MPI, Slurm or torchrun job over the matching devices."),
    {0},
};

bool add_devices(PyObject *module)
{
    const PyType_Slot slots[] = {{Py_tp_doc, "A CPU, a GPU or a part of one."},
                                 {Py_tp_repr, describe},
                                 {Py_tp_getset, attributes},
                                 {Py_tp_methods, methods},
                                 WRAPPER_SLOTS,
                                 {0}};
    device_type = add_type(module, "falx.Device", sizeof(wrapper), slots);
    return device_type && PyModule_AddFunctions(module, functions) == 0;
}
