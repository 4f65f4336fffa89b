/* Objects that are no more than one of the library's, and getters for its info. */
#ifndef SUPPORT_WRAPPER_H
#define SUPPORT_WRAPPER_H

#include "support/object.h"

/* An object that stands for one of the library's, and equals any other that does. */
typedef struct wrapper {
    head head;
    void *wrapped;
    const void *info;
    PyObject *owner; /* keeps `wrapped` alive, or is NULL */
} wrapper;

PyObject *new_wrapper(PyTypeObject *type, void *wrapped, const void *info);
PyObject *compare_wrappers(PyObject *self, PyObject *other, int operation);
Py_hash_t hash_wrapper(PyObject *self);
extern PyMemberDef wrapper_members[];
#define WRAPPER_SLOTS                                                                              \
    {Py_tp_members, wrapper_members}, {Py_tp_richcompare, compare_wrappers},                       \
    {                                                                                              \
        Py_tp_hash, hash_wrapper                                                                   \
    }
#define WRAPPED(object) (((wrapper *)(object))->wrapped)

/* Getters for a field of a wrapper's `info`. */
PyObject *get_text(PyObject *self, void *offset);
PyObject *get_size(PyObject *self, void *offset);
PyObject *get_three_sizes(PyObject *self, void *offset);
PyObject *get_real(PyObject *self, void *offset);
#define NAMED_FIELD(name, type, field, getter)                                                     \
    {                                                                                              \
        name, getter, NULL, NULL, &(size_t)                                                        \
        {                                                                                          \
            offsetof(type, field)                                                                  \
        }                                                                                          \
    }
#define FIELD(type, field, getter) NAMED_FIELD(#field, type, field, getter)

#endif
