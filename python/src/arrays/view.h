/* Any library's array as falx sees it. */
#ifndef ARRAYS_VIEW_H
#define ARRAYS_VIEW_H

#include "arrays/elements.h"

enum {
    MAX_DIMS = 64
};

typedef enum memory_space {
    IN_HOST,
    IN_CUDA,
    IN_HIP,
    IN_EITHER, /* CUDA or HIP, on a device that only the driver knows */
    IN_FALX
} memory_space;

typedef struct view {
    void *data;
    size_t bytes, item_bytes; /* the first is of its elements alone */
    const element *element;   /* or NULL */
    const char *format;       /* the buffer protocol's, or NULL; lasts as long as the hold */
    bool has_records, read_only;
    bool is_contiguous; /* in C order */
    memory_space space;
    size_t native_index; /* in CUDA or HIP */
    bool has_stream;     /* on which earlier work on the array may still be running */
    void *stream;
    size_t dims, shape[MAX_DIMS];
    int64_t strides[MAX_DIMS]; /* in bytes; only if it is not contiguous */
} view;

/* Keeps a view's memory where it is. */
typedef struct hold {
    PyObject *object;
    Py_buffer buffer;
    dl_managed *managed;
    dl_legacy *legacy;
} hold;

/* Leaves the current exception as it is. */
void release_hold(hold *held);
/* Takes the strides, which count `unit` bytes and may be NULL, and sets `bytes`. */
bool measure_view(view *found, const int64_t *strides, size_t unit);
bool check_contiguous(const view *found);
bool check_dims(size_t dims);

#endif
