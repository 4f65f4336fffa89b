/* What a trace keeps of a command until it is written. */
#ifndef FX_TRACE_ENTRY_H
#define FX_TRACE_ENTRY_H

#include "core/queue/queue.h"

enum {
    FX_TRACK_ROWS = 32
};

/* What overlaps goes to different rows. */
typedef struct fx_rows {
    size_t count;
    uint64_t ends[FX_TRACK_ROWS];
} fx_rows;

/* A queue as the trace shows it. */
typedef struct fx_track {
    fx_attachment attachment;
    fx_refs refs;
    const falx_device *device;
    bool in_order;
    /* Of the newest command that went straight to the driver; under the queue's lock. */
    struct {
        unsigned trace;
        uint64_t position, ns;
    } issued;
    /* A ring of the latest such commands' signals, without references; under the same lock. */
    fx_signal *recent[FX_TRACE_READ_LAG];
    size_t recent_count;
    /* The writer's. */
    unsigned trace;
    uint64_t number, stalled_round, busy_round;
    uint64_t previous_end_ns; /* as stamped, or 0 */
    fx_rows commands, ranges;
} fx_track;

/* Followed in memory by its sources and its name. */
typedef struct fx_trace_entry {
    struct fx_trace_entry *next;
    unsigned trace;
    fx_track *track;
    uint64_t submit_ns;
    bool starts_at_previous_end;
    /* Its work's pointers are stale, as a trace keeps no program alive. Its dependencies are
     * the sources of its arrows, and include those that have completed. */
    fx_command command;
} fx_trace_entry;

/* These three with the queue's lock held. A command on the direct path that closely follows
 * something that it waits for needs no stamp for its start: it starts when all of those have ended.
 */
falx_status fx_trace_entry_create(falx_queue *queue, const fx_command *command,
                                  const falx_order *order, unsigned trace,
                                  fx_trace_entry **created);
void fx_trace_entry_find_start(fx_trace_entry *entry, const falx_queue *queue,
                               fx_dependencies after);
/* Once the queue has accepted the command. */
void fx_trace_entry_set_signal(fx_trace_entry *entry, const falx_queue *queue, fx_signal *signal,
                               bool is_direct);

void fx_trace_entry_free(fx_trace_entry *entry);

#endif
