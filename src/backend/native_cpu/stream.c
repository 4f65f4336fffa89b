/* The submitter's side of a stream: turns commands into tasks. */
#include "backend/native_cpu/pool.h"
#include "base/support/error.h"

#include <stdlib.h>
#include <string.h>

static fx_stream *take_closed_stream(fx_cpu_pool *pool)
{
    fx_spin_lock(&pool->closed_lock);
    fx_stream *stream = pool->closed_streams;
    if (stream)
        pool->closed_streams = stream->next_closed;
    fx_spin_unlock(&pool->closed_lock);
    if (stream || !(stream = aligned_alloc(alignof(fx_stream), sizeof *stream)))
        return stream;
    *stream = (fx_stream){.pool = pool, .active = true, .first_awaited = UINT64_MAX};
    while (!atomic_compare_exchange_weak(&pool->streams, &stream->next_of_pool, stream))
        continue;
    return stream;
}

void fx_cpu_stream_recycle(fx_stream *stream)
{
    fx_cpu_tasks_close(stream);
    fx_cpu_drop_failure(stream);
    free(stream->scratch);
    stream->scratch = NULL;
    stream->scratch_bytes = 0;

    fx_cpu_pool *pool = stream->pool;
    fx_spin_lock(&pool->closed_lock);
    stream->next_closed = pool->closed_streams;
    pool->closed_streams = stream;
    fx_spin_unlock(&pool->closed_lock);
}

falx_status fx_cpu_stream_create(fx_native_context *context, fx_stream **created)
{
    FX_TRY(fx_cpu_start_workers(context));
    fx_stream *stream = take_closed_stream(context);
    if (!stream)
        return FX_NO_MEMORY("a queue");
    falx_status status = fx_cpu_tasks_open(stream);
    if (status != FALX_OK) {
        fx_cpu_stream_recycle(stream);
        return status;
    }
    atomic_store(&stream->has_loops, false);
    atomic_store(&stream->closing, false);
    atomic_store(&stream->active, false);
    *created = stream;
    return FALX_OK;
}

void fx_cpu_stream_destroy(fx_stream *stream)
{
    atomic_store(&stream->closing, true);
    fx_cpu_activate(stream);
}

static fx_cpu_stamp record(fx_marker *marker, fx_cpu_milestone milestone)
{
    if (!marker)
        return (fx_cpu_stamp){0};
    marker->milestone = milestone;
    if (!marker->timed)
        return (fx_cpu_stamp){0};
    fx_spin_lock(&marker->lock);
    uint64_t generation = ++marker->generation;
    fx_spin_unlock(&marker->lock);
    return (fx_cpu_stamp){marker, generation};
}

static void publish(fx_stream *stream, fx_cpu_task *task, fx_marker *start, fx_marker *end)
{
    fx_cpu_milestone milestone = fx_cpu_end_of(stream);
    milestone.position++;
    task->start = record(start, milestone);
    task->end = record(end, milestone);
    atomic_store(&stream->submitted, milestone.position);
    fx_cpu_activate(stream);
}

/* Scratch memory is allocated here, where running out can still fail the call. */
static falx_status append_with_scratch(fx_stream *stream, size_t arg_bytes, size_t needed,
                                       fx_cpu_scratch *scratch, fx_cpu_task **task)
{
    *scratch = (fx_cpu_scratch){stream->scratch};
    if (needed <= stream->scratch_bytes)
        return fx_cpu_tasks_append(stream, arg_bytes, task);
    char *larger = aligned_alloc(FX_MAX_ALIGNMENT, needed);
    if (!larger)
        return FX_FAIL(FALX_ERROR_OUT_OF_MEMORY,
                       "out of host memory for %zu bytes of local and private arrays; use smaller "
                       "work-groups",
                       needed);
    falx_status status = fx_cpu_tasks_append(stream, arg_bytes, task);
    if (status != FALX_OK) {
        free(larger);
        return status;
    }
    *scratch = (fx_cpu_scratch){larger, stream->scratch};
    stream->scratch = larger;
    stream->scratch_bytes = needed;
    return FALX_OK;
}

static falx_status append_launch(fx_stream *stream, const fx_launch *from, size_t groups,
                                 fx_cpu_task **task)
{
    const fx_signature *signature = from->function->signature;
    fx_cpu_launch launch;
    size_t needed = fx_cpu_plan_launch(from, fx_min(groups, stream->pool->size), &launch);
    falx_status status =
        append_with_scratch(stream, signature->arg_bytes, needed, &launch.scratch, task);
    if (status != FALX_OK)
        return FX_FAIL(status, "kernel '%s': %s", signature->name, falx_last_error());
    fx_refs_add(&launch.module->refs);
    (*task)->launch = launch;
    (*task)->resident = from->resident;
    memcpy((*task)->args, from->args, signature->arg_bytes);
    return FALX_OK;
}

static falx_status submit_replay(fx_stream *stream, const fx_replay *replay, fx_marker *start,
                                 fx_marker *end)
{
    size_t needed;
    fx_cpu_scratch scratch;
    fx_cpu_task *task;
    FX_TRY(fx_cpu_replay_prepare(replay, &needed));
    FX_TRY(append_with_scratch(stream, 0, needed, &scratch, &task));
    task->kind = FX_WORK_REPLAY;
    task->replay.scratch = scratch;
    fx_cpu_replay_begin(task, replay);
    publish(stream, task, start, end);
    return FALX_OK;
}

falx_status fx_cpu_stream_submit(fx_stream *stream, const fx_work *work, fx_marker *start,
                                 fx_marker *end)
{
    if (work->kind == FX_WORK_REPLAY)
        return submit_replay(stream, &work->replay, start, end);
    /* A marker alone needs a task only to be stamped later, or to lie past a failure. */
    if (work->kind == FX_WORK_NONE && !fx_cpu_ever_failed(stream)) {
        fx_cpu_milestone milestone = fx_cpu_end_of(stream);
        if (!end || !end->timed || fx_cpu_reached(milestone)) {
            fx_cpu_stamp_now(record(start, milestone));
            fx_cpu_stamp_now(record(end, milestone));
            return FALX_OK;
        }
    }

    fx_cpu_task *task;
    size_t units = fx_cpu_units_of(work, stream->pool->size);
    size_t extra = work->kind == FX_WORK_STRIDED ? sizeof work->strided : 0;
    FX_TRY(work->kind == FX_WORK_LAUNCH ? append_launch(stream, &work->launch, units, &task)
                                        : fx_cpu_tasks_append(stream, extra, &task));
    task->kind = work->kind;
    task->units = units;
    if (work->kind == FX_WORK_COPY) {
        task->copy = work->copy;
    } else if (work->kind == FX_WORK_FILL) {
        task->fill = work->fill;
    } else if (work->kind == FX_WORK_STRIDED) {
        memcpy(task->args, &work->strided, sizeof work->strided);
    } else if (work->kind == FX_WORK_LOOP) {
        if (!atomic_load_explicit(&stream->has_loops, memory_order_relaxed))
            atomic_store(&stream->has_loops, true);
        task->loop = work->loop;
        task->loop_grain = fx_cpu_loop_grain(&work->loop, stream->pool->size);
    }
    publish(stream, task, start, end);
    return FALX_OK;
}

falx_status fx_cpu_stream_wait(fx_stream *stream, fx_marker *marker)
{
    if (fx_cpu_succeeded(marker->milestone))
        return FALX_OK;
    fx_cpu_task *task;
    FX_TRY(fx_cpu_tasks_append(stream, 0, &task));
    task->awaited = marker->milestone;
    publish(stream, task, NULL, NULL);
    return FALX_OK;
}
