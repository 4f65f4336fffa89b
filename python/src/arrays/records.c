#include "arrays/records.h"

#include <string.h>

PyObject *ask_records(const char *function, PyObject *first, PyObject *second)
{
    PyObject *module = PyImport_ImportModule("falx._records");
    PyObject *answer =
        module ? PyObject_CallMethod(module, function, second ? "(OO)" : "(O)", first, second)
               : NULL;
    Py_XDECREF(module);
    return answer;
}

static bool format_has(const char *format, const char *letters)
{
    for (bool is_name = false; *format; format++) {
        is_name ^= *format == ':';
        if (!is_name && strchr(letters, *format))
            return true;
    }
    return false;
}

bool format_has_objects(const char *format)
{
    return format_has(format, "O");
}

bool format_is_big_endian(const char *format)
{
    return format_has(format, ">!");
}

/* Takes over the answer. */
static int truth_of(PyObject *answer)
{
    int truth = answer ? PyObject_IsTrue(answer) : -1;
    Py_XDECREF(answer);
    return truth;
}

bool check_fields(PyObject *array, const view *records)
{
    /* ctypes gives packed structures the format of a byte. */
    if (records->format && *records->format != 'B' && !format_is_big_endian(records->format))
        return true;
    return truth_of(ask_records("records_of", array, NULL)) >= 0;
}

int records_are_vectors(PyObject *array, const view *records, const falx_param_info *param)
{
    const element *of = element_of_scalar(param->scalar);
    if (records->item_bytes != of->bytes * param->stored_lanes)
        return false;
    PyObject *wanted = Py_BuildValue("[(iNk)(iNk)]", 0, name_kind(of), param->lanes, 0,
                                     name_kind(of), param->stored_lanes);
    int truth = wanted ? truth_of(ask_records("is_one_run", array, wanted)) : -1;
    Py_XDECREF(wanted);
    return truth;
}

int records_are_alike(PyObject *one, const view *first, PyObject *other, const view *second)
{
    if (first->format && second->format && *first->format == 'T' &&
        first->item_bytes == second->item_bytes && strcmp(first->format, second->format) == 0)
        return true;
    return truth_of(ask_records("are_alike", one, other));
}
