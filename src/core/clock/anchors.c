#include "core/clock/anchors.h"

#include "base/support/error.h"
#include "base/threads/host_clock.h"

#include <string.h>

#define REACH ((double)FX_ANCHOR_REACH_NS)
#define CHAIN ((double)FX_ANCHOR_CHAIN_NS)

static double magnitude(double value)
{
    return value < 0 ? -value : value;
}

static int64_t project(const fx_anchor *anchor, double offset)
{
    double ns = offset * (offset < 0 ? anchor->rate_before : anchor->rate_after);
    return anchor->ns + (int64_t)(ns < 0 ? ns - 0.5 : ns + 0.5);
}

static void swap_markers(fx_marker **a, fx_marker **b)
{
    fx_marker *was_a = *a;
    *a = *b;
    *b = was_a;
}

static falx_status make_tools(fx_anchors *anchors)
{
    const fx_backend *backend = anchors->backend;
    if (!anchors->stream)
        FX_TRY((backend->clock_stream_create
                    ? backend->clock_stream_create
                    : backend->stream_create)(anchors->native, &anchors->stream));
    if (!anchors->trial)
        FX_TRY(anchors->backend->marker_create(anchors->native, true, &anchors->trial));
    if (!anchors->best)
        FX_TRY(anchors->backend->marker_create(anchors->native, true, &anchors->best));
    return FALX_OK;
}

static falx_status await_trial(fx_anchors *anchors, uint64_t give_up)
{
    falx_status status;
    do {
        uint64_t until = fx_min(give_up, fx_deadline(FX_POLL_MAX_SLEEP_NS));
        status = anchors->backend->marker_sync(anchors->trial, until);
        anchors->trial_seen_ns = fx_now();
    } while (status == FALX_ERROR_TIMEOUT && anchors->trial_seen_ns < give_up &&
             !atomic_load(&anchors->is_called_off));
    return status;
}

/* A trial that a busy device has left pending is taken up again, so that none pile up. */
static falx_status begin_trial(fx_anchors *anchors)
{
    if (anchors->trial_began_ns != 0) {
        /* Without a first anchor no stamp can be placed at all, so that one may be rougher. */
        bool was_followed =
            anchors->count == 0 && fx_now() - anchors->trial_seen_ns < FX_ANCHOR_PATIENCE_NS;
        if (was_followed ||
            anchors->backend->marker_sync(anchors->trial, FX_NO_WAIT) == FALX_ERROR_TIMEOUT)
            return FALX_OK;
    }
    anchors->trial_began_ns = 0;
    uint64_t before = fx_now();
    FX_TRY(anchors->backend->stream_submit(anchors->stream, &(fx_work){.kind = FX_WORK_NONE}, NULL,
                                           anchors->trial));
    anchors->trial_began_ns = before;
    return FALX_OK;
}

/* Records markers between two readings of the host's clock, and keeps the narrowest in `best`.
 * Patience counts from the first recording, so a device that stays busy uses it up only once. */
static falx_status bracket(fx_anchors *anchors, uint64_t patience_ns, uint64_t *seen_ns,
                           uint64_t *width)
{
    uint64_t give_up = 0;
    *width = UINT64_MAX;
    for (int i = 0;
         i < (*width > FX_ANCHOR_ROUGH_NS ? FX_ANCHOR_TRIES_WHILE_ROUGH : FX_ANCHOR_TRIES); i++) {
        FX_TRY(begin_trial(anchors));
        if (i == 0)
            give_up = anchors->trial_began_ns + patience_ns;
        /* The first anchor's error is worked off only slowly. */
        if (i == 1 && anchors->count == 0)
            give_up = fx_deadline(FX_ANCHOR_NEEDED_PATIENCE_NS);
        falx_status status = await_trial(anchors, give_up);
        if (status == FALX_ERROR_TIMEOUT)
            return i > 0 ? FALX_OK : status;
        uint64_t took = anchors->trial_seen_ns - anchors->trial_began_ns;
        anchors->trial_began_ns = 0;
        FX_TRY(status);
        if (took < *width) {
            *width = took;
            *seen_ns = anchors->trial_seen_ns;
            swap_markers(&anchors->trial, &anchors->best);
        }
    }
    return FALX_OK;
}

