/* Runs streams: on the workers, and on threads that wait for them. */
#include "backend/native_cpu/pool.h"
#include "base/threads/float_mode.h"
#include "base/threads/host_clock.h"
#include "base/threads/thread.h"

#include <stdlib.h>

static bool has_tasks(fx_stream *stream)
{
    return !fx_cpu_reached(fx_cpu_end_of(stream));
}

/* Chunks shrink towards the end, so that all threads finish together. */
static size_t chunk_size(const fx_cpu_task *task, size_t threads, size_t begin)
{
    size_t size = fx_min(task->units / (threads * FX_CPU_CHUNKS_PER_THREAD),
                         (task->units - begin) / (2 * threads));
    return fx_max(size, 1);
}

/* True if this thread was the last to leave the task. */
static bool work_on_shared_task(fx_stream *stream, size_t seat)
{
    const fx_cpu_task *task = stream->finished->next;
    size_t begin = atomic_load_explicit(&stream->next_unit, memory_order_relaxed);
    while (begin < task->units) {
        size_t end = begin + chunk_size(task, stream->pool->size, begin);
        if (atomic_compare_exchange_weak_explicit(&stream->next_unit, &begin, end,
                                                  memory_order_relaxed, memory_order_relaxed)) {
            fx_cpu_run_units(stream, seat, begin, end);
            begin = end;
        }
    }
    return fx_cpu_pool_leave(stream);
}

/* False if the caller no longer owns the stream: it is blocked, or others still run the task. */
static bool run_task(fx_stream *stream)
{
    const fx_cpu_task *task = stream->finished->next;
    if (task->kind == FX_WORK_NONE && task->awaited.stream && !fx_cpu_reached(task->awaited)) {
        stream->as_waiter.blocked = stream;
        if (fx_cpu_pool_add_waiter(task->awaited, &stream->as_waiter))
            return false;
    }
    if (task->kind == FX_WORK_NONE && task->awaited.stream &&
        fx_cpu_ever_failed(task->awaited.stream))
        fx_cpu_follow_failure(stream, task->awaited);
    if (task->resident && !fx_cpu_pool_begin_resident(stream))
        return false;

    fx_cpu_stamp_now(task->start);
    size_t threads = fx_min(task->units, stream->pool->size);
    if (threads <= 1) {
        fx_cpu_run_units(stream, 0, 0, task->units);
        return true;
    }
    atomic_store_explicit(&stream->next_unit, 0, memory_order_relaxed);
    fx_cpu_pool_share(stream, threads - 1);
    return work_on_shared_task(stream, 0);
}

static void finish_task(fx_stream *stream)
{
    fx_cpu_task *running = stream->finished->next;
    if (running->kind == FX_WORK_REPLAY && fx_cpu_replay_advance(running))
        return;
    fx_cpu_tasks_advance(stream);
    const fx_cpu_task *task = stream->finished;
    fx_cpu_stamp_now(task->end);
    if (task->resident)
        fx_cpu_pool_end_resident(stream->pool);
    if (task->kind == FX_WORK_LAUNCH) {
        free(task->launch.scratch.outgrown);
        fx_cpu_module_release(task->launch.module);
    }
    uint64_t position = atomic_fetch_add(&stream->completed, 1) + 1;
    if (position >= atomic_load(&stream->first_awaited))
        fx_cpu_pool_release_waiters(stream);
}

/* True if the owner keeps the stream, because it has a task to run. */
static bool keep_or_let_go(fx_stream *stream)
{
    for (;;) {
        bool closing = atomic_load(&stream->closing);
        if (has_tasks(stream))
            return true;
        if (closing) {
            fx_cpu_stream_recycle(stream);
            return false;
        }
        /* A submitter that saw `active` still set has left its task to this thread. */
        atomic_store(&stream->active, false);
        if (!(has_tasks(stream) || atomic_load(&stream->closing)) ||
            atomic_exchange(&stream->active, true))
            return false;
    }
}

void fx_cpu_activate(fx_stream *stream)
{
    if (!atomic_load(&stream->active) && !atomic_exchange(&stream->active, true) &&
        keep_or_let_go(stream))
        fx_cpu_pool_offer(stream);
}

/* A worker, whose `until` is UINT64_MAX, passes the stream on when others are starved. */
static void take_turn(fx_cpu_seat seat, uint64_t until)
{
    assert(fx_holds_no_lock());
    fx_stream *stream = seat.stream;
    bool owns = seat.shares ? work_on_shared_task(stream, seat.number) : run_task(stream);
    for (; owns; owns = run_task(stream)) {
        finish_task(stream);
        if (!keep_or_let_go(stream))
            return;
        if (until == UINT64_MAX ? fx_cpu_pool_is_starved(stream->pool)
                                : fx_cpu_reached((fx_cpu_milestone){stream, until})) {
            fx_cpu_pool_offer(stream);
            return;
        }
    }
}

static _Noreturn void *run_worker(void *data)
{
    fx_cpu_pool *pool = data;
    fx_thread_begin("falx-cpu");
    sched_setaffinity(0, sizeof pool->cores, pool->cores.bits);
    for (;;)
        take_turn(fx_cpu_pool_next_seat(pool), UINT64_MAX);
}

falx_status fx_cpu_start_workers(fx_cpu_pool *pool)
{
    falx_status status = FALX_OK;
    fx_lock(&pool->start_lock);
    while (pool->started < pool->size && (status = fx_thread_start(run_worker, pool)) == FALX_OK)
        pool->started++;
    fx_unlock(&pool->start_lock);
    return status;
}

static bool may_help(const fx_stream *stream)
{
    bool has_loops = atomic_load_explicit(&stream->has_loops, memory_order_relaxed);
    return !stream->pool->is_part &&
           fx_stack_left() >= (has_loops ? FX_HOST_CODE_STACK_BYTES : FX_KERNEL_STACK_BYTES);
}

static bool help(fx_cpu_milestone milestone)
{
    fx_cpu_seat seat;
    if (!may_help(milestone.stream) || !fx_cpu_pool_help(milestone, &seat))
        return false;
    fx_float_mode mode = fx_swap_float_mode(FX_DEFAULT_FLOAT_MODE);
    take_turn(seat, milestone.position);
    fx_swap_float_mode(mode);
    return true;
}

static void sleep_until_reached(fx_cpu_milestone milestone, uint64_t deadline)
{
    fx_cpu_waiter waiter = {0};
    if (!fx_cpu_pool_add_waiter(milestone, &waiter))
        return;
    while (!atomic_load(&waiter.woken)) {
        if (!fx_futex_wait(&waiter.woken, 0, deadline)) {
            fx_cpu_pool_remove_waiter(milestone.stream, &waiter);
            return;
        }
    }
}

falx_status fx_cpu_await(fx_cpu_milestone milestone, uint64_t deadline)
{
    uint64_t spin_until = 0;
    while (deadline != FX_NO_WAIT && !fx_cpu_reached(milestone)) {
        if (deadline == FX_FOREVER && help(milestone)) {
            spin_until = 0;
            continue;
        }
        uint64_t now = fx_now();
        if (spin_until == 0)
            spin_until = now + (milestone.stream->pool->size > 1 ? FX_SPIN_NS : 0);
        if (now >= deadline)
            break;
        if (now >= spin_until)
            sleep_until_reached(milestone, deadline);
        fx_cpu_relax();
    }
    return fx_cpu_reached(milestone) ? FALX_OK : FALX_ERROR_TIMEOUT;
}
