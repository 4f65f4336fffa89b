/* What the files of the cuda back end share. */
#ifndef FX_CUDA_BACKEND_H
#define FX_CUDA_BACKEND_H

#include "backend/backend.h"
#include "backend/cuda/api.h"
#include "base/threads/lifecycle.h"
#include "base/threads/lock.h"
#include "image/native/ptx_stamps.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct fx_cuda_driver {
#define FX_CUDA_MEMBER(required, name, parameters) CUresult(*name) parameters;
    FX_CUDA_FUNCTIONS(FX_CUDA_MEMBER)
#undef FX_CUDA_MEMBER
} fx_cuda_driver;

extern fx_cuda_driver fx_cuda;
extern int fx_cuda_version; /* 13000 for 13.0 */

typedef struct fx_cuda_timer fx_cuda_timer; /* timing.h has both */
typedef struct fx_cuda_cells fx_cuda_cells;
typedef struct fx_cuda_graphs fx_cuda_graphs;

struct fx_native_context {
    CUcontext handle;
    unsigned long long id; /* unlike a handle, never used again for another context */
    const fx_device_desc *device;
    size_t sm_count; /* fewer than the device's in a green context */
    _Atomic(fx_module *) closed_modules;
    _Atomic(fx_cuda_timer *) timer; /* from when a function is first prepared for timing */
    fx_native_context *next;
    atomic_bool is_launching_graph; /* a cached one */
};

struct fx_module {
    fx_native_context *context;
    CUmodule handle;
    char *ptx; /* from which other versions are made, or NULL */
    /* Each is tried once. The lock guards the chained one, and its functions. */
    CUmodule stamping, chained;
    bool has_tried_stamping, has_tried_chaining;
    fx_buffer looping; /* as fx_ptx_add_chaining gives it */
    fx_mutex lock;
    atomic_bool is_captured; /* into a graph that is not falx's, so it is never unloaded */
    uint64_t most_registers; /* 0 leaves it to the assembler */
    fx_arena functions;
    fx_module *next_closed;
};

/* What a kernel takes of an SM. */
typedef struct fx_cuda_needs {
    int most_threads, shared_bytes, registers, spill_bytes;
} fx_cuda_needs;

struct fx_function {
    fx_module *module;
    uint64_t id; /* never used again */
    CUfunction handle;
    _Atomic(CUfunction) stamping; /* or NULL */
    const fx_signature *signature;
    fx_cuda_needs needs;
    CUfunction chained; /* or NULL */
    bool has_tried_chaining, loops;
};

struct fx_stream {
    fx_native_context *context;
    CUstream handle;
    uint64_t id; /* never used again */
    bool owned, may_use_graphs;
    fx_cuda_graphs *graphs; /* or NULL */
};

/* A value of the timer that kernels read. */
typedef struct fx_cuda_reading {
    uint64_t ns;
    double variance; /* of its error */
    uint64_t tie;    /* the number of the one that it stems from; 0 if the value is not known */
} fx_cuda_reading;

/* Where the time of a marker's latest recording comes from. */
typedef struct fx_cuda_origin {
    falx_timing_method method;
    fx_marker *stamped_with; /* the launch's end marker, if the kernel stamps this one */
    fx_marker *start;        /* of such a launch, in its end marker */
    double shift_ns;         /* from its event, otherwise */
    fx_cuda_reading reading;
    uint64_t checked_tie; /* the newest that the reading has been compared with */
    atomic_bool has_completed;
} fx_cuda_origin;

struct fx_marker {
    fx_native_context *context;
    CUevent handle; /* which of the next two was recorded last */
    /* The second serves a kernel that stamps its own end, at a sixth of the cost. */
    CUevent event, untimed;
    bool is_timed;
    fx_cuda_cells *cells; /* until their stamps have been read */
    fx_cuda_origin origin;
};

/* ---- driver.c ---- */

falx_status fx_cuda_open_driver(void);
/* Sets the last error for a call that failed, and returns the status for it. */
falx_status fx_cuda_fail(CUresult result, const char *call) __attribute__((cold));

static inline falx_status fx_cuda_check(CUresult result, const char *call)
{
    return result == FX_CUDA_SUCCESS ? FALX_OK : fx_cuda_fail(result, call);
}

#define FX_CUDA(function, ...) fx_cuda_check(fx_cuda.function(__VA_ARGS__), #function)

