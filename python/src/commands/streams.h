/* Other libraries' streams, which commands are ordered against. */
#ifndef COMMANDS_STREAMS_H
#define COMMANDS_STREAMS_H

#include "objects/queue.h"

/* Whether the two handles are one stream of CUDA or HIP. */
bool is_same_stream(void *one, void *other);
/* A reference to a queue for that stream, which `queue` keeps for the next time. */
falx_queue *queue_for_stream(queue_object *queue, falx_device *device, void *stream);

#endif
