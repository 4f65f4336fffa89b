/* The whole contract between the core and a back end.
 *
 * A back end knows in-order streams and nothing of events, queues or dependencies. The core checks
 * all arguments first, and gives it only work that can finish with no further action by falx or its
 * user. A function that fails sets the thread's last error. */
#ifndef FX_BACKEND_H
#define FX_BACKEND_H

#include "image/cpu_checks.h"

/* Each back end defines these for itself. */
typedef struct fx_native_context fx_native_context;
typedef struct fx_stream fx_stream;
typedef struct fx_marker fx_marker;
typedef struct fx_module fx_module;
typedef struct fx_function fx_function;
typedef struct fx_native_graph fx_native_graph;

#define FX_ASPECT(name) (1U << FALX_ASPECT_##name)

#define FX_UNKNOWN_FACT UINT64_MAX

typedef struct fx_device_desc {
    falx_device_info info; /* the core sets `platform`, `parent` and `selector` */
    uint32_t aspects;
    size_t max_groups[3];
    size_t max_global_size;     /* in each dimension, or 0 */
    size_t min_group_size;      /* smaller work-groups waste hardware */
    const char *compile_target; /* what falx-cc calls this device */
    bool is_integrated;         /* a GPU that shares the host's memory */
    bool prefetches;
    void *native; /* the back end's own */
    /* The sum of further powers of two that kernels may require. They are not listed, as programs
     * take the largest in the list for the default. */
    size_t unlisted_sub_group_sizes;
} fx_device_desc;

/* Can a kernel that requires this size, which is not 0, run there? */
static inline bool fx_device_has_sub_group_size(const fx_device_desc *device, size_t size)
{
    for (size_t i = 0; i < device->info.sub_group_size_count; i++)
        if (device->info.sub_group_sizes[i] == size)
            return true;
    return (size & (size - 1)) == 0 && (device->unlisted_sub_group_sizes & size);
}

typedef struct fx_platform_desc {
    falx_platform_info info;
    const fx_device_desc *devices; /* all of them, in the vendor's order */
} fx_platform_desc;

typedef struct fx_source {
    const char *text, *options;
    const char *path; /* NULL if the text came from memory */
} fx_source;

typedef struct fx_function_limits {
    size_t max_group_size, local_bytes;
    size_t sub_group_size; /* where the driver chose it and tells; else 0 */
    const fx_check_table
        *checks; /* if its image has them; then arg_bytes include an fx_check_args */
} fx_function_limits;

typedef struct fx_launch {
    fx_function *function;
    const void *args; /* laid out as the signature says */
    size_t groups[3], local[3];
    size_t local_bytes; /* beyond the kernel's own */
    uint32_t dims;
    bool resident;
    bool is_captured; /* into a graph of the stream's other user, which may outlive the module */
    /* Only if the back end `takes_buffer_handles`. Then a bit for each parameter follows `args`. */
    bool has_buffer_handles;
} fx_launch;

/* Does that pointer parameter hold the handle of a buffer, in place of an address? */
static inline bool fx_launch_has_handle_at(const fx_launch *launch, const fx_signature *signature,
                                           size_t index)
{
    const uint8_t *marks = (const uint8_t *)launch->args + signature->arg_bytes;
    return launch->has_buffer_handles && (marks[index / 8] >> index % 8 & 1);
}

typedef struct fx_copy {
    void *to;
    const void *from;
    size_t bytes;
} fx_copy;

typedef struct fx_fill {
    void *to;
    size_t bytes;
    /* Repeated to fill the array; `pattern_size` is its shortest period. */
    uint8_t pattern[16];
    size_t pattern_size;
} fx_fill;

/* A copy or a fill of several rows. Each stride counts 2 or more. */
typedef struct fx_strided {
    bool is_fill;
    uint32_t stride_count;
    union { /* of the first row */
        fx_copy copy;
        fx_fill fill;
    };
    falx_stride strides[FALX_MAX_STRIDES];
} fx_strided;

typedef struct fx_prefetch {
    const void *start; /* of shared memory */
    size_t bytes;
} fx_prefetch;

typedef struct fx_loop {
    void (*body)(void *data, size_t begin, size_t end);
    void *data;
    size_t count;
} fx_loop;

/* The core submits one of a graph at a time, and behind the one before. */
typedef struct fx_replay {
    fx_native_graph *graph;
    const void *args; /* those of all its launches for this time */
} fx_replay;

typedef enum fx_work_kind {
    FX_WORK_NONE, /* only its markers */
    FX_WORK_LAUNCH,
    FX_WORK_COPY,
    FX_WORK_FILL,
    FX_WORK_STRIDED, /* only if the back end `takes_strided` */
    FX_WORK_REPLAY,
    FX_WORK_PREFETCH, /* only if the device `prefetches` */
    FX_WORK_LOOP      /* only if the back end `runs_on_host` */
} fx_work_kind;

