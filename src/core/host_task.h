#ifndef FX_HOST_TASK_H
#define FX_HOST_TASK_H

#include "core/queue.h"

/* Runs the work's task on this thread. `point` may be NULL; a timed one gets its stamps. */
falx_status fx_host_task_run(const falx_queue *queue, const fx_work *work, fx_point *point,
                             falx_status before);

/* These fail if this thread is in a host task that the wait would have to outlast. */
falx_status fx_host_task_may_wait_for_queue(const falx_queue *queue);
falx_status fx_host_task_may_wait_for_point(fx_point *point);

#endif
