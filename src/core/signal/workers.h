/* The threads that run host tasks, issue held commands, watch signals and keep time.
 *
 * Jobs of one kind take turns, as many at once as there are cores. A job may block for as long as
 * it likes: a supervisor then gives its turn to the next, and starts the threads that this takes.
 */
#ifndef FX_WORKERS_H
#define FX_WORKERS_H

#include "base/support/common.h"

/* The more urgent come first. All but the last end without the user's doing. */
typedef enum fx_job_kind {
    FX_JOB_WAIT, /* mostly sleeps, so it needs no turn */
    FX_JOB_ISSUE,
    FX_JOB_TASK,
    FX_JOB_KINDS
} fx_job_kind;

typedef struct fx_job {
    void (*run)(struct fx_job *job);
    fx_job_kind kind;
    const void *queue, *signal; /* of a task: whoever waits for either waits for it */
    struct fx_job *next;
    uint64_t due_ns;
} fx_job;

/* Starts the first threads. Once this has succeeded, posting cannot fail. */
falx_status fx_workers_start(void);
void fx_workers_post(fx_job *job);
void fx_workers_post_in(fx_job *job, uint64_t ns);
/* Said by a job that will block no more. The next job that it posts then wakes no other thread. */
void fx_workers_wrap_up(void);

/* For a thread that waits without a time limit, for the queue or the signal; either may be NULL.
 * While no thread can be made, it runs one task of theirs, and then returns true. */
bool fx_workers_rescue(const void *queue, const void *signal);

#endif
