/* Python's exceptions, from the library's statuses. */
#ifndef SUPPORT_ERRORS_H
#define SUPPORT_ERRORS_H

#include "support/prelude.h"

bool add_errors(PyObject *module);
/* The exception class for a status. */
PyObject *error_of(falx_status status);
/* Raises the library's last error unless the status is FALX_OK. */
bool succeeded(falx_status status);
/* Always false. The format is PyErr_Format's. */
bool fail(falx_status status, const char *format, ...);
/* Raises a TypeError: "`wanted`, not <the object's type>". Always false. */
bool fail_on_type(const char *wanted, PyObject *object);
/* Makes the current exception an ArgumentError that begins with the argument's name. */
void blame(const char *format, ...);
/* Clears the current exception, and gives it. */
PyObject *take_exception(void);

#endif
