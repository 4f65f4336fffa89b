#include "core/watch.h"

#include "base/threads/host_clock.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A leader is a point that a job waits for. Its followers lie later in the same stream, in order,
 * so they need no job until it has completed. */
static fx_point *leaders;

static void watch(fx_job *job);

static void lead(fx_point *point)
{
    point->next_leader = leaders;
    leaders = point;
    point->watch_job.run = watch;
    fx_workers_post(&point->watch_job);
}

static void follow(fx_point *leader, fx_point *point)
{
    fx_point *before = leader->last_follower;
    if (before->position > point->position)
        for (before = leader; before->next_follower->position < point->position;)
            before = before->next_follower;
    point->next_follower = before->next_follower;
    before->next_follower = point;
    if (!point->next_follower)
        leader->last_follower = point;
}

static void start_watching(fx_point *point)
{
    point->watched = true;
    fx_point_retain(point);
    for (fx_point *leader = leaders; leader; leader = leader->next_leader) {
        if (leader->lane == point->lane && leader->position <= point->position) {
            follow(leader, point);
            return;
        }
    }
    point->next_follower = NULL;
    point->last_follower = point;
    lead(point);
}

static void hand_over(fx_point *leader)
{
    fx_point **link = &leaders;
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
    fx_point *point = FX_CONTAINER(job, fx_point, watch_job);
    falx_status status = fx_point_wait(point, FX_FOREVER);
    fx_failure_keep(&point->failure, status);
    fx_workers_wrap_up();
    fx_watch_publish(point, status == FALX_OK ? FX_POINT_DONE : FX_POINT_FAILED);
    pthread_mutex_lock(&lock);
    hand_over(point);
    pthread_mutex_unlock(&lock);
    fx_point_release(point);
}

bool fx_watch_point(fx_point *point, fx_point_state state, fx_waiter *waiter)
{
    if (fx_point_get_state(point) >= state)
        return false;
    pthread_mutex_lock(&lock);
    fx_point_state now = fx_point_get_state(point);
    if (now < state) {
        waiter->next = point->waiters;
        point->waiters = waiter;
        if (now == FX_POINT_ISSUED && !point->watched)
            start_watching(point);
    }
    pthread_mutex_unlock(&lock);
    return now < state;
}

void fx_watch_publish(fx_point *point, fx_point_state state)
{
    pthread_mutex_lock(&lock);
    /* A thread that saw the marker complete knows better than a watcher whose query failed. */
    unsigned before = fx_point_get_state(point);
    if (before != FX_POINT_DONE)
        atomic_compare_exchange_strong(&point->state, &before, state);
    fx_waiter *oldest_first = NULL;
    while (point->waiters) {
        fx_waiter *waiter = point->waiters;
        point->waiters = waiter->next;
        waiter->next = oldest_first;
        oldest_first = waiter;
    }
    pthread_mutex_unlock(&lock);

    if (atomic_load(&point->has_sleepers))
        fx_futex_wake(&point->state);
    for (fx_waiter *waiter = oldest_first, *next; waiter; waiter = next) {
        next = waiter->next;
        waiter->resume(waiter);
    }
}
