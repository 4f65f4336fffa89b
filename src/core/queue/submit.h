/* The one way in which commands enter a queue. */
#ifndef FX_SUBMIT_H
#define FX_SUBMIT_H

#include "core/queue/recorder.h"

/* Issues the command at once if it can, and holds it otherwise. `order` may be NULL. The command
 * stays the caller's, and is of no further use. */
falx_status fx_queue_submit(falx_queue *queue, fx_command *command, const falx_order *order);

/* What stands for a NULL order in the functions below. */
extern const falx_order fx_no_order;

/* Checks the order. Gives a reference to what would take such a command in place of the queue, or
 * NULL. */
falx_status fx_queue_route(falx_queue *queue, const falx_order *order, fx_recorder **recorder);

/* `event` may be NULL. */
static inline bool fx_queue_shows_times(const falx_queue *queue, const falx_event *event)
{
    return event && (event->profiling || queue->profiling);
}

/* What an observer makes of one command. */
typedef struct fx_observation {
    bool is_direct;   /* it is not held; the queue sets this */
    fx_stamps stamps; /* that the observer needs */
    void *own;
} fx_observation;

/* The hook through which a later layer sees every command. Each then gets a signal. */
typedef struct fx_observer {
    /* With no lock held, so it may hold up a submitter that is too fast. */
    void (*keep_up)(void);
    /* With the queue's lock held, and the command's dependencies set. */
    falx_status (*before)(falx_queue *queue, const fx_command *command, const falx_order *order,
                          fx_observation *seen);
    /* Follows each `before` that succeeds, under the same lock. No event has the signal yet, and a
     * held command has not started. */
    void (*after)(falx_queue *queue, const fx_command *command, const fx_observation *seen,
                  bool is_accepted);
} fx_observer;

/* NULL for none. A submission that has begun keeps the one that it found. */
extern _Atomic(const fx_observer *) fx_queue_observer;

static inline bool fx_queues_are_observed(void)
{
    return atomic_load_explicit(&fx_queue_observer, memory_order_relaxed);
}

/* The hook that takes a command whose order has accesses. NULL until there is a buffer. */
typedef falx_status fx_buffer_hook(falx_queue *queue, fx_command *command, const falx_order *order);
extern fx_buffer_hook *_Atomic fx_queue_buffer_hook;

/* Commands with no other between them, which no recorder takes and whose orders are sound. The
 * caller opens it, locks the queue and submits; closing unlocks the queue. */
typedef struct fx_sequence {
    falx_queue *queue;
    const fx_observer *observer;
    falx_event latest; /* for the commands to signal and to wait for */
} fx_sequence;

falx_status fx_sequence_open(fx_sequence *sequence, falx_queue *queue);
falx_status fx_sequence_submit(fx_sequence *sequence, fx_command *command, const falx_order *order);
/* Gives the event, which may be NULL, the signal of `latest`. */
void fx_sequence_hand_on(const fx_sequence *sequence, falx_event *event);
/* Returns `status`. On an adopted queue it may wait for a host task. */
falx_status fx_sequence_close(fx_sequence *sequence, falx_status status);

#endif
