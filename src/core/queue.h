/* Queues, and the one way in which commands enter them. */
#ifndef FX_QUEUE_H
#define FX_QUEUE_H

#include "core/port.h"

/* One in-order stream of a queue. */
typedef struct fx_lane {
    fx_stream *stream;
    uint64_t id;       /* unique in the process */
    uint64_t position; /* of its newest command */
    uint64_t joined;   /* a signal has waited for its commands up to here */
    /* What its stream last waited for, which need not be waited for again. */
    uint64_t awaited_lane, awaited_position;
} fx_lane;

typedef struct fx_dependencies {
    fx_point **points;
    size_t count;
} fx_dependencies;

struct falx_queue {
    fx_refs refs;
    falx_context *context;
    fx_port *port;
    bool in_order, profiling, adopted;
    atomic_bool exposed; /* others have its native handle */

    /* Guards all that follows. While an in-order queue has a backlog, its lane is instead used by
     * the oldest held command alone. */
    fx_mutex lock;
    fx_lane lanes[FX_OUT_OF_ORDER_LANES];
    size_t lane_count, newest_lane;
    fx_point *barrier; /* out of order: what every new command waits for */
    fx_spare_points spares;
    fx_point **captured;
    size_t captured_capacity;
    struct fx_track *track; /* once a command has been traced */

    struct fx_held *oldest, *newest; /* the backlog */
    uint64_t held_so_far, first_awaited;
    atomic_uint awaited_passes; /* counts how often `first_awaited` has left */
    fx_failure unreported;
    fx_failure poison; /* fails whatever follows all earlier commands, until it is reported */
};

typedef enum fx_role {
    FX_ROLE_COMMAND,
    FX_ROLE_WAIT,  /* later commands wait for its dependencies */
    FX_ROLE_SIGNAL /* follows all earlier commands, and later ones follow it */
} fx_role;

typedef struct fx_work {
    fx_role role;
    fx_command command;
    const char *name; /* of a kernel, for a trace */
    /* Of a launch: what a held copy must keep. */
    falx_program *program;
    size_t arg_bytes;
    /* Runs on the host in place of the command. If there is one, it is the task's data, and the
     * task's result is a falx_status. */
    int (*task)(void *data, falx_status before);
    void *task_data;
} fx_work;

static inline bool fx_work_follows_all(const falx_queue *queue, const fx_work *work)
{
    return queue->in_order || work->role == FX_ROLE_SIGNAL;
}

/* The state that a dependency must have reached for the work to start. */
static inline fx_point_state fx_work_needs(const falx_queue *queue, const fx_work *work,
                                           const fx_point *dependency)
{
    return !work->task && fx_port_can_wait_for(queue->port, dependency->port) ? FX_POINT_ISSUED
                                                                              : FX_POINT_DONE;
}

static inline falx_status fx_queue_check_stream(falx_queue *queue)
{
    const fx_backend *backend = queue->port->backend;
    return atomic_load_explicit(&queue->exposed, memory_order_relaxed) && backend->stream_check
               ? backend->stream_check(queue->lanes[0].stream)
               : FALX_OK;
}

/* submit.c: issues the work at once if it can, and holds it otherwise. */
falx_status fx_queue_submit(falx_queue *queue, const fx_work *work, const falx_order *order);

/* lanes.c: gives work whose dependencies allow it to the driver. `point` may be NULL; the caller
 * then publishes it as ISSUED. */
falx_status fx_lanes_issue(falx_queue *queue, const fx_work *work, fx_dependencies after,
                           fx_point *point);
/* Needs no lock. */
falx_status fx_lanes_sync(falx_queue *queue);

/* backlog.c; all with the queue's lock held. Holding takes references of its own. */
falx_status fx_backlog_hold(falx_queue *queue, const fx_work *work, fx_dependencies after,
                            fx_point *point);
/* Follows each hold: lets that command run once it is ready. */
void fx_backlog_start_newest(falx_queue *queue);
/* Waits until the commands held so far have left the backlog. */
void fx_backlog_drain(falx_queue *queue);

#endif
