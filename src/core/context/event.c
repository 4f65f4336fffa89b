#include "core/context/event.h"

#include "base/threads/host_clock.h"
#include "core/context/context.h"
#include "core/signal/own_task.h"
#include "core/signal/stamps.h"

#include <inttypes.h>
#include <stdlib.h>

falx_status falx_event_create(falx_context *context, uint32_t flags, falx_event **event)
{
    FX_ENTER();
    FX_REQUIRE(context);
    FX_REQUIRE(event);
    if (flags & ~(uint32_t)(FALX_EVENT_PROFILING | FALX_EVENT_LOW_POWER | FALX_EVENT_IPC))
        return FX_INVALID("%s: flags 0x%x are unknown; use FALX_EVENT_PROFILING, "
                          "FALX_EVENT_LOW_POWER, FALX_EVENT_IPC or none",
                          __func__, flags);
    bool profiling = flags & FALX_EVENT_PROFILING;
    if (profiling && (flags & FALX_EVENT_IPC))
        return FX_INVALID("an event that processes share has no timestamps of its own; make a "
                          "second event for profiling");
    for (size_t i = 0; profiling && i < context->device_count; i++)
        if (!falx_device_has(context->devices[i], FALX_ASPECT_PER_EVENT_PROFILING))
            return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                           "%s cannot profile single events; use a context without it",
                           context->devices[i]->info.selector);

    falx_event *created = malloc(sizeof *created);
    if (!created)
        return FX_NO_MEMORY("an event");
    *created = (falx_event){.refs = 1,
                            .context = context,
                            .profiling = profiling,
                            .is_low_power = flags & FALX_EVENT_LOW_POWER};
    falx_status status =
        flags & FALX_EVENT_IPC ? fx_channel_open(NULL, &created->channel) : FALX_OK;
    if (status != FALX_OK) {
        free(created);
        return status;
    }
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
    fx_signal_release(event->signal);
    if (event->channel)
        fx_channel_release(event->channel);
    falx_context_release(event->context);
    free(event);
}

/* Gives a reference, or NULL, for the host to ask about. */
static falx_status take_signal(falx_event *event, fx_signal **signal)
{
    if (fx_event_is_recorded(event))
        return FX_INVALID("the event's command was recorded into a graph, and has not run; end the "
                          "recording and replay the graph, or signal the event outside it");
    *signal = fx_event_get_signal(event);
    return FALX_OK;
}

falx_status falx_event_assign(falx_event *to, falx_event *from)
{
    FX_ENTER();
    FX_REQUIRE(to);
    FX_REQUIRE(from);
    if (to->context != from->context)
        return FX_INVALID("the two events are of different contexts; create the target in "
                          "falx_event_context(from)");
    fx_signal *signal;
    FX_TRY(take_signal(from, &signal));
    fx_signal_release(fx_event_exchange(to, signal));
    return FALX_OK;
}

static falx_status read_state(fx_signal *signal, falx_event_state *state)
{
    fx_signal_state now = fx_signal_get_state(signal);
    if (now != FX_SIGNAL_ISSUED) {
        *state = now == FX_SIGNAL_HELD      ? FALX_EVENT_SUBMITTED
                 : now == FX_SIGNAL_RUNNING ? FALX_EVENT_RUNNING
                                            : FALX_EVENT_COMPLETE;
        return FALX_OK;
    }
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = fx_signal_wait(signal, FX_NO_WAIT);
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
    fx_signal *signal;
    FX_TRY(take_signal(event, &signal));
    if (!signal) {
        *state = FALX_EVENT_COMPLETE;
        return FALX_OK;
    }
    falx_status status = read_state(signal, state);
    fx_signal_release(signal);
    if (event->channel)
        fx_channels_tell();
    return status;
}

static falx_status wait_for_signal(fx_signal *signal, bool is_low_power, uint64_t deadline)
{
    if (!signal)
        return FALX_OK;
    FX_TRY(fx_own_task_may_wait_for(signal));
    falx_status status =
        is_low_power ? fx_signal_doze(signal, deadline) : fx_signal_wait(signal, deadline);
    fx_channels_tell();
    return status;
}

