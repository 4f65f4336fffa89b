/* Decides between the direct path and the held one. */
#include "base/threads/host_clock.h"
#include "core/event.h"
#include "core/host_task.h"
#include "core/queue.h"
#include "core/trace.h"

#include <stdlib.h>

static falx_status check_order(const falx_queue *queue, const falx_order *order)
{
    if (order->reserved)
        return FX_INVALID("falx_order's 'reserved' must be NULL");
    if (order->after_count > 0 && !order->after)
        return FX_INVALID("the list of %zu events to wait for is NULL", order->after_count);
    for (size_t i = 0; i < order->after_count; i++)
        if (!order->after[i])
            return FX_INVALID("event %zu of those to wait for is NULL", i);
    if (order->signal && order->signal->context != queue->context)
        return FX_INVALID("the event to signal is of another context than the queue; create it in "
                          "falx_queue_context(queue)");
    return FALX_OK;
}

static bool is_settled(fx_point *point)
{
    fx_point_state state = fx_point_get_state(point);
    return state == FX_POINT_DONE ||
           (state == FX_POINT_FAILED && !fx_failure_spreads(point->failure.status));
}

/* Takes over the reference to `point`, and drops it if there is nothing to wait for. */
static void add_dependency(fx_dependencies *after, fx_point *point)
{
    if (point && !is_settled(point))
        after->points[after->count++] = point;
    else
        fx_point_release(point);
}

static falx_status capture(falx_queue *queue, const falx_order *order, fx_dependencies *after)
{
    *after = (fx_dependencies){queue->captured, 0};
    if (order->after_count == 0 && !queue->barrier)
        return FALX_OK;
    if (order->after_count >= queue->captured_capacity) {
        size_t capacity = 2 * order->after_count + 8;
        after->points =
            (fx_point **)reallocarray((void *)queue->captured, capacity, sizeof(void *));
        if (!after->points)
            return FX_NO_MEMORY("a command's dependencies");
        queue->captured = after->points;
        queue->captured_capacity = capacity;
    }
    for (size_t i = 0; i < order->after_count; i++)
        add_dependency(after, fx_event_capture(order->after[i]));
    /* Last, so that a command's own dependencies come first in choosing its lane. */
    if (queue->barrier)
        add_dependency(after, fx_point_retain(queue->barrier));
    return FALX_OK;
}

__attribute__((noinline)) static bool has_completed(fx_point *point)
{
    fx_message saved;
    fx_error_save(&saved);
    bool completed = fx_point_wait(point, FX_NO_WAIT) == FALX_OK;
    fx_error_restore(&saved, FALX_OK);
    return completed;
}

static bool can_issue_now(const falx_queue *queue, const fx_work *work, fx_dependencies after)
{
    if (work->task ||
        (fx_work_follows_all(queue, work) && (queue->oldest || queue->poison.status != FALX_OK)))
        return false;
    for (size_t i = 0; i < after.count; i++) {
        fx_point *point = after.points[i];
        fx_point_state state = fx_point_get_state(point);
        if (state == FX_POINT_FAILED)
            return false;
        if (state < fx_work_needs(queue, work, point) &&
            !(state == FX_POINT_ISSUED && has_completed(point)))
            return false;
    }
    return true;
}

static falx_status issue_now(falx_queue *queue, const fx_work *work, fx_dependencies after,
                             fx_point *point)
{
    FX_TRY(fx_lanes_issue(queue, work, after, point));
    if (point && point->timed) {
        atomic_store(&point->state, FX_POINT_ISSUED);
        fx_timeline_note_use(&queue->port->timeline);
    } else if (point) {
        atomic_store_explicit(&point->state, FX_POINT_ISSUED, memory_order_release);
    }
    return FALX_OK;
}

static falx_status make_point(falx_queue *queue, const fx_work *work, const falx_event *signal,
                              const fx_trace_record *record, fx_point **made)
{
    bool shows_times = signal && (signal->profiling || queue->profiling);
    bool timed = shows_times ||
                 (record && falx_device_has(queue->port->device, FALX_ASPECT_PER_EVENT_PROFILING));
    bool is_command = work->command.kind != FX_COMMAND_NONE;
    bool with_start = is_command && (shows_times || !record || !record->starts_at_previous_end);
    FX_TRY(fx_point_acquire(queue->port, &queue->spares, timed, with_start, made));
    fx_point *point = *made;
    point->shows_times = shows_times;
    point->trace = record ? record->trace : 0;
    point->trace_row = point->trace_issued_ns = 0;
    if (timed && (is_command || work->task))
        point->submit_ns = fx_now();
    return FALX_OK;
}

