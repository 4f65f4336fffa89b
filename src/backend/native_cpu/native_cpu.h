/* What the files of the native_cpu back end share. */
#ifndef FX_NATIVE_CPU_H
#define FX_NATIVE_CPU_H

#include "backend/backend.h"
#include "backend/native_cpu/library.h"
#include "base/support/tuning.h"
#include "base/threads/lock.h"
#include "image/cpu_abi.h"

#include <stdalign.h>

typedef struct fx_native_context fx_cpu_pool;

/* Counted: the core has one reference, and each launch in flight one. */
struct fx_module {
    fx_refs refs;
    fx_cpu_pool *pool;
    fx_cpu_library library;
    fx_arena functions;
    bool has_checks;
};

struct fx_function {
    fx_module *module;
    fx_cpu_entry *entry;
    const fx_signature *signature;
    const fx_check_table *checks; /* or NULL */
    size_t check_args_at;
};

/* A position in a stream. Streams are never freed and their positions only grow, so a copy of the
 * pair stays meaningful whatever happens to the marker or the stream. */
typedef struct fx_cpu_milestone {
    fx_stream *stream;
    uint64_t position;
} fx_cpu_milestone;

struct fx_marker {
    fx_cpu_milestone milestone;
    bool timed;
    /* Guards the next two. A task stamps the marker only if it was not recorded again since. */
    fx_spinlock lock;
    uint64_t generation, time_ns;
};

typedef struct fx_cpu_stamp {
    fx_marker *marker; /* or NULL */
    uint64_t generation;
} fx_cpu_stamp;

/* For local memory and large private arrays. */
typedef struct fx_cpu_scratch {
    char *memory;
    void *outgrown; /* of earlier tasks, freed with this one */
} fx_cpu_scratch;

typedef struct fx_cpu_launch {
    fx_cpu_entry *entry;
    fx_module *module;
    const fx_function *checked; /* if it has checks */
    fx_cpu_grid grid;
    fx_cpu_scratch scratch; /* one stretch of `scratch_stride` bytes for each seat */
    size_t scratch_stride;
} fx_cpu_launch;

typedef struct fx_cpu_replay {
    struct fx_cpu_steps *steps;
    size_t step; /* whose groups are the task's units now */
    fx_cpu_scratch scratch;
} fx_cpu_replay;

/* A command in a stream. It is `units` pieces of work, which any threads run in any order. */
typedef struct fx_cpu_task {
    struct fx_cpu_task *next;
    struct fx_cpu_block *block;
    fx_work_kind kind;
    bool resident;
    size_t units;
    size_t loop_grain;
    fx_cpu_stamp start, end;
    union {
        fx_cpu_milestone awaited; /* FX_WORK_NONE; its stream may be NULL */
        fx_cpu_launch launch;
        fx_cpu_replay replay;
        fx_copy copy;
        fx_fill fill;
        fx_loop loop;
    };
    max_align_t args[]; /* a launch's, or an fx_strided */
} fx_cpu_task;

/* A thread or a stream that waits for a stream to reach a position. */
typedef struct fx_cpu_waiter {
    struct fx_cpu_waiter *next;
    uint64_t position;
    fx_stream *blocked; /* NULL for a thread */
    atomic_uint woken;
} fx_cpu_waiter;

/* One thread at a time submits, and one at a time owns the stream and starts its tasks. The parts
 * that different threads write lie on different cache lines. */
struct fx_stream {
    /* These two never change. */
    fx_cpu_pool *pool;
    fx_stream *next_of_pool;
    _Atomic(struct fx_cpu_failure *) failures; /* the latest first; only checked kernels add any */

    /* The submitter's. */
    alignas(FX_CACHE_LINE) fx_cpu_task *newest;
    struct fx_cpu_block *block;
    size_t block_used;
    uint64_t completed_when_throttled;
    char *scratch;
    size_t scratch_bytes;
    _Atomic uint64_t submitted;

    /* True while the stream is owned, on offer, blocked or closed: false only when it is idle. */
    alignas(FX_CACHE_LINE) atomic_bool active;
    atomic_bool closing;
    atomic_bool on_offer;
    atomic_bool has_loops;   /* since it was opened */
    fx_spinlock blocks_lock; /* guards the next two */
    struct fx_cpu_block *spare_blocks;
    size_t block_count;
    fx_stream *next_closed;

    /* The owner's. */
    alignas(FX_CACHE_LINE) fx_cpu_task *finished;
    _Atomic uint64_t completed;
    _Atomic uint64_t first_awaited;

    /* The task that several threads share, if `sharing`. All but `next_unit` are guarded by the
     * pool's lock. */
    alignas(FX_CACHE_LINE) atomic_size_t next_unit;
    bool sharing;
    size_t open_seats, taken_seats, present;
    fx_stream *next_offer, **offer_link, *next_resident;
    fx_cpu_waiter *waiters;
    fx_cpu_waiter as_waiter;
};

/* facts.c */
falx_status fx_cpu_query(const fx_device_desc *device, falx_fact fact, uint64_t *value);
falx_status fx_cpu_count_free_bytes(fx_native_context *context, uint64_t *bytes);

/* ---- memory.c ---- */

falx_status fx_cpu_allocate(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                            void **pointer);
falx_status fx_cpu_free(fx_native_context *context, falx_memory_kind kind, void *pointer);
falx_status fx_cpu_memory_export(fx_native_context *context, void *pointer, size_t bytes,
                                 fx_native_share *share);
