/* Maps a device's timer to CLOCK_MONOTONIC, for drivers that give only the time between two markers
 * and give it less precisely the longer it is. docs/design.md, "The clock", has the reasoning.
 * The caller serialises all calls for one fx_anchors. */
#ifndef FX_ANCHORS_H
#define FX_ANCHORS_H

#include "backend/backend.h"
#include "base/support/tuning.h"
#include "base/threads/sync.h"

/* A completed marker whose time on the host's clock is settled. */
typedef struct fx_anchor {
    fx_marker *marker;
    int64_t ns;
    double rate_before, rate_after; /* host time per device time */
    fx_refs *owner;                 /* of a waypoint: one of these keeps its marker as it is */
} fx_anchor;

typedef struct fx_anchors {
    const fx_backend *backend;
    fx_native_context *native;
    void (*release_owner)(fx_refs *owner);

    fx_stream *stream;
    fx_marker *trial, *best;
    uint64_t trial_began_ns; /* 0 unless it may be pending */
    uint64_t trial_seen_ns;
    atomic_bool is_called_off;         /* anyone may set this, to end a wait for the device */
    fx_anchor recent[FX_ANCHOR_COUNT]; /* newest first */
    size_t count;
    _Atomic uint64_t narrowest_ns; /* of all brackets, or 0; anyone may read this */
    uint64_t retry_at;             /* after the device was too busy for an anchor */

    /* The newest anchor as it was measured, and sums from which the drift follows. */
    int64_t measured_ns;
    bool measured_well;
    double drift_ns, drift_span_ns;

    /* Stamps that were far from every anchor, and so serve as anchors for their neighbours. */
    fx_anchor waypoints[FX_WAYPOINT_COUNT];
    size_t next_waypoint;
} fx_anchors;

/* Takes an anchor now. FALX_ERROR_TIMEOUT, with no message, if the device is too busy. */
falx_status fx_anchors_take(fx_anchors *anchors, uint64_t patience_ns);
/* Places a completed marker. If it becomes a waypoint, this takes a reference to its owner.
 * FALX_ERROR_TIMEOUT, with no message, while the device is too busy for the first anchor. */
falx_status fx_anchors_place(fx_anchors *anchors, fx_marker *marker, fx_refs *owner, uint64_t *ns);
/* Called once every stamp from before the newest anchor has been placed. */
void fx_anchors_drop_waypoints(fx_anchors *anchors);
/* Gives up the stream and every anchor; the next one starts anew. */
void fx_anchors_clear(fx_anchors *anchors);

#endif
