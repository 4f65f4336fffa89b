/* A graph's state. */
#ifndef FX_GRAPH_H
#define FX_GRAPH_H

#include "core/graph/nodes.h"
#include "core/graph/plan.h"
#include "core/graph/retire.h"
#include "core/queue/recorder.h"

struct falx_graph {
    fx_recorder recorder;
    falx_context *context;
    fx_device_context *device_context;
    bool is_closed;
    fx_retirement *retirement; /* for its end, which cannot fail */

    fx_mutex lock; /* guards the rest */
    fx_nodes all;
    fx_list holdings; /* its own */
    fx_list queues;   /* references to those that record */
    fx_plan *plan;    /* NULL until a replay needs it */
    falx_event last;  /* the end of its latest replay */
};

/* ---- members.c ---- */

falx_status fx_graph_check_queue(const falx_graph *graph, const falx_queue *queue);
/* With the lock held: from now on the queue records, or the event stands for a node. */
falx_status fx_graph_join(falx_graph *graph, falx_queue *queue);
void fx_graph_mark(falx_graph *graph, falx_event *event);
/* For its end: no queue or event leads to it any more. */
void fx_graph_let_go(falx_graph *graph);

/* ---- record.c ---- */

falx_status fx_graph_take(fx_recorder *recorder, falx_queue *queue, const fx_command *command,
                          const falx_order *order);
falx_status fx_graph_take_holding(fx_recorder *recorder, falx_queue *queue,
                                  const fx_command *command, const falx_order *order,
                                  void (*release)(void *data), void *data);
/* Records another graph's nodes as one command. */
falx_status fx_graph_take_nodes(falx_graph *graph, falx_queue *queue, const fx_nodes *nodes,
                                const falx_order *order);

/* With the lock held, after a change to more than arguments. */
static inline void fx_graph_drop_plan(falx_graph *graph)
{
    fx_plan_release(graph->plan);
    graph->plan = NULL;
}

/* Its nodes with all that they need. `copy` is empty, and has to be freed even after a failure. */
static inline falx_status fx_graph_copy_nodes(falx_graph *graph, fx_nodes *copy)
{
    fx_lock(&graph->lock);
    falx_status status = fx_nodes_copy(copy, &graph->all);
    if (status == FALX_OK)
        status = fx_nodes_inherit(copy, &graph->holdings);
    fx_unlock(&graph->lock);
    return status;
}

#endif
