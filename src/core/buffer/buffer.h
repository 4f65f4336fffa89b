/* A buffer is a row of bytes with a replica in each memory that has needed it. Its segments say
 * which replicas are valid, and which commands still use them. */
#ifndef FX_CORE_BUFFER_H
#define FX_CORE_BUFFER_H

#include "core/buffer/awaited.h"
#include "core/queue/submit.h"
#include "core/signal/watch.h"

enum {
    FX_ON_HOST,   /* the program's memory, or the buffer's own */
    FX_IN_SOURCE, /* the program's memory that must not be written */
    FX_FIRST_DEVICE_REPLICA,
    FX_MOST_REPLICAS = 64
};

typedef struct fx_replica {
    char *start; /* NULL until it is needed */
    /* The rest is of a device's. */
    fx_device_context *owner;
    falx_context *context;
    falx_queue *mover; /* only in a foreign context; NULL until it is needed */
} fx_replica;

/* A command, a migration or a mapping. */
typedef struct fx_use {
    fx_signal *signal;
    uint64_t provides; /* the replica that a migration fills, as a bit */
    bool is_write;
    const void *thread; /* that made a mapping */
} fx_use;

/* Bytes that have been treated alike. It starts where the one before ends. */
typedef struct fx_segment {
    size_t end;
    uint64_t valid; /* replicas, once its uses are over; none while it holds nothing */
    fx_use *uses;   /* the last write, and all since */
    size_t use_count, use_capacity;
} fx_segment;

struct falx_buffer {
    fx_refs refs;
    size_t bytes;

    /* Guards all that follows. It is held across a submission, so it comes before all of
     * lock_order.h. Those of several buffers are taken in the order of their addresses. */
    pthread_mutex_t lock;
    bool may_change;   /* somebody has asked to write it, so the host no longer reads the source */
    bool owns_host;    /* the host's replica is not the program's memory */
    bool host_changed; /* or is about to */
    fx_replica *replicas;
    size_t replica_count;
    fx_segment *segments;
    size_t segment_count, segment_capacity;

    /* After the last reference, these wait for the uses to end. */
    fx_waiter waiter;
    fx_job ending;
    bool may_be_in_use; /* the driver failed to tell whether a use is over */
};

static inline uint64_t fx_replica_bit(size_t replica)
{
    return UINT64_C(1) << replica;
}

/* ---- replicas.c; all with the buffer's lock ---- */

/* The replica that an access uses, which is allocated now. A NULL queue is the host. */
falx_status fx_replica_for(falx_buffer *buffer, const falx_queue *queue, uint32_t mode,
                           size_t *replica);
/* Makes the segment of that index valid in that replica, for whatever follows its uses. */
falx_status fx_replica_fill(falx_buffer *buffer, size_t index, size_t replica, const void *thread);
void fx_replicas_free(falx_buffer *buffer);
/* A driver may refuse a command's marker after it has taken the command, of which no use then
 * tells. So that is waited for. Returns `status`. */
falx_status fx_outwait_if_refused(falx_queue *queue, falx_status status);

/* ---- segments.c; all with the buffer's lock ---- */

static inline size_t fx_segment_start(const falx_buffer *buffer, size_t segment)
{
    return segment > 0 ? buffer->segments[segment - 1].end : 0;
}

/* The first segment that ends after that byte. */
size_t fx_segment_at(const falx_buffer *buffer, size_t offset);
/* Makes a segment start there. */
falx_status fx_segments_split(falx_buffer *buffer, size_t offset);
/* So that so many more uses can be added. */
falx_status fx_segment_reserve(fx_segment *segment, size_t more);
/* Adds what a write must follow, or a read of these replicas. `thread` is set for a mapping. */
falx_status fx_segment_gather(const fx_segment *segment, bool is_write, uint64_t replicas,
                              const void *thread, fx_awaited *awaited);
/* Retains the signal, which has one use at most. A write replaces the uses that it follows. */
void fx_segment_add_use(fx_segment *segment, fx_use use);
/* Joins those of [first, end) that have become alike. */
void fx_segments_merge(falx_buffer *buffer, size_t first, size_t end);

/* ---- access.c ---- */

/* The queue's hook. */
falx_status fx_buffers_submit(falx_queue *queue, fx_command *command, const falx_order *given);

#endif
