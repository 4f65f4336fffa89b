/* What all types have in common, and readers of plain arguments. */
#include "binding.h"

#include <stdio.h>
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

PyTypeObject *add_record_type(PyObject *module, PyStructSequence_Desc *description)
{
    return publish(module, (PyObject *)PyStructSequence_NewType(description));
}

void *new_object(PyTypeObject *type)
{
    return PyType_GenericAlloc(type, 0);
}

PyObject *new_record(PyTypeObject *type, PyObject *fields)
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

PyMemberDef handle_members[] = {REFERENCE(handle, "_owner", owner), LAST_MEMBERS};

PyObject *new_handle(PyTypeObject *type, void *native, const void *info)
{
    handle *self = new_object(type);
    if (self) {
        self->native = native;
        self->info = info;
    }
    return (PyObject *)self;
}

PyObject *compare_handles(PyObject *self, PyObject *other, int operation)
{
    if (Py_TYPE(other) != Py_TYPE(self) || (operation != Py_EQ && operation != Py_NE))
        return Py_NewRef(Py_NotImplemented);
    return PyBool_FromLong((NATIVE(self) == NATIVE(other)) == (operation == Py_EQ));
}

Py_hash_t hash_handle(PyObject *self)
{
    return (Py_hash_t)((uintptr_t)NATIVE(self) / sizeof(void *));
}

static const void *field_of(PyObject *self, const size_t *offset)
{
    return (const char *)((handle *)self)->info + *offset;
}

PyObject *get_text(PyObject *self, void *offset)
{
    return new_text(*(const char *const *)field_of(self, offset));
}

PyObject *get_size(PyObject *self, void *offset)
{
    _Static_assert(sizeof(size_t) == sizeof(uint64_t), "fields of both types are read here");
    return PyLong_FromSize_t(*(const size_t *)field_of(self, offset));
}

PyObject *get_three_sizes(PyObject *self, void *offset)
{
    const size_t *sizes = field_of(self, offset);
    return Py_BuildValue("kkk", sizes[0], sizes[1], sizes[2]);
}

PyObject *get_real(PyObject *self, void *offset)
{
    return PyFloat_FromDouble(*(const double *)field_of(self, offset));
}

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
    if (!PySequence_Check(object))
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
