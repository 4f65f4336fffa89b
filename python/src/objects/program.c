#include "objects/programs.h"
#include "objects/queue.h"
#include "support/readers.h"

static PyTypeObject *program_type;

static bool open_file(const queue_object *queue, PyObject *path, const char *options,
                      falx_program **program)
{
    PyObject *encoded;
    if (!PyUnicode_FSConverter(path, &encoded))
        return false;
    const char *text = PyBytes_AsString(encoded);
    bool ok = succeeded(
        WITHOUT_GIL(falx_program_open(queue->context, queue->device, text, options, program)));
    Py_DECREF(encoded);
    return ok;
}

static bool load_image(const queue_object *queue, PyObject *image, falx_program **program)
{
    Py_buffer bytes;
    if (PyObject_GetBuffer(image, &bytes, PyBUF_SIMPLE) != 0)
        return false;
    bool ok = succeeded(WITHOUT_GIL(
        falx_program_load(queue->context, queue->device, bytes.buf, (size_t)bytes.len, program)));
    PyBuffer_Release(&bytes);
    return ok;
}

static bool build_source(const queue_object *queue, const char *source, const char *language,
                         const char *options, falx_program **program)
{
    static const char *const languages[] = {"opencl", "cuda", "hip", NULL};
    int chosen = language ? read_choice(language, "language", languages) : FALX_LANGUAGE_OPENCL_C;
    return chosen >= 0 &&
           succeeded(WITHOUT_GIL(falx_program_build(
               queue->context, queue->device, (falx_language)chosen, source, options, program)));
}

PyObject *queue_program(PyObject *object, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"path", "source", "image", "language", "options", NULL};
    const queue_object *queue = (queue_object *)object;
    PyObject *path = Py_None, *image = Py_None;
    const char *source = NULL, *language = NULL, *options = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$OzOzz:program", names, &path, &source,
                                     &image, &language, &options))
        return NULL;
    if ((path != Py_None) + (source != NULL) + (image != Py_None) != 1)
        return PyErr_Format(PyExc_TypeError, "program() takes one of path, source and image");
    if ((language && !source) || (options && image != Py_None))
        return PyErr_Format(PyExc_TypeError,
                            "program() takes a language only with source, and no options with an "
                            "image; a file's ending gives its language");
    falx_program *program = NULL;
    bool ok = source            ? build_source(queue, source, language, options, &program)
              : path != Py_None ? open_file(queue, path, options, &program)
                                : load_image(queue, image, &program);
    PyObject *self = ok ? new_wrapper(program_type, program, NULL) : NULL;
    if (!self)
        falx_program_release(program);
    return self;
}

static PyObject *get_kernel(PyObject *self, PyObject *key)
{
    const char *name;
    falx_kernel *kernel = NULL;
    if (!PyArg_Parse(key, "s;a kernel is found by its name", &name) ||
        !succeeded(WITHOUT_GIL(falx_program_get_kernel(WRAPPED(self), name, &kernel))))
        return NULL;
    PyObject *found = new_wrapper(kernel_type, kernel, falx_kernel_get_info(kernel));
    if (found)
        ((wrapper *)found)->owner = Py_NewRef(self);
    return found;
}

static Py_ssize_t count_kernels(PyObject *self)
{
    size_t count = 0;
    while (falx_program_kernel_at(WRAPPED(self), count))
        count++;
    return (Py_ssize_t)count;
}

static PyObject *iterate(PyObject *self)
{
    PyObject *names = PyList_New(0);
    const falx_kernel *kernel;
    for (size_t i = 0; names && (kernel = falx_program_kernel_at(WRAPPED(self), i)); i++)
        if (!append_new(names, new_text(falx_kernel_get_info(kernel)->name)))
            Py_CLEAR(names);
    PyObject *iterator = names ? PyObject_GetIter(names) : NULL;
    Py_XDECREF(names);
    return iterator;
}

static PyObject *get_build_log(PyObject *self, void *unused)
{
    (void)unused;
    return new_text(falx_program_build_log(WRAPPED(self)));
}

static PyGetSetDef attributes[] = {
    {"build_log", get_build_log, NULL, "What the compiler said, such as its warnings."},
    {0},
};

static void release(PyObject *self)
{
    falx_program_release(WRAPPED(self));
}

static void destroy(PyObject *self)
{
    destroy_object(self, release);
}

bool add_programs(PyObject *module)
{
    const PyType_Slot slots[] = {
        {Py_tp_doc, "Kernels for one device, by name. Iterating gives the names."},
        {Py_tp_dealloc, destroy},
        {Py_tp_getset, attributes},
        {Py_tp_iter, iterate},
        {Py_mp_subscript, get_kernel},
        {Py_mp_length, count_kernels},
        WRAPPER_SLOTS,
        {0}};
    return (program_type = add_type(module, "falx.Program", sizeof(wrapper), slots)) != NULL;
}
