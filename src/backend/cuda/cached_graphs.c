/* Launches a kernel through a graph of one node, which costs the host under half of a launch.
 * Launches of one graph follow each other whatever their streams, so each stream has its own. */
#include "backend/cuda/cuda_backend.h"

#include "base/support/tuning.h"

#include <string.h>

/* A graph is slow to take another shape. A function's id is never used again, unlike its handle. */
typedef struct cache_key {
    uint64_t function;
    unsigned groups[3], local[3], local_bytes;
    uint16_t dims, stamps;
} cache_key;

typedef struct cached_graph {
    cache_key key;
    uint64_t launches, last_launch; /* the second counts its stream's */
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec executable; /* NULL until it has had enough launches, or if it could not be made */
    void *args;             /* that this has now */
} cached_graph;

struct fx_cuda_graphs {
    uint64_t launches;
    size_t misses; /* lately; each shape that is found makes up for several */
    /* Graphs that are made for nothing must cost little beside the launches. So launches earn the
     * right to make one: a plain one by 1, and one through a graph by what it saves. */
    uint64_t credit;
    cached_graph sets[FX_CUDA_CACHE_SETS][FX_CUDA_CACHE_WAYS];
};

enum {
    PRICE = FX_CUDA_LAUNCHES_PER_GRAPH,
    SAVING = PRICE / FX_CUDA_LAUNCHES_BEFORE_GRAPH,
    MOST_CREDIT = PRICE * FX_CUDA_FIRST_GRAPHS
};

__attribute__((noinline)) static void discard(const fx_stream *stream, cached_graph *entry)
{
    fx_cuda_discard_graph(stream->context, entry->graph, entry->executable);
    free(entry->args);
}

static falx_status instantiate(cached_graph *entry, const struct fx_cuda_node_params *params)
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

/* It is tried once; without it launches still work. */
__attribute__((noinline)) static void make(const fx_stream *stream, cached_graph *entry,
                                           const fx_launch *launch,
                                           const struct fx_cuda_node_params *params)
{
    size_t bytes = launch->function->signature->arg_bytes;
    if (!(entry->args = malloc(bytes + 1)))
        return;
    memcpy(entry->args, launch->args, bytes);
    fx_message saved;
    fx_error_save(&saved);
    fx_cuda_scope scope;
    if (fx_cuda_enter_relaxed(stream->context->handle, &scope) == FALX_OK)
        fx_cuda_leave(&scope, instantiate(entry, params));
    fx_error_restore(&saved, FALX_OK);
}

static size_t set_of(const cache_key *key)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t sum = 2 * key->function + key->stamps;
    for (size_t d = 0; d < 3; d++)
        sum += (uint64_t)(key->groups[d] * 31 + key->local[d]) * (1009 + 4096 * d);
    return (sum * golden >> 32) * FX_CUDA_CACHE_SETS >> 32;
}

/* NULL if the set is full of graphs that are in use. Shapes that keep changing displace only each
 * other. */
static cached_graph *find(const fx_stream *stream, const cache_key *key)
{
    fx_cuda_graphs *graphs = stream->graphs;
    cached_graph *set = graphs->sets[set_of(key)], *least = NULL;
    uint64_t least_worth = FX_CUDA_LAUNCHES_BEFORE_GRAPH;
    for (cached_graph *entry = set; entry < set + FX_CUDA_CACHE_WAYS; entry++) {
        if (memcmp(&entry->key, key, sizeof *key) == 0) {
            graphs->misses -= fx_min(graphs->misses, FX_CUDA_LAUNCHES_PER_LOOK);
            return entry;
        }
        bool is_idle = graphs->launches - entry->last_launch > FX_CUDA_GRAPH_IDLE_LAUNCHES;
        uint64_t worth = is_idle ? entry->graph != NULL : entry->launches;
        if (worth < least_worth) {
            least = entry;
            least_worth = worth;
        }
    }
    graphs->misses += graphs->misses < (size_t)2 * FX_CUDA_CACHE_MISSES;
    if (least && least->args)
        discard(stream, least);
    if (least)
        *least = (cached_graph){*key};
    return least;
}

