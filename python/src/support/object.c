#include "support/object.h"

#include <string.h>

enum {
    MAX_SLOTS = 16
};

static PyObject **reference_at(PyObject *self, const PyMemberDef *member)
{
    return member->type == T_OBJECT ? (PyObject **)((char *)self + member->offset) : NULL;
}

static int traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(self));
    for (const PyMemberDef *at = PyType_GetSlot(Py_TYPE(self), Py_tp_members); at->name; at++)
        if (reference_at(self, at))
            Py_VISIT(*reference_at(self, at));
    return 0;
}

void destroy_object(PyObject *self, void (*release)(PyObject *self))
{
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    PyObject_ClearWeakRefs(self);
    if (release)
        release(self);
    for (const PyMemberDef *at = PyType_GetSlot(type, Py_tp_members); at->name; at++)
        if (reference_at(self, at))
            Py_XDECREF(*reference_at(self, at));
    PyObject_GC_Del(self);
    Py_DECREF(type);
}

static void destroy_plain_object(PyObject *self)
{
    destroy_object(self, NULL);
}

static PyTypeObject *publish(PyObject *module, PyObject *type)
{
    return type && PyModule_AddType(module, (PyTypeObject *)type) == 0 ? (PyTypeObject *)type
                                                                       : NULL;
}

PyTypeObject *add_type(PyObject *module, const char *name, size_t size, const PyType_Slot *slots)
{
    PyType_Slot all[MAX_SLOTS] = {{Py_tp_dealloc, destroy_plain_object},
                                  {Py_tp_traverse, traverse}};
    unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE |
                     Py_TPFLAGS_DISALLOW_INSTANTIATION;
    for (size_t count = 2; slots->slot && count + 1 < MAX_SLOTS; slots++) {
        all[slots->slot == Py_tp_dealloc ? 0 : count++] = *slots;
        if (slots->slot == Py_tp_new)
            flags &= ~Py_TPFLAGS_DISALLOW_INSTANTIATION;
    }
    return publish(module, PyType_FromSpec(&(PyType_Spec){name, (int)size, 0, flags, all}));
}

PyTypeObject *add_named_tuple_type(PyObject *module, PyStructSequence_Desc *description)
{
    return publish(module, (PyObject *)PyStructSequence_NewType(description));
}

void *new_object(PyTypeObject *type)
{
    return PyType_GenericAlloc(type, 0);
}

PyObject *new_named_tuple(PyTypeObject *type, PyObject *fields)
{
    return PyObject_CallFunction((PyObject *)type, "(N)", fields);
}

PyObject *new_text(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

bool append_new(PyObject *list, PyObject *item)
{
    bool ok = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return ok;
}

bool intern_all(const char *const *names, PyObject **strings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(strings[i] = PyUnicode_InternFromString(names[i])))
            return false;
    return true;
}
