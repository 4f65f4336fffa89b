#include "core/graph/nodes.h"

#include <stdlib.h>
#include <string.h>

static falx_node_kind kind_of(const fx_command *command)
{
    switch (command->work.kind) {
    case FX_WORK_LAUNCH:
    case FX_WORK_LOOP: return FALX_NODE_KERNEL;
    case FX_WORK_COPY: return FALX_NODE_COPY;
    case FX_WORK_FILL: return FALX_NODE_FILL;
    case FX_WORK_STRIDED: return command->work.strided.is_fill ? FALX_NODE_FILL : FALX_NODE_COPY;
    case FX_WORK_PREFETCH: return FALX_NODE_PREFETCH;
    case FX_WORK_REPLAY:
    case FX_WORK_NONE: break;
    }
    return command->program                  ? FALX_NODE_KERNEL
           : command->task                   ? FALX_NODE_HOST_TASK
           : command->role == FX_ROLE_SIGNAL ? FALX_NODE_SIGNAL
           : command->role == FX_ROLE_WAIT   ? FALX_NODE_WAIT
                                             : FALX_NODE_EMPTY;
}

static const char *name_of(const fx_command *command)
{
    static const char *const names[] = {
        [FALX_NODE_EMPTY] = "empty",       [FALX_NODE_KERNEL] = "parallel_for",
        [FALX_NODE_COPY] = "copy",         [FALX_NODE_FILL] = "fill",
        [FALX_NODE_PREFETCH] = "prefetch", [FALX_NODE_HOST_TASK] = "host_task",
        [FALX_NODE_SIGNAL] = "signal",     [FALX_NODE_WAIT] = "wait"};
    return command->name ? command->name : names[kind_of(command)];
}

static const falx_kernel *kernel_of(const fx_command *command)
{
    for (size_t i = 0; command->program && i < command->program->kernel_count; i++)
        if (command->program->kernels[i].info.name == command->name)
            return &command->program->kernels[i];
    return NULL;
}

falx_status fx_nodes_add(fx_nodes *all, const fx_node *model)
{
    const fx_command *command = &model->command;
    const falx_kernel *kernel = kernel_of(command);
    /* With room for any arguments that an update may bring. */
    size_t arg_bytes =
        kernel ? fx_args_size(kernel->signature, &(fx_launch){.has_buffer_handles = true}) : 0;
    size_t edges = model->info.after_count;
    fx_node *node = fx_list_reserve(&all->nodes, 1)
                        ? malloc(sizeof *node + edges * sizeof(size_t) + arg_bytes)
                        : NULL;
    if (!node)
        return FX_NO_MEMORY("a graph's command");
    *node = *model;
    size_t *after = (size_t *)(node + 1);
    if (edges > 0)
        memcpy(after, model->info.after, edges * sizeof *after);
    node->info = (falx_node_info){kind_of(command), name_of(command), after, edges};
    node->kernel = kernel;
    fx_command_copy(&node->command, command, after + edges);
    falx_event_retain(node->event);
    fx_list_add(&all->nodes, node);
    return FALX_OK;
}

falx_status fx_nodes_add_outside(fx_nodes *all, falx_event *event)
{
    if (fx_list_has(&all->outside, event))
        return FALX_OK;
    if (!fx_list_reserve(&all->outside, 1))
        return FX_NO_MEMORY("a graph's events");
    falx_event_retain(event);
    fx_list_add(&all->outside, event);
    return FALX_OK;
}

falx_status fx_nodes_inherit(fx_nodes *all, const fx_list *holdings)
{
    if (!fx_list_reserve(&all->inherited, holdings->count))
        return FX_NO_MEMORY("a graph");
    for (size_t i = 0; i < holdings->count; i++) {
        fx_holding *holding = holdings->items[i];
        fx_refs_add(&holding->counted.refs);
        fx_list_add(&all->inherited, holding);
    }
    return FALX_OK;
}

falx_status fx_nodes_copy(fx_nodes *copy, const fx_nodes *all)
{
    for (size_t i = 0; i < all->nodes.count; i++)
        FX_TRY(fx_nodes_add(copy, fx_node_at(all, i)));
    for (size_t i = 0; i < all->outside.count; i++)
        FX_TRY(fx_nodes_add_outside(copy, all->outside.items[i]));
    return fx_nodes_inherit(copy, &all->inherited);
}

fx_node_counts fx_nodes_count(const fx_nodes *all)
{
    return (fx_node_counts){all->nodes.count, all->outside.count, all->inherited.count};
}

static void free_node(void *item)
{
    fx_node *node = item;
    fx_command_release(&node->command);
    falx_event_release(node->event);
    free(node);
}

static void release_event(void *event)
{
    falx_event_release(event);
}

void fx_nodes_truncate(fx_nodes *all, fx_node_counts counts)
{
    fx_list_truncate(&all->nodes, counts.nodes, free_node);
    fx_list_truncate(&all->outside, counts.outside, release_event);
    fx_list_truncate(&all->inherited, counts.inherited, fx_holding_release);
}

void fx_nodes_free(fx_nodes *all)
{
    fx_nodes_truncate(all, (fx_node_counts){0});
}

static void destroy_holding(fx_counted *counted)
{
    fx_holding *holding = FX_CONTAINER(counted, fx_holding, counted);
    holding->release(holding->data);
    free(holding);
}

fx_holding *fx_holding_create(void (*release)(void *data), void *data)
{
    fx_holding *holding = malloc(sizeof *holding);
    if (holding)
        *holding = (fx_holding){{1, destroy_holding}, release, data};
    return holding;
}

void fx_holding_release(void *holding)
{
    fx_counted_release(&((fx_holding *)holding)->counted);
}
