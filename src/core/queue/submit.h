/* The one way in which commands enter a queue. */
#ifndef FX_SUBMIT_H
#define FX_SUBMIT_H

#include "core/queue/queue.h"

/* Issues the command at once if it can, and holds it otherwise. `order` may be NULL. The command
 * stays the caller's, and is of no further use. */
falx_status fx_queue_submit(falx_queue *queue, fx_command *command, const falx_order *order);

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

#endif
