#include "core/signal/own_task.h"

static _Thread_local const falx_queue *running_queue;
static _Thread_local const fx_signal *running_signal;

void fx_own_task_begin(const falx_queue *queue, const fx_signal *signal)
{
    assert(!running_queue && fx_holds_no_lock());
    running_queue = queue;
    running_signal = signal;
}

void fx_own_task_end(void)
{
    running_queue = NULL;
    running_signal = NULL;
}

bool fx_own_task_is_on(const falx_queue *queue)
{
    return queue == running_queue;
}

falx_status fx_own_task_may_wait_for(fx_signal *signal)
{
    if (running_queue && fx_signal_get_state(signal) < FX_SIGNAL_ISSUED &&
        (signal == running_signal || signal->behind == running_queue))
        return FX_INVALID("a host task cannot wait for an event that its own queue signals only "
                          "after the task");
    return FALX_OK;
}
