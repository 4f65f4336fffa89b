/* The life of a stream: an immediate command list, which must outlive its commands. */
#include "backend/level_zero/level_zero_backend.h"

#include <stdlib.h>

falx_status fx_ze_stream_adopt(fx_native_context *context, void *handle, fx_stream **adopted)
{
    if (!(*adopted = malloc(sizeof **adopted)))
        return FX_NO_MEMORY("a queue");
    /* Nothing tells whether the owner's list keeps order, and barriers do no harm if it does. */
    **adopted = (fx_stream){context, handle, .needs_barriers = true, .is_exposed = true,
                            .lock = FX_MUTEX(STREAM)};
    return FALX_OK;
}

/* A driver before 1.7 takes the flag for order and ignores it. An old validation layer refuses it.
 */
static falx_status create_list(fx_stream *stream)
{
    const fx_ze_device *device = stream->context->device;
    ze_command_queue_desc_t desc = {
        FX_ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .ordinal = device->queue_group,
        .flags = FX_ZE_COMMAND_QUEUE_FLAG_IN_ORDER, .mode = FX_ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    ze_result_t result = FX_ZE_RESULT_ERROR_INVALID_ENUMERATION;
    if (device->driver->version >= FX_ZE_VERSION(1, 7))
        result = fx_ze.zeCommandListCreateImmediate(stream->context->handle, device->handle, &desc,
                                                    &stream->list);
    stream->needs_barriers = result == FX_ZE_RESULT_ERROR_INVALID_ENUMERATION;
    desc.flags = 0;
    if (stream->needs_barriers)
        result = fx_ze.zeCommandListCreateImmediate(stream->context->handle, device->handle, &desc,
                                                    &stream->list);
    return fx_ze_check(result, "zeCommandListCreateImmediate");
}

falx_status fx_ze_stream_create(fx_native_context *context, fx_stream **created)
{
    fx_stream *stream;
    fx_ze_sweep_streams(context);
    FX_TRY(fx_ze_stream_adopt(context, NULL, &stream));
    falx_status status = FX_ZE_GUARDED(create_list(stream));
    if (status != FALX_OK) {
        free(stream);
        return status;
    }
    stream->is_owned = true;
    stream->is_exposed = false;
    fx_lock(&context->streams_lock);
    stream->next = context->open_streams;
    *created = context->open_streams = stream;
    fx_unlock(&context->streams_lock);
    return FALX_OK;
}

bool fx_ze_owns_list(fx_native_context *context, const void *list)
{
    fx_lock(&context->streams_lock);
    const fx_stream *stream = context->open_streams;
    while (stream && stream->list != list)
        stream = stream->next;
    fx_unlock(&context->streams_lock);
    return stream != NULL;
}

void *fx_ze_stream_handle(fx_stream *stream)
{
    fx_lock(&stream->lock);
    stream->is_exposed = true;
    if (stream->needs_barriers && stream->is_unordered)
        fx_ze.zeCommandListAppendBarrier(stream->list, NULL, 0, NULL);
    fx_unlock(&stream->lock);
    return stream->list;
}

/* An adopted list is not touched, as its owner may have destroyed it. */
static bool has_finished(fx_stream *stream)
{
    fx_message saved;
    fx_error_save(&saved);
    fx_lock(&stream->lock);
    bool is_covered = !stream->is_owned || fx_ze_stream_cover(stream) == FALX_OK;
    fx_ze_stream_collect(stream);
    bool is_idle = is_covered && !stream->oldest;
    fx_unlock(&stream->lock);
    fx_error_restore(&saved, FALX_OK);
    return is_idle;
}

void fx_ze_sweep_streams(fx_native_context *context)
{
    if (fx_exiting() || fx_driver_enter() != FALX_OK)
        return;
    fx_lock(&context->streams_lock);
    for (fx_stream **link = &context->closed_streams, *stream; (stream = *link);) {
        if (!has_finished(stream)) {
            link = &stream->next;
            continue;
        }
        *link = stream->next;
        if (stream->is_owned)
            fx_ze.zeCommandListDestroy(stream->list);
        pthread_mutex_destroy(&stream->lock.handle);
        free(stream);
    }
    fx_unlock(&context->streams_lock);
    fx_driver_leave();
}

void fx_ze_stream_destroy(fx_stream *stream)
{
    fx_native_context *context = stream->context;
    fx_lock(&context->streams_lock);
    fx_stream **link = &context->open_streams;
    while (*link && *link != stream)
        link = &(*link)->next;
    if (*link)
        *link = stream->next;
    stream->next = context->closed_streams;
    context->closed_streams = stream;
    fx_unlock(&context->streams_lock);
    fx_ze_sweep_streams(context);
}
