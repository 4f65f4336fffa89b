/* falx.Pool. */
#ifndef OBJECTS_POOL_H
#define OBJECTS_POOL_H

#include "support/object.h"

typedef struct pool_object {
    head head;
    falx_pool *wrapped;
    falx_device *device;
    falx_memory_kind kind;
} pool_object;

extern PyTypeObject *pool_type;
extern const char *const memory_names[]; /* by falx_memory_kind, and then NULL */

bool add_pools(PyObject *module);
/* NULL is the device's memory. */
bool read_memory_kind(const char *name, falx_memory_kind *kind);
PyObject *queue_default_pool(PyObject *object, PyObject *args, PyObject *keywords);

#endif
