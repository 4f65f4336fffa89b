/* The life of graphs, and what they tell of themselves. */
#include "core/graph/graph.h"

#include "core/queue/submit.h"

#include <stdlib.h>

static void destroy(fx_counted *counted)
{
    falx_graph *graph = FX_CONTAINER(counted, falx_graph, recorder.counted);
    fx_graph_let_go(graph);
    fx_plan_release(graph->plan);
    fx_list inherited = graph->all.inherited;
    graph->all.inherited = (fx_list){0};
    fx_nodes_free(&graph->all);
    fx_retire(graph->retirement, graph->holdings, inherited, graph->last.signal);
    falx_context_release(graph->context);
    free(graph);
}

static falx_status create(falx_context *context, fx_device_context *device_context, bool is_closed,
                          falx_graph **created)
{
    fx_retirement *retirement;
    FX_TRY(fx_retirement_create(&retirement));
    falx_graph *graph = malloc(sizeof *graph);
    if (!graph) {
        free(retirement);
        return FX_NO_MEMORY("a graph");
    }
    *graph = (falx_graph){{{1, destroy}, fx_graph_take, fx_graph_take_holding},
                          context,
                          device_context,
                          is_closed,
                          retirement,
                          FX_MUTEX(GRAPH)};
    falx_context_retain(context);
    *created = graph;
    return FALX_OK;
}

falx_status falx_graph_create(falx_context *context, falx_device *device, uint32_t flags,
                              falx_graph **graph)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(graph);
    if (flags & ~(uint32_t)FALX_GRAPH_CLOSED)
        return FX_INVALID("graph flags 0x%x are unknown; use 0 or FALX_GRAPH_CLOSED", flags);
    fx_device_context *device_context;
    FX_TRY(fx_context_open(&context, device, &device_context));
    return create(context, device_context, flags != 0, graph);
}

falx_status falx_graph_copy(falx_graph *graph, falx_graph **copy)
{
    FX_ENTER();
    FX_REQUIRE(graph);
    FX_REQUIRE(copy);
    falx_graph *made;
    FX_TRY(create(graph->context, graph->device_context, graph->is_closed, &made));
    falx_status status = fx_graph_copy_nodes(graph, &made->all);
    if (status == FALX_OK)
        *copy = made;
    else
        falx_graph_release(made);
    return status;
}

falx_status falx_graph_attach(falx_graph *graph, void (*release)(void *data), void *data)
{
    FX_ENTER();
    FX_REQUIRE(graph);
    FX_REQUIRE(release);
    fx_lock(&graph->lock);
    fx_holding *holding =
        fx_list_reserve(&graph->holdings, 1) ? fx_holding_create(release, data) : NULL;
    if (holding)
        fx_list_add(&graph->holdings, holding);
    fx_unlock(&graph->lock);
    return holding ? FALX_OK : FX_NO_MEMORY("a graph's data");
}

const falx_node_info *falx_graph_node_at(falx_graph *graph, size_t index)
{
    if (!graph || fx_forked)
        return NULL;
    fx_lock(&graph->lock);
    const falx_node_info *info =
        index < graph->all.nodes.count ? &fx_node_at(&graph->all, index)->info : NULL;
    fx_unlock(&graph->lock);
    return info;
}

falx_status falx_queue_get_state(falx_queue *queue, const falx_order *order,
                                 falx_queue_state *state, falx_graph **graph)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(state);
    fx_recorder *recorder;
    FX_TRY(fx_queue_route(queue, order ? order : &fx_no_order, &recorder));
    *state = !recorder                 ? FALX_QUEUE_EXECUTING
             : recorder == &fx_capture ? FALX_QUEUE_CAPTURED
                                       : FALX_QUEUE_RECORDING;
    bool hands_over = graph && *state == FALX_QUEUE_RECORDING;
    if (graph)
        *graph = hands_over ? FX_CONTAINER(recorder, falx_graph, recorder) : NULL;
    if (recorder && !hands_over)
        fx_counted_release(&recorder->counted);
    return FALX_OK;
}

void falx_graph_retain(falx_graph *graph)
{
    if (graph)
        fx_refs_add(&graph->recorder.counted.refs);
}

void falx_graph_release(falx_graph *graph)
{
    if (graph && !fx_forked)
        fx_counted_release(&graph->recorder.counted);
}
