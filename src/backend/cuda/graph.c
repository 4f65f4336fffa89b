/* Recorded commands as one of the driver's graphs. */
#include "backend/cuda/cuda_backend.h"

#include "base/support/tuning.h"

#include <string.h>

typedef struct launch_node {
    CUgraphNode node;
    CUfunction handle;
    fx_launch launch; /* with the arguments that the executable graph has now */
    size_t args_at;
} launch_node;

struct fx_native_graph {
    fx_native_context *context;
    CUgraph graph;
    CUgraphExec executable;
    char *args; /* of all launches, laid out as a replay's */
    size_t arg_bytes, launch_count;
    launch_node launches[];
};

/* What making a graph needs to know of each node. */
typedef struct made_node {
    CUgraphNode node;
    bool follows_early, is_chained;
} made_node;

static bool is_fill(const fx_work *work)
{
    return work->kind == FX_WORK_FILL || (work->kind == FX_WORK_STRIDED && work->strided.is_fill);
}

static bool is_known(CUdeviceptr address)
{
    falx_memory_kind kind;
    size_t unused;
    void *pointer;
    memcpy((void *)&pointer, &address, sizeof pointer);
    return fx_cuda_describe_pointer(pointer, &kind, &unused);
}

/* Plain host memory goes through the driver's staging, which is no node. */
bool fx_cuda_graph_takes(const fx_work *work)
{
    struct fx_cuda_copy_params copy;
    struct fx_cuda_fill_params fill;
    if (!fx_cuda.cuGraphLaunch || work->kind == FX_WORK_PREFETCH)
        return false;
    if (work->kind == FX_WORK_LAUNCH)
        return !work->launch.resident;
    if (is_fill(work))
        return fx_cuda_describe_fill(work, &fill) && is_known(fill.to);
    return fx_cuda_describe_copy(work, &copy) && is_known(copy.to.address) &&
           is_known(copy.from.address);
}

static void find_chains(const fx_native_node *nodes, size_t count, made_node *made)
{
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].work->kind != FX_WORK_LAUNCH || nodes[i].after_count != 1)
            continue;
        size_t before = nodes[i].after[0];
        if (nodes[before].work->kind == FX_WORK_LAUNCH &&
            fx_cuda_may_chain(&nodes[before].work->launch, &nodes[i].work->launch))
            made[i].follows_early = made[i].is_chained = made[before].is_chained = true;
    }
}

