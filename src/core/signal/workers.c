#include "core/signal/workers.h"

#include "base/support/error.h"
#include "base/threads/host_clock.h"
#include "base/threads/lock.h"
#include "base/threads/thread.h"

#include <errno.h>
#include <stdatomic.h>

enum {
    START_ATTEMPTS = 3
};

static struct {
    fx_mutex lock; /* guards all but `started` */
    pthread_cond_t has_jobs;
    fx_job *jobs, **jobs_end;
    size_t idle;
    atomic_bool started;
} pool = {.lock = FX_MUTEX(LEAF), .has_jobs = PTHREAD_COND_INITIALIZER, .jobs_end = &pool.jobs};

static _Thread_local bool wrapping_up;
static _Thread_local fx_job *own_next_job;

static void *run_worker(void *unused);

static falx_status keep_one_idle(void)
{
    assert(fx_holds(&pool.lock));
    if (pool.idle == 0) {
        FX_TRY(fx_thread_start(run_worker, NULL));
        pool.idle++;
    }
    return FALX_OK;
}

/* There is no caller to tell of a failure. Jobs then wait for a thread to come free, or for the
 * next post to try again. */
static void try_to_keep_one_idle(void)
{
    if (pool.idle > 0)
        return;
    fx_message saved;
    fx_error_save(&saved);
    for (int attempt = 1; keep_one_idle() != FALX_OK && attempt < START_ATTEMPTS; attempt++)
        fx_sleep_until(fx_deadline(FX_MILLISECOND));
    fx_error_restore(&saved, FALX_OK);
}

/* NULL tells a thread that has long been one of several idle ones to end. */
static fx_job *take_job(void)
{
    assert(fx_holds(&pool.lock));
    struct timespec until = fx_timespec(fx_deadline(FX_WORKER_IDLE_NS));
    bool timed_out = false;
    while (!pool.jobs && !(timed_out && pool.idle > 1)) {
        if (timed_out)
            pthread_cond_wait(&pool.has_jobs, &pool.lock.handle);
        else
            timed_out = pthread_cond_clockwait(&pool.has_jobs, &pool.lock.handle, CLOCK_MONOTONIC,
                                               &until) == ETIMEDOUT;
    }
    pool.idle--;
    fx_job *job = pool.jobs;
    if (!job)
        return NULL;
    pool.jobs = job->next;
    if (pool.jobs)
        pthread_cond_signal(&pool.has_jobs);
    else
        pool.jobs_end = &pool.jobs;
    try_to_keep_one_idle();
    return job;
}

static void *run_worker(void *unused)
{
    (void)unused;
    fx_thread_begin("falx-worker");
    fx_lock(&pool.lock);
    for (fx_job *job; (job = take_job()); pool.idle++) {
        fx_unlock(&pool.lock);
        for (; job; job = own_next_job) {
            own_next_job = NULL;
            assert(fx_holds_no_lock());
            job->run(job);
            wrapping_up = false;
        }
        fx_lock(&pool.lock);
    }
    fx_unlock(&pool.lock);
    return NULL;
}

falx_status fx_workers_start(void)
{
    if (atomic_load(&pool.started))
        return FALX_OK;
    fx_lock(&pool.lock);
    falx_status status = keep_one_idle();
    fx_unlock(&pool.lock);
    if (status == FALX_OK)
        atomic_store(&pool.started, true);
    return status;
}

void fx_workers_post(fx_job *job)
{
    assert(atomic_load(&pool.started));
    if (wrapping_up && !own_next_job) {
        own_next_job = job;
        return;
    }
    job->next = NULL;
    fx_lock(&pool.lock);
    *pool.jobs_end = job;
    pool.jobs_end = &job->next;
    try_to_keep_one_idle();
    fx_unlock(&pool.lock);
    pthread_cond_signal(&pool.has_jobs);
}

void fx_workers_wrap_up(void)
{
    wrapping_up = true;
}
