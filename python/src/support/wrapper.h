/* Objects that are no more than one of the library's, and getters for its info. */
#ifndef SUPPORT_WRAPPER_H
#define SUPPORT_WRAPPER_H

#include "support/object.h"

/* An object that stands for one of the library's, and equals any other that does. */
typedef struct handle {
    head head;
    void *native;
    const void *info;
    PyObject *owner; /* keeps `native` alive, or is NULL */
} handle;

PyObject *new_handle(PyTypeObject *type, void *native, const void *info);
PyObject *compare_handles(PyObject *self, PyObject *other, int operation);
Py_hash_t hash_handle(PyObject *self);
extern PyMemberDef handle_members[];
#define HANDLE_SLOTS                                                                               \
    {Py_tp_members, handle_members}, {Py_tp_richcompare, compare_handles},                         \
    {                                                                                              \
        Py_tp_hash, hash_handle                                                                    \
    }
#define NATIVE(object) (((handle *)(object))->native)

/* Getters for a field of a handle's `info`. */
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
