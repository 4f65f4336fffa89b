#include "core/signal/own_task.h"

static _Thread_local fx_own_task running;

fx_own_task fx_own_task_swap(fx_own_task task)
{
    assert(fx_holds_no_lock());
    fx_own_task before = running;
    running = task;
    return before;
}

bool fx_own_task_is_on(const falx_queue *queue)
{
    return queue == running.queue;
}

bool fx_own_task_signals(const fx_signal *signal)
{
    return signal == running.signal;
}

falx_status fx_own_task_may_wait_for(fx_signal *signal)
{
    if (running.queue && fx_signal_get_state(signal) < FX_SIGNAL_ISSUED &&
        (signal == running.signal || signal->behind == running.queue))
        return FX_INVALID("a host task cannot wait for an event that its own queue signals only "
                          "after the task");
    return FALX_OK;
}
