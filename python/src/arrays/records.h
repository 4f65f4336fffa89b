/* Elements that have fields. falx/_records.py knows their layouts. */
#ifndef ARRAYS_RECORDS_H
#define ARRAYS_RECORDS_H

#include "arrays/view.h"

/* The first members of its Record. */
enum record_member {
    RECORD_DTYPE,
    RECORD_ITEMSIZE,
    RECORD_FORMAT,
    RECORD_DESCR
};

/* Calls one of its functions. `second` may be NULL. */
PyObject *ask_records(const char *function, PyObject *first, PyObject *second);
/* Both look through a format of the buffer protocol, but not at its fields' names. */
bool format_has_objects(const char *format);
bool format_is_big_endian(const char *format);
/* Refuses records that a kernel would misread. */
bool check_fields(PyObject *array, const view *records);
/* Whether the records are laid out as the parameter's numbers or vectors; -1 for an exception. */
int records_are_vectors(PyObject *array, const view *records, const falx_param_info *param);
/* Whether a copy between the two keeps each field's value; -1 for an exception. */
int records_are_alike(PyObject *one, const view *first, PyObject *other, const view *second);

#endif
