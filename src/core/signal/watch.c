#include "core/signal/watch.h"

#include "base/threads/lock.h"
#include "core/signal/foreign.h"

/* Guards `leaders`, and every signal's waiters and links. */
static fx_mutex lock = FX_MUTEX(WATCH);

/* A leader is a signal that a job waits for. Its followers lie later in the same stream, in order,
 * so they need no job until it has completed. */
static fx_signal *leaders[FX_WATCH_BUCKETS];

static void watch(fx_job *job);

static fx_signal **leaders_near(const fx_signal *signal)
{
    return &leaders[signal->stream_id % FX_WATCH_BUCKETS];
}

static void lead(fx_signal *signal)
{
    signal->next_leader = *leaders_near(signal);
    *leaders_near(signal) = signal;
    signal->watch_job = (fx_job){watch, FX_JOB_WAIT};
    fx_workers_post(&signal->watch_job);
}

static void follow(fx_signal *leader, fx_signal *signal)
{
    fx_signal *before = leader->last_follower;
    if (before->position > signal->position)
        for (before = leader; before->next_follower->position < signal->position;)
            before = before->next_follower;
    signal->next_follower = before->next_follower;
    before->next_follower = signal;
    if (!signal->next_follower)
        leader->last_follower = signal;
}

static void start_watching(fx_signal *signal)
{
    assert(fx_holds(&lock) && !signal->watched);
    signal->watched = true;
    fx_signal_retain(signal);
    for (fx_signal *leader = *leaders_near(signal); leader; leader = leader->next_leader) {
        if (leader->stream_id == signal->stream_id && leader->position <= signal->position) {
            follow(leader, signal);
            return;
        }
    }
    signal->next_follower = NULL;
    signal->last_follower = signal;
    lead(signal);
}

static void hand_over(fx_signal *leader)
{
    fx_signal **link = leaders_near(leader);
    while (*link != leader)
        link = &(*link)->next_leader;
    *link = leader->next_leader;
    if (leader->next_follower) {
        leader->next_follower->last_follower = leader->last_follower;
        lead(leader->next_follower);
    }
}

static void watch(fx_job *job)
{
    fx_signal *signal = FX_CONTAINER(job, fx_signal, watch_job);
    falx_status status = fx_signal_outwait(signal);
    fx_workers_wrap_up();
    fx_watch_publish(signal, status == FALX_OK ? FX_SIGNAL_DONE : FX_SIGNAL_FAILED);
    fx_lock(&lock);
    hand_over(signal);
    fx_unlock(&lock);
    fx_signal_release(signal);
}

bool fx_watch_signal(fx_signal *signal, fx_signal_state state, fx_waiter *waiter)
{
    assert(state == FX_SIGNAL_ISSUED || state == FX_SIGNAL_DONE);
    if (fx_signal_get_state(signal) >= state)
        return false;
    fx_lock(&lock);
    fx_signal_state now = fx_signal_get_state(signal);
    if (now < state) {
        waiter->next = signal->waiters;
        signal->waiters = waiter;
        if (now == FX_SIGNAL_ISSUED && !signal->watched)
            start_watching(signal);
    }
    fx_unlock(&lock);
    return now < state;
}

void fx_watch_publish(fx_signal *signal, fx_signal_state state)
{
    fx_lock(&lock);
    /* A thread that saw the marker complete knows better than a watcher whose query failed. */
    unsigned before = fx_signal_get_state(signal);
    assert(before <= state || before == FX_SIGNAL_DONE);
    if (before != FX_SIGNAL_DONE)
        atomic_compare_exchange_strong(&signal->state, &before, state);
    fx_waiter *oldest_first = NULL;
    while (signal->waiters) {
        fx_waiter *waiter = signal->waiters;
        signal->waiters = waiter->next;
        waiter->next = oldest_first;
        oldest_first = waiter;
    }
    fx_unlock(&lock);

    if (atomic_load(&signal->has_sleepers))
        fx_futex_wake(&signal->state);
    for (fx_waiter *waiter = oldest_first, *next; waiter; waiter = next) {
        next = waiter->next;
        waiter->resume(waiter);
    }
}
