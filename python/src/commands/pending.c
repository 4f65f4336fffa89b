/* Asking a driver whether a command has ended takes a microsecond, so it is done in waits, now and
 * then in submissions, and by a thread for programs that do neither. */
#include "commands/pending.h"
#include "objects/event.h"
#include "support/gate.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#define LOOK_PERIOD_SECONDS 0.001

enum {
    COLLECTOR_PERIOD_US = 100000,
    /* Where commands end in any order, a quick look gives up after this many that have not. */
    QUICK_LOOK = 16
};

static PyObject *busy_queues; /* a set of those with pending commands */
static bool has_collector;

bool prepare_pending(void)
{
    return (busy_queues = PySet_New(NULL)) != NULL;
}

void free_pending(pending *command)
{
    for (size_t i = 0; i < command->hold_count; i++)
        release_hold(&command->holds[i]);
    falx_event_release(command->done);
    PyMem_Free(command);
}

static bool has_ended(const pending *command)
{
    falx_event_state state;
    return falx_event_get_state(command->done, &state) == FALX_OK && state == FALX_EVENT_COMPLETE;
}

/* The last one that has ended, or NULL, found in steps that grow and then shrink. */
static pending *find_last_ended(const queue_object *queue)
{
    if (has_ended(queue->newest))
        return queue->newest;
    pending *last = NULL;
    for (size_t step = 1, growth = 2; step > 0;) {
        pending *probe = last ? last->next : queue->oldest;
        for (size_t i = 1; i < step && probe != queue->newest; i++)
            probe = probe->next;
        if (probe != queue->newest && has_ended(probe)) {
            last = probe;
            step *= growth;
        } else {
            step /= 2;
            growth = 1;
        }
    }
    return last;
}

static pending *detach_in_order(queue_object *queue)
{
    pending *first = queue->oldest, *last = find_last_ended(queue);
    if (!last)
        return NULL;
    queue->oldest = last->next;
    last->next = NULL;
    return first;
}

static pending *detach_in_any_order(queue_object *queue, size_t patience)
{
    pending *ended = NULL, *kept = NULL, **link = &queue->oldest;
    for (pending *command; (command = *link) && patience > 0;) {
        if (has_ended(command)) {
            *link = command->next;
            command->next = ended;
            ended = command;
        } else {
            kept = command;
            link = &command->next;
            patience--;
        }
    }
    if (!*link)
        queue->newest = kept;
    return ended;
}

/* The caller has a reference to the queue. Releasing an array runs any code, so it comes last. */
static void release_ended_of(queue_object *queue, size_t patience)
{
    if (!queue->oldest)
        return;
    pending *ended = queue->out_of_order || queue->is_shuffled
                         ? detach_in_any_order(queue, patience)
                         : detach_in_order(queue);
    if (!queue->oldest) {
        queue->is_shuffled = queue->submitters > 0;
        PySet_Discard(busy_queues, (PyObject *)queue);
    }
    for (pending *next; ended; ended = next) {
        next = ended->next;
        free_pending(ended);
    }
}

void release_ended_now_and_then(queue_object *queue)
{
    double now = queue->oldest ? monotonic_seconds() : 0;
    if (now > queue->next_look) {
        queue->next_look = now + LOOK_PERIOD_SECONDS;
        release_ended_of(queue, QUICK_LOOK);
    }
}

static void release_ended_of_all(size_t patience)
{
    if (PySet_Size(busy_queues) == 0)
        return;
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyObject *queues = PySequence_Tuple(busy_queues);
    for (Py_ssize_t i = 0; queues && i < PyTuple_Size(queues); i++)
        release_ended_of((queue_object *)PyTuple_GetItem(queues, i), patience);
    Py_XDECREF(queues);
    PyErr_Restore(type, exception, traceback);
}

void release_ended(void)
{
    release_ended_of_all(QUICK_LOOK);
}

static void *collect(void *unused)
{
    (void)unused;
    PyGILState_STATE state;
    for (bool goes_on = true; goes_on && usleep(COLLECTOR_PERIOD_US) == 0 && pass_gate(&state);) {
        release_ended_of_all(SIZE_MAX);
        goes_on = has_collector = PySet_Size(busy_queues) > 0;
        leave_gate(state);
    }
    return NULL;
}

/* If it cannot start, the next command tries again. */
static void start_collector(void)
{
    pthread_t thread;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    has_collector = pthread_create(&thread, NULL, collect, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_collector)
        pthread_detach(thread);
}

void keep_pending(queue_object *queue, pending *command)
{
    /* The command is running, so if memory is out its queue is leaked rather than its arrays freed.
     */
    if (!queue->oldest && PySet_Add(busy_queues, (PyObject *)queue) != 0) {
        PyErr_Clear();
        Py_INCREF((PyObject *)queue);
    }
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = command;
    queue->newest = command;
    if (!has_collector)
        start_collector();
}

static bool uses(const pending *command, const PyObject *array)
{
    for (size_t i = 0; i < command->hold_count; i++)
        if (command->holds[i].object == array)
            return true;
    return false;
}

static bool append_users(PyObject *events, const queue_object *queue, const PyObject *array)
{
    const pending *last = NULL;
    for (const pending *command = queue->oldest; command; command = command->next) {
        if (!uses(command, array))
            continue;
        if (!queue->out_of_order && !queue->is_shuffled)
            last = command;
        else if (!append_new(events, copy_event(command->done)))
            return false;
    }
    return !last || append_new(events, copy_event(last->done));
}

PyObject *users_of(PyObject *array)
{
    /* A collection could run code that changes the lists. */
    int was_enabled = PyGC_Disable();
    PyObject *queues = PySequence_Tuple(busy_queues), *events = queues ? PyList_New(0) : NULL;
    for (Py_ssize_t i = 0; events && i < PyTuple_Size(queues); i++)
        if (!append_users(events, (queue_object *)PyTuple_GetItem(queues, i), array))
            Py_CLEAR(events);
    Py_XDECREF(queues);
    if (was_enabled)
        PyGC_Enable();
    return events;
}
