/* Holds the arrays of commands until those have ended. */
#ifndef COMMANDS_PENDING_H
#define COMMANDS_PENDING_H

#include "arrays/array.h"
#include "arrays/view.h"
#include "objects/queue.h"

/* An array of a command. The uses of one of falx's arrays form a list, the latest first. */
typedef struct use {
    hold held;
    bool has_stream; /* of another library, which the command follows */
    struct pending *command;
    struct use *earlier, **link; /* `link` points at this one, or is NULL outside a list */
} use;

/* A command that uses arrays, until it is seen to have ended. */
typedef struct pending {
    struct pending *next;
    queue_object *queue;
    falx_event *done;
    size_t use_count;
    use uses[];
} pending;

void free_pending(pending *command);
/* Takes it over. */
void keep_pending(queue_object *queue, pending *command);
/* These let go of the arrays of commands that have ended, and set no exception.
 * The second looks at the queue, which may be NULL, and at a few others in turn. */
void release_ended_now_and_then(queue_object *queue);
void release_ended(queue_object *queue);
void release_all_ended(void);
/* A list of events for the pending commands that use the array. */
PyObject *users_of(array_object *array);

#endif
