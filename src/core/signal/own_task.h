/* The host task that this thread runs, so that it is refused a wait that would never end. */
#ifndef FX_OWN_TASK_H
#define FX_OWN_TASK_H

#include "core/signal/signal.h"

typedef struct fx_own_task {
    const falx_queue *queue;
    const fx_signal *signal; /* or NULL */
} fx_own_task;

/* Returns the one before, to be put back: a task that waits may rescue another. */
fx_own_task fx_own_task_swap(fx_own_task task);

bool fx_own_task_is_on(const falx_queue *queue);
bool fx_own_task_signals(const fx_signal *signal);
/* Fails if the signal comes only after the task. */
falx_status fx_own_task_may_wait_for(fx_signal *signal);

#endif
