/* What the files of the opencl back end share. */
#ifndef FX_OPENCL_BACKEND_H
#define FX_OPENCL_BACKEND_H

#include "backend/backend.h"
#include "backend/opencl/api.h"
#include "base/data/buffer.h"
#include "base/threads/lifecycle.h"
#include "base/threads/lock.h"

#include <stdatomic.h>

#define FX_CL_MEMBER(required, result, name, parameters) result(*name) parameters;
typedef struct fx_cl_loader {
    FX_CL_FUNCTIONS(FX_CL_MEMBER)
    bool is_listed;
} fx_cl_loader;

typedef struct fx_cl_usm {
    FX_CL_USM_FUNCTIONS(FX_CL_MEMBER)
} fx_cl_usm;
#undef FX_CL_MEMBER

extern fx_cl_loader fx_cl;

typedef struct fx_cl_platform {
    cl_platform_id id;
    bool has_usm;
    fx_cl_usm usm;
    /* That simulator runs commands in whichever thread flushes and guards nothing, so it gets one
     * call at a time, under the lock. */
    bool is_oclgrind;
    fx_mutex lock;
    bool ignores_line_directives; /* in its messages */
    bool renames_built_ins;       /* see names.c */
    /* PoCL 7 crashes if a buffer is used while its sub-buffers come and go; 6 is doubted too. */
    bool has_fragile_sub_buffers;
    /* OpenCL promises neither: that clFinish is enough to learn of a failed command, and that
     * releasing a busy queue returns at once. */
    bool finish_suffices, releases_at_once;
    /* The devices whose kernels start by themselves. A flush would add a fifth to a launch. */
    bool gpus_start_unflushed, cpus_start_unflushed;
} fx_cl_platform;

/* What falx_malloc's pointers are, from worst to best. */
typedef enum fx_cl_memory_model {
    FX_CL_BUFFERS, /* tokens: reserved addresses that stand for a cl_mem */
    FX_CL_SVM,
    FX_CL_USM
} fx_cl_memory_model;

typedef struct fx_cl_allocation {
    char *start;
    size_t bytes;
    cl_mem buffer; /* of a token */
} fx_cl_allocation;

/* A cl_context with its memory. falx makes one for a device and its tiles, so that using one GPU
 * opens no other, and one for the parts of each other partition. */
typedef struct fx_cl_family {
    cl_device_id *members;
    size_t member_count;
    atomic_bool is_shared; /* others have its handle, and so may allocate in it */

    fx_mutex lock;                 /* guards the rest */
    cl_context handle;             /* NULL until it is first used */
    fx_cl_allocation *allocations; /* by address */
    size_t allocation_count, allocation_capacity;
    uint64_t changes; /* to the allocations */
} fx_cl_family;

struct fx_native_context {
    const fx_device_desc *desc;
    struct fx_cl_device *device;
    fx_cl_family *family;
    /* Of a foreign one. */
    bool is_retained;
    fx_native_context *next;
};

typedef struct fx_cl_device {
    fx_cl_platform *platform;
    cl_device_id id;
    fx_cl_memory_model memory;
    bool has_version_2, takes_spirv, has_timer;
    size_t buffer_alignment; /* of a sub-buffer's start */
    uint64_t largest_allocation;
    const fx_device_desc *tiles; /* of a GPU */
    size_t tile_count;
    fx_native_context own;
} fx_cl_device;

struct fx_module {
    fx_native_context *context;
    cl_program handle;
    const char *source, *options; /* the source is NULL for SPIR-V */
    const fx_signature *kernels;
    size_t kernel_count;
    fx_arena arena;
    fx_function *functions;

    fx_mutex lock;           /* guards the building of the next */
    cl_program with_offsets; /* built at its first use; see offsets.c */
};

struct fx_function {
    fx_module *module;
    const fx_signature *signature;
    fx_function *next;
    const char *symbol; /* as the driver knows it */

    /* A cl_kernel keeps its arguments, so this is held from the first of them to the launch. */
    fx_mutex lock;
    cl_kernel handle, with_offsets;
    uint64_t changes_seen;
    bool *had_svm; /* for each parameter of `handle` */
    bool may_be_called;
};

/* ---- driver.c ---- */

falx_status fx_cl_open_loader(void);
/* Sets the last error for a call that failed, and returns the status for it. */
falx_status fx_cl_fail(cl_int result, const char *call) __attribute__((cold));

static inline falx_status fx_cl_check(cl_int result, const char *call)
{
    return result == FX_CL_SUCCESS ? FALX_OK : fx_cl_fail(result, call);
}

