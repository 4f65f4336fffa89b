/* Copies, fills and prefetches. */
#include "backend/common/fill.h"
#include "base/threads/host_clock.h"
#include "core/memory/allocations.h"
#include "core/memory/host_memory.h"
#include "core/queue/submit.h"

#include <stdlib.h>
#include <string.h>

/* Where one side of a transfer lies, as far as falx knows. */
typedef enum location {
    UNKNOWN,     /* plain host memory, or the driver's but allocated by others */
    ON_DEVICE,   /* within the queue's reach */
    PINNED,      /* the host's, and within reach */
    ON_HOST,     /* the host's, and out of reach for anything but a copy */
    ON_NEIGHBOUR /* of another device of the platform, and out of reach */
} location;

/* Can memory that falx did not allocate be the device's? Otherwise it is used as the host's. */
static bool may_have_others_memory(const fx_device_context *device_context)
{
    const fx_backend *backend = device_context->backend;
    return !backend->runs_on_host && !(backend->knows_all_device_memory &&
                                       backend->knows_all_device_memory(device_context->native));
}

/* Catches what would otherwise crash or corrupt. */
static falx_status check_span(const fx_device_context *device_context, const char *side,
                              const void *start, size_t bytes, location *where)
{
    if (!start)
        return FX_INVALID("the %s of %zu bytes is NULL", side, bytes);
    if (bytes > PTRDIFF_MAX)
        return FX_INVALID("the %s cannot have %zu bytes", side, bytes);
    fx_allocation around;
    if (!fx_allocations_find(start, &around)) {
        if (!may_have_others_memory(device_context) && !fx_host_can_read(start))
            return FX_INVALID("the %s %p is neither host memory nor memory of %s; if another "
                              "library allocated it on a device, use a queue of that device and "
                              "back end",
                              side, start, device_context->device->info.selector);
        *where = device_context->device->desc->aspects & FX_ASPECT(USM_DEVICE) ? UNKNOWN : ON_HOST;
        return FALX_OK;
    }
    size_t room = around.bytes - (size_t)((const char *)start - (const char *)around.start);
    if (bytes > room)
        return FX_INVALID("the %s needs %zu bytes, but its allocation ends after %zu", side, bytes,
                          room);
    const fx_device_context *owner = around.device_context;
    bool is_pinned = around.kind == FALX_MEMORY_HOST || owner->backend->runs_on_host;
    bool is_own_platform = owner->device->info.platform == device_context->device->info.platform;
    if (is_own_platform && fx_device_context_reaches(device_context, owner, around.kind))
        *where = is_pinned ? PINNED : ON_DEVICE;
    else if (fx_device_context_host_can_use(owner, around.kind))
        *where = ON_HOST;
    else if (is_own_platform)
        *where = ON_NEIGHBOUR;
    else
        return FX_INVALID(
            "the %s is memory of %s, which a queue on %s cannot reach; use a queue of "
            "that device",
            side, owner->device->info.selector, device_context->device->info.selector);
    return FALX_OK;
}

static bool is_on_host(location where)
{
    return where == PINNED || where == ON_HOST;
}

/* Whose driver must touch one side of a transfer that is a host task. NULL if the host can. */
static const fx_device_context *owner_of(const fx_work *transfer, const void *memory)
{
    const fx_device_context *of_queue = FX_CONTAINER(transfer, const fx_command, work)->task_data;
    fx_allocation around;
    if (!fx_allocations_find(memory, &around))
        return may_have_others_memory(of_queue) ? of_queue : NULL;
    bool is_hosts = fx_device_context_host_can_use(around.device_context, around.kind);
    return is_hosts ? NULL : around.device_context;
}

/* Carries out the work on the host, or on a stream of its own on the owner's device. */
static falx_status run_at(const fx_device_context *owner, const fx_work *work)
{
    if (!owner) {
        if (work->kind == FX_WORK_COPY)
            memcpy(work->copy.to, work->copy.from, work->copy.bytes);
        else
            fx_fill_on_host(&work->fill, 0, work->fill.bytes);
        return FALX_OK;
    }
    const fx_backend *backend = owner->backend;
    fx_stream *stream;
    FX_TRY(backend->stream_create(owner->native, &stream));
    falx_status status = backend->stream_submit(stream, work, NULL, NULL);
    if (status == FALX_OK)
        status = backend->stream_sync(stream, FX_FOREVER);
    backend->stream_destroy(stream);
    return status;
}

static int transfer_at_target(void *data, falx_status before)
{
    const fx_work *work = data;
    void *to = work->kind == FX_WORK_COPY ? work->copy.to : work->fill.to;
    return (int)(before == FALX_OK ? run_at(owner_of(work, to), work) : before);
}

