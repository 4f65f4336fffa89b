/* falx: run kernels on CPUs and GPUs, and time them with reusable events.
 *
 * Conventions
 * - A function that can fail returns falx_status and sets falx_last_error(). A failed call changes
 *   nothing. An unknown flag, or a NULL where none is allowed, is FALX_ERROR_INVALID.
 * - Platforms and devices live as long as the process. Contexts, queues, events, programs, pools,
 *   buffers and graphs are counted: `create` gives one reference, `release` drops one and accepts
 *   NULL, getters lend.
 * - Release never waits or cancels, and is legal in host tasks and atexit handlers. Work in flight
 *   keeps the falx objects that it needs alive, but not memory or adopted handles.
 * - Every function may be called from any thread, also on the same object. None changes the
 *   thread's current CUDA or HIP context.
 * - In the forked child of a process that has used falx, calls fail with FALX_ERROR_INVALID.
 *   Exit abandons pending work.
 * - Enumerations and the `info` structs, which the library owns, grow only at their end. The
 *   structs that callers fill never grow.
 */
#ifndef FALX_H
#define FALX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define FALX_VERSION_MAJOR 0
#define FALX_VERSION_MINOR 1
#define FALX_VERSION_PATCH 0

#define FALX_EXT_REUSABLE_EVENTS 1
#define FALX_EXT_NUM_COMPUTE_UNITS 1
#define FALX_EXT_PLATFORM_DEVICE_INDEX 1

typedef struct falx_platform falx_platform;
typedef struct falx_device falx_device;
typedef struct falx_context falx_context;
typedef struct falx_queue falx_queue;
typedef struct falx_event falx_event;
typedef struct falx_program falx_program;
typedef struct falx_kernel falx_kernel;
typedef struct falx_annotation falx_annotation;
typedef struct falx_pool falx_pool;
typedef struct falx_graph falx_graph;
typedef struct falx_buffer falx_buffer;
typedef struct falx_mapping falx_mapping;

/* ---- Errors ---- */

typedef enum falx_status {
    FALX_OK = 0,
    FALX_ERROR_INVALID = 1,               /* SYCL errc::invalid */
    FALX_ERROR_FEATURE_NOT_SUPPORTED = 2, /* SYCL errc::feature_not_supported */
    FALX_ERROR_NOT_FOUND = 3,             /* no such device, kernel, file or allocation */
    FALX_ERROR_OUT_OF_MEMORY = 4,
    FALX_ERROR_BUILD = 5,           /* falx_last_error() holds the compiler's log */
    FALX_ERROR_KERNEL_ARGUMENT = 6, /* SYCL errc::kernel_argument */
    FALX_ERROR_ND_RANGE = 7,        /* SYCL errc::nd_range */
    FALX_ERROR_TIMEOUT = 8,
    FALX_ERROR_HOST_TASK = 9, /* a host task returned non-zero */
    /* A device faulted. This is permanent, may hit its whole back end, and completes every
     * dependent command with the same error. */
    FALX_ERROR_DEVICE_LOST = 10,
    FALX_ERROR_DRIVER = 11, /* any other failure of a vendor's driver */
    FALX_ERROR_IO = 12,
    FALX_ERROR_KERNEL_NOT_SUPPORTED = 13, /* the kernel needs what the device lacks */
    FALX_ERROR_PEER_LOST = 14, /* another process has ended, or no longer has what it shared */
    /* With FALX_CHECK set, a kernel did what it must not. Its queue's later commands are stopped,
     * until falx_queue_wait has reported it. */
    FALX_ERROR_CHECK = 15
} falx_status;

const char *falx_version(void);
const char *falx_status_name(falx_status status);
/* What this thread's last failed call ran into, and what to do about it. Never NULL; valid until
 * the thread's next failing call. */
const char *falx_last_error(void);

/* ---- Platforms and devices ---- */

typedef enum falx_backend {
    FALX_BACKEND_NATIVE_CPU = 0,
    FALX_BACKEND_CUDA = 1,
    FALX_BACKEND_OPENCL = 2,
    FALX_BACKEND_LEVEL_ZERO = 3,
    FALX_BACKEND_HIP = 4
} falx_backend;

typedef enum falx_device_type {
    FALX_DEVICE_CPU = 0,
    FALX_DEVICE_GPU = 1,
    FALX_DEVICE_ACCELERATOR = 2
} falx_device_type;

typedef enum falx_aspect {
    FALX_ASPECT_PER_EVENT_PROFILING = 0, /* SYCL aspect::ext_oneapi_per_event_profiling */
    FALX_ASPECT_QUEUE_PROFILING = 1,
    FALX_ASPECT_FP16 = 2,
    FALX_ASPECT_FP64 = 3,
    FALX_ASPECT_ATOMIC64 = 4,
    FALX_ASPECT_USM_DEVICE = 5,
    FALX_ASPECT_USM_HOST = 6,
    FALX_ASPECT_USM_SHARED = 7,
    FALX_ASPECT_PARTITION = 8,
    /* The host and a running kernel may use such memory at once, and its atomics. */
    FALX_ASPECT_USM_ATOMIC_HOST = 9,
    FALX_ASPECT_USM_ATOMIC_SHARED = 10,
    FALX_ASPECT_USM_SYSTEM = 11, /* kernels reach plain host memory */
    FALX_ASPECT_FREE_MEMORY = 12,
    FALX_ASPECT_IPC_MEMORY = 13 /* other processes can open its device memory */
} falx_aspect;

typedef struct falx_platform_info {
    falx_backend backend;
    const char *name, *vendor, *version;
    size_t device_count;
} falx_platform_info;