static falx_status wait_for_event(falx_event *event, uint64_t deadline)
{
    fx_signal *signal;
    FX_TRY(take_signal(event, &signal));
    falx_status status = wait_for_signal(signal, event->is_low_power, deadline);
    fx_signal_release(signal);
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

static falx_status check_timed(const fx_signal *signal)
{
    if (!signal)
        return FX_INVALID("the event has no timestamps, as it was never signalled");
    if (!signal->shows_times)
        return FX_INVALID("the event has no timestamps; create it with FALX_EVENT_PROFILING, or "
                          "signal it on a queue with FALX_QUEUE_PROFILING");
    return FALX_OK;
}

static falx_status read_times(fx_signal *signal, bool is_low_power, falx_times *times)
{
    FX_TRY(check_timed(signal));
    if (!is_low_power)
        fx_signal_spin_for_stamps(signal);
    FX_TRY(wait_for_signal(signal, is_low_power, FX_FOREVER));
    FX_TRY(fx_signal_read_times(signal, times));
    if (!signal->began)
        return FALX_OK;
    falx_times first;
    FX_TRY(fx_signal_wait(signal->began, FX_FOREVER));
    FX_TRY(fx_signal_read_times(signal->began, &first));
    times->submit_ns = times->start_ns = fx_min(first.end_ns, times->end_ns);
    return FALX_OK;
}

falx_status falx_event_get_times(falx_event *event, falx_times *times)
{
    FX_ENTER();
    FX_REQUIRE(event);
    FX_REQUIRE(times);
    fx_signal *signal;
    FX_TRY(take_signal(event, &signal));
    falx_status status = read_times(signal, event->is_low_power, times);
    fx_signal_release(signal);
    return status;
}

falx_status falx_event_get_timing(falx_event *event, falx_timing *timing)
{
    FX_ENTER();
    FX_REQUIRE(event);
    FX_REQUIRE(timing);
    fx_signal *signal;
    FX_TRY(take_signal(event, &signal));
    falx_times times;
    falx_status status = read_times(signal, event->is_low_power, &times);
    if (status == FALX_OK)
        *timing = fx_signal_timing(signal);
    fx_signal_release(signal);
    return status;
}

const char *falx_timing_method_name(falx_timing_method method)
{
    static const char *const names[] = {[FALX_TIMING_HOST_CLOCK] = "host_clock",
                                        [FALX_TIMING_EVENTS] = "events",
                                        [FALX_TIMING_CORRECTED_EVENTS] = "corrected_events",
                                        [FALX_TIMING_KERNEL_STAMPS] = "kernel_stamps"};
    return (size_t)method < FX_COUNT(names) ? names[method] : NULL;
}

static falx_status read_elapsed(fx_signal *from, fx_signal *to, bool is_low_power, int64_t *ns)
{
    falx_times from_times, to_times;
    FX_TRY(check_timed(from));
    /* While the device still works towards the other. */
    if (!is_low_power)
        fx_signal_spin_for_stamps(from);
    FX_TRY(read_times(to, is_low_power, &to_times));
    fx_signal_infer_done(from, to);
    FX_TRY(read_times(from, is_low_power, &from_times));
    *ns = (int64_t)to_times.end_ns - (int64_t)from_times.end_ns;
    return FALX_OK;
}

falx_status falx_event_elapsed_ns(falx_event *from, falx_event *to, int64_t *end_to_end_ns)
{
    FX_ENTER();
    FX_REQUIRE(from);
    FX_REQUIRE(to);
    FX_REQUIRE(end_to_end_ns);
    fx_signal *from_signal, *to_signal = NULL;
    FX_TRY(take_signal(from, &from_signal));
    falx_status status = take_signal(to, &to_signal);
    if (status == FALX_OK)
        status = read_elapsed(from_signal, to_signal, to->is_low_power, end_to_end_ns);
    fx_signal_release(from_signal);
    fx_signal_release(to_signal);
    return status;
}
