/* Puts ready commands into a queue's streams. */
#ifndef FX_STREAMS_H
#define FX_STREAMS_H

#include "core/queue/queue.h"

/* Gives the driver a command whose dependencies allow it. The caller then publishes its signal, if
 * it has one, as ISSUED. */
falx_status fx_streams_issue(falx_queue *queue, const fx_command *command);
/* Needs no lock. */
falx_status fx_streams_sync(falx_queue *queue);
/* Those of a lost device are. */
bool fx_streams_are_idle(const falx_queue *queue);

#endif
