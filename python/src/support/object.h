/* What all types have in common. */
#ifndef SUPPORT_OBJECT_H
#define SUPPORT_OBJECT_H

#include "support/errors.h"

/* Begins every object. */
typedef struct head {
    PyObject base;
    PyObject *weak_references;
} head;

/* Every reference that an object owns is one of its type's members, which is how the collector and
 * destroy_object find it. */
#define REFERENCE(type, name, member) {name, T_OBJECT, offsetof(type, member), READONLY, NULL}
#define LAST_MEMBERS                                                                               \
    {"__weaklistoffset__", T_PYSSIZET, offsetof(head, weak_references), READONLY}, {0}

/* A final type, which users can call only if it has Py_tp_new. */
PyTypeObject *add_type(PyObject *module, const char *name, size_t size, const PyType_Slot *slots);
PyTypeObject *add_named_tuple_type(PyObject *module, PyStructSequence_Desc *description);
/* Zeroed. */
void *new_object(PyTypeObject *type);
/* For Py_tp_dealloc. `release` may be NULL; no other thread can reach the object by then. */
void destroy_object(PyObject *self, void (*release)(PyObject *self));
/* Takes over the tuple of its fields, which may be NULL. */
PyObject *new_named_tuple(PyTypeObject *type, PyObject *fields);
PyObject *new_text(const char *text);
/* Takes over the item, which may be NULL. */
bool append_new(PyObject *list, PyObject *item);
bool intern_all(const char *const *names, PyObject **strings, size_t count);

#endif
