/* What the files of the level_zero back end share. */
#ifndef FX_LEVEL_ZERO_BACKEND_H
#define FX_LEVEL_ZERO_BACKEND_H

#include "backend/backend.h"
#include "backend/level_zero/api.h"
#include "base/support/tuning.h"
#include "base/threads/lifecycle.h"
#include "base/threads/lock.h"

typedef struct fx_ze_loader {
#define FX_ZE_MEMBER(required, name, parameters) ze_result_t(*name) parameters;
    FX_ZE_FUNCTIONS(FX_ZE_MEMBER)
    FX_ZE_LATER_FUNCTIONS(FX_ZE_MEMBER)
#undef FX_ZE_MEMBER
    bool is_listed;
} fx_ze_loader;

extern fx_ze_loader fx_ze;

typedef struct fx_ze_driver {
    ze_driver_handle_t handle;
    ze_api_version_t version;
    const char *version_text;
    bool knows_pci_addresses, lifts_allocation_limit;
    ze_context_handle_t context; /* of all its devices; made at the first use of any */
} fx_ze_driver;

/* Where a counter that wraps stood, counted on without wrapping, at a time of the host. */
typedef struct fx_ze_clock {
    fx_spinlock lock; /* guards the rest, and the unwrapping of its events' ticks */
    bool is_set;
    uint64_t ticks, host_ns;
    uint64_t latest_ticks; /* of any stamp so far */
} fx_ze_clock;

/* One device in one ze_context. */
struct fx_native_context {
    const struct fx_ze_device *device;
    ze_context_handle_t handle;
    fx_ze_clock *clock; /* the device's */

    /* Once the device is known to be lost, the result that told so. */
    _Atomic ze_result_t loss;
    _Atomic uint64_t next_hang_check_ns;

    fx_spinlock events_lock; /* guards the next three */
    struct fx_ze_pool *pools;
    struct fx_ze_event *free_events;
    size_t busy_events;

    fx_mutex streams_lock; /* guards the next three */
    fx_stream *open_streams, *closed_streams;
    size_t streams_on_engine[FX_ZE_MAX_ENGINES]; /* open ones */

    /* Of a foreign one. */
    fx_native_context *next;
    /* While it is left with objects still in it: an allocation among those, and its identity. */
    const void *witness;
    uint64_t witness_id;
};

typedef struct fx_ze_device {
    const fx_device_desc *desc;
    fx_ze_driver *driver;
    ze_device_handle_t handle, card;
    uint32_t queue_group;
    size_t engine_count;
    bool launches_cooperatively;
    size_t widest_pattern;
    uint64_t largest_allocation;
    double ticks_per_ns;
    uint64_t tick_mask;
    const fx_device_desc *tiles;
    size_t tile_count;
    fx_ze_clock clock;
    fx_native_context own;
} fx_ze_device;

/* ---- driver.c ---- */

falx_status fx_ze_open_loader(fx_arena *arena, ze_driver_handle_t **drivers, uint32_t *count);
/* Sets the last error for a call that failed, and returns the status for it. */
falx_status fx_ze_fail(ze_result_t result, const char *call) __attribute__((cold));

static inline falx_status fx_ze_check(ze_result_t result, const char *call)
{
    return result == FX_ZE_RESULT_SUCCESS ? FALX_OK : fx_ze_fail(result, call);
}

#define FX_ZE(function, ...) fx_ze_check(fx_ze.function(__VA_ARGS__), #function)

/* Evaluates an expression that calls the driver, unless exit has locked this thread out. */
#define FX_ZE_GUARDED(expression)                                                                  \
    __extension__({                                                                                \
        falx_status guarded_ = fx_driver_enter();                                                  \
        if (guarded_ == FALX_OK) {                                                                 \
            guarded_ = (expression);                                                               \
            fx_driver_leave();                                                                     \
        }                                                                                          \
        guarded_;                                                                                  \
    })

/* ---- facts.c ---- */

falx_status fx_ze_query(const fx_device_desc *device, falx_fact fact, uint64_t *value);

/* ---- platform.c and device.c ---- */

falx_status fx_ze_load(const fx_platform_desc **platforms, size_t *count);
/* With its tiles. FALX_ERROR_FEATURE_NOT_SUPPORTED for a device that is no GPU. */
falx_status fx_ze_describe_card(fx_arena *arena, fx_ze_driver *driver, ze_device_handle_t handle,
                                size_t index, fx_device_desc *desc);
falx_status fx_ze_partition(const fx_device_desc *device, size_t *count,
                            const fx_device_desc **parts);

/* ---- context.c and memory.c ---- */

falx_status fx_ze_context_open(const fx_device_desc *desc, fx_native_context **context);
falx_status fx_ze_context_of(const fx_device_desc *desc, void *handle, fx_native_context **context,
                             bool *is_own);
void fx_ze_context_leave(fx_native_context *context);
falx_status fx_ze_clock_stream_create(fx_native_context *context, fx_stream **created);
falx_status fx_ze_allocate(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                           void **pointer);
falx_status fx_ze_free(fx_native_context *context, falx_memory_kind kind, void *pointer);
bool fx_ze_reaches(const fx_native_context *context, const fx_native_context *owner,
                   falx_memory_kind kind);

/* ---- module.c ---- */

falx_status fx_ze_image_rank(const fx_device_desc *device, const fx_image *image, int *rank);
falx_status fx_ze_module_open(fx_native_context *context, fx_arena *arena, fx_image *image,
                              fx_module **opened);
/* A module must outlive its launches, so streams count references to it. Release accepts NULL. */
fx_module *fx_ze_module_of(const fx_function *function);
void fx_ze_module_retain(fx_module *module);
void fx_ze_module_release(fx_module *module);
falx_status fx_ze_function_open(fx_module *module, const fx_signature *signature,
                                fx_function **function, fx_function_limits *limits);