static falx_status add_launch(fx_native_graph *graph, const fx_native_node *node,
                              const CUgraphNode *after, made_node *made)
{
    const fx_function *function = node->work->launch.function;
    launch_node *own = &graph->launches[graph->launch_count++];
    *own = (launch_node){NULL, made->is_chained ? function->chained : function->handle,
                         node->work->launch, node->args_at};
    own->launch.args =
        memcpy(graph->args + node->args_at, own->launch.args, function->signature->arg_bytes);
    void *pointers[FX_MAX_PARAMS + 1];
    struct fx_cuda_node_params params =
        fx_cuda_describe_launch(&own->launch, own->handle, pointers);
    FX_TRY(FX_CUDA(cuGraphAddKernelNode_v2, &made->node, graph->graph, after,
                   made->follows_early ? 0 : node->after_count, &params));
    own->node = made->node;
    const struct fx_cuda_edge early = {.from_port = FX_CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                                       .type = FX_CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    return made->follows_early
               ? FX_CUDA(cuGraphAddDependencies_v2, graph->graph, after, &made->node, &early, 1)
               : FALX_OK;
}

static falx_status add_node(fx_native_graph *graph, const fx_native_node *node,
                            const CUgraphNode *after, made_node *made)
{
    const fx_work *work = node->work;
    CUcontext context = graph->context->handle;
    struct fx_cuda_copy_params copy;
    struct fx_cuda_fill_params fill;
    if (work->kind == FX_WORK_LAUNCH)
        return add_launch(graph, node, after, made);
    if (work->kind == FX_WORK_NONE)
        return FX_CUDA(cuGraphAddEmptyNode, &made->node, graph->graph, after, node->after_count);
    if (is_fill(work)) {
        fx_cuda_describe_fill(work, &fill);
        return FX_CUDA(cuGraphAddMemsetNode, &made->node, graph->graph, after, node->after_count,
                       &fill, context);
    }
    fx_cuda_describe_copy(work, &copy);
    return FX_CUDA(cuGraphAddMemcpyNode, &made->node, graph->graph, after, node->after_count, &copy,
                   context);
}

static falx_status build(fx_native_graph *graph, const fx_native_node *nodes, size_t count,
                         made_node *made, CUgraphNode *after)
{
    CUgraph empty;
    CUgraphExec executable;
    FX_TRY(FX_CUDA(cuGraphCreate, &empty, 0));
    graph->graph = empty;
    find_chains(nodes, count, made);
    for (size_t i = 0; i < count; i++) {
        for (size_t edge = 0; edge < nodes[i].after_count; edge++)
            after[edge] = made[nodes[i].after[edge]].node;
        FX_TRY(add_node(graph, &nodes[i], after, &made[i]));
    }
    FX_TRY(FX_CUDA(cuGraphInstantiateWithFlags, &executable, graph->graph, 0));
    graph->executable = executable;
    return FALX_OK;
}

falx_status fx_cuda_graph_create(fx_native_context *context, const fx_native_node *nodes,
                                 size_t count, fx_native_graph **created)
{
    size_t arg_bytes = fx_native_arg_bytes(nodes, count);
    fx_native_graph *graph = calloc(1, sizeof *graph + count * sizeof(launch_node) + arg_bytes);
    if (!graph)
        return FX_NO_MEMORY("a graph");
    *graph = (fx_native_graph){context, .args = (char *)&graph->launches[count], arg_bytes};
    made_node *made = calloc(count + 1, sizeof *made);
    CUgraphNode *after = (CUgraphNode *)calloc(count + 1, sizeof(CUgraphNode));
    fx_cuda_scope scope;
    falx_status status =
        made && after ? fx_cuda_enter_relaxed(context->handle, &scope) : FX_NO_MEMORY("a graph");
    if (status == FALX_OK)
        status = fx_cuda_leave(&scope, build(graph, nodes, count, made, after));
    free(made);
    free((void *)after);
    if (status == FALX_OK)
        *created = graph;
    else
        fx_cuda_graph_destroy(graph);
    return status;
}

void fx_cuda_discard_graph(const fx_native_context *context, CUgraph graph, CUgraphExec executable)
{
    if (!graph)
        return;
    fx_message saved;
    fx_error_save(&saved);
    fx_cuda_scope scope;
    if (fx_cuda_enter_relaxed(context->handle, &scope) == FALX_OK) {
        if (executable)
            fx_cuda.cuGraphExecDestroy(executable);
        fx_cuda.cuGraphDestroy(graph);
        fx_cuda_leave(&scope, FALX_OK);
    }
    fx_error_restore(&saved, FALX_OK);
}

void fx_cuda_graph_destroy(fx_native_graph *graph)
{
    fx_cuda_discard_graph(graph->context, graph->graph, graph->executable);
    free(graph);
}

/* Replays that are in flight keep theirs. */
static falx_status take_args(fx_native_graph *graph, const char *args)
{
    for (launch_node *own = graph->launches; own < graph->launches + graph->launch_count; own++) {
        size_t bytes = own->launch.function->signature->arg_bytes;
        fx_launch changed = own->launch;
        changed.args = args + own->args_at;
        if (memcmp(own->launch.args, changed.args, bytes) == 0)
            continue;
        void *pointers[FX_MAX_PARAMS + 1];
        struct fx_cuda_node_params params =
            fx_cuda_describe_launch(&changed, own->handle, pointers);
        FX_TRY(FX_CUDA(cuGraphExecKernelNodeSetParams_v2, graph->executable, own->node, &params));
        memcpy(graph->args + own->args_at, changed.args, bytes);
    }
    return FALX_OK;
}

falx_status fx_cuda_graph_replay(const fx_replay *replay, CUstream stream)
{
    fx_native_graph *graph = replay->graph;
    if (memcmp(graph->args, replay->args, graph->arg_bytes) != 0)
        FX_TRY(take_args(graph, replay->args));
    return FX_CUDA(cuGraphLaunch, graph->executable, stream);
}
