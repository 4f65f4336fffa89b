/* A queue's state. */
#ifndef OBJECTS_QUEUE_H
#define OBJECTS_QUEUE_H

#include "support/object.h"

typedef struct queue_object {
    head head;
    falx_queue *wrapped;
    falx_device *device;
    falx_backend backend; /* this and the next are the device's */
    size_t native_index;
    falx_context *context;
    char out_of_order, profiling;

    PyObject *adopted; /* what the stream came as, or NULL */
    void *stream;      /* if adopted */
    PyObject *failed;  /* the first host task that raised since the last wait */
    PyObject *weak;    /* a weak reference to this, for its events */
    PyObject *helper;  /* a queue for making and reading arrays, from its first use */

    /* The stream of another library that was last ordered against, adopted. */
    falx_queue *neighbour;
    void *neighbour_stream;

    /* Only commands/ looks inside these. */
    struct pending *oldest, *newest;
    struct queue_object *next_busy, *previous_busy; /* while it has pending commands */
    size_t last_search; /* the latest search for an array's users that found one here */
    double next_look;   /* when a submission next looks for ended commands */
    size_t submitters;
    bool is_shuffled; /* threads submitted at once, so the list may not be in the queue's order */
} queue_object;

extern PyTypeObject *queue_type; /* set when the module adds its types */

PyObject *new_queue(falx_context *context, falx_device *device, uint32_t flags);
/* Takes over `wrapped`. */
queue_object *wrap_queue(falx_queue *wrapped, uint32_t flags);
/* Lent. */
queue_object *helper_of(queue_object *queue);

#endif
