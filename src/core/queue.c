#include "core/queue.h"

#include "base/support/log.h"
#include "core/host_task.h"
#include "core/trace.h"

#include <stdlib.h>

static falx_status check_flags(uint32_t flags, const falx_device *device)
{
    if (flags & ~(uint32_t)(FALX_QUEUE_OUT_OF_ORDER | FALX_QUEUE_PROFILING))
        return FX_INVALID("queue flags 0x%x are unknown; combine FALX_QUEUE_OUT_OF_ORDER and "
                          "FALX_QUEUE_PROFILING",
                          flags);
    if ((flags & FALX_QUEUE_PROFILING) && !falx_device_has(device, FALX_ASPECT_QUEUE_PROFILING))
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "%s has no profiling queues",
                       device->info.selector);
    return FALX_OK;
}

static falx_status create(falx_context *context, fx_port *port, uint32_t flags,
                          void *const *adopted, falx_queue **created)
{
    static _Atomic uint64_t lanes_so_far;
    FX_TRY(fx_trace_from_environment());
    fx_log("%s a queue on %s", adopted ? "adopting" : "creating", port->device->info.selector);
    falx_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return FX_NO_MEMORY("a queue");
    *queue = (falx_queue){
        .refs = 1,
        .context = context,
        .port = port,
        .in_order = !(flags & FALX_QUEUE_OUT_OF_ORDER),
        .profiling = flags & FALX_QUEUE_PROFILING,
        .adopted = adopted != NULL,
        .exposed = adopted != NULL,
        .first_awaited = UINT64_MAX,
    };
    falx_context_retain(context);

    while (queue->lane_count < (queue->in_order ? 1 : FX_COUNT(queue->lanes))) {
        fx_lane *lane = &queue->lanes[queue->lane_count];
        falx_status status =
            adopted ? port->backend->stream_adopt(port->native, *adopted, &lane->stream)
                    : port->backend->stream_create(port->native, &lane->stream);
        if (status != FALX_OK) {
            falx_queue_release(queue);
            return status;
        }
        lane->id = atomic_fetch_add(&lanes_so_far, 1) + 1;
        queue->lane_count++;
    }
    *created = queue;
    return FALX_OK;
}

falx_status falx_queue_create(falx_context *context, falx_device *device, uint32_t flags,
                              falx_queue **queue)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(queue);
    fx_port *port;
    FX_TRY(check_flags(flags, device));
    FX_TRY(fx_context_open(&context, device, &port));
    return create(context, port, flags, NULL, queue);
}

static falx_status check_has_handles(const falx_device *device)
{
    if (!device->backend->stream_adopt)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "%s has no native queues; share the falx_queue itself",
                       fx_device_backend_name(device));
    return FALX_OK;
}

falx_status falx_queue_adopt(falx_device *device, void *native, uint32_t flags, falx_queue **queue)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(queue);
    FX_TRY(check_flags(flags, device));
    if (flags & FALX_QUEUE_OUT_OF_ORDER)
        return FX_INVALID("an adopted queue is in order; leave out FALX_QUEUE_OUT_OF_ORDER");
    FX_TRY(check_has_handles(device));
    fx_port *port;
    falx_context *context;
    FX_TRY(fx_port_of_stream(device, native, &port, &context));
    falx_status status = create(context, port, flags, &native, queue);
    falx_context_release(context);
    return status;
}

falx_status falx_queue_get_native(falx_queue *queue, void **native)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(native);
    if (!queue->in_order)
        return FX_INVALID("an out-of-order queue is several streams, so it has no native handle");
    FX_TRY(check_has_handles(queue->port->device));
    FX_TRY(fx_host_task_may_wait_for_queue(queue));
    fx_lock(&queue->lock);
    fx_backlog_drain(queue);
    fx_unlock(&queue->lock);
    atomic_store(&queue->exposed, true);
    *native = queue->port->backend->stream_handle(queue->lanes[0].stream);
    return FALX_OK;
}

falx_device *falx_queue_device(const falx_queue *queue)
{
    return queue ? queue->port->device : NULL;
}

falx_context *falx_queue_context(const falx_queue *queue)
{
    return queue ? queue->context : NULL;
}

/* With the lock held. A failure that has been reported no longer fails new commands. */
static falx_status report(falx_queue *queue)
{
    falx_status status = fx_failure_raise(&queue->unreported);
    fx_failure_clear(&queue->unreported);
    if (!queue->oldest) {
        fx_failure_clear(&queue->poison);
        if (queue->barrier && fx_point_get_state(queue->barrier) == FX_POINT_FAILED) {
            fx_point_release(queue->barrier);
            queue->barrier = NULL;
        }
    }
    return status;
}

falx_status falx_queue_wait(falx_queue *queue)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_TRY(fx_host_task_may_wait_for_queue(queue));
    FX_TRY(fx_queue_check_stream(queue));

    fx_lock(&queue->lock);
    fx_backlog_drain(queue);
    bool has_failure = queue->unreported.status != FALX_OK;
    fx_unlock(&queue->lock);
    falx_status synced = fx_lanes_sync(queue);
    if (!has_failure)
        return synced;

    fx_lock(&queue->lock);
    falx_status reported = report(queue);
    fx_unlock(&queue->lock);
    return reported != FALX_OK ? reported : synced;
}

void falx_queue_retain(falx_queue *queue)
{
    if (queue)
        fx_refs_add(&queue->refs);
}

void falx_queue_release(falx_queue *queue)
{
    if (!queue || fx_forked || !fx_refs_drop(&queue->refs))
        return;
    for (size_t i = 0; i < queue->lane_count; i++)
        queue->port->backend->stream_destroy(queue->lanes[i].stream);
    fx_point_release(queue->barrier);
    fx_point_return_spares(&queue->spares);
    fx_failure_clear(&queue->unreported);
    fx_failure_clear(&queue->poison);
    fx_track_release(queue->track);
    falx_context_release(queue->context);
    free((void *)queue->captured);
    free(queue);
}
