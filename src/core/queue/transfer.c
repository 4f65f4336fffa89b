/* Copies, fills and prefetches. */
#include "backend/common/fill.h"
#include "base/threads/host_clock.h"
#include "core/memory/allocations.h"
#include "core/memory/host_memory.h"
#include "core/queue/strides.h"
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

/* For memory that falx did not allocate. False if the driver cannot tell. */
static bool is_plain_host_memory(const fx_device_context *device_context, const void *memory)
{
    const fx_backend *backend = device_context->backend;
    falx_memory_kind kind;
    size_t index;
    return backend->describe_pointer && !backend->describe_pointer(memory, &kind, &index) &&
           fx_host_can_read(memory);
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
    if (!around.context)
        return FX_INVALID("the %s %p was freed, and is back in its pool", side, start);
    size_t offset = (size_t)((const char *)start - (const char *)around.start);
    size_t usable = around.bytes - around.spare_bytes, room = usable - fx_min(offset, usable);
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
        return may_have_others_memory(of_queue) && !is_plain_host_memory(of_queue, memory)
                   ? of_queue
                   : NULL;
    bool is_hosts = fx_device_context_host_can_use(around.device_context, around.kind);
    return is_hosts ? NULL : around.device_context;
}

/* Carries out the work on the host, or on a stream of its own on the owner's device. */
static falx_status run_at(const fx_device_context *owner, const fx_work *work)
{
    if (!owner) {
        if (work->kind == FX_WORK_STRIDED)
            fx_strided_on_host(&work->strided, 0, fx_strided_rows(&work->strided));
        else if (work->kind == FX_WORK_COPY)
            memcpy(work->copy.to, work->copy.from, work->copy.bytes);
        else
            fx_fill_on_host(&work->fill, 0, work->fill.bytes);
        return FALX_OK;
    }
    const fx_backend *backend = owner->backend;
    fx_stream *stream;
    FX_TRY(backend->stream_create(owner->native, &stream));
    falx_status status = fx_submit_work(backend, stream, work, NULL, NULL);
    if (status == FALX_OK)
        status = backend->stream_sync(stream, FX_FOREVER);
    backend->stream_destroy(stream);
    return status;
}

static fx_work first_row(const fx_work *work)
{
    return work->kind == FX_WORK_STRIDED ? fx_strided_row(&work->strided, 0) : *work;
}

static int transfer_at_target(void *data, falx_status before)
{
    const fx_work *work = data;
    fx_work row = first_row(work);
    void *to = row.kind == FX_WORK_COPY ? row.copy.to : row.fill.to;
    return (int)(before == FALX_OK ? run_at(owner_of(work, to), work) : before);
}

static falx_status stage(const fx_device_context *source, const fx_device_context *target,
                         const fx_copy *copy, char *staged)
{
    for (size_t at = 0; at < copy->bytes; at += FX_STAGING_BYTES) {
        size_t bytes = fx_min(copy->bytes - at, FX_STAGING_BYTES);
        const char *from = (const char *)copy->from + at;
        char *to = (char *)copy->to + at;
        FX_TRY(run_at(source, &(fx_work){FX_WORK_COPY, .copy = {staged, from, bytes}}));
        FX_TRY(run_at(target, &(fx_work){FX_WORK_COPY, .copy = {to, staged, bytes}}));
    }
    return FALX_OK;
}

static int copy_through_host(void *data, falx_status before)
{
    const fx_work *work = data;
    fx_copy row = first_row(work).copy;
    const fx_device_context *source = owner_of(work, row.from), *target = owner_of(work, row.to);
    char *staged = malloc(fx_min(row.bytes, FX_STAGING_BYTES));
    falx_status status = staged || before != FALX_OK ? before : FX_NO_MEMORY("a copy");
    size_t rows = work->kind == FX_WORK_STRIDED ? fx_strided_rows(&work->strided) : 1;
    for (size_t i = 0; i < rows && status == FALX_OK; i++) {
        if (i > 0)
            row = fx_strided_row(&work->strided, i).copy;
        status = stage(source, target, &row, staged);
    }
    free(staged);
    return (int)status;
}