typedef struct falx_device_info {
    falx_platform *platform;
    falx_device *parent; /* NULL for a root device */
    falx_device_type type;
    const char *selector; /* selects exactly this device: "cuda:1", "level_zero:0.1" */
    const char *name, *vendor, *driver_version;
    const char *architecture; /* "sm_90", "gfx942", "znver3"; "" if unknown */
    /* The vendor's own ordinal for the root device, whatever ONEAPI_DEVICE_SELECTOR hides. */
    size_t native_index;
    /* How many units each run whole work-groups: at least 1. */
    size_t num_compute_units;
    const char *compute_unit_name; /* "SM", "Xe core", "CU", "WGP", "logical core", ... */
    size_t max_work_group_size, max_work_item_sizes[3];
    uint64_t global_mem_size, local_mem_size;
    double timer_resolution_ns;
    const char *uuid, *pci_address; /* "" if unknown; equal across back ends for one card */
    /* What kernels may require, ascending; none if the driver does not say. */
    size_t sub_group_sizes[8], sub_group_size_count;
    /* That of a kernel that requires none; 0 where the driver chooses for each kernel. */
    size_t default_sub_group_size;
    const char *extensions, *profile; /* an OpenCL driver's words; "" on other back ends */
} falx_device_info;

/* "cuda", "fp64": the names in selectors and in `falx ls`. NULL past the enumeration's end. */
const char *falx_backend_name(falx_backend backend);
const char *falx_aspect_name(falx_aspect aspect);

/* FALX_OK if the back end has a visible device; otherwise falx_last_error() says why not. */
falx_status falx_backend_probe(falx_backend backend);
/* Describes the back end's devices that ONEAPI_DEVICE_SELECTOR hides; NULL past the last. */
const falx_device_info *falx_backend_hidden_device_info(falx_backend backend, size_t index);

/* The platforms that have a device visible under ONEAPI_DEVICE_SELECTOR, in a fixed order. */
falx_status falx_platform_count(size_t *count);
falx_status falx_platform_at(size_t index, falx_platform **platform);
const falx_platform_info *falx_platform_get_info(const falx_platform *platform);
/* True if all of the platform's devices have the aspect. */
bool falx_platform_has(const falx_platform *platform, falx_aspect aspect);
/* FALX_ERROR_INVALID if index >= device_count. */
falx_status falx_platform_device_at_index(const falx_platform *platform, size_t index,
                                          falx_device **device);

/* The best visible device that `selector` matches. It takes ONEAPI_DEVICE_SELECTOR's grammar
 * ("cuda:1"), a bare back end ("opencl") or a bare type ("gpu", "cpu"); a further ".M/N" takes part
 * M of a partition into N. NULL picks the default device. Only the back ends that are needed to
 * decide are loaded. */
falx_status falx_device_select(const char *selector, falx_device **device);
/* Like falx_device_select, but spreads the processes of an MPI, Slurm or torchrun job on this
 * host over the matching devices of the best device's platform and kind. */
falx_status falx_device_select_for_local_rank(const char *selector, falx_device **device);
const falx_device_info *falx_device_get_info(const falx_device *device);
bool falx_device_has(const falx_device *device, falx_aspect aspect);
/* The inverse of falx_platform_device_at_index. FALX_ERROR_INVALID for a sub-device. */
falx_status falx_device_index_within_platform(const falx_device *device, size_t *index);
/* Splits a device into `count` disjoint sub-devices. The same call gives the same handles. They
 * belong to every context that has the device. FALX_ERROR_FEATURE_NOT_SUPPORTED without
 * FALX_ASPECT_PARTITION; FALX_ERROR_INVALID for a count that the device cannot be split into. */
falx_status falx_device_partition(falx_device *device, size_t count, falx_device **sub_devices);

/* What few programs need, and a driver may be slow to tell. */
typedef enum falx_fact {
    FALX_FACT_VENDOR_ID = 0, /* on the PCI bus, or from Khronos */
    FALX_FACT_DEVICE_ID = 1,
    FALX_FACT_AVAILABLE = 2, /* 0 or 1, as are the next three */
    FALX_FACT_ERROR_CORRECTION = 3,
    FALX_FACT_UNIFIED_MEMORY = 4, /* its memory is the host's */
    FALX_FACT_DEDICATED_LOCAL_MEMORY = 5,
    FALX_FACT_CLOCK_MHZ = 6, /* the highest */
    FALX_FACT_MEMORY_CLOCK_MHZ = 7,
    FALX_FACT_MEMORY_BUS_BITS = 8,
    FALX_FACT_ADDRESS_BITS = 9,
    FALX_FACT_CACHE_BYTES = 10, /* of the last level */
    FALX_FACT_CACHE_LINE_BYTES = 11,
    FALX_FACT_MAX_ALLOCATION_BYTES = 12,
    FALX_FACT_ALIGNMENT_BYTES = 13,     /* of every allocation */
    FALX_FACT_MAX_PARAMETER_BYTES = 14, /* of all of a kernel's */
    FALX_FACT_MAX_CONSTANT_BYTES = 15,
    FALX_FACT_MAX_CONSTANT_PARAMETERS = 16,
    FALX_FACT_PRINTF_BUFFER_BYTES = 17,
    FALX_FACT_MAX_GROUPS_0 = 18, /* of a launch, in each dimension */
    FALX_FACT_MAX_GROUPS_1 = 19,
    FALX_FACT_MAX_GROUPS_2 = 20,
    FALX_FACT_MAX_SUB_GROUPS = 21,      /* of a work-group */
    FALX_FACT_MAX_GROUP_REGISTERS = 22, /* of 32 bits */
    FALX_FACT_ATOMIC_ORDER = 23,        /* the strongest: 0 relaxed, 1 acq_rel, 2 seq_cst */
    FALX_FACT_FENCE_ORDER = 24,
    FALX_FACT_ATOMIC_SCOPE = 25, /* the widest: 0 work-group, 1 device, 2 system */
    FALX_FACT_FENCE_SCOPE = 26,
    FALX_FACT_HALF_CONFIG = 27, /* FALX_FP_ bits; 0 without the type */
    FALX_FACT_FLOAT_CONFIG = 28,
    FALX_FACT_DOUBLE_CONFIG = 29,
    FALX_FACT_PREFERRED_WIDTH_CHAR = 30, /* of a vector; 0 without the type */
    FALX_FACT_PREFERRED_WIDTH_SHORT = 31,
    FALX_FACT_PREFERRED_WIDTH_INT = 32,
    FALX_FACT_PREFERRED_WIDTH_LONG = 33,
    FALX_FACT_PREFERRED_WIDTH_FLOAT = 34,
    FALX_FACT_PREFERRED_WIDTH_DOUBLE = 35,
    FALX_FACT_PREFERRED_WIDTH_HALF = 36,
    FALX_FACT_NATIVE_WIDTH_CHAR = 37,
    FALX_FACT_NATIVE_WIDTH_SHORT = 38,
    FALX_FACT_NATIVE_WIDTH_INT = 39,
    FALX_FACT_NATIVE_WIDTH_LONG = 40,
    FALX_FACT_NATIVE_WIDTH_FLOAT = 41,
    FALX_FACT_NATIVE_WIDTH_DOUBLE = 42,
    FALX_FACT_NATIVE_WIDTH_HALF = 43,
    FALX_FACT_EUS = 44, /* Intel's execution units, and how they are arranged */
    FALX_FACT_EU_SIMD_WIDTH = 45,
    FALX_FACT_THREADS_PER_EU = 46,
    FALX_FACT_EUS_PER_SUBSLICE = 47,
    FALX_FACT_SUBSLICES_PER_SLICE = 48,
    FALX_FACT_SLICES = 49,
    FALX_FACT_MAX_UNIT_WORK_ITEMS = 50 /* that one compute unit holds at once */
} falx_fact;

