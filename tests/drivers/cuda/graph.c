/* Graphs of one kernel. */
#include "stand_in_cuda.h"

struct CUgraph_st {
    bool destroyed;
    CUfunction function;
};

struct CUgraphExec_st {
    CUgraph graph;
    CUstream stream; /* the only one: a real driver would make a second wait for the first */
    bool destroyed, has_params;
    CUDA_KERNEL_NODE_PARAMS params;
};

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    ENTER();
    REQUIRE(flags == 0 && current_context());
    *graph = new_object(sizeof **graph);
    counts.graphs++;
    return FX_CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                 size_t count, const CUDA_KERNEL_NODE_PARAMS *params)
{
    ENTER();
    REQUIRE(!graph->function && !after && count == 0);
    graph->function = params->func;
    *node = (CUgraphNode)graph;
    return FX_CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags)
{
    ENTER();
    check_capture_allows(__func__);
    REQUIRE(flags == 0 && graph->function);
    *executable = new_object(sizeof **executable);
    (*executable)->graph = graph;
    counts.graphs++;
    return FX_CUDA_SUCCESS;
}

/* The arguments are read only by the launch, which falx makes next. */
CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec executable, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS *params)
{
    ENTER();
    CUgraph graph = executable->graph;
    REQUIRE(!executable->destroyed && !graph->destroyed && node == (CUgraphNode)graph);
    REQUIRE(params->func == graph->function);
    executable->params = *params;
    executable->has_params = true;
    return FX_CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
    REQUIRE(executable->has_params && (!executable->stream || executable->stream == stream));
    executable->stream = stream;
    executable->has_params = false;
    const CUDA_KERNEL_NODE_PARAMS *own = &executable->params;
    return cuLaunchKernel(own->func, own->gridDimX, own->gridDimY, own->gridDimZ, own->blockDimX,
                          own->blockDimY, own->blockDimZ, own->sharedMemBytes, stream,
                          own->kernelParams, own->extra);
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
