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
    QUICK_LOOK = 16,
    /* A wait shows that the work which its queue depended on has ended too. So it looks at other
     * queues, but at no more than this, whatever their number. */
    OTHER_QUEUES = 4
};

/* The queues with pending commands form a ring, which has a reference to each. */
static queue_object *next_in_turn;
static size_t busy_count;
static bool has_collector;

static void join_ring(queue_object *queue)
{
    Py_INCREF((PyObject *)queue);
    if (busy_count++ == 0)
        next_in_turn = queue->previous_busy = queue;
    queue->next_busy = next_in_turn;
    queue->previous_busy = next_in_turn->previous_busy;
    queue->previous_busy->next_busy = next_in_turn->previous_busy = queue;
}

static void leave_ring(queue_object *queue)
{
    queue->previous_busy->next_busy = queue->next_busy;
    queue->next_busy->previous_busy = queue->previous_busy;
    if (next_in_turn == queue)
        next_in_turn = queue->next_busy;
    busy_count--;
    Py_DECREF((PyObject *)queue);
}

static void list_use(use *one, pending *command)
{
    if (Py_TYPE(one->held.object) != array_type)
        return;
    one->command = command;
    one->link = &owner_of((array_object *)one->held.object)->last_use;
    if ((one->earlier = *one->link))
        one->earlier->link = &one->earlier;
    *one->link = one;
}

static void unlist_use(const use *one)
{
    if (one->link && (*one->link = one->earlier))
        one->earlier->link = one->link;
}

void free_pending(pending *command)
{
    for (size_t i = 0; i < command->use_count; i++) {
        unlist_use(&command->uses[i]);
        release_hold(&command->uses[i].held);
    }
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
        leave_ring(queue);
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

static void release_ended_in_turn(size_t queues, size_t patience)
{
    for (size_t left = queues < busy_count ? queues : busy_count; left-- > 0 && busy_count > 0;) {
        queue_object *queue = next_in_turn;
        next_in_turn = queue->next_busy;
        Py_INCREF((PyObject *)queue);
        release_ended_of(queue, patience);
        Py_DECREF((PyObject *)queue);
    }
}

void release_ended(queue_object *queue)
{
    if (busy_count == 0)
        return;
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    if (queue)
        release_ended_of(queue, QUICK_LOOK);
    release_ended_in_turn(OTHER_QUEUES, QUICK_LOOK);
    PyErr_Restore(type, exception, traceback);
}

void release_all_ended(void)
{
    release_ended_in_turn(SIZE_MAX, SIZE_MAX);
}

static void *collect(void *unused)
{
    (void)unused;
    PyGILState_STATE state;
    for (bool goes_on = true; goes_on && usleep(COLLECTOR_PERIOD_US) == 0 && pass_gate(&state);) {
        release_all_ended();
        goes_on = has_collector = busy_count > 0;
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
    if (!queue->oldest)
        join_ring(queue);
    command->queue = queue;
    for (size_t i = 0; i < command->use_count; i++)
        list_use(&command->uses[i], command);
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = command;
    queue->newest = command;
    if (!has_collector)
        start_collector();
}

PyObject *users_of(array_object *array)
{
    static size_t searches;
    /* A collection could run code that changes the list. */
    int was_enabled = PyGC_Disable();
    PyObject *events = PyList_New(0);
    searches++;
    for (const use *one = owner_of(array)->last_use; events && one; one = one->earlier) {
        queue_object *queue = one->command->queue;
        bool is_implied =
            queue->last_search == searches && !queue->out_of_order && !queue->is_shuffled;
        queue->last_search = searches;
        if (!is_implied && !append_new(events, copy_event(one->command->done)))
            Py_CLEAR(events);
    }
    if (was_enabled)
        PyGC_Enable();
    return events;
}