#define FX_CL(function, ...) fx_cl_check(fx_cl.function(__VA_ARGS__), #function)
/* For the functions that return an object, and give their result through a last parameter. */
#define FX_CL_CREATE(object, function, ...)                                                        \
    __extension__({                                                                                \
        cl_int result_ = FX_CL_SUCCESS;                                                            \
        (object) = fx_cl.function(__VA_ARGS__, &result_);                                          \
        fx_cl_check(result_, #function);                                                           \
    })

/* Driver calls stand between these two; the second returns `status`. Releases use the third in
 * place of the first: it sets no error, and is false once the process has begun to exit. */
falx_status fx_cl_enter(const fx_native_context *context);
falx_status fx_cl_leave(const fx_native_context *context, falx_status status);
bool fx_cl_enter_to_release(const fx_native_context *context);

/* Reads a query's whole answer as text, without surrounding blanks. */
#define FX_CL_TEXT(arena, text, function, ...)                                                     \
    __extension__({                                                                                \
        size_t size_ = 0;                                                                          \
        char *room_ = NULL;                                                                        \
        falx_status status_ = FX_CL(function, __VA_ARGS__, 0, NULL, &size_);                       \
        if (status_ == FALX_OK && !(room_ = fx_arena_array(arena, size_ + 1, 1)))                  \
            status_ = FX_NO_MEMORY("a driver's text");                                             \
        if (status_ == FALX_OK && size_ > 0)                                                       \
            status_ = FX_CL(function, __VA_ARGS__, size_, room_, NULL);                            \
        *(text) = status_ == FALX_OK ? fx_cl_trim(room_) : "";                                     \
        status_;                                                                                   \
    })
const char *fx_cl_trim(char *text);

/* ---- facts.c ---- */

falx_status fx_cl_query(const fx_device_desc *device, falx_fact fact, uint64_t *value);

/* ---- platform.c, device.c, pci.c and partition.c ---- */

falx_status fx_cl_load(const fx_platform_desc **platforms, size_t *count);
/* FALX_ERROR_FEATURE_NOT_SUPPORTED for a device that is older than OpenCL 1.2. */
falx_status fx_cl_describe_device(fx_arena *arena, fx_cl_platform *platform, cl_device_id id,
                                  fx_device_desc *desc);
/* The address of the one AMD device with those numbers, or "". NULL when out of memory. */
const char *fx_cl_find_amd_card(fx_arena *arena, unsigned bus, unsigned device, unsigned function);
/* Gives a root device its family, with its tiles if it is a GPU. */
falx_status fx_cl_found_family(fx_arena *arena, fx_device_desc *root);
falx_status fx_cl_partition(const fx_device_desc *device, size_t *count,
                            const fx_device_desc **parts);

/* ---- context.c ---- */

falx_status fx_cl_context_open(const fx_device_desc *desc, fx_native_context **context);
falx_status fx_cl_context_of(const fx_device_desc *desc, void *handle, fx_native_context **context,
                             bool *is_own);
void fx_cl_context_leave(fx_native_context *context);

/* ---- memory.c ---- */

falx_status fx_cl_allocate(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                           void **pointer);
falx_status fx_cl_free(fx_native_context *context, falx_memory_kind kind, void *pointer);
bool fx_cl_reaches(const fx_native_context *context, const fx_native_context *owner,
                   falx_memory_kind kind);
bool fx_cl_knows_all_device_memory(const fx_native_context *context);

/* An address in one of the context's allocations, or all zeros. Only a token has a buffer. */
typedef struct fx_cl_slice {
    cl_mem buffer;
    size_t offset, bytes_left;
} fx_cl_slice;

fx_cl_slice fx_cl_locate(const fx_native_context *context, const void *pointer);
/* With the function's lock held, around a launch: lets it follow pointers that it finds in memory.
 * The first may replace its handle, and is followed by the second even if it fails. */
falx_status fx_cl_begin_indirect_access(fx_function *function);
void fx_cl_end_indirect_access(const fx_function *function);

/* ---- transfer.c and function.c: commands. `event` may be NULL. ---- */

/* OpenCL lets a driver read a copy's source in host memory at once, and NVIDIA's does. */
bool fx_cl_may_read_early(const fx_native_context *context, const fx_copy *copy);
falx_status fx_cl_copy(const fx_native_context *context, cl_command_queue queue,
                       const fx_copy *copy, cl_event *event);
falx_status fx_cl_fill(const fx_native_context *context, cl_command_queue queue,
                       const fx_fill *fill, cl_event *event);
falx_status fx_cl_launch(cl_command_queue queue, const fx_launch *launch, cl_event *event);
falx_status fx_cl_function_open(fx_module *module, const fx_signature *signature,
                                fx_function **function, fx_function_limits *limits);
/* Under the function's lock. Swaps its handle for one with no arguments and no listed allocations.
 */
falx_status fx_cl_renew_kernel(fx_function *function);

/* ---- source.c, module.c, signature.c and offsets.c ---- */

falx_status fx_cl_compile(const fx_device_desc *device, const fx_source *source, fx_arena *arena,
                          fx_image *image);
falx_status fx_cl_image_rank(const fx_device_desc *device, const fx_image *image, int *rank);
falx_status fx_cl_module_open(fx_native_context *context, fx_arena *arena, fx_image *image,
                              fx_module **opened);
void fx_cl_module_close(fx_module *module);
/* Builds the module's source with more text after it. */
falx_status fx_cl_build_with(const fx_module *module, const fx_buffer *more, cl_program *program);
/* The first sets all but the parameters, which the second takes from a program that was built to
 * describe them. */
falx_status fx_cl_list_kernels(fx_arena *arena, const fx_module *module, fx_image *image);
falx_status fx_cl_describe_params(fx_arena *arena, const fx_module *module, cl_program described,
                                  fx_image *image);
/* Calling a kernel that has local arrays is up to the driver, and goes wrong in PoCL. */
bool fx_cl_may_be_called(const fx_function *function, size_t local_bytes);
/* Sets function->with_offsets: the kernel, taking a byte offset after each global pointer. */
falx_status fx_cl_open_with_offsets(fx_function *function);

/* ---- names.c ---- */

/* A name or type from a module with source, as the user wrote it. NULL when out of memory. */
const char *fx_cl_as_written(fx_arena *arena, const fx_module *module, const char *text);
/* Sets the function's symbol and handle. */
falx_status fx_cl_find_kernel(fx_function *function);

/* ---- queue.c ---- */

/* A command queue that falx made. */
typedef struct fx_cl_queue fx_cl_queue;
struct fx_cl_queue {
    const fx_native_context *context;
    cl_command_queue handle;
    cl_event last; /* once it is retired */
    fx_cl_queue *next;
};

/* Between enter and leave. It profiles if the device can. */
falx_status fx_cl_queue_create(const fx_native_context *context, fx_cl_queue **created);
/* Releases it without waiting, which may be later. Takes over `last`, the event of its last command
 * or NULL; `is_idle` says that it has none pending. */
void fx_cl_queue_retire(fx_cl_queue *queue, cl_event last, bool is_idle);

/* ---- stream.c ---- */

falx_status fx_cl_stream_create(fx_native_context *context, fx_stream **created);
falx_status fx_cl_stream_adopt(fx_native_context *context, void *handle, fx_stream **adopted);
void fx_cl_stream_destroy(fx_stream *stream);
void *fx_cl_stream_handle(fx_stream *stream);
falx_status fx_cl_stream_submit(fx_stream *stream, const fx_work *work, fx_marker *start,
                                fx_marker *end);
falx_status fx_cl_stream_wait(fx_stream *stream, fx_marker *marker);
falx_status fx_cl_stream_sync(fx_stream *stream, uint64_t deadline);

/* ---- marker.c ---- */

/* Each recording makes a new cl_event, so waits keep the one that they were given. */
struct fx_marker {
    fx_native_context *context;
    bool timed;
    cl_event event;
    cl_uint moment; /* the event's start or end */
};

falx_status fx_cl_marker_create(fx_native_context *context, bool timed, fx_marker **marker);
/* Between enter and leave. It takes a reference of its own. */
void fx_cl_marker_set(fx_marker *marker, cl_event event, cl_uint moment);
void fx_cl_marker_clear(fx_marker *marker);
falx_status fx_cl_marker_sync(fx_marker *marker, uint64_t deadline);
falx_status fx_cl_marker_elapsed(fx_marker *from, fx_marker *to, double *ns);
/* Gives an event that completes after all of the queue's commands so far. */
falx_status fx_cl_mark_end(const fx_native_context *context, cl_command_queue queue,
                           cl_event *event);
/* Accepts NULL. Not between enter and leave. */
void fx_cl_drop_event(const fx_native_context *context, cl_event event);
falx_status fx_cl_await(const fx_native_context *context, cl_event event, uint64_t deadline);
falx_status fx_cl_check_wait(cl_int result);

#endif
