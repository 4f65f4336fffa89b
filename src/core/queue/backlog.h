/* The held path: commands that a driver could not finish by itself wait here, and workers issue
 * them as they become ready. These are called with the queue's lock held. */
#ifndef FX_BACKLOG_H
#define FX_BACKLOG_H

#include "core/queue/queue.h"

/* Keeps a copy of the command. */
falx_status fx_backlog_hold(falx_queue *queue, const fx_command *command);
/* Follows each hold: lets that command run once it is ready. */
void fx_backlog_start_newest(falx_queue *queue);
/* Waits until the commands held so far have left the backlog. */
void fx_backlog_drain(falx_queue *queue);
/* False also while commands whose signals may have been seen are still leaving. */
bool fx_backlog_has_pending(const falx_queue *queue);

#endif
