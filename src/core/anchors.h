/* Maps a device's timer to CLOCK_MONOTONIC, for drivers that give only the time between two markers
 * and give it less precisely the longer it is. docs/design.md, "The clock", has the reasoning.
 * The caller serialises all calls for one fx_anchors. */
#ifndef FX_ANCHORS_H
#define FX_ANCHORS_H

#include "base/support/tuning.h"
#include "core/point.h"

/* A completed marker whose place on the host's clock is settled. */
typedef struct fx_anchor {
    fx_marker *marker;
    int64_t ns;
    double rate_before, rate_after; /* host time per device time */
    fx_point *keeper;               /* of a waypoint: owns the marker */
} fx_anchor;

typedef struct fx_anchors {
    fx_stream *stream;
    fx_marker *trial, *best;
    fx_anchor recent[FX_ANCHOR_COUNT]; /* newest first */
    size_t count;
    uint64_t retry_at; /* after the device was too busy for an anchor */

    /* The newest anchor as it was measured, and sums from which the drift follows. */
    int64_t measured_ns;
    bool measured_well;
    double drift_ns, drift_span_ns;

    /* Stamps that were far from every anchor, and so serve as anchors for their neighbours. */
    fx_anchor waypoints[FX_WAYPOINT_COUNT];
    size_t next_waypoint;
} fx_anchors;

/* Takes an anchor now. FALX_ERROR_TIMEOUT, with no message, if the device is too busy. */
falx_status fx_anchors_take(fx_anchors *anchors, fx_port *port, uint64_t patience_ns);
/* Places a completed marker of `point`. */
falx_status fx_anchors_place(fx_anchors *anchors, fx_point *point, fx_marker *marker, uint64_t *ns);
/* Called once every stamp from before the newest anchor has been placed. */
void fx_anchors_drop_waypoints(fx_anchors *anchors);
/* Gives up the stream and every anchor; the next one starts anew. */
void fx_anchors_clear(fx_anchors *anchors, const fx_backend *backend);

#endif
