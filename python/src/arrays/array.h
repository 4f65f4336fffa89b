/* The state of falx's own arrays. */
#ifndef ARRAYS_ARRAY_H
#define ARRAYS_ARRAY_H

#include "arrays/elements.h"
#include "support/object.h"

typedef struct array_object {
    head head;
    PyObject *helper; /* a queue of its device and context */
    PyObject *base;   /* the array that owns a view's memory, or NULL */
    PyObject *shape;
    falx_device *device;
    falx_memory_kind kind;
    const element *element; /* NULL for records */
    PyObject *record;       /* what falx/_records.py says of them, or NULL */
    const char *format;     /* the buffer protocol's, or NULL */
    void *data;
    size_t bytes, item_bytes, dims;
    int64_t *extents; /* the shape, the strides in elements, and the strides in bytes */
    bool is_contiguous;

    /* The rest is only of an array that owns its memory, and stands for its views too. */
    struct use *last_use; /* by a pending command; only commands/ looks inside */
    bool is_pooled, is_of_graph, is_freed;
    Py_ssize_t exports, graph_holds;
} array_object;

extern PyTypeObject *array_type; /* set when the module adds its types */

static inline array_object *owner_of(array_object *array)
{
    return array->base ? (array_object *)array->base : array;
}

bool host_can_use(const array_object *array);
bool check_not_freed(array_object *array);

#endif