static void learn_drift(fx_anchors *anchors, double device_ns, double host_ns)
{
    /* No oscillator is off by a thousandth: one of the clocks was stepped or stopped. */
    if (magnitude(host_ns - device_ns) > 1e-3 * device_ns + (double)FX_ANCHOR_TIGHT_NS)
        return;
    double kept = (double)FX_DRIFT_MEMORY_NS / ((double)FX_DRIFT_MEMORY_NS + device_ns);
    anchors->drift_ns = kept * anchors->drift_ns + (host_ns - device_ns);
    anchors->drift_span_ns = kept * anchors->drift_span_ns + device_ns;
}

/* Follows the drift, and works off `error_ns` too slowly to overshoot within one chain link. */
static double steer(const fx_anchors *anchors, double error_ns)
{
    /* The added period keeps the noise of a very short span from counting as drift. */
    double slew = anchors->drift_ns / (anchors->drift_span_ns + (double)FX_ANCHOR_PERIOD_NS) +
                  error_ns / CHAIN;
    if (magnitude(slew) > FX_MAX_SLEW)
        slew = slew < 0 ? -FX_MAX_SLEW : FX_MAX_SLEW;
    return 1 + slew;
}

falx_status fx_anchors_take(fx_anchors *anchors, uint64_t patience_ns)
{
    uint64_t seen_ns = 0, width;
    FX_TRY(make_tools(anchors));
    FX_TRY(bracket(anchors, patience_ns, &seen_ns, &width));
    anchors->retry_at = 0;
    if (anchors->narrowest_ns == 0 || width < anchors->narrowest_ns)
        anchors->narrowest_ns = width;
    /* A wide bracket means that the marker was held up, so it ran near the end. */
    bool is_tight = width <= FX_ANCHOR_TIGHT_NS;
    int64_t measured = (int64_t)(seen_ns - fx_min(width, FX_ANCHOR_TIGHT_NS) / 2);

    const fx_anchor *previous = &anchors->recent[0];
    double gap = 0;
    if (anchors->count > 0) {
        FX_TRY(anchors->backend->marker_elapsed(previous->marker, anchors->best, &gap));
        if (is_tight && anchors->measured_well)
            learn_drift(anchors, gap, (double)(measured - anchors->measured_ns));
    }
    anchors->measured_ns = measured;
    anchors->measured_well = is_tight;

    /* Near the previous anchor the map must not jump, or an interval across this one would be
     * wrong. Only its rate changes. */
    fx_anchor anchor = {anchors->best, measured, .rate_before = steer(anchors, 0)};
    if (anchors->count > 0 && gap >= 0 && gap <= CHAIN) {
        anchor.ns = project(previous, gap);
        anchor.rate_before = previous->rate_after;
    }
    double error = (double)(measured - anchor.ns);
    anchor.rate_after = steer(anchors, magnitude(error) > (double)width || is_tight ? error : 0);

    anchors->best = anchors->recent[FX_ANCHOR_COUNT - 1].marker;
    memmove(&anchors->recent[1], &anchors->recent[0], (FX_ANCHOR_COUNT - 1) * sizeof anchor);
    anchors->recent[0] = anchor;
    anchors->count = fx_min(anchors->count + 1, FX_ANCHOR_COUNT);
    return FALX_OK;
}

/* A marker's distance from the anchor that is to place it. */
typedef struct bearing {
    const fx_anchor *anchor;
    double offset;
} bearing;

static bool within(bearing from, double distance)
{
    return from.anchor && magnitude(from.offset) <= distance;
}

/* The last anchor before the marker if that is in reach, and otherwise the nearest. */
static falx_status find_anchor(const fx_anchors *anchors, fx_marker *marker, bearing *found)
{
    *found = (bearing){0};
    for (size_t i = 0; i < anchors->count; i++) {
        bearing next = {&anchors->recent[i], 0};
        FX_TRY(anchors->backend->marker_elapsed(next.anchor->marker, marker, &next.offset));
        if (next.offset <= REACH || !within(*found, next.offset))
            *found = next;
        if (next.offset >= 0)
            break;
    }
    return FALX_OK;
}