enum {
    FALX_FP_DENORM = 1 << 0,
    FALX_FP_INF_NAN = 1 << 1,
    FALX_FP_ROUND_TO_NEAREST = 1 << 2,
    FALX_FP_ROUND_TO_ZERO = 1 << 3,
    FALX_FP_ROUND_TO_INF = 1 << 4,
    FALX_FP_FMA = 1 << 5,
    FALX_FP_SOFT_FLOAT = 1 << 6,
    FALX_FP_ROUNDED_DIVIDE_SQRT = 1 << 7
};

/* "clock_mhz": the name in `falx ls --json`. NULL past the enumeration's end. */
const char *falx_fact_name(falx_fact fact);
/* Does not open the device. FALX_ERROR_FEATURE_NOT_SUPPORTED if its driver does not tell. */
falx_status falx_device_query(const falx_device *device, falx_fact fact, uint64_t *value);

/* ---- Contexts ---- */

/* Where a function takes a context and a device, a NULL context is the default one of the
 * device's platform. A context opens a device only when it is first used. */
falx_status falx_context_create(falx_device *const *devices, size_t count, falx_context **context);
/* The default context lives as long as the process. */
falx_status falx_platform_default_context(falx_platform *platform, falx_context **context);
falx_device *falx_context_device_at(const falx_context *context, size_t index); /* or NULL */
void falx_context_retain(falx_context *context);
void falx_context_release(falx_context *context);

typedef enum falx_native_kind {
    FALX_NATIVE_PLATFORM = 0, /* cl_platform_id, ze_driver_handle_t */
    FALX_NATIVE_DEVICE = 1,   /* cl_device_id, ze_device_handle_t; elsewhere see native_index */
    FALX_NATIVE_CONTEXT = 2   /* CUcontext, cl_context, ze_context_handle_t */
} falx_native_kind;

/* Lends a handle of the driver's, and opens the device. FALX_ERROR_FEATURE_NOT_SUPPORTED if the
 * back end has none of that kind. */
falx_status falx_device_get_native(falx_context *context, falx_device *device,
                                   falx_native_kind kind, void **native);

/* ---- Queues ---- */

enum {
    FALX_QUEUE_OUT_OF_ORDER = 1 << 0, /* only events order its commands */
    FALX_QUEUE_PROFILING = 1 << 1     /* every event signalled on it gets timestamps */
};

/* Enqueueing on such a queue never waits for a dependency, and commands start without a flush. */
falx_status falx_queue_create(falx_context *context, falx_device *device, uint32_t flags,
                              falx_queue **queue);
/* Wraps an in-order CUstream, hipStream_t, cl_command_queue or immediate ze_command_list_handle_t
 * that the caller goes on owning and using; NULL is the default stream of CUDA and HIP. The two
 * sides' commands run in the order of their calls, so here a call that is or depends on a host
 * task, or depends on another back end, waits for it. CUDA's primary context is the platform's
 * default context; a queue of any other native context gets a context of its own, whose objects
 * must be released before the owner destroys it. While the owner captures the stream,
 * launches, copies, fills and, on cuda, events without timestamps join its graph. Anything else is
 * then FALX_ERROR_FEATURE_NOT_SUPPORTED. */
falx_status falx_queue_adopt(falx_device *device, void *native, uint32_t flags, falx_queue **queue);
/* The native handle of an in-order queue, once every command so far has reached it. */
falx_status falx_queue_get_native(falx_queue *queue, void **native);
falx_device *falx_queue_device(const falx_queue *queue);
falx_context *falx_queue_context(const falx_queue *queue);
/* Waits for all commands submitted so far. Returns the first failure since the last such call. A
 * queue that only depended on a lost device runs commands again after that. */
falx_status falx_queue_wait(falx_queue *queue);
/* Have all commands so far completed, or failed? It does not wait. */
falx_status falx_queue_is_empty(falx_queue *queue, bool *is_empty);
void falx_queue_retain(falx_queue *queue);
void falx_queue_release(falx_queue *queue);

/* ---- Reusable events ---- */

