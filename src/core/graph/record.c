/* Turns queues' commands into nodes, and their order into edges. */
#include "core/graph/graph.h"
#include "core/queue/submit.h"

#include <stdlib.h>

/* ---- Edges ---- */

typedef struct edges {
    size_t *after, count;
} edges;

static void add_edge(edges *found, size_t node)
{
    for (size_t i = 0; i < found->count; i++)
        if (found->after[i] == node)
            return;
    found->after[found->count++] = node;
}

static size_t find_signaller(const falx_graph *graph, const falx_event *event)
{
    for (size_t i = graph->all.nodes.count; i-- > 0;)
        if (fx_node_at(&graph->all, i)->event == event)
            return i;
    return FX_NO_NODE;
}

static falx_status follow_event(falx_graph *graph, falx_event *event, edges *found)
{
    const fx_recorder *recorder = event->recorder;
    if (recorder && recorder != &graph->recorder)
        return FX_INVALID("the command depends on an event that was recorded into another graph");
    size_t node = recorder || !graph->is_closed ? find_signaller(graph, event) : FX_NO_NODE;
    if (node != FX_NO_NODE) {
        add_edge(found, node);
        return FALX_OK;
    }
    if (!graph->is_closed)
        return fx_nodes_add_outside(&graph->all, event);
    fx_signal *signal = fx_event_get_signal(event);
    fx_signal_release(signal);
    return signal ? FX_INVALID("a recorded command cannot depend on an event from outside its "
                               "graph; let the replay depend on it")
                  : FALX_OK;
}

/* Out of order, a command follows the latest wait or signal, and a signal all since the last. */
static void follow_queue(const falx_graph *graph, const falx_queue *queue, fx_role role,
                         edges *found)
{
    bool follows_all = !queue->in_order && role == FX_ROLE_SIGNAL;
    for (size_t i = graph->all.nodes.count; i-- > 0;) {
        const fx_node *node = fx_node_at(&graph->all, i);
        if (node->queue != queue->streams[0].id)
            continue;
        bool is_barrier = queue->in_order || node->command.role != FX_ROLE_WORK;
        if (is_barrier || follows_all)
            add_edge(found, i);
        if (follows_all ? node->command.role == FX_ROLE_SIGNAL : is_barrier)
            return;
    }
}

/* ---- Nodes ---- */

static void set_event(const falx_graph *graph, const falx_queue *queue, falx_event *event,
                      fx_node *node)
{
    node->event = event;
    node->signals = event && (event->profiling || !graph->is_closed);
    node->is_timed = node->signals && fx_queue_shows_times(queue, event);
}

static falx_status check_still_recording(const falx_graph *graph, const falx_queue *queue,
                                         const falx_order *order)
{
    bool is_recording = queue->recorder == &graph->recorder;
    for (size_t i = 0; i < order->after_count; i++)
        is_recording |= order->after[i]->recorder == &graph->recorder;
    return is_recording ? FALX_OK
                        : FX_INVALID("another thread ended the recording during this call; submit "
                                     "the command again");
}

/* `more` are further events to follow. */
static falx_status add_command(falx_graph *graph, const falx_queue *queue,
                               const fx_command *command, const falx_order *order,
                               const fx_list *more)
{
    FX_TRY(check_still_recording(graph, queue, order));
    size_t most =
        order->after_count + more->count +
        (command->role == FX_ROLE_SIGNAL && !queue->in_order ? graph->all.nodes.count : 0);
    edges found = {calloc(most + 1, sizeof(size_t))};
    falx_status status = found.after ? FALX_OK : FX_NO_MEMORY("a graph's command");
    if (status == FALX_OK)
        follow_queue(graph, queue, command->role, &found);
    for (size_t i = 0; status == FALX_OK && i < order->after_count; i++)
        status = follow_event(graph, order->after[i], &found);
    for (size_t i = 0; status == FALX_OK && i < more->count; i++)
        status = follow_event(graph, more->items[i], &found);
    fx_node model = {{.after = found.after, found.count}, *command, .queue = queue->streams[0].id};
    set_event(graph, queue, order->signal, &model);
    if (status == FALX_OK)
        status = fx_nodes_add(&graph->all, &model);
    free(found.after);
    return status;
}

