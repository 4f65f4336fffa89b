/* An exception class for each status. */
#include "support/errors.h"

#include <stdarg.h>
#include <string.h>

/* That of FALX_OK is their base. */
static PyObject *classes[FALX_ERROR_CHECK + 1];

bool add_errors(PyObject *module)
{
    const struct {
        const char *name;
        PyObject *also;
        const char *doc;
    } kinds[COUNT(classes)] = {
        [FALX_OK] = {"falx.Error", NULL, "The base of falx's exceptions."},
        [FALX_ERROR_INVALID] = {"falx.InvalidError", PyExc_ValueError, "The call makes no sense."},
        [FALX_ERROR_FEATURE_NOT_SUPPORTED] = {"falx.NotSupportedError", NULL,
                                              "The device cannot do this."},
        [FALX_ERROR_NOT_FOUND] = {"falx.NotFoundError", PyExc_LookupError,
                                  "There is no such device, kernel or file."},
        [FALX_ERROR_OUT_OF_MEMORY] = {"falx.OutOfMemoryError", PyExc_MemoryError,
                                      "The device or the host is out of memory."},
        [FALX_ERROR_BUILD] = {"falx.BuildError", NULL, "The message is the compiler's log."},
        [FALX_ERROR_KERNEL_ARGUMENT] = {"falx.ArgumentError", PyExc_TypeError,
                                        "The argument that the message names does not fit."},
        [FALX_ERROR_ND_RANGE] = {"falx.RangeError", PyExc_ValueError,
                                 "The global or local size does not run on the device."},
        [FALX_ERROR_TIMEOUT] = {"falx.WaitTimeoutError", PyExc_TimeoutError,
                                "The work goes on, and can be waited for again."},
        [FALX_ERROR_DEVICE_LOST] = {"falx.DeviceLostError", NULL,
                                    "A device faulted; only a new process can use it again."},
        [FALX_ERROR_DRIVER] = {"falx.DriverError", NULL, "A vendor's driver failed."},
        [FALX_ERROR_IO] = {"falx.FileError", PyExc_OSError, "A file cannot be read or written."},
        [FALX_ERROR_KERNEL_NOT_SUPPORTED] = {"falx.KernelNotSupportedError", NULL,
                                             "The kernel needs what the device lacks."},
        [FALX_ERROR_CHECK] = {"falx.CheckError", NULL, "With FALX_CHECK set, a kernel has a bug."},
    };
    for (size_t i = 0; i < COUNT(kinds); i++) {
        if (!kinds[i].name)
            continue;
        PyObject *bases =
            i == FALX_OK ? Py_NewRef(PyExc_Exception)
                         : PyTuple_Pack(kinds[i].also ? 2 : 1, classes[FALX_OK], kinds[i].also);
        classes[i] =
            bases ? PyErr_NewExceptionWithDoc(kinds[i].name, kinds[i].doc, bases, NULL) : NULL;
        Py_XDECREF(bases);
        if (PyModule_AddObjectRef(module, strchr(kinds[i].name, '.') + 1, classes[i]) != 0)
            return false;
    }
    return true;
}

PyObject *error_of(falx_status status)
{
    return (size_t)status < COUNT(classes) && classes[status] ? classes[status] : classes[FALX_OK];
}

bool succeeded(falx_status status)
{
    return status == FALX_OK || fail(status, "%s", falx_last_error());
}

bool fail(falx_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    PyErr_FormatV(error_of(status), format, args);
    va_end(args);
    return false;
}

bool fail_on_type(const char *wanted, PyObject *object)
{
    PyObject *name = PyType_GetName(Py_TYPE(object));
    if (name)
        PyErr_Format(PyExc_TypeError, "%s, not %U", wanted, name);
    Py_XDECREF(name);
    return false;
}

PyObject *take_exception(void)
{
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback)
        PyException_SetTraceback(exception, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return exception;
}

void blame(const char *format, ...)
{
    PyObject *argument_error = classes[FALX_ERROR_KERNEL_ARGUMENT];
    bool is_own = PyErr_ExceptionMatches(argument_error);
    if (!PyErr_ExceptionMatches(PyExc_Exception) || PyErr_ExceptionMatches(PyExc_MemoryError) ||
        (!is_own && PyErr_ExceptionMatches(classes[FALX_OK])))
        return;
    PyObject *cause = take_exception();
    va_list args;
    va_start(args, format);
    PyObject *name = PyUnicode_FromFormatV(format, args);
    va_end(args);
    PyObject *named = name ? PyObject_CallFunction(argument_error, "N",
                                                   PyUnicode_FromFormat("%U: %S", name, cause))
                           : NULL;
    if (named && !is_own)
        PyException_SetCause(named, Py_NewRef(cause));
    if (named)
        PyErr_SetObject(argument_error, named);
    Py_XDECREF(named);
    Py_XDECREF(name);
    Py_DECREF(cause);
}
