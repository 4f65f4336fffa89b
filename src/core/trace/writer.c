#include "core/trace/writer.h"

#include "base/threads/host_clock.h"
#include "core/signal/stamps.h"

/* An arrow needs to know where its source was drawn. */
static bool must_wait_for_others(const fx_trace_writer *writer, const fx_trace_entry *entry)
{
    for (size_t i = 0; i < entry->command.after.count; i++)
        if (entry->command.after.signals[i]->traced.row == 0)
            return true;
    return entry->track->stalled_round == writer->round;
}

/* Asking CUDA about a marker takes over a microsecond, and holds up the submitters. So this asks
 * about one further along the stream, and if that has completed, so have those on the way. */
static void look_ahead(const fx_trace_writer *writer, fx_trace_entry *entry)
{
    fx_signal *farthest = entry->command.signal;
    if (fx_signal_get_state(farthest) != FX_SIGNAL_ISSUED ||
        entry->track->busy_round == writer->round)
        return;
    fx_trace_entry *end = entry;
    for (size_t i = 0; end && i < FX_TRACE_LOOK_AHEAD; i++, end = end->next)
        if (fx_signal_get_state(end->command.signal) == FX_SIGNAL_ISSUED &&
            end->command.signal->stream_id == farthest->stream_id)
            farthest = end->command.signal;
    if (fx_signal_wait(farthest, FX_NO_WAIT) != FALX_OK) {
        entry->track->busy_round = writer->round;
        return;
    }
    for (; entry != end; entry = entry->next)
        fx_signal_infer_done(entry->command.signal, farthest);
}

/* UINT64_MAX if that is unknown. */
static uint64_t end_of_predecessors(const fx_trace_entry *entry)
{
    uint64_t end_ns = entry->track->previous_end_ns ? entry->track->previous_end_ns : UINT64_MAX;
    for (size_t i = 0; i < entry->command.after.count; i++)
        end_ns = fx_max(end_ns, atomic_load(&entry->command.after.signals[i]->end_ns));
    return end_ns;
}

/* False if the entry is left for later. */
static bool write_entry(fx_trace_writer *writer, fx_trace_entry *entry, bool is_last_chance)
{
    fx_signal *signal = entry->command.signal;
    look_ahead(writer, entry);
    falx_status status = fx_signal_wait(signal, FX_NO_WAIT);
    if (status == FALX_ERROR_TIMEOUT && !is_last_chance)
        return false;
    const char *problem = status == FALX_OK              ? NULL
                          : status == FALX_ERROR_TIMEOUT ? "unfinished"
                                                         : falx_last_error();
    /* A host task that failed has run. */
    bool has_run = signal->timed && (status == FALX_OK || status == FALX_ERROR_HOST_TASK);
    falx_times times;
    falx_status timed = has_run ? fx_signal_try_read_times(signal, &times) : FALX_ERROR_INVALID;
    if (timed == FALX_ERROR_TIMEOUT && !is_last_chance)
        return false;
    bool has_times = timed == FALX_OK;
    if (has_times && !signal->has_start && entry->starts_at_previous_end)
        times.start_ns = fx_min(end_of_predecessors(entry), times.end_ns);
    entry->track->previous_end_ns = has_times ? times.end_ns : 0;
    if (!has_times && !problem)
        problem = "the device gave no timestamps";
    fx_trace_file_add(&writer->file, entry, has_times ? &times : NULL, problem);
    return true;
}

static bool visit(fx_trace_writer *writer, fx_trace_entry *entry, bool is_last_chance)
{
    if (!is_last_chance && must_wait_for_others(writer, entry))
        return false;
    fx_signal_pool *pool = entry->command.signal->pool;
    bool locks = pool->is_foreign;
    if (locks)
        fx_lock(&pool->visit_lock);
    bool is_written = write_entry(writer, entry, is_last_chance);
    if (locks)
        fx_unlock(&pool->visit_lock);
    return is_written;
}

/* For devices that never had time for an anchor. */
static void estimate_stamps(const fx_trace_writer *writer)
{
    for (const fx_trace_entry *entry = writer->unfinished.first; entry; entry = entry->next) {
        fx_signal *signal = entry->command.signal;
        fx_lock(&signal->pool->visit_lock);
        fx_signal_wait(signal, FX_NO_WAIT);
        fx_unlock(&signal->pool->visit_lock);
    }
    for (const fx_trace_entry *entry = writer->unfinished.first; entry; entry = entry->next) {
        fx_signal *signal = entry->command.signal;
        fx_signal_pool *pool = signal->pool;
        fx_lock(&pool->visit_lock);
        if (signal->timed && !signal->shows_times && !signal->is_cut_off &&
            fx_signal_get_state(signal) == FX_SIGNAL_DONE && atomic_load(&signal->end_ns) == 0 &&
            fx_clock_needs_anchors(&pool->clock) && !fx_clock_has_anchor(&pool->clock))
            fx_signal_pool_estimate_stamps(pool, true);
        fx_unlock(&pool->visit_lock);
    }
}

size_t fx_trace_write_round(fx_trace_writer *writer, bool is_last_chance)
{
    writer->round++;
    if (is_last_chance)
        estimate_stamps(writer);
    size_t written = 0;
    fx_trace_entry **link = &writer->unfinished.first;
    for (fx_trace_entry *entry; (entry = *link);) {
        if (visit(writer, entry, is_last_chance)) {
            *link = entry->next;
            fx_trace_entry_free(entry);
            written++;
            continue;
        }
        if (entry->track->in_order)
            entry->track->stalled_round = writer->round;
        link = &entry->next;
    }
    writer->unfinished.end = link;
    return written;
}