static falx_status find_waypoint(const fx_anchors *anchors, fx_marker *marker, bearing *found)
{
    for (size_t i = 0; i < FX_WAYPOINT_COUNT && anchors->waypoints[i].owner; i++) {
        bearing next = {&anchors->waypoints[i], 0};
        FX_TRY(anchors->backend->marker_elapsed(next.anchor->marker, marker, &next.offset));
        if (!within(*found, magnitude(next.offset)))
            *found = next;
    }
    return FALX_OK;
}

static falx_status catch_up(fx_anchors *anchors)
{
    if (anchors->count == 0)
        return fx_anchors_take(anchors, FX_ANCHOR_PATIENCE_NS);
    if (fx_now() < anchors->retry_at)
        return FALX_OK;
    /* A loaded host can be slow once. A device that stays busy must not hold up every reader. */
    falx_status status = fx_anchors_take(anchors, anchors->retry_at ? FX_ANCHOR_PATIENCE_NS
                                                                    : FX_ANCHOR_NEEDED_PATIENCE_NS);
    if (status != FALX_ERROR_TIMEOUT)
        return status;
    anchors->retry_at = fx_deadline(FX_ANCHOR_PERIOD_NS);
    return FALX_OK;
}

falx_status fx_anchors_place(fx_anchors *anchors, fx_marker *marker, fx_refs *owner, uint64_t *ns)
{
    bearing from;
    FX_TRY(find_anchor(anchors, marker, &from));
    if (!from.anchor || (from.anchor == &anchors->recent[0] && from.offset > REACH)) {
        FX_TRY(catch_up(anchors));
        FX_TRY(find_anchor(anchors, marker, &from));
    }
    if (!from.anchor)
        return FX_FAIL(FALX_ERROR_DRIVER, "the device's timer cannot be read");

    /* Anchors were due but not taken: the process was stopped, or the device too busy. */
    bool is_stranded = !within(from, REACH);
    if (is_stranded)
        FX_TRY(find_waypoint(anchors, marker, &from));
    int64_t placed = project(from.anchor, from.offset);
    if (is_stranded && !within(from, REACH / 2)) {
        /* A device's clock that ran on while the host's stood can lead to before the host's start.
         * The waypoint then gives way, with room for its neighbours. */
        placed = placed > (int64_t)FX_ANCHOR_CHAIN_NS ? placed : (int64_t)FX_ANCHOR_CHAIN_NS;
        double rate = from.offset < 0 ? from.anchor->rate_before : from.anchor->rate_after;
        fx_anchor *waypoint = &anchors->waypoints[anchors->next_waypoint++ % FX_WAYPOINT_COUNT];
        fx_refs_add(owner);
        if (waypoint->owner)
            anchors->release_owner(waypoint->owner);
        *waypoint = (fx_anchor){marker, placed, rate, rate, owner};
    }
    *ns = placed > 0 ? (uint64_t)placed : 1;
    return FALX_OK;
}

void fx_anchors_drop_waypoints(fx_anchors *anchors)
{
    for (size_t i = 0; i < FX_WAYPOINT_COUNT && anchors->waypoints[i].owner; i++) {
        anchors->release_owner(anchors->waypoints[i].owner);
        anchors->waypoints[i].owner = NULL;
    }
    anchors->next_waypoint = 0;
}

void fx_anchors_clear(fx_anchors *anchors)
{
    fx_anchors_drop_waypoints(anchors);
    fx_marker *markers[FX_ANCHOR_COUNT + 2] = {anchors->trial, anchors->best};
    for (size_t i = 0; i < FX_ANCHOR_COUNT; i++)
        markers[2 + i] = anchors->recent[i].marker;
    for (size_t i = 0; i < FX_COUNT(markers); i++)
        if (markers[i])
            anchors->backend->marker_clear(markers[i]);
    if (anchors->stream)
        anchors->backend->stream_destroy(anchors->stream);
    anchors->stream = NULL;
    anchors->count = 0;
    anchors->trial_began_ns = 0;
    anchors->measured_well = false;
}
