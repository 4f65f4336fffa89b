#include "core/queue/submit.h"

#include "base/threads/host_clock.h"
#include "core/queue/backlog.h"
#include "core/queue/streams.h"

#include <stdlib.h>

_Atomic(const fx_observer *) fx_queue_observer;
fx_buffer_hook *_Atomic fx_queue_buffer_hook;
const falx_order fx_no_order;

static falx_status check_order(const falx_queue *queue, const falx_order *order, bool *is_recorded)
{
    if (order->reserved)
        return FX_INVALID("falx_order's 'reserved' must be NULL, or for a launch, copy, fill or "
                          "host task a falx_accesses that has buffers");
    if (order->after_count > 0 && !order->after)
        return FX_INVALID("the list of %zu events to wait for is NULL", order->after_count);
    for (size_t i = 0; i < order->after_count; i++) {
        if (!order->after[i])
            return FX_INVALID("event %zu of those to wait for is NULL", i);
        *is_recorded |= fx_event_is_recorded(order->after[i]);
    }
    if (order->signal && order->signal->context != queue->context)
        return FX_INVALID("the event to signal is of another context than the queue; create it in "
                          "falx_queue_context(queue)");
    return FALX_OK;
}

static bool is_settled(fx_signal *signal)
{
    fx_signal_state state = fx_signal_get_state(signal);
    return state == FX_SIGNAL_DONE ||
           (state == FX_SIGNAL_FAILED && !fx_failure_spreads(signal->failure.status));
}

/* Takes over the reference to `signal`, and drops it if there is nothing to wait for. */
static void add_dependency(fx_dependencies *after, fx_signal *signal)
{
    if (signal && !is_settled(signal))
        after->signals[after->count++] = signal;
    else
        fx_signal_release(signal);
}

static falx_status gather(falx_queue *queue, const falx_order *order, fx_dependencies *after)
{
    *after = (fx_dependencies){queue->gathered, 0};
    if (order->after_count == 0 && !queue->barrier)
        return FALX_OK;
    if (order->after_count >= queue->gathered_capacity) {
        size_t capacity = 2 * order->after_count + 8;
        after->signals =
            (fx_signal **)reallocarray((void *)queue->gathered, capacity, sizeof(void *));
        if (!after->signals)
            return FX_NO_MEMORY("a command's dependencies");
        queue->gathered = after->signals;
        queue->gathered_capacity = capacity;
    }
    for (size_t i = 0; i < order->after_count; i++)
        add_dependency(after, fx_event_get_signal(order->after[i]));
    /* Last, so that a command's own dependencies come first in choosing its stream. */
    if (queue->barrier)
        add_dependency(after, fx_signal_retain(queue->barrier));
    return FALX_OK;
}

static bool can_issue_now(const falx_queue *queue, const fx_command *command)
{
    if (command->task || (fx_command_follows_all(queue, command) &&
                          (queue->oldest || queue->poison.status != FALX_OK)))
        return false;
    for (size_t i = 0; i < command->after.count; i++) {
        fx_signal *signal = command->after.signals[i];
        fx_signal_state state = fx_signal_get_state(signal);
        if (state == FX_SIGNAL_FAILED)
            return false;
        if (state < fx_command_needs(command, signal, fx_queue_signals(queue)) &&
            !(state == FX_SIGNAL_ISSUED && fx_signal_poll(signal) == FALX_OK))
            return false;
    }
    return true;
}

static falx_status issue_now(falx_queue *queue, const fx_command *command)
{
    fx_signal *signal = command->signal;
    FX_TRY(fx_streams_issue(queue, command));
    if (signal && signal->timed) {
        atomic_store(&signal->state, FX_SIGNAL_ISSUED);
        fx_timekeeper_note_use(&queue->device_context->timekeeper);
    } else if (signal) {
        atomic_store_explicit(&signal->state, FX_SIGNAL_ISSUED, memory_order_release);
    }
    return FALX_OK;
}

static falx_status add_signal(falx_queue *queue, fx_command *command, const falx_event *event,
                              fx_stamps stamps)
{
    bool shows_times = fx_queue_shows_times(queue, event);
    bool has_work = command->work.kind != FX_WORK_NONE;
    bool is_observed = stamps != FX_STAMPS_NONE;
    if (shows_times)
        stamps = FX_STAMPS_BOTH;
    if (stamps == FX_STAMPS_BOTH && !has_work)
        stamps = FX_STAMPS_END;
    FX_TRY(fx_signal_acquire(fx_queue_signals(queue), &queue->spares, stamps, &command->signal));
    command->signal->shows_times = shows_times;
    if (stamps != FX_STAMPS_NONE && (has_work || command->task || is_observed))
        command->signal->submit_ns = fx_now();
    return FALX_OK;
}

/* Takes the direct path or the held one. */
static falx_status dispatch(falx_queue *queue, fx_command *command, const falx_order *order,
                            const fx_observer *observer)
{
    falx_event *event = order->signal;
    bool is_barrier = !queue->in_order && command->role != FX_ROLE_WORK;
    bool is_direct = can_issue_now(queue, command);
    fx_observation seen = {is_direct};
    if (observer)
        FX_TRY(observer->before(queue, command, order, &seen));
    falx_status status =
        event || is_barrier || observer ? add_signal(queue, command, event, seen.stamps) : FALX_OK;
    if (status == FALX_OK)
        status = is_direct ? issue_now(queue, command) : fx_backlog_hold(queue, command);
    if (observer)
        observer->after(queue, command, &seen, status == FALX_OK);

    fx_signal *signal = command->signal;
    if (status == FALX_OK && is_barrier) {
        fx_signal_release(queue->barrier);
        queue->barrier = fx_signal_retain(signal);
    }
    fx_signal *unwanted = status == FALX_OK && event ? fx_event_exchange(event, signal) : signal;
    if (unwanted)
        fx_signal_release_to(unwanted, fx_queue_signals(queue), &queue->spares);
    /* Only now, so that a host task finds its own signal in its event. */
    if (status == FALX_OK && !is_direct)
        fx_backlog_start_newest(queue);
    return status;
}