/* Keeps or undoes what was added. Only now does a queue join that depended on a recorded event. */
static falx_status conclude(falx_graph *graph, falx_queue *queue, fx_node_counts before,
                            falx_status status)
{
    if (status == FALX_OK)
        status = fx_graph_join(graph, queue);
    if (status == FALX_OK)
        fx_graph_drop_plan(graph);
    else
        fx_nodes_truncate(&graph->all, before);
    for (size_t i = before.nodes; i < graph->all.nodes.count; i++)
        if (fx_node_at(&graph->all, i)->event)
            fx_graph_mark(graph, fx_node_at(&graph->all, i)->event);
    return status;
}

falx_status fx_graph_take_holding(fx_recorder *recorder, falx_queue *queue,
                                  const fx_command *command, const falx_order *order,
                                  void (*release)(void *data), void *data)
{
    falx_graph *graph = FX_CONTAINER(recorder, falx_graph, recorder);
    FX_TRY(fx_graph_check_queue(graph, queue));
    if (command->role == FX_ROLE_WAIT && order->after_count == 0)
        return FALX_OK;
    fx_holding *holding = release ? fx_holding_create(release, data) : NULL;
    fx_lock(&graph->lock);
    fx_node_counts before = fx_nodes_count(&graph->all);
    falx_status status = release && !(holding && fx_list_reserve(&graph->holdings, 1))
                             ? FX_NO_MEMORY("a graph's command")
                             : add_command(graph, queue, command, order, &(fx_list){0});
    status = conclude(graph, queue, before, status);
    if (status == FALX_OK && holding)
        fx_list_add(&graph->holdings, holding);
    else
        free(holding);
    fx_unlock(&graph->lock);
    return status;
}

falx_status fx_graph_take(fx_recorder *recorder, falx_queue *queue, const fx_command *command,
                          const falx_order *order)
{
    return fx_graph_take_holding(recorder, queue, command, order, NULL, NULL);
}

/* The nodes come between two empty ones, of which the first is there already. `room` holds an edge
 * to each. */
static falx_status add_nodes(falx_graph *graph, const falx_queue *queue, const fx_nodes *nodes,
                             falx_event *event, size_t *room)
{
    size_t first = graph->all.nodes.count;
    for (size_t i = 0; i < nodes->nodes.count; i++) {
        fx_node model = *fx_node_at(nodes, i);
        room[0] = first - 1;
        for (size_t edge = 0; edge < model.info.after_count; edge++)
            room[edge] = first + model.info.after[edge];
        model.info = (falx_node_info){.after = room, fx_max(model.info.after_count, 1)};
        model.queue = 0;
        model.event = model.signals ? model.event : NULL;
        FX_TRY(fx_nodes_add(&graph->all, &model));
    }
    /* Those that nothing follows. */
    size_t count = nodes->nodes.count + 1, leaves = 0;
    for (size_t i = 0; i < count; i++)
        room[i] = first - 1 + i;
    for (size_t i = first; i < graph->all.nodes.count; i++)
        for (size_t edge = 0; edge < fx_node_at(&graph->all, i)->info.after_count; edge++)
            room[fx_node_at(&graph->all, i)->info.after[edge] + 1 - first] = FX_NO_NODE;
    for (size_t i = 0; i < count; i++)
        if (room[i] != FX_NO_NODE)
            room[leaves++] = room[i];
    fx_node end = {{.after = room, leaves}, .queue = queue->streams[0].id};
    set_event(graph, queue, event, &end);
    FX_TRY(fx_nodes_add(&graph->all, &end));
    return fx_nodes_inherit(&graph->all, &nodes->inherited);
}

falx_status fx_graph_take_nodes(falx_graph *graph, falx_queue *queue, const fx_nodes *nodes,
                                const falx_order *order)
{
    FX_TRY(fx_graph_check_queue(graph, queue));
    size_t *room = calloc(nodes->nodes.count + 1, sizeof *room);
    if (!room)
        return FX_NO_MEMORY("a graph's commands");
    fx_lock(&graph->lock);
    fx_node_counts before = fx_nodes_count(&graph->all);
    falx_status status =
        add_command(graph, queue, &(fx_command){FX_ROLE_WORK},
                    &(falx_order){order->after, order->after_count}, &nodes->outside);
    if (status == FALX_OK)
        status = add_nodes(graph, queue, nodes, order->signal, room);
    status = conclude(graph, queue, before, status);
    fx_unlock(&graph->lock);
    free(room);
    return status;
}
