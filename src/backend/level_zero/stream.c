/* The life of a stream: an immediate command list, which must outlive its commands. */
#include "backend/level_zero/level_zero_backend.h"

#include <stdlib.h>

falx_status fx_ze_stream_adopt(fx_native_context *context, void *handle, fx_stream **adopted)
{
    if (!(*adopted = malloc(sizeof **adopted)))
        return FX_NO_MEMORY("a queue");
    /* Nothing tells whether the owner's list keeps order, and barriers do no harm if it does. */
    **adopted = (fx_stream){context, .needs_barriers = true, .lock = FX_MUTEX(STREAM),
                            .list = handle, .is_exposed = true};
    return FALX_OK;
}

/* A driver before 1.7 takes the flag for order and ignores it. An old validation layer refuses it.
 * A failure leaves the stream as it was. */
static ze_result_t create_list(fx_stream *stream)
{
    const fx_ze_device *device = stream->context->device;
    ze_command_queue_desc_t desc = {FX_ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                    .ordinal = device->queue_group, .index = stream->engine,
                                    .flags = FX_ZE_COMMAND_QUEUE_FLAG_IN_ORDER,
                                    .mode = FX_ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    ze_command_list_handle_t list = NULL;
    ze_result_t result = FX_ZE_RESULT_ERROR_INVALID_ENUMERATION;
    if (device->driver->version >= FX_ZE_VERSION(1, 7))
        result = fx_ze.zeCommandListCreateImmediate(stream->context->handle, device->handle, &desc,
                                                    &list);
    bool needs_barriers = result == FX_ZE_RESULT_ERROR_INVALID_ENUMERATION;
    desc.flags = 0;
    if (needs_barriers)
        result = fx_ze.zeCommandListCreateImmediate(stream->context->handle, device->handle, &desc,
                                                    &list);
    if (result == FX_ZE_RESULT_SUCCESS) {
        stream->list = list;
        stream->needs_barriers = needs_barriers;
        stream->patterns = 0;
    }
    return result;
}

/* Intel's older drivers destroy even an idle list only once its whole engine is idle. */
static bool destroying_waits(const fx_native_context *context)
{
    return context->device->driver->version < FX_ZE_VERSION(1, 9);
}

void fx_ze_stream_renew(fx_stream *stream)
{
    assert(fx_holds(&stream->lock));
    ze_command_list_handle_t old = stream->list;
    if (fx_ze_stream_is_idle(stream) && !destroying_waits(stream->context) &&
        create_list(stream) == FX_ZE_RESULT_SUCCESS)
        fx_ze.zeCommandListDestroy(old);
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

static uint32_t least_used_engine(const fx_native_context *context)
{
    assert(fx_holds(&context->streams_lock));
    uint32_t chosen = 0;
    for (uint32_t i = 1; i < context->device->engine_count; i++)
        if (context->streams_on_engine[i] < context->streams_on_engine[chosen])
            chosen = i;
    return chosen;
}

/* One that has finished, but that could not be freed without waiting. */
static fx_stream *take_closed(fx_native_context *context, uint32_t engine)
{
    assert(fx_holds(&context->streams_lock));
    for (fx_stream **link = &context->closed_streams, *stream; (stream = *link);
         link = &stream->next) {
        if (stream->is_owned && stream->engine == engine && has_finished(stream)) {
            *link = stream->next;
            return stream;
        }
    }
    return NULL;
}

static falx_status open_stream(fx_native_context *context, fx_stream **opened)
{
    fx_lock(&context->streams_lock);
    uint32_t engine = least_used_engine(context);
    fx_stream *stream = take_closed(context, engine);
    fx_unlock(&context->streams_lock);
    if (!stream) {
        FX_TRY(fx_ze_stream_adopt(context, NULL, &stream));
        stream->engine = engine;
        ze_result_t result = create_list(stream);
        if (result != FX_ZE_RESULT_SUCCESS) {
            free(stream);
            return fx_ze_fail(result, "zeCommandListCreateImmediate");
        }
    }
    stream->is_owned = true;
    stream->is_exposed = stream->signals_always = false;
    fx_lock(&context->streams_lock);
    context->streams_on_engine[engine]++;
    stream->next = context->open_streams;
    *opened = context->open_streams = stream;
    fx_unlock(&context->streams_lock);
    return FALX_OK;
}

falx_status fx_ze_stream_create(fx_native_context *context, fx_stream **created)
{
    fx_ze_sweep_streams(context, false);
    return FX_ZE_GUARDED(open_stream(context, created));
}

bool fx_ze_owns_list(fx_native_context *context, const void *list)
{
    bool is_owned = false;
    fx_lock(&context->streams_lock);
    for (fx_stream *stream = context->open_streams; stream && !is_owned; stream = stream->next)
        is_owned = atomic_load(&stream->shown_list) == list;
    fx_unlock(&context->streams_lock);
    return is_owned;
}

void *fx_ze_stream_handle(fx_stream *stream)
{
    fx_lock(&stream->lock);
    stream->is_exposed = true;
    atomic_store(&stream->shown_list, stream->list);
    if (stream->needs_barriers && stream->is_unordered)
        fx_ze.zeCommandListAppendBarrier(stream->list, NULL, 0, NULL);
    fx_unlock(&stream->lock);
    return stream->list;
}

void fx_ze_sweep_streams(fx_native_context *context, bool may_wait)
{
    if (fx_exiting() || fx_driver_enter() != FALX_OK)
        return;
    bool keeps_lists = !may_wait && destroying_waits(context);
    fx_stream *finished = NULL;
    fx_lock(&context->streams_lock);
    for (fx_stream **link = &context->closed_streams, *stream; (stream = *link);) {
        if (!has_finished(stream) || (stream->is_owned && keeps_lists)) {
            link = &stream->next;
            continue;
        }
        *link = stream->next;
        stream->next = finished;
        finished = stream;
    }
    fx_unlock(&context->streams_lock);
    /* Without the lock, which a release needs. */
    for (fx_stream *next; finished; finished = next) {
        next = finished->next;
        if (finished->is_owned)
            fx_ze.zeCommandListDestroy(finished->list);
        pthread_mutex_destroy(&finished->lock.handle);
        free(finished);
    }
    fx_driver_leave();
}

void fx_ze_stream_destroy(fx_stream *stream)
{
    fx_native_context *context = stream->context;
    /* Others' commands may be the list's last. In a foreign context its owner answers for those, as
     * a signal now would have to outlive the release. */
    stream->has_unsignalled |= stream->is_exposed && context == &context->device->own;
    fx_lock(&context->streams_lock);
    if (stream->is_owned) {
        fx_stream **link = &context->open_streams;
        while (*link != stream)
            link = &(*link)->next;
        *link = stream->next;
        context->streams_on_engine[stream->engine]--;
    }
    stream->next = context->closed_streams;
    context->closed_streams = stream;
    fx_unlock(&context->streams_lock);
    fx_ze_sweep_streams(context, false);
}
