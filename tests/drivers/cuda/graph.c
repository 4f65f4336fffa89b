/* Graphs. A launch runs the nodes in its stream, the latest first as far as the edges allow, so
 * that a missing edge shows. */
#include "stand_in_cuda.h"

#include <stdlib.h>

struct CUgraphNode_st {
    CUgraph graph;
    CUgraphNode earlier; /* the one that was added before it */
    struct edge {
        CUgraphNode from;
        struct edge *next;
    } *edges;
    uint64_t last_run;
    node_work work;
};

struct CUgraph_st {
    bool destroyed, is_instantiated;
    CUgraphNode newest;
    uint64_t runs;
};

struct CUgraphExec_st {
    CUgraph graph;
    bool destroyed;
};

_Thread_local bool is_in_graph;

CUgraph new_graph(void)
{
    counts.graphs++;
    return new_object(sizeof(struct CUgraph_st));
}

static void add_edge(CUgraphNode from, CUgraphNode to)
{
    REQUIRE(from->graph == to->graph && from != to);
    for (const struct edge *known = to->edges; known; known = known->next)
        REQUIRE(known->from != from);
    struct edge *added = new_object(sizeof *added);
    *added = (struct edge){from, to->edges};
    to->edges = added;
}

static CUgraphNode add_node(CUgraph graph, const CUgraphNode *after, size_t count, node_work work)
{
    REQUIRE(!graph->destroyed && !graph->is_instantiated);
    CUgraphNode node = new_object(sizeof *node);
    *node = (struct CUgraphNode_st){graph, graph->newest, .work = work};
    if (work.launch.func)
        node->work.launch.kernelParams = copy_args(work.launch.func, work.launch.kernelParams);
    for (size_t i = 0; i < count; i++)
        add_edge(after[i], node);
    return graph->newest = node;
}

bool is_captured(CUstream stream, node_work work)
{
    CUgraph graph = stream && (uintptr_t)stream != FX_CUDA_LEGACY_STREAM ? stream->capture : NULL;
    if (graph)
        add_node(graph, &graph->newest, graph->newest != NULL, work);
    return graph != NULL;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    ENTER();
    REQUIRE(flags == 0 && current_context());
    *graph = new_graph();
    return FX_CUDA_SUCCESS;
}

static CUresult add(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                    CUcontext context, node_work work)
{
    ENTER();
    REQUIRE(current_context() == context || !context);
    *node = add_node(graph, after, count, work);
    return FX_CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                 size_t count, const CUDA_KERNEL_NODE_PARAMS *params)
{
    return add(node, graph, after, count, NULL, (node_work){.launch = *params});
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_MEMCPY3D *params, CUcontext context)
{
    return add(node, graph, after, count, context, (node_work){.copy = *params});
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS *params,
                              CUcontext context)
{
    return add(node, graph, after, count, context, (node_work){.fill = *params});
}

CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                             size_t count)
{
    return add(node, graph, after, count, NULL, (node_work){0});
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                   const CUgraphEdgeData *data, size_t count)
{
    ENTER();
    REQUIRE(count == 1 && (*to)->graph == graph && (*from)->work.launch.func);
    REQUIRE(data->type == FX_CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC &&
            data->from_port == FX_CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC);
    REQUIRE(waits_for_predecessor((*to)->work.launch.func));
    add_edge(*from, *to);
    counts.early_edges++;
    return FX_CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags)
{
    ENTER();
    check_capture_allows(__func__);
    REQUIRE(flags == 0 && !graph->is_instantiated);
    graph->is_instantiated = true;
    *executable = new_object(sizeof **executable);
    (*executable)->graph = graph;
    counts.graphs++;
    counts.graphs_made++;
    return FX_CUDA_SUCCESS;
}

/* Without a current context, driver 580 crashes here. */
CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec executable, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS *params)
{
    ENTER();
    CUgraph graph = executable->graph;
    REQUIRE(current_context() && !executable->destroyed && !graph->destroyed);
    REQUIRE(node->graph == graph && params->func == node->work.launch.func);
    free((void *)node->work.launch.kernelParams);
    node->work.launch = *params;
    node->work.launch.kernelParams = copy_args(params->func, params->kernelParams);
    return FX_CUDA_SUCCESS;
}

static CUresult run_work(const node_work *work, CUstream stream)
{
    const CUDA_KERNEL_NODE_PARAMS *own = &work->launch;
    if (own->func)
        return cuLaunchKernel(own->func, own->gridDimX, own->gridDimY, own->gridDimZ,
                              own->blockDimX, own->blockDimY, own->blockDimZ, own->sharedMemBytes,
                              stream, own->kernelParams, own->extra);
    if (work->copy.bytes > 0)
        return cuMemcpy3DAsync_v2(&work->copy, stream);
    return work->fill.rows > 0 ? set_rows(work->fill, stream) : FX_CUDA_SUCCESS;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a test's graph.
static CUresult run_node(CUgraphNode node, CUstream stream)
{
    CUresult result = FX_CUDA_SUCCESS;
    if (node->last_run == node->graph->runs)
        return result;
    node->last_run = node->graph->runs;
    for (const struct edge *edge = node->edges; edge && !result; edge = edge->next)
        result = run_node(edge->from, stream);
    return result ? result : run_work(&node->work, stream);
}

/* Unlike a real driver, it does not make a launch wait for the one before. */
static CUresult begin_launch(CUgraphExec executable, CUstream stream)
{
    ENTER();
    REQUIRE(!executable->destroyed && usable_in_any_context(stream));
    executable->graph->runs++;
    counts.graph_launches++;
    return FX_CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
    CUresult result = begin_launch(executable, stream);
    is_in_graph = true;
    for (CUgraphNode node = executable->graph->newest; node && !result; node = node->earlier)
        result = run_node(node, stream);
    is_in_graph = false;
    return result;
}

static CUresult destroy(bool *destroyed)
{
    LOCK();
    REQUIRE(!*destroyed);
    *destroyed = true;
    counts.graphs--;
    return outcome();
}

CUresult cuGraphExecDestroy(CUgraphExec executable)
{
    return destroy(&executable->destroyed);
}

CUresult cuGraphDestroy(CUgraph graph)
{
    return destroy(&graph->destroyed);
}
