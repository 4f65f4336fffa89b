#include "core/signal/workers.h"

#include "base/support/error.h"
#include "base/system/cores.h"
#include "base/threads/host_clock.h"
#include "base/threads/lock.h"
#include "base/threads/thread.h"

#include <unistd.h>

/* On its thread's stack. It is in the list of the idle, in that of those with a turn, or in none.
 */
typedef struct worker {
    struct worker *next, **link;
    pid_t thread;
    atomic_uint is_woken;

    /* Of its job. */
    bool has_turn, is_wrapping_up;
    fx_job_kind kind;
    fx_job *next_job;
    _Atomic uint64_t suspect_from_ns;
    uint64_t serial, looked_round;
    uint64_t turn_ends_at_cpu_ns; /* 0 until it is first looked at */
} worker;

typedef struct job_list {
    fx_job *first, *last;
    size_t count, turns_taken;
} job_list;

static struct {
    fx_mutex lock; /* guards all but the atomics, and the workers' lists and turns */
    job_list ready[FX_JOB_KINDS];
    fx_job *timed; /* the earliest first */
    size_t cores;
    worker *idle, *with_turn;
    size_t threads;
    size_t coming; /* woken or started, and yet to look for a job */
    atomic_bool is_started, lacks_threads;

    /* The supervisor's. */
    bool is_supervised, is_looking;
    uint64_t next_visit_ns; /* 0 while it is awake */
    atomic_uint calls;
    const worker *examined; /* which must not end meanwhile */
} pool = {.lock = FX_MUTEX(LEAF)};

static _Thread_local worker *self;

/* ---- Lists ---- */

static void enter(worker **list, worker *who)
{
    who->next = *list;
    who->link = list;
    if (*list)
        (*list)->link = &who->next;
    *list = who;
}

static void leave(worker *who)
{
    *who->link = who->next;
    if (who->next)
        who->next->link = who->link;
}

static void append(fx_job *job)
{
    job_list *list = &pool.ready[job->kind];
    job->next = NULL;
    *(list->first ? &list->last->next : &list->first) = job;
    list->last = job;
    list->count++;
}

/* Takes the job after `before`, or with NULL the first. */
static fx_job *take_after(job_list *list, fx_job *before)
{
    fx_job **link = before ? &before->next : &list->first, *job = *link;
    *link = job->next;
    if (list->last == job)
        list->last = before;
    list->count--;
    return job;
}

static size_t startable_of(fx_job_kind kind)
{
    const job_list *list = &pool.ready[kind];
    return kind == FX_JOB_WAIT ? list->count : fx_min(list->count, pool.cores - list->turns_taken);
}

static size_t startable(void)
{
    return startable_of(FX_JOB_WAIT) + startable_of(FX_JOB_ISSUE) + startable_of(FX_JOB_TASK);
}

static bool lacks_turns(fx_job_kind kind)
{
    return startable_of(kind) < pool.ready[kind].count;
}

static bool any_lacks_turns(void)
{
    return lacks_turns(FX_JOB_ISSUE) || lacks_turns(FX_JOB_TASK);
}

/* Wakes two workers at most, each of which does the same, and the supervisor if it has work. */
static void unlock_and_wake(void)
{
    atomic_uint *wake[3];
    size_t count = 0, wanted = startable();
    for (; count < 2 && pool.idle && pool.coming < wanted; pool.coming++) {
        wake[count] = &pool.idle->is_woken;
        leave(pool.idle);
        atomic_store(wake[count++], 1);
    }
    if (pool.next_visit_ns != 0 &&
        ((pool.coming < wanted && !pool.idle && !atomic_load(&pool.lacks_threads)) ||
         (!pool.is_looking && any_lacks_turns()) ||
         (pool.timed && pool.timed->due_ns < pool.next_visit_ns))) {
        pool.next_visit_ns = 0;
        atomic_fetch_add(wake[count++] = &pool.calls, 1);
    }
    fx_unlock(&pool.lock);
    for (size_t i = 0; i < count; i++)
        fx_futex_wake(wake[i]);
}

/* ---- Workers ---- */

static void end_turn(worker *who)
{
    if (!who->has_turn)
        return;
    who->has_turn = false;
    leave(who);
    pool.ready[who->kind].turns_taken--;
}

