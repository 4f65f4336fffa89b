#include "objects/programs.h"
#include "objects/queue.h"
#include "support/readers.h"

PyTypeObject *kernel_type;
static PyTypeObject *param_type;

static PyObject *describe_param(const falx_param_info *param)
{
    static const char *const kinds[] = {"unknown", "value", "pointer", "local"};
    return new_named_tuple(param_type,
                           Py_BuildValue("NNskN", new_text(param->name), new_text(param->type),
                                         kinds[param->kind], param->bytes,
                                         PyBool_FromLong(param->read_only)));
}

static PyObject *get_params(PyObject *self, void *unused)
{
    (void)unused;
    const falx_kernel_info *info = falx_kernel_get_info(WRAPPED(self));
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < info->param_count; i++)
        if (!append_new(list, describe_param(info->params[i])))
            Py_CLEAR(list);
    return list;
}

static PyObject *get_required_local_size(PyObject *self, void *offset)
{
    return falx_kernel_get_info(WRAPPED(self))->required_local[0] ? get_three_sizes(self, offset)
                                                                  : Py_NewRef(Py_None);
}

static PyObject *max_resident_groups(PyObject *self, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"queue", "group_size", "local_bytes", NULL};
    queue_object *queue;
    PyObject *size, *bytes = NULL;
    size_t group_size, local_bytes = 0, groups = 0;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O!O|O:max_resident_groups", names, queue_type,
                                     &queue, &size, &bytes) ||
        !read_size(size, "group_size", &group_size) ||
        (bytes && !read_size(bytes, "local_bytes", &local_bytes)) ||
        !succeeded(WITHOUT_GIL(falx_kernel_max_resident_groups(WRAPPED(self), queue->wrapped,
                                                               group_size, local_bytes, &groups))))
        return NULL;
    return PyLong_FromSize_t(groups);
}

static PyObject *get_fact(PyObject *self, void *fact)
{
    uint64_t value = 0;
    falx_status status =
        WITHOUT_GIL(falx_kernel_query(WRAPPED(self), *(falx_kernel_fact *)fact, &value));
    if (status == FALX_ERROR_FEATURE_NOT_SUPPORTED)
        return Py_NewRef(Py_None);
    return succeeded(status) ? PyLong_FromUnsignedLongLong(value) : NULL;
}

static PyObject *describe(PyObject *self)
{
    return PyUnicode_FromFormat("<falx.Kernel %s>", falx_kernel_get_info(WRAPPED(self))->name);
}

static PyGetSetDef attributes[] = {
    FIELD(falx_kernel_info, name, get_text),
    FIELD(falx_kernel_info, max_work_group_size, get_size),
    FIELD(falx_kernel_info, local_mem_size, get_size),
    FIELD(falx_kernel_info, sub_group_size, get_size),
    NAMED_FIELD("required_local_size", falx_kernel_info, required_local, get_required_local_size),
    {"params", get_params},
    {"registers", get_fact, NULL, "Of a work-item; None if the driver does not tell.",
     &(falx_kernel_fact){FALX_KERNEL_REGISTERS}},
    {"spill_bytes", get_fact, NULL, "What a work-item keeps outside its registers, or None.",
     &(falx_kernel_fact){FALX_KERNEL_SPILL_BYTES}},
    {0},
};

static PyMethodDef methods[] = {
    METHOD("max_resident_groups", max_resident_groups, WITH_KEYWORDS,
           "max_resident_groups($self, queue, group_size, local_bytes=0)\n--\n\n"
           "How many work-groups of that size run at once."),
    {0},
};

bool add_kernels(PyObject *module)
{
    static PyStructSequence_Field fields[] = {{"name"},   {"type"},      {"kind"},
                                              {"nbytes"}, {"read_only"}, {0}};
    static PyStructSequence_Desc param = {
        "falx.Param", "A kernel's parameter, as far as its program says.", fields, 5};
    const PyType_Slot slots[] = {{Py_tp_doc, "What Queue.launch runs. It keeps its program alive."},
                                 {Py_tp_repr, describe},
                                 {Py_tp_getset, attributes},
                                 {Py_tp_methods, methods},
                                 WRAPPER_SLOTS,
                                 {0}};
    return (kernel_type = add_type(module, "falx.Kernel", sizeof(wrapper), slots)) &&
           (param_type = add_named_tuple_type(module, &param));
}