falx_status fx_ze_function_query(fx_function *function, falx_kernel_fact fact, uint64_t *value);
falx_status fx_ze_resident_groups(const fx_function *function, size_t group_size,
                                  size_t local_bytes, size_t *groups);
falx_status fx_ze_launch(ze_command_list_handle_t list, const fx_launch *launch);

/* ---- event.c ---- */

/* What commands use, and a stream therefore keeps until a later signal has been seen. */
typedef struct fx_ze_in_use {
    fx_module *module;
    struct fx_ze_event *event;
} fx_ze_in_use;

/* One of the driver's events, with room for its timestamp. A wait watches an event's live state, so
 * it is reset and used again only when its marker, its stream and all waits have let it go. */
typedef struct fx_ze_event {
    fx_refs refs;
    fx_native_context *context;
    ze_event_handle_t handle;
    uint64_t *raw_ticks; /* in host memory */
    bool was_used;
    struct fx_ze_event *next; /* among the free, or in its stream */

    /* What it keeps until it is signalled. */
    struct fx_ze_event *awaited;
    fx_ze_in_use in_use;

    /* Of a timed one: the host's times around its signal, and its ticks without the wrap. */
    bool is_timed;
    _Atomic uint64_t pending_ns, signalled_ns;
    uint64_t least_ticks, ticks;
    bool has_ticks;
} fx_ze_event;

falx_status fx_ze_event_acquire(fx_native_context *context, bool timed, fx_ze_event **acquired);
/* Accepts NULL. */
void fx_ze_event_release(fx_ze_event *event);
/* Returns FALX_ERROR_TIMEOUT at the deadline, and then sets no message. */
falx_status fx_ze_event_await(fx_ze_event *event, uint64_t deadline);
/* False, and nothing is done, if an event is still in use. */
bool fx_ze_events_destroy(fx_native_context *context);
/* Host memory that lives as long as the context's events, or NULL if it has none. */
const void *fx_ze_events_memory(fx_native_context *context);

/* ---- marker.c ---- */

struct fx_marker {
    bool timed;
    fx_ze_event *event;
};

falx_status fx_ze_marker_create(fx_native_context *context, bool timed, fx_marker **marker);
void fx_ze_marker_clear(fx_marker *marker);
falx_status fx_ze_marker_sync(fx_marker *marker, uint64_t deadline);
falx_status fx_ze_marker_elapsed(fx_marker *from, fx_marker *to, double *ns);

/* ---- stream.c, append.c and transfer.c ---- */

struct fx_stream {
    fx_native_context *context;
    uint32_t engine;
    bool is_owned;
    _Atomic(void *) shown_list; /* `list`, once others know it; it then never changes */
    fx_stream *next;

    /* Guards all that follows. */
    fx_mutex lock;
    ze_command_list_handle_t list; /* takes one append at a time */
    size_t patterns;               /* that the list has taken, of FX_ZE_PATTERNS_PER_LIST */
    fx_ze_event *oldest, *newest;  /* signals that were not yet seen */
    size_t pending_count;
    uint64_t seen_count, seen_when_throttled;
    bool needs_barriers; /* the list may run its commands in any order */
    bool is_exposed;     /* others append to the list too */
    bool is_unordered;   /* its last command has no barrier after it */
    /* What follows the newest signal. */
    bool has_unsignalled;
    fx_ze_in_use in_use;
    bool signals_always; /* so that it can tell at once whether it is idle */
};

falx_status fx_ze_stream_create(fx_native_context *context, fx_stream **created);
falx_status fx_ze_stream_adopt(fx_native_context *context, void *handle, fx_stream **adopted);
void fx_ze_stream_destroy(fx_stream *stream);
/* Frees the destroyed streams whose commands have finished; if the driver would wait for others'
 * commands then, only if `may_wait`. */
void fx_ze_sweep_streams(fx_native_context *context, bool may_wait);
bool fx_ze_owns_list(fx_native_context *context, const void *list);
void *fx_ze_stream_handle(fx_stream *stream);

falx_status fx_ze_stream_submit(fx_stream *stream, const fx_work *work, fx_marker *start,
                                fx_marker *end);
falx_status fx_ze_stream_wait(fx_stream *stream, fx_marker *marker);
falx_status fx_ze_stream_sync(fx_stream *stream, uint64_t deadline);

/* The rest need the stream's lock. */

/* Appends a signal if commands follow the newest. */
falx_status fx_ze_stream_cover(fx_stream *stream);
/* Lets go of the signals that have completed, and sets no message. */
void fx_ze_stream_collect(fx_stream *stream);
/* Swaps an idle list for a new one where it can, and sets no message. */
void fx_ze_stream_renew(fx_stream *stream);
/* `after`, which may be NULL, is an event for the copy to wait for. */
falx_status fx_ze_copy(const fx_stream *stream, const fx_copy *copy, fx_ze_event *after);
bool fx_ze_takes_strided(const fx_strided *work);
falx_status fx_ze_copy_rows(const fx_stream *stream, const fx_strided *work);
falx_status fx_ze_fill(fx_stream *stream, const fx_fill *fill);

static inline falx_status fx_ze_keep_order(const fx_stream *stream)
{
    return stream->needs_barriers ? FX_ZE(zeCommandListAppendBarrier, stream->list, NULL, 0, NULL)
                                  : FALX_OK;
}

/* As of the last collection. */
static inline bool fx_ze_stream_is_idle(const fx_stream *stream)
{
    return !stream->oldest && !stream->has_unsignalled && !stream->is_exposed;
}

#endif
