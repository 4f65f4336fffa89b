/* Copies and fills. */
#include "core/allocations.h"
#include "core/queue.h"

#include <string.h>

/* Catches what would otherwise crash or corrupt, as far as falx knows the memory. Clears
 * `is_on_host` unless it knows it to be the host's. */
static falx_status check_span(const falx_queue *queue, const char *side, const void *start,
                              size_t bytes, bool *is_on_host)
{
    if (!start)
        return FX_INVALID("the %s of %zu bytes is NULL", side, bytes);
    if (bytes > PTRDIFF_MAX)
        return FX_INVALID("the %s cannot have %zu bytes", side, bytes);
    fx_allocation around;
    bool is_known = fx_allocations_find(start, &around);
    *is_on_host &=
        is_known && (around.kind == FALX_MEMORY_HOST || around.port->backend->runs_on_host);
    if (!is_known)
        return FALX_OK;
    size_t room = around.bytes - (size_t)((const char *)start - (const char *)around.start);
    if (bytes > room)
        return FX_INVALID("the %s needs %zu bytes, but its allocation ends after %zu", side, bytes,
                          room);
    const fx_backend *owner = around.port->backend;
    if (around.kind == FALX_MEMORY_DEVICE && !owner->runs_on_host && owner != queue->port->backend)
        return FX_INVALID(
            "the %s is memory of %s, which a queue on %s cannot reach; use a queue of "
            "that device",
            side, around.port->device->info.selector, queue->port->device->info.selector);
    return FALX_OK;
}

static int copy_on_host(void *data, falx_status before)
{
    const fx_copy *copy = data;
    if (before == FALX_OK)
        memcpy(copy->to, copy->from, copy->bytes);
    return 0;
}

falx_status falx_enqueue_copy(falx_queue *queue, void *to, const void *from, size_t bytes,
                              const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    fx_work work = {0};
    if (bytes > 0) {
        bool is_on_host = true;
        FX_TRY(check_span(queue, "copy's target", to, bytes, &is_on_host));
        FX_TRY(check_span(queue, "copy's source", from, bytes, &is_on_host));
        size_t distance =
            fx_max((uintptr_t)to, (uintptr_t)from) - fx_min((uintptr_t)to, (uintptr_t)from);
        if (distance < bytes)
            return FX_INVALID("the copy's source and target overlap; copy through other memory");
        work.command = (fx_command){FX_COMMAND_COPY, .copy = {to, from, bytes}};
        /* A GPU's driver would make this thread wait for the stream, and then copy on it. */
        if (is_on_host && !queue->port->backend->runs_on_host)
            work.task = copy_on_host;
    }
    return fx_queue_submit(queue, &work, order);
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
    fx_work work = {.command = {count > 0 ? FX_COMMAND_FILL : FX_COMMAND_NONE, .fill.to = to}};
    fx_fill *fill = &work.command.fill;
    if (!fx_is_power_of_two(pattern_size) || pattern_size > sizeof fill->pattern)
        return FX_INVALID("a fill's pattern has 1, 2, 4, 8 or 16 bytes, not %zu", pattern_size);
    if ((uintptr_t)to % pattern_size != 0)
        return FX_INVALID("the fill's target %p is not aligned to its pattern of %zu bytes", to,
                          pattern_size);
    if (__builtin_mul_overflow(count, pattern_size, &fill->bytes))
        return FX_INVALID("a fill of %zu patterns of %zu bytes is larger than any memory", count,
                          pattern_size);
    if (count > 0)
        FX_TRY(check_span(queue, "fill's target", to, fill->bytes, &(bool){false}));
    set_pattern(fill, pattern, pattern_size);
    return fx_queue_submit(queue, &work, order);
}
