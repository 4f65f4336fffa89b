/* The stand-in libcuda. STAND_IN_CUDA_DEVICES sets the number of devices (1), of which
 * CUDA_VISIBLE_DEVICES picks by number or UUID. STAND_IN_CUDA_INIT_ERROR makes cuInit fail. */
#ifndef STAND_IN_CUDA_H
#define STAND_IN_CUDA_H

#include "cuda_extras.h"
#include "image/native/ptx_stamps.h"
#include "stand_in.h"

#define DECLARE(required, name, parameters) EXPORTED CUresult name parameters;
FX_CUDA_FUNCTIONS(DECLARE)
TEST_CUDA_FUNCTIONS(DECLARE)
#undef DECLARE

struct CUctx_st {
    CUdevice device;
    unsigned long long id;
    unsigned sm_count;
    bool destroyed;
    CUstream default_stream;
    CUstream streams;
};

struct CUstream_st {
    engine engine;
    CUcontext context;
    CUgraph capture; /* or NULL */
    bool has_priority;
    bool is_held;           /* its next launch is timed by events alone */
    uint64_t probe_time_ns; /* or 0 */
    CUstream next;          /* of its context */
};

struct CUevent_st {
    CUcontext context;
    bool timed, destroyed;
    CUstream stream; /* NULL until it is recorded */
    CUgraph capture; /* if that was in one */
    uint64_t position, generation, time_ns;
};

/* What every call gives once a kernel has faulted. */
CUresult outcome(void);
CUresult admit(void);

/* Opens a function that may be made to fail, and holds the lock until it returns. */
#define ENTER()                                                                                    \
    LOCK();                                                                                        \
    CUresult admitted_ = is_in_graph ? FX_CUDA_SUCCESS : admit();                                  \
    if (admitted_ != FX_CUDA_SUCCESS)                                                              \
    return admitted_

/* The thread must have one. */
CUcontext current_context(void);
/* Called by what another thread's capture forbids in the default mode. */
void check_capture_allows(const char *function);
extern long captures;

CUstream new_stream(CUcontext context);
/* Resolves the default stream, and checks that the stream is the current context's. */
CUstream usable_stream(CUstream stream);
/* As on driver 580, for launches, records, waits and asking about a capture: only a default stream
 * needs a current one. */
CUstream usable_in_any_context(CUstream stream);
void await_context(CUcontext context);

/* graph.c: at most one of the three is set. */
typedef struct node_work {
    CUDA_KERNEL_NODE_PARAMS launch;
    CUDA_MEMCPY3D copy;
    CUDA_MEMSET_NODE_PARAMS fill;
} node_work;

/* A graph's launch is one call, which fails as a whole or not at all. */
extern _Thread_local bool is_in_graph;
CUgraph new_graph(void);
/* If the stream is being captured, its graph gets the work, after all that it has. */
bool is_captured(CUstream stream, node_work work);

/* module.c: the first gives one block to free. */
void **copy_args(CUfunction function, void *const *args);
bool waits_for_predecessor(CUfunction function);
/* memory.c */
CUresult set_rows(CUDA_MEMSET_NODE_PARAMS fill, CUstream stream);

/* stamps.c: `args` is NULL for a kernel that does not stamp itself. */
uint64_t stream_time(CUstream stream);
void enqueue_kernel(CUstream stream, operation *kernel, const fx_ptx_stamp_args *args);
void enqueue_probe(CUstream stream, const char *name, void *const *args);

#endif
