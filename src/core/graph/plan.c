#include "core/graph/plan.h"

#include "base/support/log.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

static void release_program(void *program)
{
    falx_program_release(program);
}

static void destroy(fx_counted *counted)
{
    fx_plan *plan = FX_CONTAINER(counted, fx_plan, counted);
    for (size_t i = 0; i < plan->part_count; i++)
        plan->backend->graph_destroy(plan->parts[i].native);
    fx_list_truncate(&plan->programs, 0, release_program);
    free(plan->args);
    free(plan);
}

static size_t room_for_args(const fx_node *node)
{
    return node->command.work.kind == FX_WORK_LAUNCH
               ? fx_align_up(node->command.arg_bytes, alignof(max_align_t))
               : 0;
}

/* A timed command stays a command, and so is timed as exactly as any other. */
static bool is_native(const fx_backend *backend, const fx_node *node)
{
    const fx_work *work = &node->command.work;
    return backend->graph_takes && !node->command.task && !node->is_timed &&
           (work->kind == FX_WORK_NONE || backend->graph_takes(work));
}

/* A part's nodes as the back end gets them. */
typedef struct translation {
    fx_native_node *nodes;
    size_t count, *edges;
    size_t *stands_for; /* for each of the part's nodes, the native one or FX_NO_NODE */
} translation;

/* Earlier parts are over anyway. An empty node with one edge is only another name for its end. */
static void translate_node(translation *into, const fx_part *part, const fx_node *node,
                           size_t index, size_t args_at)
{
    size_t count = 0;
    for (size_t i = 0; i < node->info.after_count; i++) {
        size_t before = node->info.after[i], seen = 0;
        before = before < part->first ? FX_NO_NODE : into->stands_for[before - part->first];
        while (seen < count && into->edges[seen] != before)
            seen++;
        if (before != FX_NO_NODE && seen == count)
            into->edges[count++] = before;
    }
    if (node->command.work.kind == FX_WORK_NONE && count <= 1) {
        into->stands_for[index] = count == 1 ? into->edges[0] : FX_NO_NODE;
        return;
    }
    into->stands_for[index] = into->count;
    into->nodes[into->count++] =
        (fx_native_node){&node->command.work, into->edges, count, args_at, room_for_args(node)};
    into->edges += count;
}

static falx_status make_native(const fx_nodes *all, const fx_device_context *device_context,
                               fx_part *part)
{
    size_t edge_count = 0;
    for (size_t i = 0; i < part->count; i++)
        edge_count += fx_node_at(all, part->first + i)->info.after_count;
    size_t *numbers = calloc(part->count + edge_count, sizeof *numbers);
    translation into = {calloc(part->count, sizeof *into.nodes), .stands_for = numbers};
    falx_status status = numbers && into.nodes ? FALX_OK : FX_NO_MEMORY("a graph");
    if (status == FALX_OK) {
        into.edges = numbers + part->count;
        for (size_t i = 0; i < part->count; i++) {
            const fx_node *node = fx_node_at(all, part->first + i);
            translate_node(&into, part, node, i, part->arg_bytes);
            part->arg_bytes += room_for_args(node);
            part->signals |= node->signals;
        }
        status = device_context->backend->graph_create(device_context->native, into.nodes,
                                                       into.count, &part->native);
    }
    free(into.nodes);
    free(numbers);
    return status;
}

/* What a driver refuses as a graph, it may still take as commands. */
static falx_status add_part(fx_plan *plan, const fx_nodes *all,
                            const fx_device_context *device_context, fx_part part)
{
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = make_native(all, device_context, &part);
    if (status == FALX_OK) {
        plan->parts[plan->part_count++] = part;
        plan->signals_untimed |= part.signals;
    } else if (status != FALX_ERROR_OUT_OF_MEMORY && status != FALX_ERROR_DEVICE_LOST) {
        fx_log("%zu commands of a graph are replayed singly: %s", part.count, falx_last_error());
        status = FALX_OK;
    }
    return fx_error_restore(&saved, status);
}

static falx_status keep_programs(fx_plan *plan, const fx_nodes *all)
{
    for (size_t i = 0; i < all->nodes.count; i++) {
        falx_program *program = fx_node_at(all, i)->command.program;
        if (!program || fx_list_has(&plan->programs, program))
            continue;
        if (!fx_list_reserve(&plan->programs, 1))
            return FX_NO_MEMORY("a graph");
        falx_program_retain(program);
        fx_list_add(&plan->programs, program);
    }
    return FALX_OK;
}

static falx_status divide(fx_plan *plan, const fx_nodes *all,
                          const fx_device_context *device_context)
{
    for (size_t first = 0, end = 0; first < all->nodes.count; first = ++end) {
        size_t works = 0;
        for (; end < all->nodes.count && is_native(plan->backend, fx_node_at(all, end)); end++)
            works += fx_node_at(all, end)->command.work.kind != FX_WORK_NONE;
        if (works > 1)
            FX_TRY(add_part(plan, all, device_context, (fx_part){first, end - first}));
    }
    size_t arg_bytes = 0;
    for (fx_part *part = plan->parts; part < plan->parts + plan->part_count; part++) {
        part->args_at = arg_bytes;
        arg_bytes += part->arg_bytes;
    }
    plan->args = calloc(arg_bytes + 1, 1);
    return plan->args ? keep_programs(plan, all) : FX_NO_MEMORY("a graph");
}

falx_status fx_plan_create(const fx_nodes *all, const fx_device_context *device_context,
                           fx_plan **created)
{
    fx_plan *plan = malloc(sizeof *plan + all->nodes.count / 2 * sizeof(fx_part));
    if (!plan)
        return FX_NO_MEMORY("a graph");
    *plan = (fx_plan){{1, destroy}, device_context->backend, .has_old_args = true};
    falx_status status = divide(plan, all, device_context);
    if (status == FALX_OK)
        *created = plan;
    else
        fx_plan_release(plan);
    return status;
}

void fx_plan_refresh_args(fx_plan *plan, const fx_nodes *all)
{
    for (const fx_part *part = plan->parts; part < plan->parts + plan->part_count; part++) {
        char *to = plan->args + part->args_at;
        for (size_t i = 0; i < part->count; i++) {
            const fx_node *node = fx_node_at(all, part->first + i);
            if (node->command.work.kind == FX_WORK_LAUNCH)
                memcpy(to, node->command.work.launch.args, node->command.arg_bytes);
            to += room_for_args(node);
        }
    }
    plan->has_old_args = false;
}