static fx_job *take_job(worker *who)
{
    assert(fx_holds(&pool.lock));
    for (fx_job_kind kind = 0; kind < FX_JOB_KINDS; kind++) {
        if (startable_of(kind) == 0)
            continue;
        if (kind != FX_JOB_WAIT) {
            who->has_turn = true;
            who->kind = kind;
            who->serial++;
            who->turn_ends_at_cpu_ns = 0;
            atomic_store_explicit(&who->suspect_from_ns, fx_now() + FX_WORKER_FIRST_LOOK_NS,
                                  memory_order_relaxed);
            enter(&pool.with_turn, who);
            pool.ready[kind].turns_taken++;
        }
        return take_after(&pool.ready[kind], NULL);
    }
    return NULL;
}

/* False if the thread is to end. */
static bool sleep_until_wanted(worker *who)
{
    atomic_store(&who->is_woken, 0);
    enter(&pool.idle, who);
    while (!atomic_load(&who->is_woken)) {
        bool is_spare = pool.threads > FX_WORKERS_KEPT;
        unlock_and_wake();
        bool is_early = fx_futex_wait(&who->is_woken, 0,
                                      is_spare ? fx_deadline(FX_WORKER_IDLE_NS) : FX_FOREVER);
        fx_lock(&pool.lock);
        if (!is_early && !atomic_load(&who->is_woken) && pool.threads > FX_WORKERS_KEPT &&
            pool.examined != who) {
            leave(who);
            return false;
        }
    }
    pool.coming--;
    return true;
}

static void begin_thread(const char *name)
{
    fx_thread_begin(name);
    sched_setaffinity(0, sizeof(fx_core_set), fx_allowed_cores()->bits);
}

static void *run_worker(void *unused)
{
    (void)unused;
    begin_thread("falx-worker");
    worker own = {.thread = gettid()};
    self = &own;
    fx_lock(&pool.lock);
    pool.coming--;
    do {
        for (fx_job *job; (job = take_job(&own));) {
            unlock_and_wake();
            assert(fx_holds_no_lock());
            job->run(job);
            fx_lock(&pool.lock);
            end_turn(&own);
            if (own.next_job)
                append(own.next_job);
            own.next_job = NULL;
            own.is_wrapping_up = false;
        }
    } while (sleep_until_wanted(&own));
    pool.threads--;
    fx_unlock(&pool.lock);
    self = NULL;
    return NULL;
}

/* ---- The supervisor. Its functions hold the lock, but give it up around slow calls. ---- */

static falx_status start_worker(void)
{
    pool.threads++;
    pool.coming++;
    fx_unlock(&pool.lock);
    falx_status status = fx_thread_start(run_worker, NULL);
    fx_lock(&pool.lock);
    if (status != FALX_OK) {
        pool.threads--;
        pool.coming--;
    }
    return status;
}

/* True if the worker was asleep, or has had a full turn. */
static bool take_turn_from(worker *who)
{
    uint64_t serial = who->serial;
    pool.examined = who;
    fx_unlock(&pool.lock);
    fx_activity activity = fx_thread_activity(who->thread);
    fx_lock(&pool.lock);
    pool.examined = NULL;
    if (who->serial != serial || !who->has_turn || fx_now() < atomic_load(&who->suspect_from_ns))
        return false;
    if (who->turn_ends_at_cpu_ns == 0)
        who->turn_ends_at_cpu_ns = activity.cpu_ns + FX_WORKER_TURN_NS;
    if (activity.is_runnable && activity.cpu_ns < who->turn_ends_at_cpu_ns)
        return false;
    end_turn(who);
    return true;
}

/* True if it freed a turn. */
static bool look_for_blocked_jobs(uint64_t round)
{
    bool has_freed = false;
    uint64_t now = fx_now();
    for (worker *who = pool.with_turn; who;) {
        if (who->looked_round == round || now < atomic_load(&who->suspect_from_ns) ||
            !lacks_turns(who->kind)) {
            who = who->next;
            continue;
        }
        who->looked_round = round;
        has_freed |= take_turn_from(who);
        who = pool.with_turn;
    }
    return has_freed;
}

static void run_here(fx_job *job)
{
    worker *own = self;
    self = NULL;
    fx_unlock(&pool.lock);
    job->run(job);
    fx_lock(&pool.lock);
    self = own;
}

