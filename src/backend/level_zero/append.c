/* Appends to a stream's list. Commands carry no events: a signal is a barrier or a timestamp of its
 * own, and lets go of all that came before it. */
#include "backend/level_zero/level_zero_backend.h"

#include "base/threads/host_clock.h"

static falx_status keep_order(const fx_stream *stream)
{
    return stream->needs_barriers ? FX_ZE(zeCommandListAppendBarrier, stream->list, NULL, 0, NULL)
                                  : FALX_OK;
}

/* Appends a signal that follows `awaited`, if there is one, and makes it the stream's newest. */
static falx_status append_signal(fx_stream *stream, bool timed, fx_ze_event *awaited)
{
    fx_ze_event *event;
    FX_TRY(fx_ze_event_acquire(stream->context, timed, &event));
    falx_status status = timed ? FX_ZE(zeCommandListAppendWriteGlobalTimestamp, stream->list,
                                       event->raw_ticks, event->handle, 0, NULL)
                               : FX_ZE(zeCommandListAppendBarrier, stream->list, event->handle,
                                       awaited != NULL, awaited ? &awaited->handle : NULL);
    if (status != FALX_OK) {
        fx_ze_event_release(event);
        return status;
    }
    if (awaited)
        fx_refs_add(&awaited->refs);
    event->awaited = awaited;
    event->module = stream->unsignalled_module;
    stream->unsignalled_module = NULL;
    stream->has_unsignalled = false;
    *(stream->oldest ? &stream->newest->next : &stream->oldest) = event;
    stream->newest = event;
    stream->pending_count++;
    return FALX_OK;
}

static falx_status record_marker(fx_stream *stream, fx_marker *marker)
{
    if (marker->timed && stream->is_unordered)
        FX_TRY(keep_order(stream));
    FX_TRY(append_signal(stream, marker->timed, NULL));
    /* A barrier without events orders everything; a timestamp is a command like any other. */
    stream->is_unordered = marker->timed;
    fx_ze_event_release(marker->event);
    marker->event = stream->newest;
    fx_refs_add(&marker->event->refs);
    return FALX_OK;
}

static falx_status signal_end(fx_stream *stream)
{
    FX_TRY(append_signal(stream, false, NULL));
    stream->is_unordered = false;
    return FALX_OK;
}

falx_status fx_ze_stream_cover(fx_stream *stream)
{
    assert(fx_holds(&stream->lock));
    return stream->has_unsignalled ? signal_end(stream) : FALX_OK;
}

void fx_ze_stream_collect(fx_stream *stream)
{
    assert(fx_holds(&stream->lock));
    if (!stream->oldest)
        return;
    fx_message saved;
    fx_error_save(&saved);
    for (fx_ze_event *event; (event = stream->oldest);) {
        if (fx_ze_event_await(event, FX_NO_WAIT) != FALX_OK)
            break;
        stream->oldest = event->next;
        stream->pending_count--;
        stream->seen_count++;
        fx_ze_event_release(event->awaited);
        fx_ze_module_release(event->module);
        fx_ze_event_release(event);
    }
    fx_error_restore(&saved, FALX_OK);
}

/* Lets the device catch up with a submitter that is faster, so that the events stay few. A stream
 * that is not moving holds nobody up. */
static void make_room(fx_stream *stream)
{
    fx_ze_stream_collect(stream);
    if (stream->pending_count < FX_ZE_PENDING_SIGNALS ||
        stream->seen_count == stream->seen_when_throttled)
        return;
    stream->seen_when_throttled = stream->seen_count;
    fx_backoff backoff = fx_backoff_begin(fx_deadline(FX_ZE_THROTTLE_NS));
    while (stream->pending_count > FX_ZE_PENDING_SIGNALS / 2 && fx_backoff_pause(&backoff))
        fx_ze_stream_collect(stream);
}

/* Sets one pattern in pieces that the device takes, and doubles it by copies. */
static falx_status fill_wide(const fx_stream *stream, const fx_fill *fill, size_t piece)
{
    char *to = fill->to;
    for (size_t at = 0; at < fill->pattern_size; at += piece) {
        FX_TRY(FX_ZE(zeCommandListAppendMemoryFill, stream->list, to + at, fill->pattern + at,
                     piece, piece, NULL, 0, NULL));
        FX_TRY(keep_order(stream));
    }
    for (size_t done = fill->pattern_size; done < fill->bytes; done *= 2) {
        FX_TRY(FX_ZE(zeCommandListAppendMemoryCopy, stream->list, to + done, to,
                     fx_min(done, fill->bytes - done), NULL, 0, NULL));
        FX_TRY(keep_order(stream));
    }
    return FALX_OK;
}