enum {
    FALX_EVENT_PROFILING = 1 << 1, /* gets timestamps on any queue */
    FALX_EVENT_LOW_POWER = 1 << 2, /* a thread that waits for it sleeps, and so wakes later */
    FALX_EVENT_IPC = 1 << 3        /* other processes can open it; not with FALX_EVENT_PROFILING */
};

typedef enum falx_event_state {
    FALX_EVENT_SUBMITTED = 0,
    FALX_EVENT_RUNNING = 1, /* may never be seen */
    FALX_EVENT_COMPLETE = 2 /* also after a failure */
} falx_event_state;

/* The device's own timer, placed on the host's CLOCK_MONOTONIC: differences on one device are
 * measured, those across devices estimated. submit <= start <= end; a tag has all three equal. */
typedef struct falx_times {
    uint64_t submit_ns, start_ns, end_ns;
} falx_times;

/* Where an event's start and end come from. docs/timing.md compares the methods. */
typedef enum falx_timing_method {
    FALX_TIMING_HOST_CLOCK = 0,       /* the host did the work, and read its clock around it */
    FALX_TIMING_EVENTS = 1,           /* the driver's, which may include the cost of a launch */
    FALX_TIMING_CORRECTED_EVENTS = 2, /* the same, less that cost as it was measured */
    FALX_TIMING_KERNEL_STAMPS = 3     /* the kernel read the device's timer itself */
} falx_timing_method;

typedef struct falx_timing {
    falx_timing_method method;
    uint64_t error_ns; /* an estimate of how far end - start may be from the work's own time */
} falx_timing;

/* "kernel_stamps": the name in JSON. NULL past the enumeration's end. */
const char *falx_timing_method_name(falx_timing_method method);

/* A new event is complete. FALX_EVENT_PROFILING is FALX_ERROR_FEATURE_NOT_SUPPORTED unless all of
 * the context's devices have FALX_ASPECT_PER_EVENT_PROFILING. */
falx_status falx_event_create(falx_context *context, uint32_t flags, falx_event **event);
/* Makes the event submitted, and enqueues a tag that completes it after all earlier commands. On
 * an out-of-order queue later commands wait for those too. Whatever already waits on the event,
 * command or thread, keeps waiting for the signal that was current when it began.
 * FALX_ERROR_INVALID if the event's context is not the queue's. */
falx_status falx_enqueue_signal_event(falx_queue *queue, falx_event *event);
/* Later commands of the queue wait for the events' current signals, of any context or back end. */
falx_status falx_enqueue_wait_event(falx_queue *queue, falx_event *event);
falx_status falx_enqueue_wait_events(falx_queue *queue, falx_event *const *events, size_t count);
falx_status falx_event_get_state(falx_event *event, falx_event_state *state);
/* Both return the failure of the command that signalled the event, if it failed. */
falx_status falx_event_wait(falx_event *event);
falx_status falx_event_wait_for(falx_event *event, uint64_t timeout_ns);
/* These three wait first. FALX_ERROR_INVALID if an event's current signal has no timestamps. */
falx_status falx_event_get_times(falx_event *event, falx_times *times);
falx_status falx_event_get_timing(falx_event *event, falx_timing *timing);
falx_status falx_event_elapsed_ns(falx_event *from, falx_event *to, int64_t *end_to_end_ns);
/* Gives `to` the current signal of `from`, which it keeps when `from` is signalled again. So
 * several timed waits can be for one signal. FALX_ERROR_INVALID if the two are of different
 * contexts. */
falx_status falx_event_assign(falx_event *to, falx_event *from);
falx_context *falx_event_context(const falx_event *event);
void falx_event_retain(falx_event *event);
void falx_event_release(falx_event *event);

/* The last parameter of every command, or NULL. `after` is read before `signal` is replaced, so
 * one event may be both. */
typedef struct falx_order {
    falx_event *const *after; /* the command waits for these events' current signals */
    size_t after_count;
    falx_event *signal;   /* of the queue's context; gets the command's own start and end */
    const void *reserved; /* NULL, or a falx_accesses */
} falx_order;

/* ---- Memory ---- */

typedef enum falx_memory_kind {
    /* Works on every device. Without FALX_ASPECT_USM_DEVICE the pointer is a token: offset it and
     * pass it to commands, but do not store it for a kernel to follow. */
    FALX_MEMORY_DEVICE = 0,
    FALX_MEMORY_HOST = 1,  /* needs FALX_ASPECT_USM_HOST */
    FALX_MEMORY_SHARED = 2 /* needs FALX_ASPECT_USM_SHARED */
} falx_memory_kind;

/* Aligned to 128 bytes at least; zero bytes gives NULL. An allocation retains its context. */
falx_status falx_malloc(falx_context *context, falx_device *device, falx_memory_kind kind,
                        size_t bytes, void **pointer);
/* `alignment` is 0 or a power of two. */
falx_status falx_malloc_aligned(falx_context *context, falx_device *device, falx_memory_kind kind,
                                size_t alignment, size_t bytes, void **pointer);
/* No command may still use it. May wait for the device; a pool's memory goes back to its pool. NULL
 * does nothing; a pointer that was not allocated in this context is FALX_ERROR_INVALID. */
falx_status falx_free(falx_context *context, void *pointer);
/* The same, but native_cpu first waits for the commands that have reached the device, as CUDA's and
 * HIP's drivers do anyway. Many SYCL programs count on that. */
falx_status falx_free_blocking(falx_context *context, void *pointer);
/* For any address inside an allocation; FALX_ERROR_NOT_FOUND for plain host memory. */
falx_status falx_pointer_query(falx_context *context, const void *pointer, falx_memory_kind *kind,
                               falx_device **device);
/* What no process uses now. It opens the device, which needs FALX_ASPECT_FREE_MEMORY. */
falx_status falx_device_free_memory(falx_device *device, uint64_t *bytes);
/* Each side is host memory or memory of the queue's context, whoever allocated it, and stays
 * valid until the command completes. With plain host memory the call may wait for the device. */