/* Driver calls stand between fx_cuda_enter and fx_cuda_leave, which make a context current and then
 * restore the thread. */
typedef struct fx_cuda_scope {
    bool pushed, relaxed;
    CUstreamCaptureMode capture_mode;
} fx_cuda_scope;

falx_status fx_cuda_enter(CUcontext context, fx_cuda_scope *scope);
/* For calls that CUDA otherwise forbids while any thread captures a graph, spoiling the capture. */
falx_status fx_cuda_enter_relaxed(CUcontext context, fx_cuda_scope *scope);
/* Returns `status`. */
falx_status fx_cuda_leave(fx_cuda_scope *scope, falx_status status);

static inline CUdeviceptr fx_cuda_address(const void *pointer)
{
    return (CUdeviceptr)(uintptr_t)pointer;
}

/* 90 for sm_90. */
static inline long fx_cuda_architecture(const fx_native_context *context)
{
    return strtol(context->device->info.architecture + sizeof "sm_" - 1, NULL, 10);
}

static inline bool fx_cuda_is_default_stream(const void *handle)
{
    return !handle || (uintptr_t)handle == FX_CUDA_LEGACY_STREAM;
}

/* ---- facts.c ---- */

falx_status fx_cuda_query(const fx_device_desc *device, falx_fact fact, uint64_t *value);
falx_status fx_cuda_count_free_bytes(fx_native_context *context, uint64_t *bytes);

/* ---- device.c ---- */

falx_status fx_cuda_load(const fx_platform_desc **platforms, size_t *count);

/* ---- context.c ---- */

falx_status fx_cuda_context_open(const fx_device_desc *device, fx_native_context **context);
falx_status fx_cuda_context_of(const fx_device_desc *device, void *handle,
                               fx_native_context **context, bool *is_own);

/* ---- memory.c ---- */

falx_status fx_cuda_allocate(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                             void **pointer);
falx_status fx_cuda_free(fx_native_context *context, falx_memory_kind kind, void *pointer);
falx_status fx_cuda_memory_export(fx_native_context *context, void *pointer, size_t bytes,
                                  fx_native_share *share);
falx_status fx_cuda_memory_open(fx_native_context *context, const fx_native_share *share,
                                size_t bytes, void **pointer);
falx_status fx_cuda_memory_close(fx_native_context *context, void *pointer, size_t bytes);
bool fx_cuda_describe_pointer(const void *pointer, falx_memory_kind *kind, size_t *native_index);
/* Inside a scope. */
falx_status fx_cuda_allocate_pinned(size_t bytes, void **pointer);

/* ---- transfer.c ---- */

bool fx_cuda_takes_strided(const fx_strided *work);
/* For a copy or fill, plain or strided: how the driver has it in one piece. False if it has not. */
bool fx_cuda_describe_copy(const fx_work *work, struct fx_cuda_copy_params *params);
bool fx_cuda_describe_fill(const fx_work *work, struct fx_cuda_fill_params *params);
/* Inside a scope. */
falx_status fx_cuda_transfer_rows(CUstream stream, const fx_work *work);
falx_status fx_cuda_copy(CUstream stream, const fx_copy *copy);
falx_status fx_cuda_fill(CUstream stream, const fx_fill *fill);
falx_status fx_cuda_prefetch(const fx_stream *stream, const fx_prefetch *prefetch);

/* ---- module.c ---- */

falx_status fx_cuda_image_rank(const fx_device_desc *device, const fx_image *image, int *rank);
falx_status fx_cuda_module_open(fx_native_context *context, fx_arena *arena, fx_image *image,
                                fx_module **opened);
void fx_cuda_module_close(fx_module *module);
/* Inside a scope, in a call that may wait for the device. */
falx_status fx_cuda_load_code(const fx_native_context *context, const char *code,
                              uint64_t most_registers, CUmodule *loaded);
void fx_cuda_unload_closed_modules(fx_native_context *context);
/* The PTX with the GPU's own target. False if it names none. */
bool fx_cuda_raise_target(const fx_native_context *context, const char *ptx, fx_buffer *raised);

/* ---- function.c ---- */

falx_status fx_cuda_function_open(fx_module *module, const fx_signature *signature,
                                  fx_function **function, fx_function_limits *limits);
