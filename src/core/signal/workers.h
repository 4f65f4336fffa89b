/* The threads that run host tasks, issue held commands, watch signals and keep time. A job may
 * block for as long as it likes: the pool keeps one thread idle, and grows to do so. */
#ifndef FX_WORKERS_H
#define FX_WORKERS_H

#include "base/support/common.h"

typedef struct fx_job {
    struct fx_job *next;
    void (*run)(struct fx_job *job);
} fx_job;

/* Starts the first thread. Once this has succeeded, posting cannot fail. */
falx_status fx_workers_start(void);
void fx_workers_post(fx_job *job);
/* Said by a job that will block no more. Its thread then runs the next job that it posts, which
 * saves waking another. */
void fx_workers_wrap_up(void);

#endif