falx_status falx_enqueue_copy(falx_queue *queue, void *to, const void *from, size_t bytes,
                              const falx_order *order);
/* `pattern_size` is 1, 2, 4, 8 or 16 and aligns `to`. The pattern is copied. On cuda and
 * native_cpu, `to` may be plain host memory. */
falx_status falx_enqueue_fill(falx_queue *queue, void *to, const void *pattern, size_t pattern_size,
                              size_t count, const falx_order *order);

/* Repeats a row, or all that the strides before it cover, `count` times. Pitches are in bytes. */
typedef struct falx_stride {
    size_t count, to_pitch, from_pitch;
} falx_stride;

#define FALX_MAX_STRIDES 4

/* The same for rows of `bytes`, or of `count` patterns: one stride makes a rectangle, and two a
 * box. No pitch is less than a row. A fill ignores `from_pitch`, and its pattern divides
 * `to_pitch`. */
falx_status falx_enqueue_copy_strided(falx_queue *queue, void *to, const void *from, size_t bytes,
                                      const falx_stride *strides, size_t stride_count,
                                      const falx_order *order);
falx_status falx_enqueue_fill_strided(falx_queue *queue, void *to, const void *pattern,
                                      size_t pattern_size, size_t count, const falx_stride *strides,
                                      size_t stride_count, const falx_order *order);

/* Moves shared memory to the queue's device ahead of its use, on cuda. It is a hint: elsewhere, and
 * for any other memory, it only orders and signals. */
falx_status falx_enqueue_prefetch(falx_queue *queue, const void *memory, size_t bytes,
                                  const falx_order *order);

/* ---- Events and memory between processes ---- */

/* The program carries it to another process of the same user, host and PID namespace. It can be
 * opened any number of times, for as long as its maker has the event or the memory. */
typedef struct falx_ipc_handle {
    unsigned char bytes[128];
} falx_ipc_handle;

/* For an event that was created with FALX_EVENT_IPC. */
falx_status falx_event_export(falx_event *event, falx_ipc_handle *handle);
/* In a context of any back end. All share one current signal, whichever process signals; no graph
 * may record that. A signal fails with FALX_ERROR_PEER_LOST if its process ends before it. */
falx_status falx_event_open(falx_context *context, const falx_ipc_handle *handle,
                            falx_event **event);

/* For device memory from falx_malloc, with FALX_ASPECT_IPC_MEMORY. On native_cpu the first export
 * waits as falx_free_blocking does, and moves the pages: nothing may write them meanwhile. */
falx_status falx_memory_export(falx_context *context, void *pointer, falx_ipc_handle *handle);
/* On a device of the same back end. The pointer is good until its owner frees the memory. */
falx_status falx_memory_open(falx_context *context, falx_device *device,
                             const falx_ipc_handle *handle, void **pointer);
/* Once for each open, when no command uses it. NULL does nothing. */
falx_status falx_memory_close(void *pointer);

/* ---- Pools: allocating and freeing in a queue's order ---- */

enum {
    FALX_POOL_ZEROED = 1 << 0 /* memory that is new to the pool, and not what it uses again */
};

/* `max_bytes` bounds what is allocated at one time, unless it is 0. Allocations keep their pool
 * alive. In the context of an adopted queue's owner, a pool's end may wait for the device. */
falx_status falx_pool_create(falx_context *context, falx_device *device, falx_memory_kind kind,
                             uint32_t flags, size_t max_bytes, falx_pool **pool);
/* It lives as long as the process, and may serve other contexts too. */
falx_status falx_context_default_pool(falx_context *context, falx_device *device,
                                      falx_memory_kind kind, falx_pool **pool);
/* Gives the driver what is not allocated, until the pool holds `keep_bytes` at most. May wait for
 * the device. falx does the same before any allocation of its own fails. */
falx_status falx_pool_trim(falx_pool *pool, size_t keep_bytes);
/* Before a pool grows, it gives back what it has beyond twice the most that was allocated at one
 * time, or beyond this threshold if that is more. */
falx_status falx_pool_set_threshold(falx_pool *pool, size_t bytes);

typedef enum falx_pool_fact {
    FALX_POOL_USED_BYTES = 0,     /* allocated now */
    FALX_POOL_RESERVED_BYTES = 1, /* taken from the driver */
    FALX_POOL_THRESHOLD_BYTES = 2
} falx_pool_fact;

falx_status falx_pool_query(falx_pool *pool, falx_pool_fact fact, size_t *value);
void falx_pool_retain(falx_pool *pool);
void falx_pool_release(falx_pool *pool);

/* Gives the pointer at once; what follows this command may use it. A NULL pool is the default one
 * for device memory. May wait for the device if the pool has to grow. */
falx_status falx_enqueue_malloc(falx_queue *queue, falx_pool *pool, size_t bytes, void **pointer,
                                const falx_order *order);
/* For a pool's memory, on any queue of its context. All of its uses must come before this command.
 * Allocations that follow it may get the memory at once, and others when it has completed. */
falx_status falx_enqueue_free(falx_queue *queue, void *pointer, const falx_order *order);

/* ---- Buffers: data that follows the commands that use it ---- */

enum {
    FALX_BUFFER_EMPTY = 1 << 0 /* the host's memory is only room, and holds nothing yet */
};

/* A buffer belongs to no context. `host` is NULL, or has its first contents and is used in place,
 * by the host and by native_cpu, until the commands that use the buffer have completed. */
falx_status falx_buffer_create(void *host, size_t bytes, uint32_t flags, falx_buffer **buffer);
/* From now on `host` is only read, and changes go to other memory. False if it is too late. */
bool falx_buffer_protect_host(falx_buffer *buffer);
void falx_buffer_retain(falx_buffer *buffer);
/* Nothing is copied back: map the buffer first. */
void falx_buffer_release(falx_buffer *buffer);

