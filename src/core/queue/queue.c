#include "core/queue/queue.h"

#include "core/queue/backlog.h"
#include "core/queue/recorder.h"
#include "core/queue/streams.h"

#include <stdlib.h>

falx_status fx_queue_check_has_handles(const falx_device *device)
{
    if (!device->backend->stream_adopt)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "%s has no native queues; share the falx_queue itself",
                       fx_device_backend_name(device));
    return FALX_OK;
}

falx_status falx_queue_get_native(falx_queue *queue, void **native)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(native);
    if (!queue->in_order)
        return FX_INVALID("an out-of-order queue is several streams, so it has no native handle");
    FX_TRY(fx_queue_check_has_handles(queue->device));
    FX_TRY(fx_queue_check_may_wait(queue));
    fx_light_lock(&queue->lock);
    fx_backlog_drain(queue);
    fx_light_unlock(&queue->lock);
    atomic_store(&queue->exposed, true);
    *native = queue->backend->stream_handle(queue->streams[0].handle);
    return FALX_OK;
}

falx_device *falx_queue_device(const falx_queue *queue)
{
    return queue ? queue->device : NULL;
}

falx_context *falx_queue_context(const falx_queue *queue)
{
    return queue ? queue->context : NULL;
}

/* A failure that has been reported no longer fails new commands. */
static falx_status report(falx_queue *queue)
{
    assert(fx_holds(&queue->lock));
    falx_status status = fx_failure_raise(&queue->unreported);
    fx_failure_clear(&queue->unreported);
    if (!queue->oldest) {
        fx_failure_clear(&queue->poison);
        if (queue->barrier && fx_signal_get_state(queue->barrier) == FX_SIGNAL_FAILED) {
            fx_signal_release(queue->barrier);
            queue->barrier = NULL;
        }
    }
    return status;
}

falx_status falx_queue_wait(falx_queue *queue)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_TRY(fx_queue_check_may_wait(queue));
    if (atomic_load_explicit(&queue->recorder, memory_order_relaxed))
        return FX_INVALID("the queue is recording a graph, so its commands do not run; end the "
                          "recording before waiting");
    bool is_captured;
    FX_TRY(fx_queue_is_captured(queue, &is_captured));
    if (is_captured)
        return fx_capture_refuse("wait for it");

    fx_light_lock(&queue->lock);
    fx_backlog_drain(queue);
    bool has_failure = queue->unreported.status != FALX_OK;
    fx_light_unlock(&queue->lock);
    falx_status synced = fx_streams_sync(queue);
    fx_channels_tell();
    if (!has_failure)
        return synced;

    fx_light_lock(&queue->lock);
    falx_status reported = report(queue);
    fx_light_unlock(&queue->lock);
    return reported != FALX_OK ? reported : synced;
}

falx_status falx_queue_is_empty(falx_queue *queue, bool *is_empty)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(is_empty);
    bool is_captured;
    FX_TRY(fx_queue_is_captured(queue, &is_captured));
    if (is_captured)
        return fx_capture_refuse("ask whether it is empty");
    fx_light_lock(&queue->lock);
    bool is_busy = fx_backlog_has_pending(queue);
    fx_light_unlock(&queue->lock);
    *is_empty = !is_busy && fx_streams_are_idle(queue);
    return FALX_OK;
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
    for (size_t i = 0; i < queue->stream_count; i++)
        queue->backend->stream_destroy(queue->streams[i].handle);
    fx_signal_release(queue->barrier);
    fx_signal_release(queue->stamp_order.newest_on_device);
    fx_signal_return_spares(&queue->spares);
    fx_failure_clear(&queue->unreported);
    fx_failure_clear(&queue->poison);
    if (queue->observed)
        queue->observed->release(queue->observed);
    if (queue->scratch)
        queue->scratch->release(queue->scratch);
    falx_context_release(queue->context);
    free((void *)queue->gathered);
    free(queue);
}