falx_status fx_cpu_memory_open(fx_native_context *context, const fx_native_share *share,
                               size_t bytes, void **pointer);
falx_status fx_cpu_memory_close(fx_native_context *context, void *pointer, size_t bytes);
void fx_cpu_memory_withdraw(void *pointer, size_t bytes, const fx_native_share *share);

/* device.c */
falx_status fx_cpu_load(const fx_platform_desc **platforms, size_t *count);

/* partition.c */
falx_status fx_cpu_partition(const fx_device_desc *device, size_t *count,
                             const fx_device_desc **parts);

/* module.c */
falx_status fx_cpu_image_rank(const fx_device_desc *device, const fx_image *image, int *rank);
falx_status fx_cpu_module_open(fx_native_context *context, fx_arena *arena, fx_image *image,
                               fx_module **module);
void fx_cpu_module_release(fx_module *module);
falx_status fx_cpu_function_open(fx_module *module, const fx_signature *signature,
                                 fx_function **function, fx_function_limits *limits);

/* task.c */
/* Gives the bytes of scratch memory that the launch needs, and leaves that unset. */
size_t fx_cpu_plan_launch(const fx_launch *from, size_t seats, fx_cpu_launch *launch);
size_t fx_cpu_loop_grain(const fx_loop *loop, size_t threads);
size_t fx_cpu_units_of(const fx_work *work, size_t threads);
/* Of the stream's running task. */
void fx_cpu_run_units(fx_stream *stream, size_t seat, size_t begin, size_t end);
void fx_cpu_run_groups(fx_stream *stream, const fx_cpu_launch *launch, const void *args,
                       char *scratch, size_t begin, size_t end);
void fx_cpu_stamp_now(fx_cpu_stamp stamp);

/* ---- failures.c ---- */

/* Fails the running command, and keeps the message. False if that has failed already. */
bool fx_cpu_fail(fx_stream *stream, const char *message);
/* The same with the failure of what the command has waited for, if that is not yet reported. */
void fx_cpu_follow_failure(fx_stream *stream, fx_cpu_milestone awaited);
bool fx_cpu_is_stopped(fx_stream *stream);
/* These take a milestone that has been reached. The last ends the failure, and gives it once. */
bool fx_cpu_has_failed(fx_cpu_milestone milestone);
falx_status fx_cpu_outcome(fx_cpu_milestone milestone);
falx_status fx_cpu_report_failure(fx_cpu_milestone end);
/* For a stream that gets another user. */
void fx_cpu_drop_failure(fx_stream *stream);

static inline bool fx_cpu_ever_failed(fx_stream *stream)
{
    return atomic_load_explicit(&stream->failures, memory_order_relaxed) != NULL;
}

/* graph.c */
bool fx_cpu_graph_takes(const fx_work *work);
falx_status fx_cpu_graph_create(fx_native_context *context, const fx_native_node *nodes,
                                size_t count, fx_native_graph **created);
void fx_cpu_graph_destroy(fx_native_graph *graph);
/* The submitter calls the first two in turn. The last is false once all steps have run. */
falx_status fx_cpu_replay_prepare(const fx_replay *replay, size_t *scratch_bytes);
void fx_cpu_replay_begin(fx_cpu_task *task, const fx_replay *replay);
void fx_cpu_replay_run(fx_stream *stream, const fx_cpu_task *task, size_t seat, size_t begin,
                       size_t end);
bool fx_cpu_replay_advance(fx_cpu_task *task);

/* task_list.c: the memory of a stream's tasks. */
falx_status fx_cpu_tasks_open(fx_stream *stream);
void fx_cpu_tasks_close(fx_stream *stream);
/* Adds a task that the owner does not see until `submitted` grows. */
falx_status fx_cpu_tasks_append(fx_stream *stream, size_t arg_bytes, fx_cpu_task **task);
void fx_cpu_tasks_advance(fx_stream *stream);

/* stream.c */
falx_status fx_cpu_stream_create(fx_native_context *context, fx_stream **created);
void fx_cpu_stream_destroy(fx_stream *stream);
void fx_cpu_stream_recycle(fx_stream *stream);
falx_status fx_cpu_stream_submit(fx_stream *stream, const fx_work *work, fx_marker *start,
                                 fx_marker *end);
falx_status fx_cpu_stream_wait(fx_stream *stream, fx_marker *marker);

/* executor.c */
falx_status fx_cpu_start_workers(fx_cpu_pool *pool);
/* Follows a change to `submitted` or `closing`, and has some thread act on it. */
void fx_cpu_activate(fx_stream *stream);
/* Without a deadline the calling thread helps to run the tasks that it waits for. */
falx_status fx_cpu_await(fx_cpu_milestone milestone, uint64_t deadline);

static inline bool fx_cpu_reached(fx_cpu_milestone milestone)
{
    return atomic_load(&milestone.stream->completed) >= milestone.position;
}

static inline bool fx_cpu_succeeded(fx_cpu_milestone milestone)
{
    return fx_cpu_reached(milestone) &&
           !(fx_cpu_ever_failed(milestone.stream) && fx_cpu_has_failed(milestone));
}

static inline fx_cpu_milestone fx_cpu_end_of(fx_stream *stream)
{
    return (fx_cpu_milestone){stream, atomic_load(&stream->submitted)};
}

#endif