enum {
    FALX_ACCESS_READ = 1 << 0,
    FALX_ACCESS_WRITE = 1 << 1,     /* without READ, the bytes' earlier contents are lost */
    FALX_ACCESS_ON_HOST = 1 << 2,   /* as a host task needs them */
    FALX_ACCESS_ORDER_ONLY = 1 << 3 /* it is ordered as if it read or wrote them, and does not */
};

/* Follows earlier accesses of the same bytes, on any queue, unless both only read. What it reads is
 * copied to the device first, unless it is there already. */
typedef struct falx_access {
    falx_buffer *buffer;
    size_t offset, bytes;
    uint32_t mode;
} falx_access;

#define FALX_ORDER_ACCESSES UINT64_C(0x7365737365636361)

/* For the `reserved` of a launch, loop, copy, fill or host task, which no graph may record. */
typedef struct falx_accesses {
    uint64_t kind; /* FALX_ORDER_ACCESSES */
    const falx_access *list;
    size_t count;
} falx_accesses;

/* Where the queue's commands find the buffer's first byte, or with a NULL queue, mappings. Ask
 * again for each, for those that write first. It may allocate, and so wait for the device. */
falx_status falx_buffer_address(falx_buffer *buffer, falx_queue *queue, uint32_t mode,
                                void **address);
/* Accesses by the program itself. The call waits for the earlier ones, other than this thread's own
 * mappings, and later ones wait until the mapping ends. */
falx_status falx_buffer_map(const falx_access *list, size_t count, falx_mapping **mapping);
/* From any thread. Accepts NULL. */
void falx_buffer_unmap(falx_mapping *mapping);

/* A reference to a buffer of at least `bytes`, for one command's temporary data. It holds zeros, or
 * what earlier commands of the queue left there. SYCL's reductions count on their first
 * FALX_SCRATCH_ZEROS bytes being left zero. */
falx_status falx_queue_get_scratch(falx_queue *queue, size_t bytes, falx_buffer **buffer);

#define FALX_SCRATCH_ZEROS 8192

/* ---- Programs and kernels ---- */

typedef enum falx_language {
    FALX_LANGUAGE_OPENCL_C = 0, /* every back end */
    FALX_LANGUAGE_CUDA = 1,     /* cuda, through NVRTC */
    FALX_LANGUAGE_HIP = 2       /* hip, through hipRTC */
} falx_language;

/* Compiles source text; what falx-cc compiles goes through the disk cache. `options` are the
 * language's usual build options, or NULL. Building and loading may wait for the device. */
falx_status falx_program_build(falx_context *context, falx_device *device, falx_language language,
                               const char *source, const char *options, falx_program **program);
/* Loads a falx bundle or a native image (PTX, cubin, AMD code object, SPIR-V), told by content. */
falx_status falx_program_load(falx_context *context, falx_device *device, const void *image,
                              size_t size, falx_program **program);
/* Either of the above from a file: .cl, .cu and .hip are source. */
falx_status falx_program_open(falx_context *context, falx_device *device, const char *path,
                              const char *options, falx_program **program);
/* What the compiler said of a build that succeeded, such as its warnings, also if the result came
 * from the cache. It is never NULL, and lives as long as the program. */
const char *falx_program_build_log(const falx_program *program);
/* A kernel lives as long as its program. A NULL name takes the only kernel. */
falx_status falx_program_get_kernel(falx_program *program, const char *name, falx_kernel **kernel);
falx_kernel *falx_program_kernel_at(falx_program *program, size_t index); /* or NULL */
void falx_program_retain(falx_program *program);
void falx_program_release(falx_program *program);

/* Bundles and kernels that are static data of the caller, as falx-c++ makes them. `number` starts
 * as 0 and is the library's. */
typedef struct falx_embedded_bundle {
    const void *bytes;
    size_t size;
    uint64_t number;
} falx_embedded_bundle;

typedef struct falx_embedded_kernel {
    falx_embedded_bundle *bundle;
    const char *name; /* the kernel's, or the mangled type of a SYCL kernel */
    uint64_t number;
} falx_embedded_kernel;

/* Loads the bundle at its first use on a device, and is quick from then on. The kernel lives as
 * long as the context. On cuda, the first launch in groups over its max_work_group_size loads the
 * bundle's bytes again, with fewer registers, and the first timed launch loads the version that
 * stamps itself. Both may wait for the device. */
falx_status falx_embedded_get_kernel(falx_context *context, falx_device *device,
                                     falx_embedded_kernel *embedded, falx_kernel **kernel);

/* FALX_CACHE_DIR, else "falx" in XDG_CACHE_HOME or ~/.cache; "" if there is none. Valid until the
 * thread's next call of the library. */
const char *falx_cache_folder(void);
falx_status falx_cache_measure(size_t *entries, uint64_t *bytes, uint64_t *limit_bytes);
/* Removes the entries, and no other file. */
falx_status falx_cache_clear(void);

typedef enum falx_param_kind {
    FALX_PARAM_UNKNOWN = 0, /* the image gives little more than the size */
    FALX_PARAM_VALUE = 1,   /* a number, vector or struct */
    FALX_PARAM_POINTER = 2,
    FALX_PARAM_LOCAL = 3 /* an OpenCL C `local` pointer */
} falx_param_kind;

typedef enum falx_scalar {
    FALX_SCALAR_UNKNOWN = 0, /* a struct, void, or not recorded */
    FALX_SCALAR_I8 = 1,
    FALX_SCALAR_U8 = 2,
    FALX_SCALAR_I16 = 3,
    FALX_SCALAR_U16 = 4,
    FALX_SCALAR_I32 = 5,
    FALX_SCALAR_U32 = 6,
    FALX_SCALAR_I64 = 7,
    FALX_SCALAR_U64 = 8,
    FALX_SCALAR_F16 = 9,
    FALX_SCALAR_F32 = 10,
    FALX_SCALAR_F64 = 11
} falx_scalar;