/* Without threads it runs those jobs itself that are sure to end, and then returns true. */
static bool provide_threads(void)
{
    bool lacks = false;
    while (!lacks && !pool.idle && pool.coming < startable())
        lacks = start_worker() != FALX_OK;
    atomic_store(&pool.lacks_threads, lacks);
    job_list *list = &pool.ready[pool.ready[FX_JOB_ISSUE].first ? FX_JOB_ISSUE : FX_JOB_WAIT];
    if (!lacks || !list->first)
        return false;
    run_here(take_after(list, NULL));
    return true;
}

static _Noreturn void *supervise(void *unused)
{
    (void)unused;
    begin_thread("falx-supervisor");
    uint64_t pause_ns = FX_WORKER_FIRST_LOOK_NS;
    for (uint64_t round = 1;; round++) {
        fx_lock(&pool.lock);
        pool.next_visit_ns = 0;
        for (fx_job *job; (job = pool.timed) && job->due_ns <= fx_now(); append(job))
            pool.timed = job->next;
        bool was_looking = pool.is_looking;
        pause_ns = look_for_blocked_jobs(round) || !was_looking
                       ? FX_WORKER_FIRST_LOOK_NS
                       : fx_min(2 * pause_ns, FX_WORKER_LAST_LOOK_NS);
        bool has_more = provide_threads();

        uint64_t until = pool.timed ? pool.timed->due_ns : FX_FOREVER;
        pool.is_looking = any_lacks_turns();
        if (pool.is_looking)
            until = fx_min(until, fx_deadline(pause_ns));
        if (atomic_load(&pool.lacks_threads))
            until = fx_min(until, fx_deadline(has_more ? 0 : FX_WORKER_RETRY_NS));
        pool.next_visit_ns = until;
        unsigned calls = atomic_load(&pool.calls);
        unlock_and_wake();
        fx_futex_wait(&pool.calls, calls, until);
    }
}

/* ---- For others ---- */

falx_status fx_workers_start(void)
{
    if (atomic_load(&pool.is_started))
        return FALX_OK;
    size_t cores = fx_usable_cores();
    falx_status status = FALX_OK;
    fx_lock(&pool.lock);
    pool.cores = cores;
    if (!pool.is_supervised)
        pool.is_supervised = (status = fx_thread_start(supervise, NULL)) == FALX_OK;
    while (status == FALX_OK && pool.threads < FX_WORKERS_KEPT &&
           (status = fx_thread_start(run_worker, NULL)) == FALX_OK) {
        pool.threads++;
        pool.coming++;
    }
    atomic_store(&pool.is_started, status == FALX_OK);
    fx_unlock(&pool.lock);
    return status;
}

void fx_workers_post(fx_job *job)
{
    assert(atomic_load(&pool.is_started));
    worker *own = self;
    if (own && own->is_wrapping_up && !own->next_job) {
        own->next_job = job;
        return;
    }
    fx_lock(&pool.lock);
    append(job);
    unlock_and_wake();
}

void fx_workers_post_in(fx_job *job, uint64_t ns)
{
    assert(atomic_load(&pool.is_started));
    job->due_ns = fx_deadline(ns);
    fx_lock(&pool.lock);
    fx_job **link = &pool.timed;
    while (*link && (*link)->due_ns <= job->due_ns)
        link = &(*link)->next;
    job->next = *link;
    *link = job;
    unlock_and_wake();
}

void fx_workers_wrap_up(void)
{
    worker *own = self;
    if (!own)
        return;
    own->is_wrapping_up = true;
    /* It may still sleep on one of the library's locks, and more threads would only join it. */
    uint64_t from_ns = atomic_load_explicit(&own->suspect_from_ns, memory_order_relaxed);
    atomic_store_explicit(&own->suspect_from_ns, from_ns + FX_WORKER_TURN_NS, memory_order_relaxed);
}

bool fx_workers_rescue(const void *queue, const void *signal)
{
    if (!atomic_load(&pool.lacks_threads) || fx_stack_left() < FX_KERNEL_STACK_BYTES)
        return false;
    job_list *tasks = &pool.ready[FX_JOB_TASK];
    fx_lock(&pool.lock);
    fx_job *before = NULL, *task = tasks->first;
    for (; task && task->queue != queue && !(signal && task->signal == signal); task = task->next)
        before = task;
    if (task) {
        fx_message saved;
        fx_error_save(&saved);
        run_here(take_after(tasks, before));
        fx_error_restore(&saved, FALX_OK);
    }
    fx_unlock(&pool.lock);
    return task != NULL;
}