/* What a command has a back end do. No count or size in it is zero. */
typedef struct fx_work {
    fx_work_kind kind;
    union {
        fx_launch launch;
        fx_copy copy;
        fx_fill fill;
        fx_strided strided;
        fx_replay replay;
        fx_prefetch prefetch;
        fx_loop loop;
    };
} fx_work;

typedef struct fx_native_node {
    const fx_work *work;
    const size_t *after; /* earlier nodes, each once */
    size_t after_count;
    size_t args_at, arg_bytes; /* of a launch, among a replay's; aligned for any type */
} fx_native_node;

/* How many bytes of arguments a replay of these has. */
static inline size_t fx_native_arg_bytes(const fx_native_node *nodes, size_t count)
{
    return count > 0 ? nodes[count - 1].args_at + nodes[count - 1].arg_bytes : 0;
}

/* Names an allocation to another process. */
typedef struct fx_native_share {
    unsigned char bytes[64];
} fx_native_share;

typedef struct fx_backend {
    bool runs_on_host;          /* its memory is plain host memory */
    bool waits_across_contexts; /* stream_wait takes markers of its other native contexts */
    bool takes_buffer_handles;
    bool elapsed_polls; /* marker_elapsed gives FALX_ERROR_TIMEOUT if `to` has not completed */
    bool stamps_are_commands; /* so each costs the device and the host about a microsecond */

    /* Called once. Opens the driver and describes its devices, without opening any. */
    falx_status (*load)(const fx_platform_desc **platforms, size_t *count);

    /* Opens no device. Gives FX_UNKNOWN_FACT for what the driver does not tell. */
    falx_status (*query)(const fx_device_desc *device, falx_fact fact, uint64_t *value);

    /* For devices with FALX_ASPECT_PARTITION. A count of 0 asks for the parts that the hardware
     * has, such as tiles, and becomes their number, which may be 0. Parts are never freed. */
    falx_status (*partition)(const fx_device_desc *device, size_t *count,
                             const fx_device_desc **parts);

    /* Called when a device is first used. Native contexts are never closed. */
    falx_status (*context_open)(const fx_device_desc *device, fx_native_context **context);

    /* Optional. NULL for a kind that the driver does not have. */
    void *(*native_handle)(fx_native_context *context, falx_native_kind kind);

    falx_status (*allocate)(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                            void **pointer);
    falx_status (*free)(fx_native_context *context, falx_memory_kind kind, void *pointer);
    /* For devices with FALX_ASPECT_IPC_MEMORY. An allocation is exported once, after context_sync,
     * and opened once in each other process. The optional second comes before it is freed. */
    falx_status (*memory_export)(fx_native_context *context, void *pointer, size_t bytes,
                                 fx_native_share *share);
    void (*memory_withdraw)(void *pointer, size_t bytes, const fx_native_share *share);
    falx_status (*memory_open)(fx_native_context *context, const fx_native_share *share,
                               size_t bytes, void **pointer);
    falx_status (*memory_close)(fx_native_context *context, void *pointer, size_t bytes);
    /* Optional. Waits for the work that all of the context's streams have so far. */
    falx_status (*context_sync)(fx_native_context *context);
    /* For devices with FALX_ASPECT_FREE_MEMORY. */
    falx_status (*count_free_bytes)(fx_native_context *context, uint64_t *bytes);
    /* Optional. Recognises memory that others allocated through the same driver. */
    bool (*describe_pointer)(const void *pointer, falx_memory_kind *kind, size_t *native_index);
    /* Optional: can commands use memory of `owner`, or with NULL, host memory of another back end?
     * Without it they reach all memory of this back end. Copies reach any host memory anyway. */
    bool (*reaches)(const fx_native_context *context, const fx_native_context *owner,
                    falx_memory_kind kind);
    /* Optional. True if what falx did not allocate can only be of use here as host memory: nobody
     * else can have allocated in the context, or the host reads all that they can. */
    bool (*knows_all_device_memory)(const fx_native_context *context);

    /* Optional. Compiles `own_language` without falx-cc. */
    falx_language own_language;
    falx_status (*compile)(const fx_device_desc *device, const fx_source *source, fx_arena *arena,
                           fx_image *image);
    /* Fails, saying why, if the device cannot run the image. Of a bundle's images, the one with
     * the highest rank is loaded. */
    falx_status (*image_rank)(const fx_device_desc *device, const fx_image *image, int *rank);
    /* Also describes the kernels of an image that has no description yet. Both this and `compile`
     * may set its log. */
    falx_status (*module_open)(fx_native_context *context, fx_arena *arena, fx_image *image,
                               fx_module **module);
    /* Never waits, and lets launches in flight finish. Its functions go with it. */
    void (*module_close)(fx_module *module);
    /* `signature` is valid whenever the function is submitted. */
    falx_status (*function_open)(fx_module *module, const fx_signature *signature,
                                 fx_function **function, fx_function_limits *limits);
    /* Optional. Gives FX_UNKNOWN_FACT for what the driver does not tell. */
    falx_status (*function_query)(fx_function *function, falx_kernel_fact fact, uint64_t *value);
    /* Optional. Gets ready to time the function's launches more exactly than by markers around
     * them, as far as it can. It may wait for the device. The core calls it once for a function,
     * and for one of a module's at a time. */
    void (*function_prepare_timing)(fx_function *function);
    /* Optional. */
    falx_status (*resident_groups)(const fx_function *function, size_t group_size,
                                   size_t local_bytes, size_t *groups);

    /* Optional. The core divides what it does not take, if need be into single rows. */
    bool (*takes_strided)(const fx_strided *work);

    /* Optional, as a group; without them the core replays command by command. Nodes have work that
     * the first takes, or none. The second may wait for the device. The third never waits, and lets
     * a replay finish. */
    bool (*graph_takes)(const fx_work *work);
    falx_status (*graph_create)(fx_native_context *context, const fx_native_node *nodes,
                                size_t count, fx_native_graph **graph);
    void (*graph_destroy)(fx_native_graph *graph);

    falx_status (*stream_create)(fx_native_context *context, fx_stream **stream);
    /* Never waits, and lets the commands finish. */
    void (*stream_destroy)(fx_stream *stream);
    /* The core makes one call of these two at a time for a stream. `start` and `end`, which may be
     * NULL, are recorded around the work. `start` comes only with `end`, and both are timed. */
    falx_status (*stream_submit)(fx_stream *stream, const fx_work *work, fx_marker *start,
                                 fx_marker *end);
    falx_status (*stream_wait)(fx_stream *stream, fx_marker *marker);
    /* Both syncs return FALX_ERROR_TIMEOUT at the deadline, and then set no message. Without a
     * deadline, this one gives FALX_ERROR_CHECK once for a finding, and the stream then goes on. */
    falx_status (*stream_sync)(fx_stream *stream, uint64_t deadline);

    /* Optional, as a group: streams that others use too. context_of gives the same pointer for
     * the same native context, or sets `is_own` for the one that context_open gives. */
    falx_status (*context_of)(const fx_device_desc *device, void *handle,
                              fx_native_context **context, bool *is_own);
    falx_status (*stream_adopt)(fx_native_context *context, void *handle, fx_stream **stream);
    void *(*stream_handle)(fx_stream *stream);
    /* Optional. Is the stream's other user capturing its work into a graph? */
    falx_status (*stream_is_captured)(fx_stream *stream, bool *is_captured);
    /* Optional; without it a captured stream gets no markers. Waits for one that was recorded in a
     * captured stream, and so joins that capture. It does nothing once that has ended. */
    falx_status (*stream_join_capture)(fx_stream *stream, fx_marker *marker);
    /* Optional, as a pair. When a foreign context has no user left, the core clears its idle
     * markers and then leaves it, so that its owner can destroy it. Markers that were still in use
     * are cleared afterwards. Neither waits. context_of may give the context again. */
    void (*marker_clear)(fx_marker *marker);
    void (*context_leave)(fx_native_context *context);
    /* Optional, and never waits. Has the driver call `tell` when a pending marker completes or
     * fails, at the latest as its context is destroyed. `tell` must not use the driver. */
    falx_status (*marker_relay)(fx_marker *marker, void (*tell)(void *data, falx_status status),
                                void *data);
    /* Optional. Makes the clock's stream, outside a foreign context, so that no anchor is in flight
     * there when it is left. marker_elapsed compares its markers with the context's. */
    falx_status (*clock_stream_create)(fx_native_context *context, fx_stream **stream);

    /* The core pools markers and never destroys one. It may record one again at any time: waits
     * that are already in a stream must keep the earlier recording. */
    falx_status (*marker_create)(fx_native_context *context, bool timed, fx_marker **marker);
    falx_status (*marker_sync)(fx_marker *marker, uint64_t deadline);
    /* Exactly one of these, for completed timed markers: a stamp on CLOCK_MONOTONIC, or the signed
     * time between two, which may lose precision with distance. */
    uint64_t (*marker_time)(fx_marker *marker);
    falx_status (*marker_elapsed)(fx_marker *from, fx_marker *to, double *ns);
    /* Optional, and does not use the driver. True if the work that the marker ends was timed by
     * more than the driver's events. */
    bool (*marker_timing)(const fx_marker *end, falx_timing *timing);
} fx_backend;

extern const fx_backend fx_native_cpu_backend, fx_cuda_backend, fx_opencl_backend,
    fx_level_zero_backend, fx_hip_backend;

#endif
