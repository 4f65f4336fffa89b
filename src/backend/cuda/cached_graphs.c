/* Launches a kernel through a graph of one node, which costs the host half as much as a launch.
 * Launches of one graph follow each other whatever their streams, so each stream has its own. */
#include "backend/cuda/cuda_backend.h"

#include "base/support/tuning.h"

#include <stdlib.h>

typedef struct cached_graph {
    /* A graph is slow to take another shape. A function's id is never used again, unlike its
     * handle. */
    uint64_t function_id;
    CUDA_KERNEL_NODE_PARAMS node_params;
    size_t launches;
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec executable; /* NULL until it has had enough launches, or if it could not be made */
} cached_graph;

struct fx_cuda_graphs {
    cached_graph entries[FX_CUDA_CACHED_GRAPHS];
    size_t next_displaced;
};

/* Launches that are in flight go on. */
static void destroy(cached_graph *entry)
{
    if (entry->executable)
        fx_cuda.cuGraphExecDestroy(entry->executable);
    if (entry->graph)
        fx_cuda.cuGraphDestroy(entry->graph);
}

static bool is_for(const cached_graph *entry, uint64_t function_id,
                   const CUDA_KERNEL_NODE_PARAMS *params)
{
    const CUDA_KERNEL_NODE_PARAMS *own = &entry->node_params;
    return entry->function_id == function_id && own->func == params->func &&
           own->gridDimX == params->gridDimX && own->gridDimY == params->gridDimY &&
           own->gridDimZ == params->gridDimZ && own->blockDimX == params->blockDimX &&
           own->blockDimY == params->blockDimY && own->blockDimZ == params->blockDimZ &&
           own->sharedMemBytes == params->sharedMemBytes;
}

static falx_status make(cached_graph *entry, const CUDA_KERNEL_NODE_PARAMS *params)
{
    CUgraph graph;
    CUgraphExec executable;
    FX_TRY(FX_CUDA(cuGraphCreate, &graph, 0));
    entry->graph = graph;
    FX_TRY(FX_CUDA(cuGraphAddKernelNode_v2, &entry->node, graph, NULL, 0, params));
    FX_TRY(FX_CUDA(cuGraphInstantiateWithFlags, &executable, graph, 0));
    entry->executable = executable;
    return FALX_OK;
}

/* Destroys what the entry has, and makes its graph if it is given one. Without, launches still
 * work. */
static void change(const fx_stream *stream, cached_graph *entry,
                   const CUDA_KERNEL_NODE_PARAMS *params)
{
    fx_message saved;
    fx_error_save(&saved);
    fx_cuda_scope scope;
    if (fx_cuda_enter_relaxed(stream->context->handle, &scope) == FALX_OK) {
        destroy(entry);
        fx_cuda_leave(&scope, params ? make(entry, params) : FALX_OK);
    }
    fx_error_restore(&saved, FALX_OK);
}

static cached_graph *find(const fx_stream *stream, uint64_t function_id,
                          const CUDA_KERNEL_NODE_PARAMS *params)
{
    fx_cuda_graphs *graphs = stream->graphs;
    for (size_t i = 0; i < FX_COUNT(graphs->entries); i++)
        if (is_for(&graphs->entries[i], function_id, params))
            return &graphs->entries[i];
    cached_graph *entry = &graphs->entries[graphs->next_displaced++ % FX_COUNT(graphs->entries)];
    if (entry->graph)
        change(stream, entry, NULL);
    *entry = (cached_graph){function_id, *params};
    return entry;
}

static falx_status launch(const cached_graph *entry, CUstream stream,
                          const CUDA_KERNEL_NODE_PARAMS *params)
{
    FX_TRY(FX_CUDA(cuGraphExecKernelNodeSetParams_v2, entry->executable, entry->node, params));
    return FX_CUDA(cuGraphLaunch, entry->executable, stream);
}

bool fx_cuda_launch_cached(fx_stream *stream, uint64_t function_id,
                           const CUDA_KERNEL_NODE_PARAMS *params, falx_status *status)
{
    if (!fx_cuda.cuGraphLaunch ||
        (!stream->graphs && !(stream->graphs = calloc(1, sizeof *stream->graphs))))
        return false;
    cached_graph *entry = find(stream, function_id, params);
    if (++entry->launches == FX_CUDA_LAUNCHES_BEFORE_GRAPH)
        change(stream, entry, params);
    if (!entry->executable)
        return false;
    fx_cuda_scope scope;
    if ((*status = fx_cuda_enter(stream->context->handle, &scope)) == FALX_OK)
        *status = fx_cuda_leave(&scope, launch(entry, stream->handle, params));
    return true;
}

void fx_cuda_drop_graphs(fx_stream *stream)
{
    for (size_t i = 0; stream->graphs && i < FX_COUNT(stream->graphs->entries); i++)
        if (stream->graphs->entries[i].graph)
            change(stream, &stream->graphs->entries[i], NULL);
    free(stream->graphs);
}
