/* A stream's tasks are a linked list inside reused blocks, so a warm stream allocates nothing. The
 * task that finished last stays valid, as it holds the link to the next. */
#include "backend/native_cpu/native_cpu.h"

#include "base/support/error.h"
#include "base/threads/host_clock.h"

#include <stdlib.h>

typedef struct fx_cpu_block {
    struct fx_cpu_block *next;
    alignas(FX_CACHE_LINE) char bytes[FX_CPU_BLOCK_BYTES];
} fx_cpu_block;

static fx_cpu_block *take_spare(fx_stream *stream, size_t *block_count)
{
    fx_spin_lock(&stream->blocks_lock);
    fx_cpu_block *block = stream->spare_blocks;
    if (block)
        stream->spare_blocks = block->next;
    *block_count = stream->block_count;
    fx_spin_unlock(&stream->blocks_lock);
    return block;
}

/* Lets the workers catch up with a submitter that is faster than they are, so that the stream's
 * memory stays flat. A stream that is not moving holds nobody up. */
static void throttle(fx_stream *stream)
{
    uint64_t completed = atomic_load(&stream->completed);
    if (completed == stream->completed_when_throttled)
        return;
    fx_cpu_milestone half_way = {stream,
                                 completed + (atomic_load(&stream->submitted) - completed) / 2};
    fx_cpu_await(half_way, fx_deadline(FX_CPU_THROTTLE_NS));
    stream->completed_when_throttled = completed;
}

static falx_status start_block(fx_stream *stream)
{
    size_t block_count;
    fx_cpu_block *block = take_spare(stream, &block_count);
    if (!block && block_count >= FX_CPU_KEPT_BLOCKS) {
        throttle(stream);
        block = take_spare(stream, &block_count);
    }
    if (!block) {
        block = aligned_alloc(alignof(fx_cpu_block), sizeof *block);
        if (!block)
            return FX_NO_MEMORY("a queue's commands");
        fx_spin_lock(&stream->blocks_lock);
        stream->block_count++;
        fx_spin_unlock(&stream->blocks_lock);
    }
    stream->block = block;
    stream->block_used = 0;
    return FALX_OK;
}

static void retire_block(fx_stream *stream, fx_cpu_block *block)
{
    fx_spin_lock(&stream->blocks_lock);
    bool keep = stream->block_count <= FX_CPU_KEPT_BLOCKS;
    if (keep) {
        block->next = stream->spare_blocks;
        stream->spare_blocks = block;
    } else {
        stream->block_count--;
    }
    fx_spin_unlock(&stream->blocks_lock);
    if (!keep)
        free(block);
}

falx_status fx_cpu_tasks_append(fx_stream *stream, size_t arg_bytes, fx_cpu_task **task)
{
    size_t bytes = fx_align_up(sizeof **task + arg_bytes, FX_CACHE_LINE);
    if (!stream->block || bytes > FX_CPU_BLOCK_BYTES - stream->block_used)
        FX_TRY(start_block(stream));
    *task = (fx_cpu_task *)(stream->block->bytes + stream->block_used);
    **task = (fx_cpu_task){.block = stream->block};
    stream->block_used += bytes;
    if (stream->newest)
        stream->newest->next = *task;
    stream->newest = *task;
    return FALX_OK;
}

void fx_cpu_tasks_advance(fx_stream *stream)
{
    fx_cpu_task *before = stream->finished;
    stream->finished = before->next;
    if (before->block != stream->finished->block)
        retire_block(stream, before->block);
}

falx_status fx_cpu_tasks_open(fx_stream *stream)
{
    return fx_cpu_tasks_append(stream, 0, &stream->finished);
}

void fx_cpu_tasks_close(fx_stream *stream)
{
    size_t unused;
    for (fx_cpu_block *block; (block = take_spare(stream, &unused));)
        free(block);
    free(stream->block);
    stream->block = NULL;
    stream->block_count = 0;
    stream->newest = stream->finished = NULL;
}