static falx_status submit_copy(falx_queue *queue, fx_copy row, const falx_stride *strides,
                               size_t stride_count, const falx_order *order)
{
    fx_command command;
    fx_command_init(&command, FX_ROLE_WORK);
    fx_work *work = &command.work;
    work->kind = row.bytes > 0 ? FX_WORK_COPY : FX_WORK_NONE;
    work->copy = row;
    fx_spans spans = {row.bytes, row.bytes};
    if (stride_count > 0 && row.bytes > 0)
        FX_TRY(fx_strides_apply(work, strides, stride_count, &spans));
    if (work->kind == FX_WORK_NONE)
        return fx_queue_submit(queue, &command, order);

    location target, source;
    FX_TRY(check_span(queue->device_context, "copy's target", row.to, spans.to, &target));
    FX_TRY(check_span(queue->device_context, "copy's source", row.from, spans.from, &source));
    uintptr_t to = (uintptr_t)row.to, from = (uintptr_t)row.from;
    if ((to < from ? from - to < spans.to : to - from < spans.from) &&
        (work->kind == FX_WORK_COPY || fx_strides_may_overlap(&work->strided)))
        return FX_INVALID("the copy's source and target overlap; copy through other memory");
    if (target == ON_NEIGHBOUR || source == ON_NEIGHBOUR)
        command.task = copy_through_host;
    /* A GPU's driver would make this thread wait for the stream, and then copy on it. */
    else if (is_on_host(target) && is_on_host(source) && !queue->backend->runs_on_host)
        command.task = transfer_at_target;
    command.task_data = queue->device_context;
    return fx_queue_submit(queue, &command, order);
}

falx_status falx_enqueue_copy(falx_queue *queue, void *to, const void *from, size_t bytes,
                              const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    return submit_copy(queue, (fx_copy){to, from, bytes}, NULL, 0, order);
}

falx_status falx_enqueue_copy_strided(falx_queue *queue, void *to, const void *from, size_t bytes,
                                      const falx_stride *strides, size_t stride_count,
                                      const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    if (stride_count > 0)
        FX_REQUIRE(strides);
    return submit_copy(queue, (fx_copy){to, from, bytes}, strides, stride_count, order);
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

static falx_status submit_fill(falx_queue *queue, void *to, const void *pattern,
                               size_t pattern_size, size_t count, const falx_stride *strides,
                               size_t stride_count, const falx_order *order)
{
    fx_command command;
    fx_command_init(&command, FX_ROLE_WORK);
    fx_fill *fill = &command.work.fill;
    if (!fx_is_power_of_two(pattern_size) || pattern_size > sizeof fill->pattern)
        return FX_INVALID("a fill's pattern has 1, 2, 4, 8 or 16 bytes, not %zu", pattern_size);
    if ((uintptr_t)to % pattern_size != 0)
        return FX_INVALID("the fill's target %p is not aligned to its pattern of %zu bytes", to,
                          pattern_size);
    for (size_t d = 0; d < fx_min(stride_count, FALX_MAX_STRIDES); d++)
        if (strides[d].to_pitch % pattern_size != 0)
            return FX_INVALID("the fill's pitch of %zu bytes is no multiple of its pattern of %zu",
                              strides[d].to_pitch, pattern_size);
    if (__builtin_mul_overflow(count, pattern_size, &fill->bytes))
        return FX_INVALID("a fill of %zu patterns of %zu bytes is larger than any memory", count,
                          pattern_size);
    command.work.kind = count > 0 ? FX_WORK_FILL : FX_WORK_NONE;
    fill->to = to;
    set_pattern(fill, pattern, pattern_size);
    fx_spans spans = {fill->bytes};
    if (stride_count > 0 && count > 0)
        FX_TRY(fx_strides_apply(&command.work, strides, stride_count, &spans));
    location target = UNKNOWN;
    if (command.work.kind != FX_WORK_NONE)
        FX_TRY(check_span(queue->device_context, "fill's target", to, spans.to, &target));
    /* Drivers copy to it, but do not fill it. */
    if (target == UNKNOWN && command.work.kind != FX_WORK_NONE &&
        is_plain_host_memory(queue->device_context, to))
        target = ON_HOST;
    if (target == ON_NEIGHBOUR || (target == ON_HOST && !queue->backend->runs_on_host))
        command.task = transfer_at_target;
    command.task_data = queue->device_context;
    return fx_queue_submit(queue, &command, order);
}

falx_status falx_enqueue_fill(falx_queue *queue, void *to, const void *pattern, size_t pattern_size,
                              size_t count, const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(pattern);
    return submit_fill(queue, to, pattern, pattern_size, count, NULL, 0, order);
}

falx_status falx_enqueue_fill_strided(falx_queue *queue, void *to, const void *pattern,
                                      size_t pattern_size, size_t count, const falx_stride *strides,
                                      size_t stride_count, const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(pattern);
    if (stride_count > 0)
        FX_REQUIRE(strides);
    return submit_fill(queue, to, pattern, pattern_size, count, strides, stride_count, order);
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