/* Unlike a launch, this needs a current context. */
static falx_status set_args(const fx_stream *stream, const cached_graph *entry,
                            const struct fx_cuda_node_params *params)
{
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter(stream->context->handle, &scope));
    return fx_cuda_leave(
        &scope, FX_CUDA(cuGraphExecKernelNodeSetParams_v2, entry->executable, entry->node, params));
}

static falx_status launch_graph(const fx_stream *stream, cached_graph *entry,
                                const fx_launch *launch, const struct fx_cuda_node_params *params)
{
    size_t bytes = launch->function->signature->arg_bytes;
    if (entry->key.stamps || memcmp(entry->args, launch->args, bytes) != 0) {
        FX_TRY(set_args(stream, entry, params));
        memcpy(entry->args, launch->args, bytes);
    }
    return FX_CUDA(cuGraphLaunch, entry->executable, stream->handle);
}

FX_HOT __attribute__((noinline)) static bool look_up(fx_stream *stream, const fx_launch *launch,
                                                     const struct fx_cuda_node_params *params,
                                                     bool stamps, falx_status *status)
{
    if (!stream->graphs) {
        if (!(stream->graphs = calloc(1, sizeof *stream->graphs)))
            return false;
        stream->graphs->credit = MOST_CREDIT;
    }
    fx_cuda_graphs *graphs = stream->graphs;
    cached_graph *entry =
        find(stream, &(cache_key){launch->function->id,
                                  {params->gridDimX, params->gridDimY, params->gridDimZ},
                                  {params->blockDimX, params->blockDimY, params->blockDimZ},
                                  params->sharedMemBytes,
                                  (uint16_t)launch->dims,
                                  stamps});
    graphs->credit =
        fx_min(graphs->credit + (entry && entry->executable ? SAVING : 1), MOST_CREDIT);
    if (!entry)
        return false;
    entry->last_launch = graphs->launches;
    if (++entry->launches >= FX_CUDA_LAUNCHES_BEFORE_GRAPH && !entry->args &&
        graphs->credit >= PRICE) {
        graphs->credit -= PRICE;
        make(stream, entry, launch, params);
    }
    if (!entry->args || !entry->executable)
        return false;
    /* The driver launches one graph at a time, but plain kernels side by side. This may miss a
     * thread, which only costs time. */
    atomic_bool *is_busy = &stream->context->is_launching_graph;
    if (atomic_load_explicit(is_busy, memory_order_relaxed))
        return false;
    atomic_store_explicit(is_busy, true, memory_order_relaxed);
    *status = launch_graph(stream, entry, launch, params);
    atomic_store_explicit(is_busy, false, memory_order_relaxed);
    return true;
}

/* A stream whose launches keep changing is spared most of the looking. */
FX_HOT bool fx_cuda_launch_cached(fx_stream *stream, const fx_launch *launch,
                                  const struct fx_cuda_node_params *params, bool stamps,
                                  falx_status *status)
{
    fx_cuda_graphs *graphs = stream->graphs;
    if (graphs)
        graphs->launches++;
    if (graphs && graphs->misses > FX_CUDA_CACHE_MISSES &&
        graphs->launches % FX_CUDA_LAUNCHES_PER_LOOK != 0)
        return false;
    return look_up(stream, launch, params, stamps, status);
}

void fx_cuda_drop_graphs(fx_stream *stream)
{
    for (size_t set = 0; stream->graphs && set < FX_CUDA_CACHE_SETS; set++)
        for (size_t way = 0; way < FX_CUDA_CACHE_WAYS; way++)
            discard(stream, &stream->graphs->sets[set][way]);
    free(stream->graphs);
}
