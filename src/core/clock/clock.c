#include "core/clock/clock.h"

#include "base/threads/host_clock.h"

void fx_clock_init(fx_clock *clock, const fx_backend *backend, fx_native_context *native,
                   void (*release_owner)(fx_refs *owner))
{
    *clock = (fx_clock){FX_MUTEX(CLOCK), {backend, native, release_owner}};
}

falx_status fx_clock_place(fx_clock *clock, fx_marker *marker, fx_refs *owner,
                           _Atomic uint64_t *stamp)
{
    assert(fx_holds(&clock->lock));
    uint64_t ns = atomic_load(stamp);
    if (ns == 0)
        FX_TRY(fx_anchors_place(&clock->anchors, marker, owner, &ns));
    atomic_store(stamp, ns);
    return FALX_OK;
}

falx_status fx_clock_stamp(fx_clock *clock, fx_marker *marker, fx_refs *owner,
                           _Atomic uint64_t *stamp)
{
    if (atomic_load(stamp) != 0)
        return FALX_OK;
    if (!fx_clock_needs_anchors(clock)) {
        atomic_store_explicit(stamp, clock->anchors.backend->marker_time(marker),
                              memory_order_release);
        return FALX_OK;
    }
    fx_lock(&clock->lock);
    falx_status status = fx_clock_place(clock, marker, owner, stamp);
    fx_unlock(&clock->lock);
    return status;
}

static bool is_fresh(const fx_anchors *anchors)
{
    return anchors->count > 0 &&
           (int64_t)fx_now() - anchors->measured_ns < 2 * (int64_t)FX_ANCHOR_PERIOD_NS;
}

bool fx_clock_try_lock(fx_clock *clock)
{
    if (!fx_try_lock(&clock->lock))
        return false;
    bool is_anchored = is_fresh(&clock->anchors);
    if (!is_anchored)
        fx_unlock(&clock->lock);
    return is_anchored;
}

uint64_t fx_clock_round_trip(fx_clock *clock)
{
    return atomic_load(&clock->anchors.narrowest_ns);
}

bool fx_clock_has_anchor(fx_clock *clock)
{
    fx_lock(&clock->lock);
    bool has_anchor = clock->anchors.count > 0;
    fx_unlock(&clock->lock);
    return has_anchor;
}

falx_status fx_clock_take_anchor(fx_clock *clock)
{
    fx_lock(&clock->lock);
    falx_status status = fx_anchors_take(&clock->anchors, FX_ANCHOR_PATIENCE_NS);
    fx_unlock(&clock->lock);
    return status;
}

void fx_clock_call_off(fx_clock *clock)
{
    atomic_store(&clock->anchors.is_called_off, true);
}

void fx_clock_drop_waypoints(fx_clock *clock)
{
    fx_lock(&clock->lock);
    fx_anchors_drop_waypoints(&clock->anchors);
    fx_unlock(&clock->lock);
}

void fx_clock_clear(fx_clock *clock)
{
    fx_lock(&clock->lock);
    /* Where the back end keeps its markers, the anchors stay good for a later adoption. */
    if (clock->anchors.backend->context_leave)
        fx_anchors_clear(&clock->anchors);
    atomic_store(&clock->anchors.is_called_off, false);
    fx_unlock(&clock->lock);
}
