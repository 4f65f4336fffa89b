#include "core/queue/backlog.h"

#include "base/threads/float_mode.h"
#include "base/threads/host_clock.h"
#include "base/threads/thread.h"
#include "core/queue/streams.h"
#include "core/signal/watch.h"

#include <stdlib.h>

/* Followed in memory by its command's storage. */
typedef struct fx_held {
    struct fx_held *older, *newer;
    falx_queue *queue;
    uint64_t serial;
    fx_command command;
    size_t satisfied; /* of its dependencies; it waits for them one at a time */
    atomic_bool has_run;
    fx_waiter waiter;
    fx_job job;
} fx_held;

/* Other tasks are falx's own, and carry out work. */
static bool is_users_task(const fx_command *command)
{
    return command->task && command->work.kind == FX_WORK_NONE;
}

static void advance(fx_held *held)
{
    const fx_command *command = &held->command;
    for (; held->satisfied < command->after.count; held->satisfied++) {
        fx_signal *signal = command->after.signals[held->satisfied];
        const fx_signal_pool *within = fx_queue_signals(held->queue);
        /* Another's foreign context may be gone by the time that this command is issued. */
        fx_signal_state needed = signal->pool->is_foreign && signal->pool != within
                                     ? FX_SIGNAL_DONE
                                     : fx_command_needs(command, signal, within);
        if (fx_watch_signal(signal, needed, &held->waiter))
            return;
    }
    fx_workers_post(&held->job);
}

static void resume(fx_waiter *waiter)
{
    advance(FX_CONTAINER(waiter, fx_held, waiter));
}

static void inherit_failure(fx_held *held, fx_failure *failure)
{
    falx_queue *queue = held->queue;
    if (fx_command_follows_all(queue, &held->command)) {
        fx_light_lock(&queue->lock);
        assert(held == queue->oldest);
        fx_failure_keep(failure, fx_failure_raise(&queue->poison));
        fx_light_unlock(&queue->lock);
    }
    for (size_t i = 0; i < held->command.after.count; i++) {
        fx_signal *signal = held->command.after.signals[i];
        if (fx_signal_get_state(signal) == FX_SIGNAL_FAILED &&
            fx_failure_spreads(signal->failure.status))
            fx_failure_keep(failure, fx_failure_raise(&signal->failure));
    }
}

/* For a command that completes on the host: waits for all that a stream would have waited for. */
static void settle(fx_held *held, fx_failure *failure)
{
    if (fx_command_follows_all(held->queue, &held->command))
        fx_failure_keep(failure, fx_streams_sync(held->queue));
    for (size_t i = 0; i < held->command.after.count; i++) {
        falx_status status = fx_signal_wait(held->command.after.signals[i], FX_FOREVER);
        if (fx_failure_spreads(status))
            fx_failure_keep(failure, status);
    }
}

/* The driver may block, so an in-order queue stays unlocked for its submitters. */
static falx_status issue(fx_held *held)
{
    falx_queue *queue = held->queue;
    bool locks = !queue->in_order;
    if (locks)
        fx_light_lock(&queue->lock);
    falx_status status = fx_streams_issue(queue, &held->command);
    if (locks)
        fx_light_unlock(&queue->lock);
    return status;
}

static falx_status call_users_task(const fx_held *held, falx_status before)
{
    const fx_command *command = &held->command;
    fx_own_task outer = fx_own_task_swap((fx_own_task){held->queue, command->signal});
    fx_float_mode mode = fx_swap_float_mode(FX_DEFAULT_FLOAT_MODE);
    int result = command->task(command->task_data, before);
    fx_swap_float_mode(mode);
    fx_own_task_swap(outer);
    return result == 0 ? FALX_OK
                       : FX_FAIL(FALX_ERROR_HOST_TASK, "a host task on %s returned %d",
                                 held->queue->device->info.selector, result);
}

/* A timed signal gets the host's stamps. */
static falx_status run_task(fx_held *held, falx_status before)
{
    fx_command *command = &held->command;
    fx_signal *signal = command->signal;
    /* Exit has cut its device off, and the program's data may be going away. */
    if (before != FALX_OK && fx_exiting())
        return before;
    if (signal) {
        atomic_store(&signal->state, FX_SIGNAL_RUNNING);
        if (signal->timed)
            atomic_store(&signal->start_ns, fx_now());
    }
    falx_status status = is_users_task(command)
                             ? call_users_task(held, before)
                             : (falx_status)command->task(&command->work, before);
    if (signal && signal->timed) {
        atomic_store(&signal->end_ns, fx_now());
        if (signal->shows_times && held->queue->in_order)
            fx_stamp_order_add_task(&held->queue->stamp_order, signal);
    }
    return status;
}

/* A user's task has its submitter's signal mask, as a thread started there would: so its child
 * processes take signals, and it takes none that the program blocks in order to wait for them. The
 * mask is set while the device still works. */
static void settle_and_run_task(fx_held *held, fx_failure *failure)
{
    bool is_users = is_users_task(&held->command);
    fx_signal_mask own = is_users ? fx_swap_blocked_signals(held->command.blocked_signals) : 0;
    settle(held, failure);
    fx_failure_keep(failure, run_task(held, failure->status));
    if (is_users)
        fx_swap_blocked_signals(own);
}

