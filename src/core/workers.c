#include "core/workers.h"

#include "base/support/error.h"
#include "base/threads/host_clock.h"
#include "base/threads/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    START_ATTEMPTS = 3
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_jobs;
    fx_job *jobs, **jobs_end;
    size_t idle;
    atomic_bool started;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .has_jobs = PTHREAD_COND_INITIALIZER,
          .jobs_end = &pool.jobs};

static _Thread_local bool wrapping_up;
static _Thread_local fx_job *own_next_job;

static void *work(void *unused);

/* With the lock held. */
static falx_status keep_one_idle(void)
{
    if (pool.idle == 0) {
        FX_TRY(fx_thread_start(work, NULL));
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

/* With the lock held. NULL tells a thread that has long been one of several idle ones to end. */
static fx_job *take_job(void)
{
    struct timespec until = fx_timespec(fx_deadline(FX_WORKER_IDLE_NS));
    bool timed_out = false;
    while (!pool.jobs && !(timed_out && pool.idle > 1)) {
        if (timed_out)
            pthread_cond_wait(&pool.has_jobs, &pool.lock);
        else
            timed_out = pthread_cond_clockwait(&pool.has_jobs, &pool.lock, CLOCK_MONOTONIC,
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

static void *work(void *unused)
{
    (void)unused;
    fx_thread_begin("falx-worker");
    pthread_mutex_lock(&pool.lock);
    for (fx_job *job; (job = take_job()); pool.idle++) {
        pthread_mutex_unlock(&pool.lock);
        for (; job; job = own_next_job) {
            own_next_job = NULL;
            job->run(job);
            wrapping_up = false;
        }
        pthread_mutex_lock(&pool.lock);
    }
    pthread_mutex_unlock(&pool.lock);
    return NULL;
}

falx_status fx_workers_start(void)
{
    if (atomic_load(&pool.started))
        return FALX_OK;
    pthread_mutex_lock(&pool.lock);
    falx_status status = keep_one_idle();
    pthread_mutex_unlock(&pool.lock);
    if (status == FALX_OK)
        atomic_store(&pool.started, true);
    return status;
}

void fx_workers_post(fx_job *job)
{
    if (wrapping_up && !own_next_job) {
        own_next_job = job;
        return;
    }
    job->next = NULL;
    pthread_mutex_lock(&pool.lock);
    *pool.jobs_end = job;
    pool.jobs_end = &job->next;
    try_to_keep_one_idle();
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_signal(&pool.has_jobs);
}

void fx_workers_wrap_up(void)
{
    wrapping_up = true;
}
