/* Host code as commands. */
#include "core/host_task.h"

#include "base/threads/host_clock.h"

static _Thread_local const falx_queue *running_queue;
static _Thread_local const fx_point *running_point;

falx_status fx_host_task_run(const falx_queue *queue, const fx_work *work, fx_point *point,
                             falx_status before)
{
    /* Exit has cut its device off, and the program's data may be going away. */
    if (before != FALX_OK && fx_exiting())
        return before;
    if (point) {
        atomic_store(&point->state, FX_POINT_RUNNING);
        if (point->timed)
            atomic_store(&point->start_ns, fx_now());
    }
    running_queue = queue;
    running_point = point;
    bool has_command = work->command.kind != FX_COMMAND_NONE;
    int result = work->task(has_command ? (void *)&work->command : work->task_data, before);
    running_queue = NULL;
    running_point = NULL;
    if (point && point->timed)
        atomic_store(&point->end_ns, fx_now());
    if (has_command)
        return (falx_status)result;
    return result == 0 ? FALX_OK
                       : FX_FAIL(FALX_ERROR_HOST_TASK, "a host task on %s returned %d",
                                 queue->port->device->info.selector, result);
}

falx_status fx_host_task_may_wait_for_queue(const falx_queue *queue)
{
    if (queue == running_queue)
        return FX_INVALID("a host task cannot wait for its own queue, which waits for the task%s",
                          queue->adopted ? "; nor can it add to an adopted one" : "");
    return FALX_OK;
}

falx_status fx_host_task_may_wait_for_point(fx_point *point)
{
    if (running_queue && fx_point_get_state(point) < FX_POINT_ISSUED &&
        (point == running_point || point->behind == running_queue))
        return FX_INVALID("a host task cannot wait for an event that its own queue signals only "
                          "after the task");
    return FALX_OK;
}

falx_status falx_enqueue_host_task(falx_queue *queue, int (*task)(void *data, falx_status before),
                                   void *data, const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(task);
    return fx_queue_submit(queue, &(fx_work){.task = task, .task_data = data}, order);
}

falx_status falx_enqueue_parallel_for(falx_queue *queue, size_t count,
                                      void (*body)(void *data, size_t begin, size_t end),
                                      void *data, const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(body);
    if (!queue->port->backend->runs_on_host)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "a C loop cannot run on %s; use a native_cpu queue, or write a kernel",
                       queue->port->device->info.selector);
    fx_work work = {
        .command = {count > 0 ? FX_COMMAND_LOOP : FX_COMMAND_NONE, .loop = {body, data, count}}};
    return fx_queue_submit(queue, &work, order);
}
