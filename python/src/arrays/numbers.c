#include "arrays/numbers.h"

enum {
    MAX_REAL_TYPES = 64
};

/* A failed lookup is slow, so the types that have no __complex__ are kept. */
static PyObject *real_types;

bool prepare_numbers(void)
{
    return (real_types = PySet_New(NULL)) != NULL;
}

bool may_be_complex(PyObject *number)
{
    PyObject *type = (PyObject *)Py_TYPE(number);
    if (PyFloat_CheckExact(number) || PyLong_Check(number) || PySet_Contains(real_types, type) > 0)
        return false;
    PyErr_Clear();
    if (PyObject_HasAttrString(type, "__complex__"))
        return true;
    if (PySet_Size(real_types) >= MAX_REAL_TYPES)
        PySet_Clear(real_types);
    if (PySet_Add(real_types, type) != 0)
        PyErr_Clear();
    return false;
}

static bool read_complex(PyObject *number, double *real, double *imaginary)
{
    *imaginary = 0;
    if (!may_be_complex(number)) {
        *real = PyFloat_AsDouble(number);
        return *real != -1 || !PyErr_Occurred();
    }
    PyObject *whole = PyObject_CallFunctionObjArgs((PyObject *)&PyComplex_Type, number, NULL);
    if (!whole)
        return false;
    *real = PyComplex_RealAsDouble(whole);
    *imaginary = PyComplex_ImagAsDouble(whole);
    Py_DECREF(whole);
    return true;
}

bool read_real(PyObject *number, double *real)
{
    double imaginary;
    return read_complex(number, real, &imaginary) &&
           (imaginary == 0 ||
            fail(FALX_ERROR_KERNEL_ARGUMENT,
                 "%R is complex, where a real number is needed; give its .real, or use float2",
                 number));
}

PyObject *unbox_after_refusal(PyObject *value)
{
    PyObject *type, *exception, *traceback, *number = NULL;
    Py_buffer buffer;
    PyErr_Fetch(&type, &exception, &traceback);
    if (PyObject_GetBuffer(value, &buffer, PyBUF_FULL_RO) == 0) {
        const element *of = buffer.ndim == 0 && buffer.format
                                ? element_of_format(buffer.format, (size_t)buffer.itemsize)
                                : NULL;
        if (of && of->type_code == DL_BOOL)
            number = PyBool_FromLong(*(const char *)buffer.buf);
        else if (of)
            number = PyObject_GetAttrString(value, "value");
        PyBuffer_Release(&buffer);
    }
    PyErr_Restore(type, exception, traceback);
    if (number)
        PyErr_Clear();
    return number;
}

PyObject *parts_of(PyObject *number)
{
    double real, imaginary;
    return read_complex(number, &real, &imaginary) ? Py_BuildValue("dd", real, imaginary) : NULL;
}

static PyObject *as_reals(PyObject *numbers)
{
    PyObject *reals = PyTuple_New(PyTuple_Size(numbers));
    for (Py_ssize_t i = 0; reals && i < PyTuple_Size(numbers); i++) {
        double real;
        PyObject *item =
            read_real(PyTuple_GetItem(numbers, i), &real) ? PyFloat_FromDouble(real) : NULL;
        if (!item || PyTuple_SetItem(reals, i, item) != 0)
            Py_CLEAR(reals);
    }
    return reals;
}

PyObject *pack_numbers(const element *of, PyObject *numbers, size_t size)
{
    size_t count = (size_t)PyTuple_Size(numbers);
    PyObject *checked = of->type_code == DL_FLOAT ? as_reals(numbers) : Py_NewRef(numbers);
    PyObject *module = checked ? PyImport_ImportModule("struct") : NULL;
    PyObject *layout =
        module ? PyObject_CallMethod(module, "Struct", "N",
                                     PyUnicode_FromFormat("=%zu%s%zux", count, of->format,
                                                          size - count * of->bytes))
               : NULL;
    /* A single tuple is spread into the arguments. */
    PyObject *bytes = layout ? PyObject_CallMethod(layout, "pack", "O", checked) : NULL;
    Py_XDECREF(layout);
    Py_XDECREF(module);
    Py_XDECREF(checked);
    return bytes;
}
