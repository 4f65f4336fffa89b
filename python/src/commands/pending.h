/* Holds the arrays of commands until those have ended. */
#ifndef COMMANDS_PENDING_H
#define COMMANDS_PENDING_H

#include "arrays/view.h"
#include "objects/queue.h"

/* A command that uses arrays, until it is seen to have ended. */
typedef struct pending {
    struct pending *next;
    falx_event *done;
    size_t hold_count;
    hold holds[];
} pending;

bool prepare_pending(void);
void free_pending(pending *command);
/* Takes it over. */
void keep_pending(queue_object *queue, pending *command);
/* Lets go of the arrays of commands that have ended. These set no exception. */
void release_ended_now_and_then(queue_object *queue);
void release_ended(void);
/* A list of events for the pending commands that use the array. */
PyObject *users_of(PyObject *array);

#endif
