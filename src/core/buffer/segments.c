/* Which commands use which bytes of a buffer. */
#include "core/buffer/buffer.h"

#include <stdlib.h>
#include <string.h>

size_t fx_segment_at(const falx_buffer *buffer, size_t offset)
{
    size_t low = 0, high = buffer->segment_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (buffer->segments[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

falx_status fx_segments_split(falx_buffer *buffer, size_t offset)
{
    size_t at = fx_segment_at(buffer, offset);
    if (fx_segment_start(buffer, at) == offset)
        return FALX_OK;
    if (buffer->segment_count == buffer->segment_capacity) {
        fx_segment *larger =
            reallocarray(buffer->segments, 2 * buffer->segment_capacity, sizeof *larger);
        if (!larger)
            return FX_NO_MEMORY("a part of a buffer");
        buffer->segments = larger;
        buffer->segment_capacity *= 2;
    }
    fx_segment *whole = &buffer->segments[at], front = {offset, whole->valid};
    FX_TRY(fx_segment_reserve(&front, whole->use_count));
    for (; front.use_count < whole->use_count; front.use_count++) {
        front.uses[front.use_count] = whole->uses[front.use_count];
        fx_signal_retain(front.uses[front.use_count].signal);
    }
    memmove(whole + 1, whole, (buffer->segment_count++ - at) * sizeof *whole);
    *whole = front;
    return FALX_OK;
}

static void drop_uses(fx_segment *segment, bool (*goes)(const fx_use *old, const fx_use *newer),
                      const fx_use *newer)
{
    size_t kept = 0;
    for (size_t i = 0; i < segment->use_count; i++) {
        if (goes(&segment->uses[i], newer))
            fx_signal_release(segment->uses[i].signal);
        else
            segment->uses[kept++] = segment->uses[i];
    }
    segment->use_count = kept;
}

static bool is_over(const fx_use *use, const fx_use *unused)
{
    (void)unused;
    falx_status status = fx_signal_poll(use->signal);
    return status == FALX_OK || status == FALX_ERROR_HOST_TASK;
}

falx_status fx_segment_reserve(fx_segment *segment, size_t more)
{
    if (segment->use_count + more <= segment->use_capacity)
        return FALX_OK;
    drop_uses(segment, is_over, NULL);
    /* With room to spare, as asking the drivers is slow. */
    size_t wanted = 2 * (segment->use_count + more);
    if (wanted <= segment->use_capacity)
        return FALX_OK;
    fx_use *larger = reallocarray(segment->uses, wanted, sizeof *larger);
    if (!larger)
        return FX_NO_MEMORY("a buffer's uses");
    segment->uses = larger;
    segment->use_capacity = wanted;
    return FALX_OK;
}

/* A mapping would wait for ever for another of its thread's, or for the host task that makes it. */
static bool is_callers_own(const fx_use *use, const void *thread)
{
    return thread && fx_signal_get_state(use->signal) < FX_SIGNAL_ISSUED &&
           (use->thread == thread || fx_own_task_signals(use->signal));
}

falx_status fx_segment_gather(const fx_segment *segment, bool is_write, uint64_t replicas,
                              const void *thread, fx_awaited *awaited)
{
    for (const fx_use *use = segment->uses; use < segment->uses + segment->use_count; use++)
        if ((is_write || use->is_write || (use->provides & replicas)) &&
            fx_signal_get_state(use->signal) != FX_SIGNAL_DONE && !is_callers_own(use, thread))
            FX_TRY(fx_awaited_add(awaited, use->signal));
    return FALX_OK;
}

static bool is_followed_by_write(const fx_use *old, const fx_use *write)
{
    return old->signal == write->signal || !is_callers_own(old, write->thread);
}

/* So a loop that only reads a buffer keeps one use for each stream. */
static bool is_followed_by_read(const fx_use *old, const fx_use *read)
{
    fx_signal *earlier = old->signal, *later = read->signal;
    if (old->is_write || old->provides)
        return fx_signal_get_state(earlier) == FX_SIGNAL_DONE;
    return fx_signal_get_state(earlier) == FX_SIGNAL_DONE ||
           (fx_signal_get_state(earlier) == FX_SIGNAL_ISSUED &&
            fx_signal_get_state(later) == FX_SIGNAL_ISSUED &&
            earlier->stream_id == later->stream_id && earlier->position <= later->position);
}

void fx_segment_add_use(fx_segment *segment, fx_use use)
{
    if (!use.is_write && segment->use_count > 0 &&
        segment->uses[segment->use_count - 1].signal == use.signal)
        return;
    fx_signal_retain(use.signal);
    /* Many readers that are held would make that search quadratic. */
    if (use.is_write || segment->use_count <= FX_BUFFER_SEARCHED_USES)
        drop_uses(segment, use.is_write ? is_followed_by_write : is_followed_by_read, &use);
    assert(segment->use_count < segment->use_capacity);
    segment->uses[segment->use_count++] = use;
}

static bool are_alike(const fx_segment *a, const fx_segment *b)
{
    return a->valid == b->valid && a->use_count == 1 && b->use_count == 1 &&
           a->uses->signal == b->uses->signal && a->uses->is_write && b->uses->is_write;
}

void fx_segments_merge(falx_buffer *buffer, size_t first, size_t end)
{
    if (end - first < 2)
        return;
    fx_segment *all = buffer->segments;
    size_t last = first;
    for (size_t i = first + 1; i < end; i++) {
        if (are_alike(&all[last], &all[i])) {
            all[last].end = all[i].end;
            fx_signal_release(all[i].uses->signal);
            free(all[i].uses);
        } else {
            all[++last] = all[i];
        }
    }
    memmove(&all[last + 1], &all[end], (buffer->segment_count - end) * sizeof *all);
    buffer->segment_count -= end - (last + 1);
}
