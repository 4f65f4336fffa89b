/* Makes queues. This stands above the trace, as the first one starts what FALX_TRACE asks for. */
#include "base/support/log.h"
#include "core/queue/queue.h"
#include "core/trace/trace.h"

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

static falx_status create(falx_context *context, fx_device_context *device_context, uint32_t flags,
                          void *const *adopted, falx_queue **created)
{
    static _Atomic uint64_t streams_so_far;
    FX_TRY(fx_trace_from_environment());
    fx_log("%s a queue on %s", adopted ? "adopting" : "creating",
           device_context->device->info.selector);
    falx_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return FX_NO_MEMORY("a queue");
    *queue = (falx_queue){
        .refs = 1,
        .context = context,
        .device_context = device_context,
        .device = device_context->device,
        .backend = device_context->backend,
        .in_order = !(flags & FALX_QUEUE_OUT_OF_ORDER),
        .profiling = flags & FALX_QUEUE_PROFILING,
        .adopted = adopted != NULL,
        .exposed = adopted != NULL,
        .lock = FX_LIGHT_MUTEX(QUEUE),
        .first_awaited = UINT64_MAX,
    };
    falx_context_retain(context);

    while (queue->stream_count < (queue->in_order ? 1 : FX_COUNT(queue->streams))) {
        fx_queue_stream *stream = &queue->streams[queue->stream_count];
        falx_status status =
            adopted
                ? queue->backend->stream_adopt(device_context->native, *adopted, &stream->handle)
                : queue->backend->stream_create(device_context->native, &stream->handle);
        if (status != FALX_OK) {
            falx_queue_release(queue);
            return status;
        }
        stream->id = atomic_fetch_add(&streams_so_far, 1) + 1;
        queue->stream_count++;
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
    fx_device_context *device_context;
    FX_TRY(check_flags(flags, device));
    FX_TRY(fx_context_open(&context, device, &device_context));
    return create(context, device_context, flags, NULL, queue);
}

falx_status falx_queue_adopt(falx_device *device, void *native, uint32_t flags, falx_queue **queue)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(queue);
    FX_TRY(check_flags(flags, device));
    if (flags & FALX_QUEUE_OUT_OF_ORDER)
        return FX_INVALID("an adopted queue is in order; leave out FALX_QUEUE_OUT_OF_ORDER");
    FX_TRY(fx_queue_check_has_handles(device));
    fx_device_context *device_context;
    falx_context *context;
    FX_TRY(fx_device_context_of_stream(device, native, &device_context, &context));
    falx_status status = create(context, device_context, flags, &native, queue);
    falx_context_release(context);
    return status;
}
