#include "core/event.h"

#include "base/threads/host_clock.h"
#include "core/host_task.h"
#include "core/port.h"

#include <inttypes.h>
#include <stdlib.h>

falx_status falx_event_create(falx_context *context, uint32_t flags, falx_event **event)
{
    FX_ENTER();
    FX_REQUIRE(context);
    FX_REQUIRE(event);
    if (flags & ~(uint32_t)FALX_EVENT_PROFILING)
        return FX_INVALID("%s: flags 0x%x are unknown; use 0 or FALX_EVENT_PROFILING", __func__,
                          flags);
    for (size_t i = 0; flags && i < context->device_count; i++)
        if (!falx_device_has(context->devices[i], FALX_ASPECT_PER_EVENT_PROFILING))
            return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                           "%s cannot profile single events; use a context without it",
                           context->devices[i]->info.selector);

    falx_event *created = malloc(sizeof *created);
    if (!created)
        return FX_NO_MEMORY("an event");
    *created = (falx_event){.refs = 1, .context = context, .profiling = flags != 0};
    falx_context_retain(context);
    *event = created;
    return FALX_OK;
}

falx_context *falx_event_context(const falx_event *event)
{
    return event ? event->context : NULL;
}

void falx_event_retain(falx_event *event)
{
    if (event)
        fx_refs_add(&event->refs);
}

void falx_event_release(falx_event *event)
{
    if (!event || fx_forked || !fx_refs_drop(&event->refs))
        return;
    fx_point_release(event->point);
    falx_context_release(event->context);
    free(event);
}

falx_status falx_event_assign(falx_event *to, falx_event *from)
{
    FX_ENTER();
    FX_REQUIRE(to);
    FX_REQUIRE(from);
    if (to->context != from->context)
        return FX_INVALID("the two events are of different contexts; create the target in "
                          "falx_event_context(from)");
    fx_point_release(fx_event_exchange(to, fx_event_capture(from)));
    return FALX_OK;
}

static falx_status read_state(fx_point *point, falx_event_state *state)
{
    fx_point_state now = fx_point_get_state(point);
    if (now != FX_POINT_ISSUED) {
        *state = now == FX_POINT_HELD      ? FALX_EVENT_SUBMITTED
                 : now == FX_POINT_RUNNING ? FALX_EVENT_RUNNING
                                           : FALX_EVENT_COMPLETE;
        return FALX_OK;
    }
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = fx_point_wait(point, FX_NO_WAIT);
    if (status == FALX_OK || status == FALX_ERROR_TIMEOUT || status == FALX_ERROR_DEVICE_LOST) {
        *state = status == FALX_ERROR_TIMEOUT ? FALX_EVENT_SUBMITTED : FALX_EVENT_COMPLETE;
        status = FALX_OK;
    }
    return fx_error_restore(&saved, status);
}

falx_status falx_event_get_state(falx_event *event, falx_event_state *state)
{
    FX_ENTER();
    FX_REQUIRE(event);
    FX_REQUIRE(state);
    fx_point *point = fx_event_capture(event);
    if (!point) {
        *state = FALX_EVENT_COMPLETE;
        return FALX_OK;
    }
    falx_status status = read_state(point, state);
    fx_point_release(point);
    return status;
}

static falx_status wait_for_point(fx_point *point, uint64_t deadline)
{
    if (!point)
        return FALX_OK;
    FX_TRY(fx_host_task_may_wait_for_point(point));
    return fx_point_wait(point, deadline);
}

static falx_status wait_for_event(falx_event *event, uint64_t deadline)
{
    fx_point *point = fx_event_capture(event);
    falx_status status = wait_for_point(point, deadline);
    fx_point_release(point);
    return status;
}

falx_status falx_event_wait(falx_event *event)
{
    FX_ENTER();
    FX_REQUIRE(event);
    return wait_for_event(event, FX_FOREVER);
}

falx_status falx_event_wait_for(falx_event *event, uint64_t timeout_ns)
{
    FX_ENTER();
    FX_REQUIRE(event);
    falx_status status = wait_for_event(event, fx_deadline(timeout_ns));
    if (status == FALX_ERROR_TIMEOUT)
        fx_set_error("the event did not complete within %" PRIu64
                     " ns; its command goes on, and it "
                     "can be waited for again",
                     timeout_ns);
    return status;
}

static falx_status check_timed(const fx_point *point)
{
    if (!point)
        return FX_INVALID("the event has no timestamps, as it was never signalled");
    if (!point->shows_times)
        return FX_INVALID("the event has no timestamps; create it with FALX_EVENT_PROFILING, or "
                          "signal it on a queue with FALX_QUEUE_PROFILING");
    return FALX_OK;
}

static falx_status read_times(fx_point *point, falx_times *times)
{
    FX_TRY(check_timed(point));
    FX_TRY(wait_for_point(point, FX_FOREVER));
    return fx_timeline_read(point, times);
}

falx_status falx_event_get_times(falx_event *event, falx_times *times)
{
    FX_ENTER();
    FX_REQUIRE(event);
    FX_REQUIRE(times);
    fx_point *point = fx_event_capture(event);
    falx_status status = read_times(point, times);
    fx_point_release(point);
    return status;
}

static falx_status read_elapsed(fx_point *from, fx_point *to, int64_t *ns)
{
    falx_times from_times, to_times;
    FX_TRY(check_timed(from));
    FX_TRY(read_times(to, &to_times));
    fx_point_infer_done(from, to);
    FX_TRY(read_times(from, &from_times));
    *ns = (int64_t)to_times.end_ns - (int64_t)from_times.end_ns;
    return FALX_OK;
}

falx_status falx_event_elapsed_ns(falx_event *from, falx_event *to, int64_t *end_to_end_ns)
{
    FX_ENTER();
    FX_REQUIRE(from);
    FX_REQUIRE(to);
    FX_REQUIRE(end_to_end_ns);
    fx_point *from_point = fx_event_capture(from), *to_point = fx_event_capture(to);
    falx_status status = read_elapsed(from_point, to_point, end_to_end_ns);
    fx_point_release(from_point);
    fx_point_release(to_point);
    return status;
}
