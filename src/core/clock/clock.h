/* A native context's timer, read on the host's clock. It knows markers, and nothing of signals. */
#ifndef FX_CLOCK_H
#define FX_CLOCK_H

#include "base/threads/lock.h"
#include "core/clock/anchors.h"

typedef struct fx_clock {
    fx_mutex lock; /* guards the anchors, and makes sure that a stamp is placed only once */
    fx_anchors anchors;
} fx_clock;

void fx_clock_init(fx_clock *clock, const fx_backend *backend, fx_native_context *native,
                   void (*release_owner)(fx_refs *owner));

/* Otherwise the back end stamps markers on the host's clock itself. */
static inline bool fx_clock_needs_anchors(const fx_clock *clock)
{
    return !clock->anchors.backend->marker_time;
}

/* Sets `stamp` to the time of a completed marker, unless it is not 0. The clock may keep a
 * reference to the marker's owner until it drops its waypoints. FALX_ERROR_TIMEOUT, with no
 * message, while the device is too busy for the first anchor. */
falx_status fx_clock_stamp(fx_clock *clock, fx_marker *marker, fx_refs *owner,
                           _Atomic uint64_t *stamp);

/* For a caller that must not wait. The first takes the lock only if it is free and an anchor is
 * recent; the second is fx_clock_stamp for one who holds it. With `elapsed_polls`, a marker that
 * has not completed gives FALX_ERROR_TIMEOUT. */
bool fx_clock_try_lock(fx_clock *clock);
falx_status fx_clock_place(fx_clock *clock, fx_marker *marker, fx_refs *owner,
                           _Atomic uint64_t *stamp);

/* The least time from recording a marker to seeing it complete, which is about what a launch adds
 * to the markers around it. 0 before the first anchor. */
uint64_t fx_clock_round_trip(fx_clock *clock);
bool fx_clock_has_anchor(fx_clock *clock);
/* FALX_ERROR_TIMEOUT, with no message, if the device is too busy. */
falx_status fx_clock_take_anchor(fx_clock *clock);
/* Called once every stamp from before the newest anchor has been placed. */
void fx_clock_drop_waypoints(fx_clock *clock);
/* Ends any wait for an anchor, now and until the clock is cleared. */
void fx_clock_call_off(fx_clock *clock);
/* Lets go of all that it has in the native context. It can be used again. */
void fx_clock_clear(fx_clock *clock);

#endif
