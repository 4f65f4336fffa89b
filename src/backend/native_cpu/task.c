/* Divides each kind of command into units, and runs them. */
#include "backend/native_cpu/native_cpu.h"

#include "backend/common/fill.h"
#include "backend/common/strided.h"
#include "backend/native_cpu/check/checks.h"
#include "base/support/log.h"
#include "base/threads/float_mode.h"
#include "base/threads/host_clock.h"

#include <string.h>

size_t fx_cpu_plan_launch(const fx_launch *from, size_t seats, fx_cpu_launch *launch)
{
    const fx_signature *signature = from->function->signature;
    launch->entry = from->function->entry;
    launch->module = from->function->module;
    launch->checked = from->function->checks ? from->function : NULL;
    launch->grid =
        (fx_cpu_grid){.dims = from->dims,
                      .private_offset = signature->local_bytes +
                                        fx_align_up(from->local_bytes, FX_MAX_ALIGNMENT)};
    for (size_t d = 0; d < 3; d++) {
        launch->grid.groups[d] = from->groups[d];
        launch->grid.local[d] = from->local[d];
    }
    size_t slots = fx_cpu_item_slots(from->local[0] * from->local[1] * from->local[2]);
    launch->scratch_stride =
        fx_align_up(launch->grid.private_offset + signature->shared_private_bytes +
                        signature->item_bytes * slots,
                    FX_MAX_ALIGNMENT);
    if (seats > 1 && launch->scratch_stride > 0)
        launch->scratch_stride += FX_CPU_SCRATCH_GAP;
    if (launch->checked)
        launch->scratch_stride += fx_check_scratch_bytes(from->function->checks, &launch->grid);
    return fx_max(launch->scratch_stride * seats, FX_MAX_ALIGNMENT);
}

/* The pieces of a long loop start on cache lines of its arrays, whatever their element size. */
size_t fx_cpu_loop_grain(const fx_loop *loop, size_t threads)
{
    const size_t grain = FX_CACHE_LINE;
    return loop->count / grain >= grain * threads ? grain : 1;
}

static size_t rows_in_unit(const fx_strided *work)
{
    return fx_divide_up(FX_CPU_COPY_PIECE_BYTES, fx_max(fx_strided_row_bytes(work), FX_CACHE_LINE));
}

size_t fx_cpu_units_of(const fx_work *work, size_t threads)
{
    const size_t *groups = work->launch.groups;
    switch (work->kind) {
    case FX_WORK_LAUNCH: return groups[0] * groups[1] * groups[2];
    case FX_WORK_COPY: return fx_divide_up(work->copy.bytes, FX_CPU_COPY_PIECE_BYTES);
    case FX_WORK_FILL: return fx_divide_up(work->fill.bytes, FX_CPU_COPY_PIECE_BYTES);
    case FX_WORK_STRIDED:
        return fx_divide_up(fx_strided_rows(&work->strided), rows_in_unit(&work->strided));
    case FX_WORK_LOOP:
        return fx_divide_up(work->loop.count, fx_cpu_loop_grain(&work->loop, threads));
    case FX_WORK_REPLAY:
    case FX_WORK_PREFETCH:
    case FX_WORK_NONE: break;
    }
    return 0;
}

static void run_checked(fx_stream *stream, const fx_check_call *call)
{
    fx_buffer text = {0};
    if (fx_check_run(call, &text))
        return;
    const char *message = text.failed ? "a kernel failed a check; no memory is left to say which"
                                      : fx_buffer_text(&text);
    if (fx_cpu_fail(stream, message))
        fx_log("%s", message);
    else
        fx_buffer_free(&text);
}

void fx_cpu_run_groups(fx_stream *stream, const fx_cpu_launch *launch, const void *args,
                       char *scratch, size_t begin, size_t end)
{
    const fx_function *checked = launch->checked;
    if (checked)
        run_checked(stream, &(fx_check_call){launch->entry, checked->checks, &launch->grid, args,
                                             checked->check_args_at, scratch,
                                             launch->scratch_stride, begin, end});
    else
        launch->entry(args, &launch->grid, scratch, begin, end);
}

void fx_cpu_run_units(fx_stream *stream, size_t seat, size_t begin, size_t end)
{
    if (fx_cpu_ever_failed(stream) && fx_cpu_is_stopped(stream))
        return;
    const fx_cpu_task *task = stream->finished->next;
    bool to_the_end = end == task->units;
    size_t offset = begin * FX_CPU_COPY_PIECE_BYTES;
    size_t bytes = (end - begin) * FX_CPU_COPY_PIECE_BYTES;
    switch (task->kind) {
    case FX_WORK_LAUNCH: {
        const fx_cpu_launch *launch = &task->launch;
        fx_cpu_run_groups(stream, launch, task->args,
                          launch->scratch.memory + seat * launch->scratch_stride, begin, end);
        break;
    }
    case FX_WORK_COPY:
        memcpy((char *)task->copy.to + offset, (const char *)task->copy.from + offset,
               to_the_end ? task->copy.bytes - offset : bytes);
        break;
    case FX_WORK_FILL:
        fx_fill_on_host(&task->fill, offset, to_the_end ? task->fill.bytes - offset : bytes);
        break;
    case FX_WORK_STRIDED: {
        const fx_strided *work = (const fx_strided *)task->args;
        size_t rows = rows_in_unit(work);
        fx_strided_on_host(work, begin * rows, to_the_end ? fx_strided_rows(work) : end * rows);
        break;
    }
    case FX_WORK_LOOP: {
        size_t grain = task->loop_grain;
        task->loop.body(task->loop.data, begin * grain,
                        to_the_end ? task->loop.count : end * grain);
        /* The body may have changed it. */
        fx_swap_float_mode(FX_DEFAULT_FLOAT_MODE);
        break;
    }
    case FX_WORK_REPLAY: fx_cpu_replay_run(stream, task, seat, begin, end); break;
    case FX_WORK_PREFETCH:
    case FX_WORK_NONE: break;
    }
}

void fx_cpu_stamp_now(fx_cpu_stamp stamp)
{
    if (!stamp.marker)
        return;
    uint64_t now = fx_now();
    fx_spin_lock(&stamp.marker->lock);
    if (stamp.marker->generation == stamp.generation)
        stamp.marker->time_ns = now;
    fx_spin_unlock(&stamp.marker->lock);
}
