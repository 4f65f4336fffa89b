/* What the files of the hip back end share. */
#ifndef FX_HIP_BACKEND_H
#define FX_HIP_BACKEND_H

#include "backend/backend.h"
#include "backend/hip/api.h"
#include "base/threads/lifecycle.h"
#include "base/threads/lock.h"

#define FX_HIP_MEMBER(required, result, name, parameters) result(*name) parameters;
typedef struct fx_hip_runtime {
    FX_HIP_FUNCTIONS(FX_HIP_MEMBER)
    FX_HIP_LATER_FUNCTIONS(FX_HIP_MEMBER)
    void *library;
    int major, minor;
} fx_hip_runtime;

extern fx_hip_runtime fx_hip;

/* Events that a marker has given up while they were pending, oldest first. */
typedef struct fx_hip_spares {
    fx_spinlock lock; /* guards the list */
    struct fx_hip_event *first, *last;
} fx_hip_spares;

/* HIP has one context for each device. */
struct fx_native_context {
    const fx_device_desc *device;
    int ordinal;
    const char *target; /* the architecture with its features: "gfx90a:xnack-" */
    bool launches_cooperatively;
    _Atomic(fx_module *) closed_modules, captured_modules;
    fx_hip_spares spares[2]; /* untimed, timed */

    fx_mutex streams_lock; /* guards the next */
    fx_stream *closed_streams;

    fx_spinlock seeds_lock; /* guards the next */
    struct fx_hip_seed *seeds;
};

struct fx_stream {
    fx_native_context *context;
    hipStream_t handle;
    bool is_owned;
    fx_stream *next_closed;
};

/* ---- driver.c ---- */

falx_status fx_hip_open_runtime(int *device_count);
/* Sets the last error for a call that failed, and returns the status for it. */
falx_status fx_hip_fail(hipError_t result, const char *call) __attribute__((cold));
/* After an expected failure: others in this thread would take it for their own. */
void fx_hip_clear_error(void);

static inline falx_status fx_hip_check(hipError_t result, const char *call)
{
    return result == FX_hipSuccess ? FALX_OK : fx_hip_fail(result, call);
}

#define FX_HIP(function, ...) fx_hip_check(fx_hip.function(__VA_ARGS__), #function)

/* For the result of a query. FALX_ERROR_TIMEOUT, with no message, is "not ready". */
falx_status fx_hip_check_progress(hipError_t result);

/* Runtime calls stand between fx_hip_enter and fx_hip_leave, which make a device current and then
 * restore the thread. `relaxed` allows what another thread's stream capture would forbid. */
typedef struct fx_hip_scope {
    int previous; /* or -1 */
    bool relaxed;
    hipStreamCaptureMode capture_mode;
} fx_hip_scope;

falx_status fx_hip_enter(const fx_native_context *context, bool relaxed, fx_hip_scope *scope);
falx_status fx_hip_leave(fx_hip_scope *scope, falx_status status);

/* Evaluates the expression inside a relaxed scope. */
#define FX_HIP_WITHIN(context, expression)                                                         \
    __extension__({                                                                                \
        fx_hip_scope scope_;                                                                       \
        falx_status entered_ = fx_hip_enter(context, true, &scope_);                               \
        entered_ == FALX_OK ? fx_hip_leave(&scope_, expression) : entered_;                        \
    })

/* ---- facts.c ---- */

falx_status fx_hip_query(const fx_device_desc *device, falx_fact fact, uint64_t *value);
falx_status fx_hip_count_free_bytes(fx_native_context *context, uint64_t *bytes);

/* ---- device.c ---- */

falx_status fx_hip_load(const fx_platform_desc **platforms, size_t *count);
falx_status fx_hip_context_open(const fx_device_desc *device, fx_native_context **context);

/* ---- memory.c ---- */

falx_status fx_hip_allocate(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                            void **pointer);
falx_status fx_hip_free(fx_native_context *context, falx_memory_kind kind, void *pointer);
bool fx_hip_describe_pointer(const void *pointer, falx_memory_kind *kind, size_t *native_index);
/* Within a scope. Waits for all of the device's streams, and sets no message. */
bool fx_hip_await_device(void);

/* ---- transfer.c: within a scope ---- */

bool fx_hip_takes_strided(const fx_strided *work);
falx_status fx_hip_transfer(const fx_stream *stream, const fx_work *work);
/* Frees the memory that fills keep. Waits for the device if there is any. */
void fx_hip_free_seeds(fx_native_context *context);

/* ---- hiprtc.c and module.c ---- */

falx_status fx_hip_compile(const fx_device_desc *device, const fx_source *source, fx_arena *arena,
                           fx_image *image);
falx_status fx_hip_image_rank(const fx_device_desc *device, const fx_image *image, int *rank);
falx_status fx_hip_module_open(fx_native_context *context, fx_arena *arena, fx_image *image,
                               fx_module **opened);
void fx_hip_module_close(fx_module *module);
/* Within a scope. Waits for the device if there are any. */
void fx_hip_unload_closed_modules(fx_native_context *context);
falx_status fx_hip_function_open(fx_module *module, const fx_signature *signature,
                                 fx_function **function, fx_function_limits *limits);
falx_status fx_hip_function_query(fx_function *function, falx_kernel_fact fact, uint64_t *value);
falx_status fx_hip_resident_groups(const fx_function *function, size_t group_size,
                                   size_t local_bytes, size_t *groups);
falx_status fx_hip_launch(hipStream_t stream, const fx_launch *launch);

/* ---- stream.c ---- */

falx_status fx_hip_stream_create(fx_native_context *context, fx_stream **created);
void fx_hip_stream_destroy(fx_stream *stream);
falx_status fx_hip_stream_submit(fx_stream *stream, const fx_work *work, fx_marker *start,
                                 fx_marker *end);
falx_status fx_hip_stream_wait(fx_stream *stream, fx_marker *marker);
falx_status fx_hip_stream_sync(fx_stream *stream, uint64_t deadline);
falx_status fx_hip_context_of(const fx_device_desc *device, void *handle,
                              fx_native_context **context, bool *is_own);
falx_status fx_hip_stream_adopt(fx_native_context *context, void *handle, fx_stream **stream);
void *fx_hip_stream_handle(fx_stream *stream);
falx_status fx_hip_stream_is_captured(fx_stream *stream, bool *is_captured);

/* ---- marker.c ---- */

falx_status fx_hip_marker_create(fx_native_context *context, bool timed, fx_marker **created);
/* Both within a scope. */
falx_status fx_hip_marker_record(fx_marker *marker, const fx_stream *stream);
falx_status fx_hip_marker_hold_back(const fx_marker *marker, const fx_stream *stream);
falx_status fx_hip_marker_sync(fx_marker *marker, uint64_t deadline);
falx_status fx_hip_marker_elapsed(fx_marker *from, fx_marker *to, double *ns);

#endif
