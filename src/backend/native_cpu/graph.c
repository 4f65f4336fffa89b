/* A run of recorded launches is one task, which takes them as its steps. So its submitter and its
 * owner, on two cores, have nothing to tell each other in between. */
#include "backend/native_cpu/pool.h"

#include "base/support/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct step {
    fx_cpu_launch launch; /* without scratch memory */
    size_t groups, args_at;
} step;

/* The steps, with the arguments of some replays. Each task in flight has a reference. */
typedef struct fx_cpu_steps {
    fx_refs refs;
    size_t count, arg_bytes;
    step *all;
    max_align_t args[];
} fx_cpu_steps;

struct fx_native_graph {
    fx_cpu_steps *latest;
    size_t scratch_bytes;
};

static fx_cpu_steps *new_steps(size_t count, size_t arg_bytes)
{
    size_t room = fx_align_up(arg_bytes, sizeof(max_align_t));
    fx_cpu_steps *steps = calloc(1, sizeof *steps + room + count * sizeof(step));
    if (steps)
        *steps = (fx_cpu_steps){1, 0, arg_bytes, (step *)((char *)steps->args + room)};
    return steps;
}

static void add_step(fx_cpu_steps *steps, step added)
{
    fx_refs_add(&added.launch.module->refs);
    steps->all[steps->count++] = added;
}

static void release_steps(fx_cpu_steps *steps)
{
    if (!fx_refs_drop(&steps->refs))
        return;
    for (size_t i = 0; i < steps->count; i++)
        fx_cpu_module_release(steps->all[i].launch.module);
    free(steps);
}

bool fx_cpu_graph_takes(const fx_work *work)
{
    return work->kind == FX_WORK_LAUNCH && !work->launch.resident;
}

/* The nodes' own order is one that their edges allow. */
falx_status fx_cpu_graph_create(fx_native_context *context, const fx_native_node *nodes,
                                size_t count, fx_native_graph **created)
{
    fx_native_graph *graph = malloc(sizeof *graph);
    fx_cpu_steps *steps = graph ? new_steps(count, fx_native_arg_bytes(nodes, count)) : NULL;
    if (!steps) {
        free(graph);
        return FX_NO_MEMORY("a graph");
    }
    *graph = (fx_native_graph){steps};
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].work->kind != FX_WORK_LAUNCH)
            continue;
        step added = {.groups = fx_cpu_units_of(nodes[i].work, 1), .args_at = nodes[i].args_at};
        size_t needed = fx_cpu_plan_launch(&nodes[i].work->launch,
                                           fx_min(added.groups, context->size), &added.launch);
        graph->scratch_bytes = fx_max(graph->scratch_bytes, needed);
        add_step(steps, added);
    }
    *created = graph;
    return FALX_OK;
}

void fx_cpu_graph_destroy(fx_native_graph *graph)
{
    release_steps(graph->latest);
    free(graph);
}

falx_status fx_cpu_replay_prepare(const fx_replay *replay, size_t *scratch_bytes)
{
    fx_cpu_steps *old = replay->graph->latest;
    *scratch_bytes = replay->graph->scratch_bytes;
    if (memcmp(old->args, replay->args, old->arg_bytes) == 0)
        return FALX_OK;
    fx_cpu_steps *steps = new_steps(old->count, old->arg_bytes);
    if (!steps)
        return FX_NO_MEMORY("a replay's arguments");
    memcpy(steps->args, replay->args, old->arg_bytes);
    for (size_t i = 0; i < old->count; i++)
        add_step(steps, old->all[i]);
    replay->graph->latest = steps;
    release_steps(old);
    return FALX_OK;
}

void fx_cpu_replay_begin(fx_cpu_task *task, const fx_replay *replay)
{
    fx_cpu_steps *steps = replay->graph->latest;
    fx_refs_add(&steps->refs);
    task->replay.steps = steps;
    task->replay.step = 0;
    task->units = steps->all[0].groups;
}

void fx_cpu_replay_run(fx_stream *stream, const fx_cpu_task *task, size_t seat, size_t begin,
                       size_t end)
{
    const fx_cpu_steps *steps = task->replay.steps;
    const step *own = &steps->all[task->replay.step];
    fx_cpu_run_groups(stream, &own->launch, (const char *)steps->args + own->args_at,
                      task->replay.scratch.memory + seat * own->launch.scratch_stride, begin, end);
}

bool fx_cpu_replay_advance(fx_cpu_task *task)
{
    fx_cpu_steps *steps = task->replay.steps;
    task->start.marker = NULL;
    if (++task->replay.step < steps->count) {
        task->units = steps->all[task->replay.step].groups;
        return true;
    }
    free(task->replay.scratch.outgrown);
    release_steps(steps);
    return false;
}
