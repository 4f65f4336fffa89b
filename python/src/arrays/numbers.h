/* Python's numbers as a kernel has them. Nothing drops an imaginary part. */
#ifndef ARRAYS_NUMBERS_H
#define ARRAYS_NUMBERS_H

#include "arrays/elements.h"

bool prepare_numbers(void);
/* Whether its type has complex values, as NumPy's complex64 does. Sets no exception. */
bool may_be_complex(PyObject *number);
bool read_real(PyObject *number, double *real);
/* Numbers of ctypes and NumPy's bool offer only their bytes. For one of them this clears the
 * current exception and gives a number of Python; otherwise it gives NULL and leaves the exception.
 */
PyObject *unbox_after_refusal(PyObject *value);
/* A tuple of the real and the imaginary part. */
PyObject *parts_of(PyObject *number);
/* The bytes of a tuple of real numbers, with zeros behind up to `size`. */
PyObject *pack_numbers(const element *of, PyObject *numbers, size_t size);

#endif