falx_status fx_cuda_function_query(fx_function *function, falx_kernel_fact fact, uint64_t *value);
falx_status fx_cuda_resident_groups(const fx_function *function, size_t group_size,
                                    size_t local_bytes, size_t *groups);
/* Inside a scope. The first finds the kernel in another version of its module, and fails if it
 * would be slower there. The second launches the stamping version if it gets its first argument. */
falx_status fx_cuda_find_version(const fx_function *function, CUmodule within, CUfunction *found);
falx_status fx_cuda_launch(fx_stream *stream, const fx_launch *launch, fx_ptx_stamp_args *stamps,
                           bool may_use_graph);
/* The result points at `pointers`, which has room for FX_MAX_PARAMS + 1, and they into the launch.
 */
struct fx_cuda_node_params fx_cuda_describe_launch(const fx_launch *launch, CUfunction handle,
                                                   void **pointers);

/* ---- chaining.c: kernels that start while their predecessor runs ---- */

/* Inside a relaxed scope, in a call that may wait for the device. If the two may be chained, both
 * then have their `chained` versions. */
bool fx_cuda_may_chain(const fx_launch *first, const fx_launch *second);

/* ---- graph.c ---- */

bool fx_cuda_graph_takes(const fx_work *work);
falx_status fx_cuda_graph_create(fx_native_context *context, const fx_native_node *nodes,
                                 size_t count, fx_native_graph **created);
void fx_cuda_graph_destroy(fx_native_graph *graph);
/* Either may be NULL. Launches that are in flight go on, and the last error stays. */
void fx_cuda_discard_graph(const fx_native_context *context, CUgraph graph, CUgraphExec executable);
/* Inside a scope. */
falx_status fx_cuda_graph_replay(const fx_replay *replay, CUstream stream);

/* ---- cached_graphs.c ---- */

/* False if the stream has no graph for it, or none yet. Otherwise `status` is the launch's. */
bool fx_cuda_launch_cached(fx_stream *stream, const fx_launch *launch,
                           const struct fx_cuda_node_params *params, bool stamps,
                           falx_status *status);
void fx_cuda_drop_graphs(fx_stream *stream);

/* ---- stamping.c, timed_launch.c and elapsed.c ---- */

void fx_cuda_function_prepare_timing(fx_function *function);
/* Needs a scope where a launch does. */
falx_status fx_cuda_launch_timed(fx_stream *stream, const fx_launch *launch, fx_marker *start,
                                 fx_marker *end);
falx_status fx_cuda_marker_elapsed(fx_marker *from, fx_marker *to, double *ns);
bool fx_cuda_marker_timing(const fx_marker *end, falx_timing *timing);

/* ---- nvrtc.c ---- */

falx_status fx_cuda_compile(const fx_device_desc *device, const fx_source *source, fx_arena *arena,
                            fx_image *image);

/* ---- stream.c ---- */

falx_status fx_cuda_stream_create(fx_native_context *context, fx_stream **created);
falx_status fx_cuda_stream_adopt(fx_native_context *context, void *handle, fx_stream **stream);
void fx_cuda_stream_destroy(fx_stream *stream);
void *fx_cuda_stream_handle(fx_stream *stream);
falx_status fx_cuda_stream_is_captured(fx_stream *stream, bool *is_captured);
falx_status fx_cuda_stream_join_capture(fx_stream *stream, fx_marker *marker);
falx_status fx_cuda_stream_submit(fx_stream *stream, const fx_work *work, fx_marker *start,
                                  fx_marker *end);
falx_status fx_cuda_stream_wait(fx_stream *stream, fx_marker *marker);
falx_status fx_cuda_stream_sync(fx_stream *stream, uint64_t deadline);
falx_status fx_cuda_marker_create(fx_native_context *context, bool timed, fx_marker **created);
falx_status fx_cuda_marker_sync(fx_marker *marker, uint64_t deadline);
falx_status fx_cuda_marker_relay(fx_marker *marker, void (*tell)(void *data, falx_status status),
                                 void *data);

static inline falx_status fx_cuda_record(fx_marker *marker, CUstream stream)
{
    if (marker->is_timed) {
        marker->handle = marker->event;
        marker->origin = (fx_cuda_origin){FALX_TIMING_EVENTS};
    }
    return FX_CUDA(cuEventRecord, marker->handle, stream);
}

#endif