__attribute__((noinline)) static falx_status dispatch_observed(falx_queue *queue,
                                                               fx_command *command,
                                                               const falx_order *order,
                                                               const fx_observer *observer)
{
    return dispatch(queue, command, order, observer);
}

static falx_status submit_locked(falx_queue *queue, fx_command *command, const falx_order *order,
                                 const fx_observer *observer)
{
    bool is_plain = !observer && !order->signal && order->after_count == 0 && queue->in_order &&
                    command->role == FX_ROLE_WORK;
    if (is_plain && can_issue_now(queue, command))
        return fx_streams_issue(queue, command);
    FX_TRY(gather(queue, order, &command->after));
    fx_dependencies after = command->after;
    /* An observer sees even such a wait, unless that would hold up independent commands. */
    bool is_needless =
        command->role == FX_ROLE_WAIT && !(observer && queue->in_order) &&
        (after.count == 0 || (after.count == 1 && after.signals[0] == queue->barrier));
    falx_status status = is_needless ? FALX_OK
                         : observer  ? dispatch_observed(queue, command, order, observer)
                                     : dispatch(queue, command, order, NULL);
    for (size_t i = 0; i < after.count; i++)
        fx_signal_release(after.signals[i]);
    return status;
}

falx_status fx_queue_route(falx_queue *queue, const falx_order *order, fx_recorder **recorder)
{
    bool may_record = atomic_load_explicit(&queue->recorder, memory_order_relaxed) ||
                      atomic_load_explicit(&queue->exposed, memory_order_relaxed);
    *recorder = NULL;
    if (order != &fx_no_order)
        FX_TRY(check_order(queue, order, &may_record));
    return may_record ? fx_recorder_find(queue, order, recorder) : FALX_OK;
}

static falx_status enter(falx_queue *queue, const fx_observer **observer)
{
    if (queue->adopted)
        FX_TRY(fx_queue_check_may_wait(queue));
    *observer = atomic_load_explicit(&fx_queue_observer, memory_order_acquire);
    if (*observer)
        (*observer)->keep_up();
    return FALX_OK;
}

/* The owner's next call must find the commands in the stream. */
static void leave(falx_queue *queue, falx_status status)
{
    if (queue->adopted && status == FALX_OK)
        fx_backlog_drain(queue);
    fx_light_unlock(&queue->lock);
}

/* NULL unless the order's `reserved` is a falx_accesses. */
__attribute__((noinline)) static fx_buffer_hook *find_buffer_hook(const falx_order *order)
{
    const falx_accesses *accesses = order->reserved;
    return accesses->kind == FALX_ORDER_ACCESSES
               ? atomic_load_explicit(&fx_queue_buffer_hook, memory_order_relaxed)
               : NULL;
}

FX_HOT falx_status fx_queue_submit(falx_queue *queue, fx_command *command, const falx_order *order)
{
    assert(command->after.count == 0 && !command->signal);
    order = order ? order : &fx_no_order;
    fx_buffer_hook *with_buffers = order->reserved ? find_buffer_hook(order) : NULL;
    if (with_buffers)
        return with_buffers(queue, command, order);
    fx_recorder *recorder;
    FX_TRY(fx_queue_route(queue, order, &recorder));
    if (recorder)
        return fx_recorder_submit(recorder, queue, command, order);
    const fx_observer *observer;
    FX_TRY(enter(queue, &observer));
    fx_light_lock(&queue->lock);
    falx_status status = submit_locked(queue, command, order, observer);
    leave(queue, status);
    return status;
}

falx_status fx_sequence_open(fx_sequence *sequence, falx_queue *queue)
{
    *sequence = (fx_sequence){queue, .latest = {.refs = 1, .context = queue->context}};
    return enter(queue, &sequence->observer);
}

__attribute__((flatten)) falx_status fx_sequence_submit(fx_sequence *sequence, fx_command *command,
                                                        const falx_order *order)
{
    assert(fx_holds(&sequence->queue->lock));
    return submit_locked(sequence->queue, command, order, sequence->observer);
}

void fx_sequence_hand_on(const fx_sequence *sequence, falx_event *event)
{
    if (event)
        fx_signal_release(fx_event_exchange(event, fx_signal_retain(sequence->latest.signal)));
}

falx_status fx_sequence_close(fx_sequence *sequence, falx_status status)
{
    fx_signal_release(sequence->latest.signal);
    leave(sequence->queue, status);
    return status;
}

/* Flattened, as most of the path then folds away, and a driver signals in 150 ns. */
FX_HOT falx_status falx_enqueue_signal_event(falx_queue *queue, falx_event *event)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(event);
    fx_command command;
    fx_command_init(&command, FX_ROLE_SIGNAL);
    return fx_queue_submit(queue, &command, &(falx_order){.signal = event});
}

static falx_status submit_wait(falx_queue *queue, falx_event *const *events, size_t count)
{
    fx_command command;
    fx_command_init(&command, FX_ROLE_WAIT);
    return fx_queue_submit(queue, &command, &(falx_order){.after = events, .after_count = count});
}

falx_status falx_enqueue_wait_event(falx_queue *queue, falx_event *event)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(event);
    return submit_wait(queue, &event, 1);
}

falx_status falx_enqueue_wait_events(falx_queue *queue, falx_event *const *events, size_t count)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    return submit_wait(queue, events, count);
}