/* `record` is NULL unless a trace is being written. On success the trace has taken it over. */
static falx_status dispatch(falx_queue *queue, const fx_work *work, fx_dependencies after,
                            falx_event *signal, fx_trace_record *record)
{
    bool is_barrier = !queue->in_order && work->role != FX_ROLE_COMMAND;
    bool is_direct = can_issue_now(queue, work, after);
    if (record && is_direct)
        fx_trace_record_find_start(record, queue, after);
    fx_point *point = NULL;
    if (signal || is_barrier || record)
        FX_TRY(make_point(queue, work, signal, record, &point));
    falx_status status = is_direct ? issue_now(queue, work, after, point)
                                   : fx_backlog_hold(queue, work, after, point);
    if (status == FALX_OK && is_barrier) {
        fx_point_release(queue->barrier);
        queue->barrier = fx_point_retain(point);
    }
    if (status == FALX_OK && record && is_direct)
        fx_trace_record_note_issue(record, queue, point);
    if (status == FALX_OK && record)
        fx_trace_add(record, fx_point_retain(point));
    fx_point *unwanted = status == FALX_OK && signal ? fx_event_exchange(signal, point) : point;
    if (unwanted)
        fx_point_release_to(unwanted, queue->port, &queue->spares);
    /* Only now, so that a host task finds its own signal in its event. */
    if (status == FALX_OK && !is_direct)
        fx_backlog_start_newest(queue);
    return status;
}

__attribute__((noinline)) static falx_status dispatch_traced(falx_queue *queue, const fx_work *work,
                                                             fx_dependencies after,
                                                             const falx_order *order,
                                                             unsigned trace)
{
    fx_trace_record *record;
    FX_TRY(fx_trace_record_create(queue, work, order, trace, &record));
    falx_status status = dispatch(queue, work, after, order->signal, record);
    if (status != FALX_OK)
        fx_trace_record_free(record);
    return status;
}

static falx_status submit_locked(falx_queue *queue, const fx_work *work, const falx_order *order,
                                 unsigned trace)
{
    fx_dependencies after = {0};
    bool is_plain = !trace && !order->signal && order->after_count == 0 && queue->in_order &&
                    work->role == FX_ROLE_COMMAND;
    if (is_plain && can_issue_now(queue, work, after))
        return fx_lanes_issue(queue, work, after, NULL);
    FX_TRY(capture(queue, order, &after));
    /* A trace shows even such a wait, unless that would hold up independent commands. */
    bool is_needless =
        work->role == FX_ROLE_WAIT && !(trace && queue->in_order) &&
        (after.count == 0 || (after.count == 1 && after.points[0] == queue->barrier));
    falx_status status = is_needless ? FALX_OK
                         : trace     ? dispatch_traced(queue, work, after, order, trace)
                                     : dispatch(queue, work, after, order->signal, NULL);
    for (size_t i = 0; i < after.count; i++)
        fx_point_release(after.points[i]);
    /* The owner's next call must find this command in the stream. */
    if (queue->adopted && status == FALX_OK)
        fx_backlog_drain(queue);
    return status;
}

__attribute__((flatten)) falx_status fx_queue_submit(falx_queue *queue, const fx_work *work,
                                                     const falx_order *order)
{
    static const falx_order unordered;
    if (order)
        FX_TRY(check_order(queue, order));
    if (queue->adopted)
        FX_TRY(fx_host_task_may_wait_for_queue(queue));
    FX_TRY(fx_queue_check_stream(queue));
    unsigned trace = atomic_load_explicit(&fx_tracing, memory_order_relaxed);
    if (trace)
        fx_trace_keep_up();
    fx_lock(&queue->lock);
    falx_status status = submit_locked(queue, work, order ? order : &unordered, trace);
    fx_unlock(&queue->lock);
    return status;
}

/* Flattened, as most of the path then folds away, and a driver signals in 150 ns. */
__attribute__((flatten)) falx_status falx_enqueue_signal_event(falx_queue *queue, falx_event *event)
{
    static const fx_work signal = {.role = FX_ROLE_SIGNAL};
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(event);
    return fx_queue_submit(queue, &signal, &(falx_order){.signal = event});
}

static const fx_work wait_work = {.role = FX_ROLE_WAIT};

falx_status falx_enqueue_wait_event(falx_queue *queue, falx_event *event)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(event);
    return fx_queue_submit(queue, &wait_work, &(falx_order){.after = &event, .after_count = 1});
}

falx_status falx_enqueue_wait_events(falx_queue *queue, falx_event *const *events, size_t count)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    return fx_queue_submit(queue, &wait_work, &(falx_order){.after = events, .after_count = count});
}
