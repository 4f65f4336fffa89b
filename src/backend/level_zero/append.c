/* Appends to a stream's list. Commands signal no events: a signal is a barrier or a timestamp of
 * its own, and lets go of all that came before it. */
#include "backend/level_zero/level_zero_backend.h"

#include "base/threads/host_clock.h"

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
    event->in_use = stream->in_use;
    stream->in_use = (fx_ze_in_use){0};
    stream->has_unsignalled = false;
    *(stream->oldest ? &stream->newest->next : &stream->oldest) = event;
    stream->newest = event;
    stream->pending_count++;
    return FALX_OK;
}

static falx_status record_marker(fx_stream *stream, fx_marker *marker)
{
    if (marker->timed && stream->is_unordered)
        FX_TRY(fx_ze_keep_order(stream));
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
        fx_ze_event_release(event->in_use.event);
        fx_ze_module_release(event->in_use.module);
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

/* Intel's driver may make a small copy on this thread, after waiting for an ordered list. It does
 * not if the copy awaits an event that the host has not seen complete. */
static bool would_wait(const fx_stream *stream, const fx_work *work)
{
    bool may_be_ordered = !stream->needs_barriers || !stream->is_owned;
    return work->kind == FX_WORK_COPY && work->copy.bytes <= FX_ZE_SMALL_COPY_BYTES &&
           may_be_ordered && !stream->context->device->desc->is_integrated &&
           !fx_ze_stream_is_idle(stream);
}

static falx_status issue(fx_stream *stream, const fx_work *work)
{
    fx_ze_in_use *in_use = &stream->in_use;
    fx_module *module =
        work->kind == FX_WORK_LAUNCH ? fx_ze_module_of(work->launch.function) : NULL;
    if (would_wait(stream, work)) {
        FX_TRY(signal_end(stream));
        in_use->event = stream->newest;
        fx_refs_add(&in_use->event->refs);
        stream->is_unordered = stream->has_unsignalled = true;
        return fx_ze_copy(stream, &work->copy, in_use->event);
    }
    /* A stream keeps one module; a signal takes over the one before. */
    if (module && in_use->module && in_use->module != module)
        FX_TRY(signal_end(stream));
    if (stream->is_unordered)
        FX_TRY(fx_ze_keep_order(stream));
    stream->is_unordered = stream->has_unsignalled = true;
    if (work->kind == FX_WORK_COPY)
        return fx_ze_copy(stream, &work->copy, NULL);
    if (work->kind == FX_WORK_STRIDED)
        return fx_ze_copy_rows(stream, &work->strided);
    if (work->kind == FX_WORK_FILL)
        return fx_ze_fill(stream, &work->fill);
    FX_TRY(fx_ze_launch(stream->list, &work->launch));
    if (!in_use->module)
        fx_ze_module_retain(in_use->module = module);
    return FALX_OK;
}

static falx_status submit(fx_stream *stream, const fx_work *work, fx_marker *start, fx_marker *end)
{
    /* After a hang the driver goes on taking commands. */
    FX_TRY(fx_ze_check(atomic_load(&stream->context->loss), "the command"));
    make_room(stream);
    if (stream->patterns >= FX_ZE_PATTERNS_PER_LIST)
        fx_ze_stream_renew(stream);
    stream->is_unordered |= stream->is_exposed;
    if (start)
        FX_TRY(record_marker(stream, start));
    if (work->kind != FX_WORK_NONE)
        FX_TRY(issue(stream, work));
    /* No later chance may come to append to an adopted list. */
    bool must_signal = !stream->is_owned && (stream->in_use.module || stream->in_use.event);
    if (end)
        FX_TRY(record_marker(stream, end));
    else if (stream->signals_always || must_signal)
        FX_TRY(signal_end(stream));
    /* Others' next command must follow too. */
    return stream->is_exposed && stream->is_unordered ? fx_ze_keep_order(stream) : FALX_OK;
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
        FX_TRY(fx_ze_keep_order(stream));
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
