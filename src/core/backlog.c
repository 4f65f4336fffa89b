/* The held path: commands that a driver could not finish by itself wait here, and workers issue
 * them as they become ready. */
#include "base/threads/host_clock.h"
#include "core/host_task.h"
#include "core/queue.h"
#include "core/watch.h"

#include <stdlib.h>
#include <string.h>

/* Followed in memory by its dependencies and its kernel arguments. */
typedef struct fx_held {
    struct fx_held *older, *newer;
    falx_queue *queue;
    uint64_t serial;
    fx_work work;
    fx_point *point; /* or NULL */
    fx_dependencies after;
    size_t satisfied; /* how many of `after`; it waits for them one at a time */
    fx_waiter waiter;
    fx_job job;
} fx_held;

static void advance(fx_held *held)
{
    for (; held->satisfied < held->after.count; held->satisfied++) {
        fx_point *point = held->after.points[held->satisfied];
        if (fx_watch_point(point, fx_work_needs(held->queue, &held->work, point), &held->waiter))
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
    if (fx_work_follows_all(queue, &held->work)) {
        fx_lock(&queue->lock);
        fx_failure_keep(failure, fx_failure_raise(&queue->poison));
        fx_unlock(&queue->lock);
    }
    for (size_t i = 0; i < held->after.count; i++) {
        fx_point *point = held->after.points[i];
        if (fx_point_get_state(point) == FX_POINT_FAILED &&
            fx_failure_spreads(point->failure.status))
            fx_failure_keep(failure, fx_failure_raise(&point->failure));
    }
}

/* For work that completes on the host: waits for all that a stream would have waited for. */
static void settle(fx_held *held, fx_failure *failure)
{
    if (fx_work_follows_all(held->queue, &held->work))
        fx_failure_keep(failure, fx_lanes_sync(held->queue));
    for (size_t i = 0; i < held->after.count; i++) {
        falx_status status = fx_point_wait(held->after.points[i], FX_FOREVER);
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
        fx_lock(&queue->lock);
    falx_status status = fx_lanes_issue(queue, &held->work, held->after, held->point);
    if (locks)
        fx_unlock(&queue->lock);
    return status;
}

static void publish(fx_held *held, const fx_failure *failure)
{
    fx_point *point = held->point;
    if (failure->status != FALX_OK) {
        fx_failure_keep(&point->failure, fx_failure_raise(failure));
        fx_watch_publish(point, FX_POINT_FAILED);
    } else if (held->work.task) {
        fx_watch_publish(point, FX_POINT_DONE);
    } else {
        fx_watch_publish(point, FX_POINT_ISSUED);
        if (point->timed)
            fx_timeline_note_use(&point->port->timeline);
    }
}

static void leave(fx_held *held, const fx_failure *failure)
{
    falx_queue *queue = held->queue;
    fx_lock(&queue->lock);
    fx_failure_keep(&queue->unreported, fx_failure_raise(failure));
    if (fx_failure_spreads(failure->status))
        fx_failure_keep(&queue->poison, failure->status);

    *(held->older ? &held->older->newer : &queue->oldest) = held->newer;
    *(held->newer ? &held->newer->older : &queue->newest) = held->older;
    fx_held *next = held->older ? NULL : held->newer;
    if (next && fx_work_follows_all(queue, &next->work))
        advance(next);
    bool was_awaited = queue->first_awaited < (queue->oldest ? queue->oldest->serial : UINT64_MAX);
    if (was_awaited) {
        queue->first_awaited = UINT64_MAX;
        atomic_fetch_add(&queue->awaited_passes, 1);
    }
    fx_unlock(&queue->lock);
    if (was_awaited)
        fx_futex_wake(&queue->awaited_passes);
}

static void run(fx_job *job)
{
    fx_held *held = FX_CONTAINER(job, fx_held, job);
    falx_queue *queue = held->queue;
    const fx_work *work = &held->work;
    fx_failure failure = {0};
    inherit_failure(held, &failure);
    if (!work->task && failure.status == FALX_OK)
        fx_failure_keep(&failure, issue(held));
    if (work->task || failure.status != FALX_OK)
        settle(held, &failure);
    if (work->task)
        fx_failure_keep(&failure, fx_host_task_run(queue, work, held->point, failure.status));

    for (size_t i = 0; i < held->after.count; i++)
        fx_point_release(held->after.points[i]);
    falx_program_release(work->program);
    fx_workers_wrap_up();
    /* The point first: once the queue has been waited for, its events must be complete. */
    if (held->point)
        publish(held, &failure);
    fx_point_release(held->point);
    leave(held, &failure);
    fx_failure_clear(&failure);
    free(held);
    falx_queue_release(queue);
}

falx_status fx_backlog_hold(falx_queue *queue, const fx_work *work, fx_dependencies after,
                            fx_point *point)
{
    FX_TRY(fx_workers_start());
    fx_held *held = malloc(sizeof *held + after.count * sizeof(fx_point *) + work->arg_bytes);
    if (!held)
        return FX_NO_MEMORY("a command that has to wait");
    *held = (fx_held){
        .older = queue->newest,
        .queue = queue,
        .serial = ++queue->held_so_far,
        .work = *work,
        .point = point ? fx_point_retain(point) : NULL,
        .after = {(fx_point **)(held + 1), after.count},
        .waiter.resume = resume,
        .job.run = run,
    };
    for (size_t i = 0; i < after.count; i++)
        held->after.points[i] = fx_point_retain(after.points[i]);
    if (work->command.kind == FX_COMMAND_LAUNCH)
        held->work.command.launch.args = memcpy((void *)(held->after.points + after.count),
                                                work->command.launch.args, work->arg_bytes);
    falx_program_retain(work->program);
    falx_queue_retain(queue);

    *(queue->newest ? &queue->newest->newer : &queue->oldest) = held;
    queue->newest = held;
    if (point && fx_work_follows_all(queue, work))
        point->behind = queue;
    return FALX_OK;
}

void fx_backlog_start_newest(falx_queue *queue)
{
    fx_held *held = queue->newest;
    if (!held->older || !fx_work_follows_all(queue, &held->work))
        advance(held);
}

void fx_backlog_drain(falx_queue *queue)
{
    uint64_t serial = queue->held_so_far;
    while (queue->oldest && queue->oldest->serial <= serial) {
        queue->first_awaited = fx_min(queue->first_awaited, serial);
        unsigned passes = atomic_load(&queue->awaited_passes);
        fx_unlock(&queue->lock);
        fx_futex_wait(&queue->awaited_passes, passes, FX_FOREVER);
        fx_lock(&queue->lock);
    }
}
