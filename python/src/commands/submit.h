/* What a command waits for, signals and holds. */
#ifndef COMMANDS_SUBMIT_H
#define COMMANDS_SUBMIT_H

#include "commands/pending.h"
#include "objects/event.h"
#include "objects/graph.h"

/* What goes with one command. It is begun, given its arrays, sealed, and then finished. */
typedef struct submission {
    queue_object *queue;
    event_object *signal;
    pending *pending;
    falx_event **after; /* retained */
    size_t after_count, room_for_events;
    PyObject *task, *kernel; /* if the command is a host task, or a launch */
    falx_queue_state state;
    graph_object *graph; /* a reference, if that is "recording" */
    falx_device *followed_device, *device_of_cupy;
    void *followed_stream;
    falx_order order;
} submission;

/* `after` and `signal` may be NULL or None. On failure there is nothing to finish. */
bool begin_submission(submission *draft, PyObject *queue, size_t most_arrays, PyObject *after,
                      PyObject *signal);
/* For the new arguments of a recorded launch. Its `pending` is then the caller's to free. */
bool begin_update(submission *draft, PyObject *queue, size_t most_arrays);
/* Takes the room of an array. */
void hold_object(submission *draft, PyObject *object);
/* Holds the array, and has the command follow the stream that it is being made on. `param` is
 * a kernel's, or NULL. */
bool take_array(submission *draft, PyObject *array, const falx_param_info *param, view *found);
bool seal_submission(submission *draft);
/* Gives None if the command was accepted, and otherwise NULL. */
PyObject *finish_submission(submission *draft, bool was_accepted);

#endif
