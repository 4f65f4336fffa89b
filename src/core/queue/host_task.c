/* Host code as commands. */
#include "core/queue/submit.h"

falx_status falx_enqueue_host_task(falx_queue *queue, int (*task)(void *data, falx_status before),
                                   void *data, const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(task);
    fx_command command;
    fx_command_init(&command, FX_ROLE_WORK);
    command.task = task;
    command.task_data = data;
    command.blocked_signals = fx_blocked_signals();
    return fx_queue_submit(queue, &command, order);
}

falx_status falx_enqueue_parallel_for(falx_queue *queue, size_t count,
                                      void (*body)(void *data, size_t begin, size_t end),
                                      void *data, const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(body);
    if (!queue->backend->runs_on_host)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "a C loop cannot run on %s; use a native_cpu queue, or write a kernel",
                       queue->device->info.selector);
    fx_command command = {
        .work = {count > 0 ? FX_WORK_LOOP : FX_WORK_NONE, .loop = {body, data, count}}};
    return fx_queue_submit(queue, &command, order);
}
