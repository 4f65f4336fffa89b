#include "objects/devices.h"
#include "support/readers.h"

static PyTypeObject *platform_type;

PyObject *wrap_platform(falx_platform *platform)
{
    return new_wrapper(platform_type, platform, falx_platform_get_info(platform));
}

static PyObject *device_at(falx_platform *platform, size_t index)
{
    falx_device *device;
    return succeeded(falx_platform_device_at_index(platform, index, &device)) ? wrap_device(device)
                                                                              : NULL;
}

static bool append_devices(PyObject *list, falx_platform *platform)
{
    for (size_t i = 0; i < falx_platform_get_info(platform)->device_count; i++)
        if (!append_new(list, device_at(platform, i)))
            return false;
    return true;
}

static bool append_platform(PyObject *list, falx_platform *platform)
{
    return append_new(list, wrap_platform(platform));
}

static PyObject *list_all(bool (*append)(PyObject *list, falx_platform *platform))
{
    size_t count = 0;
    PyObject *list = succeeded(WITHOUT_GIL(falx_platform_count(&count))) ? PyList_New(0) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        falx_platform *platform;
        if (!succeeded(falx_platform_at(i, &platform)) || !append(list, platform))
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *list_platforms(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return list_all(append_platform);
}

static PyObject *list_devices(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return list_all(append_devices);
}

static PyObject *get_devices(PyObject *self, void *unused)
{
    (void)unused;
    PyObject *list = PyList_New(0);
    if (list && !append_devices(list, WRAPPED(self)))
        Py_CLEAR(list);
    return list;
}

static PyObject *get_backend(PyObject *self, void *unused)
{
    (void)unused;
    return new_text(falx_backend_name(falx_platform_get_info(WRAPPED(self))->backend));
}

static PyObject *get_default_context(PyObject *self, void *unused)
{
    (void)unused;
    falx_context *context;
    return succeeded(falx_platform_default_context(WRAPPED(self), &context)) ? wrap_context(context)
                                                                             : NULL;
}

static PyObject *device_at_index(PyObject *self, PyObject *number)
{
    size_t index;
    return read_size(number, "the index", &index) ? device_at(WRAPPED(self), index) : NULL;
}

static PyObject *has(PyObject *self, PyObject *name)
{
    falx_aspect aspect;
    return read_aspect(name, &aspect) ? PyBool_FromLong(falx_platform_has(WRAPPED(self), aspect))
                                      : NULL;
}

static PyObject *describe(PyObject *self)
{
    const falx_platform_info *info = falx_platform_get_info(WRAPPED(self));
    return PyUnicode_FromFormat("<falx.Platform %s: %s>", falx_backend_name(info->backend),
                                info->name);
}

static PyGetSetDef attributes[] = {
    FIELD(falx_platform_info, name, get_text),
    FIELD(falx_platform_info, vendor, get_text),
    FIELD(falx_platform_info, version, get_text),
    {"backend", get_backend},
    {"devices", get_devices},
    {"default_context", get_default_context},
    {0},
};

static PyMethodDef methods[] = {
    METHOD("device_at_index", device_at_index, METH_O,
           "device_at_index($self, index, /)\n--\n\nThe inverse of Device.index."),
    METHOD("has", has, METH_O,
           "has($self, aspect, /)\n--\n\nWhether all of its devices have the aspect."),
    {0},
};

static PyMethodDef functions[] = {
    METHOD("platforms", list_platforms, METH_NOARGS,
           "platforms()\n--\n\nThose with a visible device. This loads every driver."),
    METHOD("devices", list_devices, METH_NOARGS,
           "devices()\n--\n\nThe visible devices of all platforms. This loads every driver."),
    {0},
};

bool add_platforms(PyObject *module)
{
    const PyType_Slot slots[] = {{Py_tp_doc, "The devices of one driver."},
                                 {Py_tp_repr, describe},
                                 {Py_tp_getset, attributes},
                                 {Py_tp_methods, methods},
                                 WRAPPER_SLOTS,
                                 {0}};
    platform_type = add_type(module, "falx.Platform", sizeof(wrapper), slots);
    return platform_type && PyModule_AddFunctions(module, functions) == 0;
}
