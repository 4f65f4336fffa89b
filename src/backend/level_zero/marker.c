/* Markers, and stamps from a counter that wraps: in minutes, on GPUs before Xe2. */
#include "backend/level_zero/level_zero_backend.h"

#include "base/threads/host_clock.h"

#include <stdlib.h>

falx_status fx_ze_marker_create(fx_native_context *context, bool timed, fx_marker **marker)
{
    (void)context;
    if (!(*marker = malloc(sizeof **marker)))
        return FX_NO_MEMORY("an event");
    **marker = (fx_marker){timed};
    return FALX_OK;
}

void fx_ze_marker_clear(fx_marker *marker)
{
    fx_ze_event_release(marker->event);
    marker->event = NULL;
}

/* The host saw the signal pending, and later complete. Of the values that the counter's bits allow,
 * the right one is the nearest to the middle of those two times, as long as they are less than one
 * wrap apart. The timekeeper looks every 0.1 s. */
static void unwrap(fx_ze_event *event, fx_ze_clock *clock, const fx_ze_device *device)
{
    uint64_t mask = device->tick_mask, raw = *event->raw_ticks & mask;
    uint64_t signalled = atomic_load(&event->signalled_ns);
    uint64_t pending = fx_min(atomic_load(&event->pending_ns), signalled);
    uint64_t host_ns = pending + (signalled - pending) / 2;
    event->has_ticks = true;
    if (mask == UINT64_MAX) {
        event->ticks = raw;
        return;
    }
    /* A start far from zero leaves room for earlier stamps that are read later. */
    uint64_t expected = (UINT64_C(1) << 63) + raw;
    if (clock->is_set)
        expected = clock->ticks + (uint64_t)(int64_t)((double)(int64_t)(host_ns - clock->host_ns) *
                                                      device->ticks_per_ns);
    /* Nor is it before a stamp that was known when it was submitted. */
    uint64_t least = fx_max(expected - mask / 2, event->least_ticks);
    event->ticks = least + ((raw - least) & mask);
    clock->latest_ticks = fx_max(clock->latest_ticks, event->ticks);
    if (!clock->is_set || signalled - pending < FX_SECOND) {
        clock->is_set = true;
        clock->ticks = event->ticks;
        clock->host_ns = host_ns;
    }
}

static uint64_t ticks_of(fx_ze_event *event)
{
    fx_native_context *context = event->context;
    fx_spin_lock(&context->clock->lock);
    if (!event->has_ticks)
        unwrap(event, context->clock, context->device);
    fx_spin_unlock(&context->clock->lock);
    return event->ticks;
}

/* A stamp is unwrapped as soon as it is seen, so that it bounds those submitted afterwards. */
falx_status fx_ze_marker_sync(fx_marker *marker, uint64_t deadline)
{
    FX_TRY(fx_ze_event_await(marker->event, deadline));
    if (marker->timed)
        ticks_of(marker->event);
    return FALX_OK;
}

falx_status fx_ze_marker_elapsed(fx_marker *from, fx_marker *to, double *ns)
{
    /* A command's start is known to be complete through its end, but may not have been seen. */
    if (atomic_load(&to->event->signalled_ns) == 0)
        FX_TRY(fx_ze_event_await(to->event, FX_FOREVER));
    uint64_t earlier = ticks_of(from->event), later = ticks_of(to->event);
    *ns = (double)(int64_t)(later - earlier) / from->event->context->device->ticks_per_ns;
    return FALX_OK;
}
