#include "support/readers.h"

#include <stdio.h>
#include <string.h>

bool read_size(PyObject *object, const char *name, size_t *size)
{
    Py_ssize_t value = PyIndex_Check(object) ? PyNumber_AsSsize_t(object, NULL) : -1;
    if (PyErr_Occurred())
        return false;
    if (value < 0 || value == PY_SSIZE_T_MAX) {
        PyErr_Format(PyIndex_Check(object) ? error_of(FALX_ERROR_INVALID) : PyExc_TypeError,
                     "%s takes whole numbers from 0 to below 2**63 - 1, not %R", name, object);
        return false;
    }
    *size = (size_t)value;
    return true;
}

bool read_sizes(PyObject *object, const char *name, size_t most, size_t *sizes, size_t *count)
{
    *count = 1;
    if (PyLong_CheckExact(object) || !PySequence_Check(object))
        return read_size(object, name, sizes);
    PyObject *tuple = PySequence_Tuple(object);
    if (!tuple)
        return false;
    *count = (size_t)PyTuple_Size(tuple);
    bool ok = *count <= most || fail(FALX_ERROR_INVALID, "%s has %zu dimensions; %zu is the most",
                                     name, *count, most);
    for (size_t i = 0; ok && i < *count; i++)
        ok = read_size(PyTuple_GetItem(tuple, (Py_ssize_t)i), name, &sizes[i]);
    Py_DECREF(tuple);
    return ok;
}

int read_choice(const char *word, const char *name, const char *const *choices)
{
    char all[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcmp(word, choices[i]) == 0)
            return i;
        size_t used = strlen(all);
        snprintf(all + used, sizeof all - used, "%s%s", i ? ", " : "", choices[i]);
    }
    fail(FALX_ERROR_INVALID, "'%s' is no %s; use one of %s", word, name, all);
    return -1;
}
