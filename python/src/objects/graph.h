/* A graph's state. */
#ifndef OBJECTS_GRAPH_H
#define OBJECTS_GRAPH_H

#include "support/object.h"

typedef struct graph_object {
    head head;
    falx_graph *wrapped;
    PyObject *queues; /* a tuple of those that begin to record */
    /* Lists of what its commands need. */
    PyObject *launches; /* for each, a pair of its kernel and its holder */
    PyObject *holders;  /* of the other commands */
    PyObject *tasks;
    /* Tuples for a replay, or NULL after a change: all of the above, and the arrays that it has to
     * be ordered by. */
    PyObject *kept, *arrays;
    struct graph_object *next_recording;
    bool is_recording;
    size_t replayers; /* threads that are inside Queue.replay */
} graph_object;

extern PyTypeObject *graph_type; /* set when the module adds its types */

/* Sets no exception. */
void set_recording(graph_object *graph, bool is_recording);
/* A reference. It takes over that to `wrapped`. */
graph_object *find_recording(falx_graph *wrapped);

#endif
