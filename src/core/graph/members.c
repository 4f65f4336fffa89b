/* Which queues and events lead to a graph. */
#include "core/graph/graph.h"

falx_status fx_graph_check_queue(const falx_graph *graph, const falx_queue *queue)
{
    if (queue->context != graph->context)
        return FX_INVALID("the graph is of another context than the queue; create it in "
                          "falx_queue_context(queue)");
    if (queue->device_context != graph->device_context)
        return FX_INVALID("the graph is for %s, but the queue is on %s; give each device a graph",
                          graph->device_context->device->info.selector,
                          queue->device->info.selector);
    return FALX_OK;
}

falx_status fx_graph_join(falx_graph *graph, falx_queue *queue)
{
    assert(fx_holds(&graph->lock));
    if (queue->recorder == &graph->recorder)
        return FALX_OK;
    FX_TRY(fx_graph_check_queue(graph, queue));
    if (!fx_list_reserve(&graph->queues, 1))
        return FX_NO_MEMORY("a graph's queues");
    fx_light_lock(&queue->lock);
    bool is_free = !queue->recorder;
    if (is_free)
        queue->recorder = &graph->recorder;
    fx_light_unlock(&queue->lock);
    if (!is_free)
        return FX_INVALID("the queue records another graph; end that recording first");
    falx_queue_retain(queue);
    fx_list_add(&graph->queues, queue);
    return FALX_OK;
}

static void dismiss(void *item)
{
    falx_queue *queue = item;
    fx_light_lock(&queue->lock);
    queue->recorder = NULL;
    fx_light_unlock(&queue->lock);
    falx_queue_release(queue);
}

void fx_graph_mark(falx_graph *graph, falx_event *event)
{
    fx_spin_lock(&event->lock);
    event->recorder = &graph->recorder;
    fx_spin_unlock(&event->lock);
}

static void unmark_events(falx_graph *graph)
{
    for (size_t i = 0; i < graph->all.nodes.count; i++) {
        falx_event *event = fx_node_at(&graph->all, i)->event;
        if (!event)
            continue;
        fx_spin_lock(&event->lock);
        if (event->recorder == &graph->recorder)
            event->recorder = NULL;
        fx_spin_unlock(&event->lock);
    }
}

void fx_graph_let_go(falx_graph *graph)
{
    fx_list_truncate(&graph->queues, 0, dismiss);
    unmark_events(graph);
}

falx_status falx_graph_begin_recording(falx_graph *graph, falx_queue *queue)
{
    FX_ENTER();
    FX_REQUIRE(graph);
    FX_REQUIRE(queue);
    fx_lock(&graph->lock);
    falx_status status = queue->recorder == &graph->recorder
                             ? FX_INVALID("the queue records this graph already")
                             : fx_graph_join(graph, queue);
    fx_unlock(&graph->lock);
    return status;
}

static falx_status end_recording(falx_graph *graph, const falx_queue *queue)
{
    fx_list *queues = &graph->queues;
    size_t staying = queue ? queues->count : 0;
    for (size_t i = 0; i < staying; i++) {
        if (queues->items[i] == queue) {
            queues->items[i] = queues->items[--staying];
            queues->items[staying] = (void *)queue;
        }
    }
    if (queue && staying == queues->count && queue->recorder)
        return FX_INVALID("the queue records another graph; end the recording of that one");
    fx_list_truncate(queues, staying, dismiss);
    /* The events of a closed graph never get a signal from it, so they go on saying that. */
    if (staying == 0 && !graph->is_closed)
        unmark_events(graph);
    return FALX_OK;
}

falx_status falx_graph_end_recording(falx_graph *graph, falx_queue *queue)
{
    FX_ENTER();
    FX_REQUIRE(graph);
    fx_lock(&graph->lock);
    falx_status status = end_recording(graph, queue);
    fx_unlock(&graph->lock);
    return status;
}
