#include "core/timeline.h"

#include "base/threads/host_clock.h"
#include "core/port.h"

/* With the timeline's lock held. */
static falx_status place(fx_point *point, fx_marker *marker, _Atomic uint64_t *known)
{
    uint64_t ns = atomic_load(known);
    if (ns == 0)
        FX_TRY(fx_anchors_place(&point->port->timeline.anchors, point, marker, &ns));
    atomic_store(known, ns);
    return FALX_OK;
}

static falx_status stamp(fx_point *point, fx_marker *marker, _Atomic uint64_t *known)
{
    if (atomic_load(known) != 0)
        return FALX_OK;
    const fx_backend *backend = point->port->backend;
    if (backend->marker_time) {
        atomic_store_explicit(known, backend->marker_time(marker), memory_order_release);
        return FALX_OK;
    }
    fx_timeline *timeline = &point->port->timeline;
    pthread_mutex_lock(&timeline->lock);
    falx_status status = place(point, marker, known);
    pthread_mutex_unlock(&timeline->lock);
    return status;
}

falx_status fx_timeline_read(fx_point *point, falx_times *times)
{
    if (point->has_start)
        FX_TRY(stamp(point, point->start, &point->start_ns));
    FX_TRY(stamp(point, point->end, &point->end_ns));
    uint64_t end = atomic_load(&point->end_ns), start = atomic_load(&point->start_ns);
    if (start == 0) {
        *times = (falx_times){end, end, end};
    } else {
        /* The submit time is the host's, so it gives way to the device's own stamps. */
        start = fx_min(start, end);
        *times = (falx_times){fx_min(point->submit_ns, start), start, end};
    }
    return FALX_OK;
}

static falx_status stamp_if_complete(fx_point *point, fx_marker *marker, _Atomic uint64_t *known)
{
    /* CUDA's own query takes four times as long, and holds up the submitters meanwhile. */
    if (atomic_load(known) == 0 && fx_point_get_state(point) != FX_POINT_DONE &&
        !point->port->backend->elapsed_polls)
        FX_TRY(point->port->backend->marker_sync(marker, FX_NO_WAIT));
    return stamp(point, marker, known);
}

void fx_timeline_stamp_in_passing(fx_point *point)
{
    fx_timeline *timeline = &point->port->timeline;
    if (!fx_point_try_retain(point))
        return;
    unsigned state = fx_point_get_state(point);
    if (state == FX_POINT_ISSUED && pthread_mutex_trylock(&timeline->lock) == 0) {
        /* Without a recent anchor, placing would wait for a new one. */
        bool is_anchored =
            timeline->anchors.count > 0 &&
            (int64_t)fx_now() - timeline->anchors.measured_ns < 2 * (int64_t)FX_ANCHOR_PERIOD_NS;
        fx_message saved;
        fx_error_save(&saved);
        if (is_anchored && place(point, point->end, &point->end_ns) == FALX_OK &&
            (!point->has_start || place(point, point->start, &point->start_ns) == FALX_OK))
            atomic_compare_exchange_strong(&point->state, &state, FX_POINT_DONE);
        fx_error_restore(&saved, FALX_OK);
        pthread_mutex_unlock(&timeline->lock);
    }
    fx_point_release(point);
}

/* True if the point must be looked at again. */
static bool visit(fx_point *point)
{
    fx_point_state state = fx_point_get_state(point);
    if (state != FX_POINT_ISSUED && state != FX_POINT_DONE)
        return false;
    falx_status status =
        point->has_start ? stamp_if_complete(point, point->start, &point->start_ns) : FALX_OK;
    if (status == FALX_OK)
        status = stamp_if_complete(point, point->end, &point->end_ns);
    return status == FALX_ERROR_TIMEOUT;
}

/* Takes an anchor and places every finished stamp. True if some are still to come. */
static bool tick(fx_port *port)
{
    fx_timeline *timeline = &port->timeline;
    pthread_mutex_lock(&timeline->lock);
    bool anchored = fx_anchors_take(&timeline->anchors, port, FX_ANCHOR_PATIENCE_NS) == FALX_OK;
    pthread_mutex_unlock(&timeline->lock);

    bool pending = false;
    for (fx_point *point = atomic_load(&port->points.timed); point; point = point->next_timed) {
        if (atomic_load(&point->end_ns) == 0 && fx_point_try_retain(point)) {
            pending |= visit(point);
            fx_point_release(point);
        }
    }
    if (anchored) {
        pthread_mutex_lock(&timeline->lock);
        fx_anchors_drop_waypoints(&timeline->anchors);
        pthread_mutex_unlock(&timeline->lock);
    }
    return pending || ++timeline->ticks < FX_ANCHORS_TO_LEARN_DRIFT;
}

static bool is_abandoned(fx_port *port)
{
    return port != atomic_load(&port->device->own_port) &&
           atomic_load(&port->foreign_context.refs) == 0;
}

/* Sleeps before each tick, so that it never competes with the command that woke it. */
static void keep_time(fx_job *job)
{
    fx_timeline *timeline = FX_CONTAINER(job, fx_timeline, timekeeper);
    fx_port *port = FX_CONTAINER(timeline, fx_port, timeline);
    for (bool pending = false;;) {
        fx_sleep_until(fx_deadline(FX_ANCHOR_PERIOD_NS));
        if (atomic_exchange(&timeline->used, false) || pending) {
            pthread_mutex_lock(&timeline->tick_lock);
            pending = !is_abandoned(port) && tick(port);
            pthread_mutex_unlock(&timeline->tick_lock);
            continue;
        }
        atomic_store(&timeline->running, false);
        if (!atomic_load(&timeline->used) || atomic_exchange(&timeline->running, true))
            return;
    }
}

void fx_timeline_init(fx_timeline *timeline, const fx_backend *backend)
{
    /* Without anchors `used` stays set, and so nothing ever wakes a timekeeper. */
    *timeline = (fx_timeline){.used = backend->marker_time != NULL,
                              .timekeeper.run = keep_time,
                              .tick_lock = PTHREAD_MUTEX_INITIALIZER,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
}

falx_status fx_timeline_prepare(fx_port *port)
{
    return port->backend->marker_time ? FALX_OK : fx_workers_start();
}

void fx_timeline_wake(fx_timeline *timeline)
{
    atomic_store(&timeline->used, true);
    if (!atomic_exchange(&timeline->running, true))
        fx_workers_post(&timeline->timekeeper);
}

void fx_timeline_leave(fx_port *port)
{
    fx_timeline *timeline = &port->timeline;
    pthread_mutex_lock(&timeline->tick_lock);
    pthread_mutex_lock(&timeline->lock);
    if (port->backend->context_leave)
        fx_anchors_clear(&timeline->anchors, port->backend);
    pthread_mutex_unlock(&timeline->lock);
    pthread_mutex_unlock(&timeline->tick_lock);
}
