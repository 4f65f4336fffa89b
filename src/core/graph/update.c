/* Changes what later replays get. Those that were submitted have copies of their own. */
#include "core/graph/graph.h"
#include "core/queue/launch.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

static falx_status find_launch(const falx_graph *graph, size_t launch, fx_node **found)
{
    size_t count = 0;
    for (size_t i = 0; i < graph->all.nodes.count; i++) {
        *found = fx_node_at(&graph->all, i);
        if ((*found)->kernel && count++ == launch)
            return FALX_OK;
    }
    return FX_INVALID("the graph has no launch %zu; its %zu are counted from 0", launch, count);
}

/* What the range itself asked for, which `local` arguments come after. */
static size_t local_bytes_of_range(const fx_node *node)
{
    const fx_signature *signature = node->kernel->signature;
    const fx_launch *launch = &node->command.work.launch;
    for (size_t i = 0; i < signature->param_count; i++) {
        if (signature->params[i].info.kind != FALX_PARAM_LOCAL)
            continue;
        if (node->command.work.kind == FX_WORK_NONE)
            return 0;
        fx_local_arg first;
        memcpy(&first, (const char *)launch->args + signature->params[i].offset, sizeof first);
        return first.offset;
    }
    return launch->local_bytes;
}

static falx_status set_args(falx_graph *graph, size_t index, const falx_arg *args, size_t count)
{
    fx_node *node;
    FX_TRY(find_launch(graph, index, &node));
    alignas(max_align_t) char block[FX_ARG_BLOCK_ROOM];
    fx_command changed = node->command;
    fx_launch *launch = &changed.work.launch;
    const fx_launch *own = &node->command.work.launch;
    launch->local_bytes = local_bytes_of_range(node);
    launch->has_buffer_handles = false;
    FX_TRY(fx_launch_set_args(node->kernel, args, count, block, &changed));
    if (changed.work.kind == FX_WORK_NONE)
        return FALX_OK;
    if (launch->local_bytes != own->local_bytes)
        fx_graph_drop_plan(graph);
    if (graph->plan)
        graph->plan->has_old_args = true;
    launch->args = memcpy((void *)own->args, block, changed.arg_bytes);
    node->command = changed;
    return FALX_OK;
}

falx_status falx_graph_set_args(falx_graph *graph, size_t launch, const falx_arg *args,
                                size_t arg_count)
{
    FX_ENTER();
    FX_REQUIRE(graph);
    if (arg_count > 0)
        FX_REQUIRE(args);
    fx_lock(&graph->lock);
    falx_status status = set_args(graph, launch, args, arg_count);
    fx_unlock(&graph->lock);
    return status;
}

static falx_status check_alike(const fx_nodes *own, const fx_nodes *other)
{
    if (own->nodes.count != other->nodes.count)
        return FX_INVALID("a graph of %zu nodes cannot be updated from one of %zu",
                          own->nodes.count, other->nodes.count);
    for (size_t i = 0; i < own->nodes.count; i++) {
        const fx_node *a = fx_node_at(own, i), *b = fx_node_at(other, i);
        if (a->info.kind != b->info.kind || a->kernel != b->kernel)
            return FX_INVALID("node %zu is '%s' in the graph, but '%s' in its update", i,
                              a->info.name, b->info.name);
        if (a->info.after_count != b->info.after_count ||
            memcmp(a->info.after, b->info.after, a->info.after_count * sizeof(size_t)) != 0)
            return FX_INVALID("node %zu, '%s', follows other nodes in the graph than in its update",
                              i, a->info.name);
    }
    return FALX_OK;
}

static bool differ_in_args_alone(const fx_command *one, const fx_command *other)
{
    const fx_work *a = &one->work, *b = &other->work;
    if (a->kind != b->kind || !one->task != !other->task)
        return false;
    switch (a->kind) {
    case FX_WORK_LAUNCH:
        return memcmp(a->launch.groups, b->launch.groups, sizeof a->launch.groups) == 0 &&
               memcmp(a->launch.local, b->launch.local, sizeof a->launch.local) == 0 &&
               a->launch.local_bytes == b->launch.local_bytes && a->launch.dims == b->launch.dims &&
               a->launch.resident == b->launch.resident;
    case FX_WORK_COPY: return memcmp(&a->copy, &b->copy, sizeof a->copy) == 0;
    case FX_WORK_FILL: return memcmp(&a->fill, &b->fill, sizeof a->fill) == 0;
    default: return a->kind != FX_WORK_STRIDED;
    }
}

/* The graph keeps its events. `other` gets its old nodes and what they needed. */
static void exchange(falx_graph *graph, fx_nodes *other)
{
    for (size_t i = 0; i < other->nodes.count; i++) {
        fx_node *old = fx_node_at(&graph->all, i), *newer = fx_node_at(other, i);
        if (!differ_in_args_alone(&old->command, &newer->command))
            fx_graph_drop_plan(graph);
        falx_event *unwanted = newer->event;
        newer->event = old->event;
        newer->signals = old->signals;
        newer->is_timed = old->is_timed;
        newer->queue = old->queue;
        old->event = unwanted;
        graph->all.nodes.items[i] = newer;
        other->nodes.items[i] = old;
    }
    fx_list inherited = graph->all.inherited;
    graph->all.inherited = other->inherited;
    other->inherited = inherited;
    if (graph->plan)
        graph->plan->has_old_args = true;
}

static falx_status update(falx_graph *graph, fx_nodes *other)
{
    fx_retirement *retirement;
    FX_TRY(fx_retirement_create(&retirement));
    fx_lock(&graph->lock);
    falx_status status = check_alike(&graph->all, other);
    if (status == FALX_OK)
        exchange(graph, other);
    fx_signal *last = fx_event_get_signal(&graph->last);
    fx_unlock(&graph->lock);
    fx_retire(retirement, (fx_list){0}, other->inherited, last);
    other->inherited = (fx_list){0};
    return status;
}

falx_status falx_graph_update(falx_graph *graph, falx_graph *from)
{
    FX_ENTER();
    FX_REQUIRE(graph);
    FX_REQUIRE(from);
    if (from->context != graph->context || from->device_context != graph->device_context)
        return FX_INVALID("a graph is updated from one of the same context and device");
    fx_nodes other = {0};
    falx_status status = fx_graph_copy_nodes(from, &other);
    if (status == FALX_OK)
        status = update(graph, &other);
    fx_nodes_free(&other);
    return status;
}
