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

bool fx_clock_try_lock(fx_clock *clock)
{
    if (!fx_try_lock(&clock->lock))
        return false;
    /* Without a recent anchor, placing would wait for a new one. */
    const fx_anchors *anchors = &clock->anchors;
    bool is_anchored = anchors->count > 0 &&
                       (int64_t)fx_now() - anchors->measured_ns < 2 * (int64_t)FX_ANCHOR_PERIOD_NS;
    if (!is_anchored)
        fx_unlock(&clock->lock);
    return is_anchored;
}

bool fx_clock_take_anchor(fx_clock *clock)
{
    fx_lock(&clock->lock);
    bool is_taken = fx_anchors_take(&clock->anchors, FX_ANCHOR_PATIENCE_NS) == FALX_OK;
    fx_unlock(&clock->lock);
    return is_taken;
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
    fx_anchors_clear(&clock->anchors);
    fx_unlock(&clock->lock);
}