typedef struct falx_param_info {
    const char *name, *type; /* "x", "global const float*"; "" where the image does not say */
    size_t bytes;
    falx_param_kind kind;
    /* The value, or what the pointer points at, has `lanes` components of `scalar`, typedefs
     * resolved. It takes the room of `stored_lanes`: OpenCL C pads three components to four. */
    falx_scalar scalar;
    size_t lanes, stored_lanes;
    bool read_only; /* a pointer to const or constant memory */
    /* The size of the struct or union that a pointer points at; 0 where the image does not say. */
    size_t record_bytes;
} falx_param_info;

typedef struct falx_kernel_info {
    const char *name;
    size_t max_work_group_size, param_count;
    const falx_param_info *const *params;
    size_t required_local[3];       /* reqd_work_group_size, or zeros */
    size_t local_mem_size;          /* bytes of local memory that the kernel itself declares */
    size_t required_sub_group_size; /* or 0 */
    size_t sub_group_size;          /* on its device; 0 if the driver does not say */
} falx_kernel_info;

const falx_kernel_info *falx_kernel_get_info(const falx_kernel *kernel);

typedef enum falx_kernel_fact {
    FALX_KERNEL_REGISTERS = 0,  /* of a work-item */
    FALX_KERNEL_SPILL_BYTES = 1 /* what it keeps outside them: spills, private arrays, its stack */
} falx_kernel_fact;

/* FALX_ERROR_FEATURE_NOT_SUPPORTED if the driver does not tell. */
falx_status falx_kernel_query(const falx_kernel *kernel, falx_kernel_fact fact, uint64_t *value);
/* How many work-groups of this shape run at once on the compute units that the queue may use.
 * FALX_ERROR_FEATURE_NOT_SUPPORTED where the back end cannot tell. */
falx_status falx_kernel_max_resident_groups(const falx_kernel *kernel, const falx_queue *queue,
                                            size_t group_size, size_t local_bytes, size_t *groups);

enum {
    /* All groups run at once, so they may wait for each other; too many is FALX_ERROR_ND_RANGE. */
    FALX_RANGE_RESIDENT = 1 << 0,
    /* The kernel itself skips work-items beyond `global`, so that may be rounded up to whole groups
     * of a good size. */
    FALX_RANGE_GUARDED = 1 << 1,
    FALX_RANGE_OF_GROUPS = 1 << 2 /* `global` counts work-groups */
};

/* Index 0 varies fastest, as in OpenCL and CUDA; entries past `dims` are ignored. `local` divides
 * `global`, or is all zero to let the library choose. An empty range still orders and signals. */
typedef struct falx_range {
    uint32_t dims, flags;
    size_t global[3], local[3];
    size_t local_bytes; /* a CUDA or HIP kernel's dynamic shared memory */
} falx_range;

/* Checks the range as a launch would, and replaces an all-zero `local` by the library's choice. */
falx_status falx_kernel_resolve_range(const falx_kernel *kernel, falx_range *range);

/* For a kernel whose work-items each take several items, as a reduction's do. Replaces a range of
 * columns, or of columns and rows, by that of the launch. Group g then covers `steps[d] * local[d]`
 * items from g times that on. An empty range gets one group. Each group has `result_bytes` to
 * combine with those of the others. */
falx_status falx_kernel_fold_range(const falx_kernel *kernel, falx_range *range,
                                   size_t result_bytes, size_t steps[2]);

/* Where `steps[0]` is more than this, it is a multiple of it. */
#define FALX_FOLD_BATCH 8

typedef enum falx_arg_kind {
    FALX_ARG_POINTER = 0,
    FALX_ARG_INT = 1,    /* any integer parameter that can hold the value */
    FALX_ARG_FLOAT = 2,  /* a half, float or double parameter */
    FALX_ARG_BYTES = 3,  /* any by-value parameter of exactly this size: a struct, a vector */
    FALX_ARG_LOCAL = 4,  /* `size` bytes for an OpenCL C `local` pointer */
    FALX_ARG_CL_MEM = 5, /* for a pointer, on opencl: a buffer of an adopted queue's owner */
    FALX_ARG_ARRAY = 6   /* a pointer, which the checked mode holds to `size` bytes */
} falx_arg_kind;

typedef struct falx_arg {
    falx_arg_kind kind;
    size_t size;
    union {
        const void *pointer;
        int64_t integer;
        double real;
    } as;
} falx_arg;

static inline falx_arg falx_arg_pointer(const void *pointer)
{
    falx_arg arg = {FALX_ARG_POINTER, sizeof pointer, {NULL}};
    arg.as.pointer = pointer;
    return arg;
}

static inline falx_arg falx_arg_array(const void *start, size_t bytes)
{
    falx_arg arg = {FALX_ARG_ARRAY, bytes, {NULL}};
    arg.as.pointer = start;
    return arg;
}

static inline falx_arg falx_arg_int(int64_t value)
{
    falx_arg arg = {FALX_ARG_INT, sizeof value, {NULL}};
    arg.as.integer = value;
    return arg;
}

static inline falx_arg falx_arg_float(double value)
{
    falx_arg arg = {FALX_ARG_FLOAT, sizeof value, {NULL}};
    arg.as.real = value;
    return arg;
}

static inline falx_arg falx_arg_bytes(const void *value, size_t size)
{
    falx_arg arg = {FALX_ARG_BYTES, size, {NULL}};
    arg.as.pointer = value;
    return arg;
}

static inline falx_arg falx_arg_local(size_t bytes)
{
    falx_arg arg = {FALX_ARG_LOCAL, bytes, {NULL}};
    return arg;
}

static inline falx_arg falx_arg_cl_mem(const void *buffer)
{
    falx_arg arg = {FALX_ARG_CL_MEM, sizeof buffer, {NULL}};
    arg.as.pointer = buffer;
    return arg;
}