static int copy_through_host(void *data, falx_status before)
{
    const fx_copy *copy = &((const fx_work *)data)->copy;
    const fx_device_context *source = owner_of(data, copy->from),
                            *target = owner_of(data, copy->to);
    char *staged = malloc(fx_min(copy->bytes, FX_STAGING_BYTES));
    falx_status status = staged || before != FALX_OK ? before : FX_NO_MEMORY("a copy");
    for (size_t at = 0; at < copy->bytes && status == FALX_OK; at += FX_STAGING_BYTES) {
        size_t bytes = fx_min(copy->bytes - at, FX_STAGING_BYTES);
        const char *from = (const char *)copy->from + at;
        char *to = (char *)copy->to + at;
        status = run_at(source, &(fx_work){FX_WORK_COPY, .copy = {staged, from, bytes}});
        if (status == FALX_OK)
            status = run_at(target, &(fx_work){FX_WORK_COPY, .copy = {to, staged, bytes}});
    }
    free(staged);
    return (int)status;
}

falx_status falx_enqueue_copy(falx_queue *queue, void *to, const void *from, size_t bytes,
                              const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    fx_command command = {0};
    if (bytes > 0) {
        location target, source;
        FX_TRY(check_span(queue->device_context, "copy's target", to, bytes, &target));
        FX_TRY(check_span(queue->device_context, "copy's source", from, bytes, &source));
        size_t distance =
            fx_max((uintptr_t)to, (uintptr_t)from) - fx_min((uintptr_t)to, (uintptr_t)from);
        if (distance < bytes)
            return FX_INVALID("the copy's source and target overlap; copy through other memory");
        command.work = (fx_work){FX_WORK_COPY, .copy = {to, from, bytes}};
        if (target == ON_NEIGHBOUR || source == ON_NEIGHBOUR)
            command.task = copy_through_host;
        /* A GPU's driver would make this thread wait for the stream, and then copy on it. */
        else if (is_on_host(target) && is_on_host(source) && !queue->backend->runs_on_host)
            command.task = transfer_at_target;
        command.task_data = queue->device_context;
    }
    return fx_queue_submit(queue, &command, order);
}

/* Drivers fill faster with short patterns, and most long ones, such as zeros, repeat. */
static void set_pattern(fx_fill *fill, const void *pattern, size_t size)
{
    for (size_t at = 0; at < sizeof fill->pattern; at += size)
        memcpy(fill->pattern + at, pattern, size);
    while (size > 1 && memcmp(fill->pattern, fill->pattern + size / 2, size / 2) == 0)
        size /= 2;
    fill->pattern_size = size;
}

falx_status falx_enqueue_fill(falx_queue *queue, void *to, const void *pattern, size_t pattern_size,
                              size_t count, const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(pattern);
    fx_command command = {.work = {count > 0 ? FX_WORK_FILL : FX_WORK_NONE, .fill.to = to}};
    fx_fill *fill = &command.work.fill;
    if (!fx_is_power_of_two(pattern_size) || pattern_size > sizeof fill->pattern)
        return FX_INVALID("a fill's pattern has 1, 2, 4, 8 or 16 bytes, not %zu", pattern_size);
    if ((uintptr_t)to % pattern_size != 0)
        return FX_INVALID("the fill's target %p is not aligned to its pattern of %zu bytes", to,
                          pattern_size);
    if (__builtin_mul_overflow(count, pattern_size, &fill->bytes))
        return FX_INVALID("a fill of %zu patterns of %zu bytes is larger than any memory", count,
                          pattern_size);
    location target = UNKNOWN;
    if (count > 0)
        FX_TRY(check_span(queue->device_context, "fill's target", to, fill->bytes, &target));
    if (target == ON_NEIGHBOUR || (target == ON_HOST && !queue->backend->runs_on_host))
        command.task = transfer_at_target;
    command.task_data = queue->device_context;
    set_pattern(fill, pattern, pattern_size);
    return fx_queue_submit(queue, &command, order);
}

/* How many of the bytes are shared memory that falx allocated on the device context's platform. */
static size_t count_shared(const fx_device_context *device_context, const void *start, size_t bytes)
{
    fx_allocation around;
    if (!fx_allocations_find(start, &around) || around.kind != FALX_MEMORY_SHARED ||
        around.device_context->device->info.platform != device_context->device->info.platform)
        return 0;
    return fx_min(bytes, around.bytes - (size_t)((const char *)start - (const char *)around.start));
}

falx_status falx_enqueue_prefetch(falx_queue *queue, const void *memory, size_t bytes,
                                  const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    const fx_device_context *target = queue->device_context;
    bytes = target->device->desc->prefetches ? count_shared(target, memory, bytes) : 0;
    fx_command command = {
        .work = {bytes > 0 ? FX_WORK_PREFETCH : FX_WORK_NONE, .prefetch = {memory, bytes}}};
    return fx_queue_submit(queue, &command, order);
}