static void publish(fx_held *held, fx_signal *signal, const fx_failure *failure)
{
    if (failure->status != FALX_OK) {
        fx_failure_keep(&signal->failure, fx_failure_raise(failure));
        fx_watch_publish(signal, FX_SIGNAL_FAILED);
    } else if (held->command.task) {
        fx_watch_publish(signal, FX_SIGNAL_DONE);
    } else {
        fx_watch_publish(signal, FX_SIGNAL_ISSUED);
        if (signal->timed)
            fx_timekeeper_note_use(&held->queue->device_context->timekeeper);
    }
}

static void leave(fx_held *held, const fx_failure *failure)
{
    falx_queue *queue = held->queue;
    fx_light_lock(&queue->lock);
    fx_failure_keep(&queue->unreported, fx_failure_raise(failure));
    if (fx_failure_spreads(failure->status))
        fx_failure_keep(&queue->poison, failure->status);

    *(held->older ? &held->older->newer : &queue->oldest) = held->newer;
    *(held->newer ? &held->newer->older : &queue->newest) = held->older;
    fx_held *next = held->older ? NULL : held->newer;
    if (next && fx_command_follows_all(queue, &next->command))
        advance(next);
    bool was_awaited = queue->first_awaited < (queue->oldest ? queue->oldest->serial : UINT64_MAX);
    if (was_awaited) {
        queue->first_awaited = UINT64_MAX;
        atomic_fetch_add(&queue->awaited_passes, 1);
    }
    fx_light_unlock(&queue->lock);
    if (was_awaited)
        fx_futex_wake(&queue->awaited_passes);
}

/* Whoever sees this command start may destroy the foreign contexts that it alone kept in use. */
static void let_go_of_foreign_contexts(const fx_held *held)
{
    for (size_t i = 0; i < held->command.after.count; i++) {
        fx_signal_pool *pool = held->command.after.signals[i]->pool;
        if (pool->is_foreign && pool != fx_queue_signals(held->queue))
            fx_device_context_leave(FX_CONTAINER(pool, fx_device_context, signals));
    }
}

static void run(fx_job *job)
{
    fx_held *held = FX_CONTAINER(job, fx_held, job);
    falx_queue *queue = held->queue;
    fx_command *command = &held->command;
    fx_failure failure = {0};
    let_go_of_foreign_contexts(held);
    inherit_failure(held, &failure);
    if (!command->task && failure.status == FALX_OK)
        fx_failure_keep(&failure, issue(held));
    if (command->task)
        settle_and_run_task(held, &failure);
    else if (failure.status != FALX_OK)
        settle(held, &failure);

    /* Whoever sees the signal must find the command's references gone. */
    fx_signal *signal = command->signal;
    command->signal = NULL;
    fx_command_release(command);
    fx_workers_wrap_up();
    atomic_store(&held->has_run, true);
    /* The signal first: once the queue has been waited for, its events must be complete. */
    if (signal)
        publish(held, signal, &failure);
    fx_signal_release(signal);
    leave(held, &failure);
    fx_failure_clear(&failure);
    free(held);
    falx_queue_release(queue);
}

falx_status fx_backlog_hold(falx_queue *queue, const fx_command *command)
{
    assert(fx_holds(&queue->lock));
    FX_TRY(fx_workers_start());
    fx_held *held = malloc(sizeof *held + fx_command_storage_bytes(command));
    if (!held)
        return FX_NO_MEMORY("a command that has to wait");
    *held = (fx_held){
        .older = queue->newest,
        .queue = queue,
        .serial = ++queue->held_so_far,
        .waiter.resume = resume,
        .job = {run, command->task ? FX_JOB_TASK : FX_JOB_ISSUE, queue, command->signal},
    };
    fx_command_copy(&held->command, command, held + 1);
    for (size_t i = 0; i < command->after.count; i++)
        atomic_store_explicit(&command->after.signals[i]->has_dependents, true,
                              memory_order_relaxed);
    falx_queue_retain(queue);

    *(queue->newest ? &queue->newest->newer : &queue->oldest) = held;
    queue->newest = held;
    if (command->signal && fx_command_follows_all(queue, command))
        command->signal->behind = queue;
    return FALX_OK;
}

void fx_backlog_start_newest(falx_queue *queue)
{
    assert(fx_holds(&queue->lock));
    fx_held *held = queue->newest;
    if (!held->older || !fx_command_follows_all(queue, &held->command))
        advance(held);
}

bool fx_backlog_has_pending(const falx_queue *queue)
{
    assert(fx_holds(&queue->lock));
    for (const fx_held *each = queue->oldest; each; each = each->newer)
        if (!atomic_load(&each->has_run))
            return true;
    return false;
}

void fx_backlog_drain(falx_queue *queue)
{
    assert(fx_holds(&queue->lock));
    uint64_t serial = queue->held_so_far;
    while (queue->oldest && queue->oldest->serial <= serial) {
        queue->first_awaited = fx_min(queue->first_awaited, serial);
        unsigned passes = atomic_load(&queue->awaited_passes);
        fx_light_unlock(&queue->lock);
        if (!fx_workers_rescue(queue, NULL))
            fx_futex_wait(&queue->awaited_passes, passes, fx_deadline(FX_WORKER_RESCUE_NS));
        fx_light_lock(&queue->lock);
    }
}
