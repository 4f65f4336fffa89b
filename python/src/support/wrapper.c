#include "support/wrapper.h"

PyMemberDef wrapper_members[] = {REFERENCE(wrapper, "_owner", owner), LAST_MEMBERS};

PyObject *new_wrapper(PyTypeObject *type, void *wrapped, const void *info)
{
    wrapper *self = new_object(type);
    if (self) {
        self->wrapped = wrapped;
        self->info = info;
    }
    return (PyObject *)self;
}

PyObject *compare_wrappers(PyObject *self, PyObject *other, int operation)
{
    if (Py_TYPE(other) != Py_TYPE(self) || (operation != Py_EQ && operation != Py_NE))
        return Py_NewRef(Py_NotImplemented);
    return PyBool_FromLong((WRAPPED(self) == WRAPPED(other)) == (operation == Py_EQ));
}

Py_hash_t hash_wrapper(PyObject *self)
{
    return (Py_hash_t)((uintptr_t)WRAPPED(self) / sizeof(void *));
}

static const void *field_of(PyObject *self, const size_t *offset)
{
    return (const char *)((wrapper *)self)->info + *offset;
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