/* Checks the arguments' count, sizes and types as far as the image states them, and copies them
 * before it returns. A kernel of another device or context is FALX_ERROR_INVALID. */
falx_status falx_enqueue_kernel(falx_queue *queue, falx_kernel *kernel, const falx_range *range,
                                const falx_arg *args, size_t arg_count, const falx_order *order);

/* ---- Host code ---- */

/* Runs exactly once, or once in each replay, on a library thread, in order on any queue; `before`
 * is FALX_OK unless a device that it depends on was lost, or its driver failed a command that had
 * already been accepted. It may block and may call the library, but waiting for its own queue is
 * FALX_ERROR_INVALID. A non-zero result is reported by its event and by falx_queue_wait, and stops
 * nothing. It has this thread's signal mask. If no thread can be made, one that waits for it runs
 * it. */
falx_status falx_enqueue_host_task(falx_queue *queue, int (*task)(void *data, falx_status before),
                                   void *data, const falx_order *order);
/* A C loop as a kernel, for native_cpu queues: `body` gets disjoint pieces of [0, count), and
 * neither blocks nor calls the library. */
falx_status falx_enqueue_parallel_for(falx_queue *queue, size_t count,
                                      void (*body)(void *data, size_t begin, size_t end),
                                      void *data, const falx_order *order);

/* ---- Graphs: commands that are recorded once and replayed often ---- */

enum {
    /* As in SYCL: events only order its commands. Depending on one from outside is
     * FALX_ERROR_INVALID, and replays signal only those that have FALX_EVENT_PROFILING. */
    FALX_GRAPH_CLOSED = 1 << 0
};

falx_status falx_graph_create(falx_context *context, falx_device *device, uint32_t flags,
                              falx_graph **graph);
/* From now on the queue's commands are checked and added to the graph, and nothing runs. A queue
 * whose command depends on a recorded event starts to record too. Waiting for such a queue or
 * event, or asking about the event, is FALX_ERROR_INVALID. The queue is of the graph's context and
 * device. The graph keeps programs, events and pools' memory alive, but no other memory. */
falx_status falx_graph_begin_recording(falx_graph *graph, falx_queue *queue);
/* A NULL queue stands for all. It does nothing for a queue that records nothing. */
falx_status falx_graph_end_recording(falx_graph *graph, falx_queue *queue);
/* Does now what the first replay would: on cuda it loads code, which may wait for the device. */
falx_status falx_graph_prepare(falx_graph *graph);
/* Does what submitting the graph's commands again would, as one command: it waits for the events
 * from outside as they are now, and signals the graph's own, with new timestamps. Replays of one
 * graph never overlap. After a failed call some of the commands may still run. A queue that records
 * gets a copy of the graph's commands. */
falx_status falx_enqueue_graph(falx_queue *queue, falx_graph *graph, const falx_order *order);

/* Gives later replays other arguments for a launch; those are counted from 0 as recorded. */
falx_status falx_graph_set_args(falx_graph *graph, size_t launch, const falx_arg *args,
                                size_t arg_count);
/* A new graph with the same commands, which later changes to either leave alone. */
falx_status falx_graph_copy(falx_graph *graph, falx_graph **copy);
/* Takes the arguments, ranges and addresses of a graph that has the same nodes and kernels. */
falx_status falx_graph_update(falx_graph *graph, falx_graph *from);
/* Calls `release` once the graph, its copies and all their replays are over, perhaps on a library
 * thread: for the data of host tasks, say. */
falx_status falx_graph_attach(falx_graph *graph, void (*release)(void *data), void *data);

typedef enum falx_node_kind {
    FALX_NODE_EMPTY = 0,
    FALX_NODE_KERNEL = 1, /* also a C loop */
    FALX_NODE_COPY = 2,
    FALX_NODE_FILL = 3,
    FALX_NODE_PREFETCH = 4,
    FALX_NODE_HOST_TASK = 5,
    FALX_NODE_SIGNAL = 6,
    FALX_NODE_WAIT = 7
} falx_node_kind;

typedef struct falx_node_info {
    falx_node_kind kind;
    const char *name;    /* a kernel's, or that of the kind */
    const size_t *after; /* the earlier nodes that it follows */
    size_t after_count;
} falx_node_info;

/* A node for each command, as recorded; NULL past the last. Valid until the graph's next update. */
const falx_node_info *falx_graph_node_at(falx_graph *graph, size_t index);

typedef enum falx_queue_state {
    FALX_QUEUE_EXECUTING = 0,
    FALX_QUEUE_RECORDING = 1,
    FALX_QUEUE_CAPTURED = 2 /* into a graph of the driver's, by its stream's other user */
} falx_queue_state;

/* What would become of a command with this order, which may be NULL. Unless `graph` is NULL, it
 * gets a reference to the graph that would record it, or NULL. */
falx_status falx_queue_get_state(falx_queue *queue, const falx_order *order,
                                 falx_queue_state *state, falx_graph **graph);
void falx_graph_retain(falx_graph *graph);
/* The last one ends the graph's recordings. */
void falx_graph_release(falx_graph *graph);

/* ---- Tracing ---- */

/* Records every command of every queue into a file that Perfetto opens. In the path, %r becomes the
 * rank and %p the process id. FALX_TRACE=PATH does the same for a whole run. */
falx_status falx_trace_start(const char *path);
/* Waits up to two seconds for unfinished commands. FALX_ERROR_IO if the file ends early. */
falx_status falx_trace_stop(void);
/* The queue's work between these two is a named range in the trace, and for NVTX if a profiler
 * listens. In a trace each is a tag. With neither they do nothing, and the annotation is NULL.
 * Ranges may nest or overlap. The second frees the annotation, even if it fails. */
falx_status falx_annotation_begin(falx_queue *queue, const char *name,
                                  falx_annotation **annotation);
falx_status falx_annotation_end(falx_annotation *annotation);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
#endif
