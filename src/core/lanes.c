/* Puts ready work into one of a queue's streams. */
#include "base/threads/host_clock.h"
#include "core/queue.h"

static bool is_idle(const falx_queue *queue, const fx_lane *lane)
{
    fx_message saved;
    fx_error_save(&saved);
    bool idle = queue->port->backend->stream_sync(lane->stream, FX_NO_WAIT) == FALX_OK;
    fx_error_restore(&saved, FALX_OK);
    return idle;
}

/* Best is a lane that adds no waiting: one that ends in a dependency, or an idle one. */
__attribute__((noinline)) static size_t choose_lane(const falx_queue *queue, const fx_work *work,
                                                    fx_dependencies after)
{
    if (work->role == FX_ROLE_SIGNAL)
        return queue->newest_lane;
    for (size_t i = 0; i < after.count; i++) {
        fx_point *point = after.points[i];
        if (fx_point_get_state(point) != FX_POINT_ISSUED)
            continue;
        for (size_t lane = 0; lane < FX_OUT_OF_ORDER_LANES; lane++)
            if (queue->lanes[lane].id == point->lane &&
                queue->lanes[lane].position == point->position)
                return lane;
    }
    for (size_t step = 1; step <= FX_OUT_OF_ORDER_LANES; step++) {
        size_t lane = (queue->newest_lane + step) % FX_OUT_OF_ORDER_LANES;
        if (is_idle(queue, &queue->lanes[lane]))
            return lane;
    }
    return (queue->newest_lane + 1) % FX_OUT_OF_ORDER_LANES;
}

static falx_status wait_natively(const falx_queue *queue, fx_lane *lane, fx_point *point)
{
    if (fx_point_get_state(point) != FX_POINT_ISSUED || point->lane == lane->id ||
        (point->lane == lane->awaited_lane && point->position <= lane->awaited_position))
        return FALX_OK;
    FX_TRY(queue->port->backend->stream_wait(lane->stream, point->end));
    lane->awaited_lane = point->lane;
    lane->awaited_position = point->position;
    return FALX_OK;
}

static falx_status join(falx_queue *queue, fx_lane *into, const fx_lane *other)
{
    const fx_command nothing = {.kind = FX_COMMAND_NONE};
    const fx_backend *backend = queue->port->backend;
    fx_point *point;
    FX_TRY(fx_point_acquire(queue->port, &queue->spares, false, false, &point));
    falx_status status = backend->stream_submit(other->stream, &nothing, NULL, point->end);
    if (status == FALX_OK)
        status = backend->stream_wait(into->stream, point->end);
    fx_point_release_to(point, queue->port, &queue->spares);
    return status;
}

__attribute__((noinline)) static falx_status join_all(falx_queue *queue, fx_lane *into)
{
    for (fx_lane *other = queue->lanes; other < queue->lanes + queue->lane_count; other++)
        if (other != into && other->joined != other->position)
            FX_TRY(join(queue, into, other));
    return FALX_OK;
}

/* What only out-of-order queues need is kept out of line: a driver's launch leaves the instruction
 * cache cold. */
falx_status fx_lanes_issue(falx_queue *queue, const fx_work *work, fx_dependencies after,
                           fx_point *point)
{
    size_t chosen = queue->in_order ? 0 : choose_lane(queue, work, after);
    fx_lane *lane = &queue->lanes[chosen];
    bool joins = !queue->in_order && work->role == FX_ROLE_SIGNAL;
    if (joins)
        FX_TRY(join_all(queue, lane));
    for (size_t i = 0; i < after.count; i++)
        FX_TRY(wait_natively(queue, lane, after.points[i]));

    /* Waking the timekeeper takes microseconds, which must not fall into the interval. */
    if (point && point->timed)
        fx_timeline_note_use(&queue->port->timeline);
    /* Even a failed submission may leave its command in the lane, which a signal must then join. */
    lane->position++;
    if (point || work->command.kind != FX_COMMAND_NONE)
        FX_TRY(queue->port->backend->stream_submit(lane->stream, &work->command,
                                                   point && point->has_start ? point->start : NULL,
                                                   point ? point->end : NULL));
    queue->newest_lane = chosen;
    for (size_t i = 0; joins && i < queue->lane_count; i++)
        queue->lanes[i].joined = queue->lanes[i].position;
    if (point) {
        point->lane = lane->id;
        point->position = lane->position;
    }
    return FALX_OK;
}

falx_status fx_lanes_sync(falx_queue *queue)
{
    falx_status status = FALX_OK;
    for (size_t i = 0; i < queue->lane_count && status == FALX_OK; i++)
        status = queue->port->backend->stream_sync(queue->lanes[i].stream, FX_FOREVER);
    return status;
}