static falx_status transfer(const fx_stream *stream, const fx_work *work)
{
    const fx_fill *fill = &work->fill;
    size_t widest = stream->context->device->widest_pattern;
    if (work->kind == FX_WORK_COPY)
        return FX_ZE(zeCommandListAppendMemoryCopy, stream->list, work->copy.to, work->copy.from,
                     work->copy.bytes, NULL, 0, NULL);
    if (fill->pattern_size > widest)
        return fill_wide(stream, fill, (size_t)1 << (63 - __builtin_clzl(widest)));
    return FX_ZE(zeCommandListAppendMemoryFill, stream->list, fill->to, fill->pattern,
                 fill->pattern_size, fill->bytes, NULL, 0, NULL);
}

static falx_status issue(fx_stream *stream, const fx_work *work)
{
    bool is_launch = work->kind == FX_WORK_LAUNCH;
    fx_module *module = is_launch ? fx_ze_module_of(work->launch.function) : NULL;
    /* A stream keeps one module; a signal takes over the one before. */
    if (module && stream->unsignalled_module && stream->unsignalled_module != module)
        FX_TRY(signal_end(stream));
    if (stream->is_unordered)
        FX_TRY(keep_order(stream));
    stream->is_unordered = stream->has_unsignalled = true;
    if (!is_launch)
        return transfer(stream, work);
    FX_TRY(fx_ze_launch(stream->list, &work->launch));
    if (!stream->unsignalled_module)
        fx_ze_module_retain(stream->unsignalled_module = module);
    return FALX_OK;
}

static falx_status submit(fx_stream *stream, const fx_work *work, fx_marker *start, fx_marker *end)
{
    /* After a hang the driver goes on taking commands. */
    FX_TRY(fx_ze_check(atomic_load(&stream->context->loss), "the command"));
    make_room(stream);
    stream->is_unordered |= stream->is_exposed;
    if (start)
        FX_TRY(record_marker(stream, start));
    if (work->kind != FX_WORK_NONE)
        FX_TRY(issue(stream, work));
    if (end)
        FX_TRY(record_marker(stream, end));
    /* No later chance may come to append to an adopted list. */
    else if (stream->signals_always || !stream->is_owned)
        FX_TRY(signal_end(stream));
    /* Others' next command must follow too. */
    return stream->is_exposed && stream->is_unordered ? keep_order(stream) : FALX_OK;
}

falx_status fx_ze_stream_submit(fx_stream *stream, const fx_work *work, fx_marker *start,
                                fx_marker *end)
{
    fx_lock(&stream->lock);
    falx_status status = FX_ZE_GUARDED(submit(stream, work, start, end));
    fx_unlock(&stream->lock);
    return status;
}

/* A barrier with events holds back what follows, but need not follow what came before. Its own
 * signal tells when the awaited event is free. */
static falx_status append_wait(fx_stream *stream, fx_ze_event *awaited)
{
    make_room(stream);
    if (stream->is_unordered || stream->is_exposed)
        FX_TRY(keep_order(stream));
    stream->is_unordered = false;
    return append_signal(stream, false, awaited);
}

falx_status fx_ze_stream_wait(fx_stream *stream, fx_marker *marker)
{
    fx_lock(&stream->lock);
    falx_status status = FX_ZE_GUARDED(append_wait(stream, marker->event));
    fx_unlock(&stream->lock);
    return status;
}

falx_status fx_ze_stream_sync(fx_stream *stream, uint64_t deadline)
{
    fx_lock(&stream->lock);
    stream->signals_always |= deadline == FX_NO_WAIT;
    stream->has_unsignalled |= stream->is_exposed;
    falx_status status = FX_ZE_GUARDED(fx_ze_stream_cover(stream));
    fx_ze_event *newest = status == FALX_OK && stream->oldest ? stream->newest : NULL;
    if (newest)
        fx_refs_add(&newest->refs);
    fx_unlock(&stream->lock);
    if (!newest)
        return status;

    status = fx_ze_event_await(newest, deadline);
    fx_ze_event_release(newest);
    fx_lock(&stream->lock);
    fx_ze_stream_collect(stream);
    fx_unlock(&stream->lock);
    return status;
}
