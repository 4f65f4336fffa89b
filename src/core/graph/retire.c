#include "core/graph/retire.h"

#include "core/signal/watch.h"

#include <stdlib.h>

struct fx_retirement {
    fx_list holdings[2];
    fx_signal *after;
    fx_waiter waiter;
    fx_job job;
};

falx_status fx_retirement_create(fx_retirement **created)
{
    FX_TRY(fx_workers_start());
    *created = malloc(sizeof **created);
    return *created ? FALX_OK : FX_NO_MEMORY("a graph");
}

static void finish(fx_retirement *self)
{
    fx_signal_release(self->after);
    for (size_t i = 0; i < FX_COUNT(self->holdings); i++)
        fx_list_truncate(&self->holdings[i], 0, fx_holding_release);
    free(self);
}

static void run(fx_job *job)
{
    finish(FX_CONTAINER(job, fx_retirement, job));
}

static void watch(fx_retirement *self)
{
    if (!fx_watch_signal(self->after, FX_SIGNAL_DONE, &self->waiter))
        fx_workers_post(&self->job);
}

static void resume(fx_waiter *waiter)
{
    watch(FX_CONTAINER(waiter, fx_retirement, waiter));
}

void fx_retire(fx_retirement *retirement, fx_list own, fx_list inherited, fx_signal *after)
{
    assert(fx_holds_no_lock());
    *retirement = (fx_retirement){{own, inherited}, after, {.resume = resume}, {run, FX_JOB_TASK}};
    if (own.count + inherited.count == 0 || !after || fx_signal_poll(after) != FALX_ERROR_TIMEOUT) {
        finish(retirement);
        return;
    }
    atomic_store_explicit(&after->has_dependents, true, memory_order_relaxed);
    watch(retirement);
}
