/* Queues, and how commands enter them. */
#ifndef QUEUE_H
#define QUEUE_H

#include "views.h"

/* A command that uses arrays, until it is seen to have ended. */
typedef struct pending {
    struct pending *next;
    falx_event *done;
    size_t hold_count;
    hold holds[];
} pending;

typedef struct queue_object {
    head head;
    falx_queue *native;
    falx_device *device;
    falx_context *context;
    char out_of_order, profiling;

    PyObject *adopted; /* what the stream came as, or NULL */
    void *stream;      /* if adopted */
    PyObject *failed;  /* the first host task that raised since the last wait */
    PyObject *helper;  /* a queue for making and reading arrays, from its first use */

    /* The stream of another library that was last ordered against, adopted. */
    falx_queue *neighbour;
    void *neighbour_stream;

    pending *oldest, *newest;
    double next_look; /* when a submission next looks for ended commands */
    size_t submitters;
    bool is_shuffled; /* threads submitted at once, so the list may not be in the queue's order */
} queue_object;

extern PyTypeObject *queue_type;

/* ---- queue.c ---- */

bool add_queues(PyObject *module);
/* Takes over `native`. */
queue_object *wrap_queue(falx_queue *native, uint32_t flags);
/* Only the second raises the exceptions of host tasks. */
bool await_commands(queue_object *queue, PyObject *timeout);
bool wait_for_queue(queue_object *queue, PyObject *timeout);
/* Lent. */
queue_object *helper_of(queue_object *queue);
PyObject *queue_signal(PyObject *self, PyObject *object);

/* ---- streams.c: those of other libraries ---- */

PyObject *queue_adopt(PyObject *type, PyObject *args, PyObject *keywords);
/* Whether the two handles are one stream of CUDA or HIP. */
bool is_same_stream(void *one, void *other);
/* A reference to a queue for that stream, which `queue` keeps for the next time. */
falx_queue *queue_for_stream(queue_object *queue, falx_device *device, void *stream);

/* ---- submit.c ---- */

/* What goes with one command. It is begun, given its arrays, sealed, and then finished. */
typedef struct submission {
    queue_object *queue;
    event_object *signal;
    pending *pending;
    falx_event **after; /* retained */
    size_t after_count;
    PyObject *task; /* if the command is a host task */
    falx_device *followed_device, *device_of_cupy;
    void *followed_stream;
    falx_order order;
} submission;

/* `after` and `signal` may be NULL or None. On failure there is nothing to finish. */
bool begin_submission(submission *job, PyObject *queue, size_t most_arrays, PyObject *after,
                      PyObject *signal);
/* Holds the array, and has the command follow the stream that it is being made on. */
bool take_array(submission *job, PyObject *array, bool for_kernel, view *found);
bool seal_submission(submission *job);
/* Gives None if the command was accepted, and otherwise NULL. */
PyObject *finish_submission(submission *job, bool was_accepted);

/* ---- places.c ---- */

/* Checks that a kernel, or else a copy, of the queue can use the array. If it is another library's
 * on a GPU, that becomes `device`. */
bool locate_view(const queue_object *queue, PyObject *array, const view *found, bool for_kernel,
                 falx_device **device);

/* ---- pending.c ---- */

bool prepare_pending(void);
void free_pending(pending *command);
/* Takes it over. */
void keep_pending(queue_object *queue, pending *command);
/* Lets go of the arrays of commands that have ended. These set no exception. */
void release_ended_now_and_then(queue_object *queue);
void release_ended(void);
/* A list of events for the pending commands that use the array. */
PyObject *users_of(PyObject *array);

/* ---- launch.c, transfer.c, task.c ---- */

bool prepare_launches(void);
PyObject *queue_launch(PyObject *queue, PyObject *const *values, Py_ssize_t given_count,
                       PyObject *names);
PyObject *copy_array(PyObject *queue, PyObject *to, PyObject *from, PyObject *after,
                     PyObject *signal);
PyObject *fill_array(PyObject *queue, PyObject *to, PyObject *value, PyObject *after,
                     PyObject *signal);
PyObject *queue_copy(PyObject *queue, PyObject *args, PyObject *keywords);
PyObject *queue_fill(PyObject *queue, PyObject *args, PyObject *keywords);

bool add_tasks(PyObject *module);
PyObject *queue_host_task(PyObject *queue, PyObject *args, PyObject *keywords);
/* Raises the task's exception if it has one. `task` may be NULL. */
bool has_not_raised(PyObject *task);
bool is_in_host_task(void);

/* ---- arguments.c ---- */

bool add_arguments(PyObject *module);
/* What `arg` points at is put into the list `*kept`, which is made if it is NULL. */
bool read_argument(submission *job, const falx_param_info *param, PyObject *value, PyObject **kept,
                   falx_arg *arg);

#endif
