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

/* Waits until `deadline` for the command. One that is not complete by then is left for later,
 * unless this is its last chance. */
static bool write_entry(fx_trace_writer *writer, fx_trace_entry *entry, uint64_t deadline,
                        bool is_last_chance)
{
    fx_signal *signal = entry->command.signal;
    if (!is_last_chance && must_wait_for_others(writer, entry))
        return false;
    look_ahead(writer, entry);
    falx_status status = fx_signal_wait(signal, deadline);
    if (status == FALX_ERROR_TIMEOUT && !is_last_chance)
        return false;
    const char *problem = status == FALX_OK              ? NULL
                          : status == FALX_ERROR_TIMEOUT ? "unfinished"
                                                         : falx_last_error();
    /* A host task that failed has run. */
    bool has_times = signal->timed && (status == FALX_OK || status == FALX_ERROR_HOST_TASK);
    falx_times times;
    if (has_times && fx_signal_read_times(signal, &times) != FALX_OK)
        has_times = false;
    if (has_times && !signal->has_start && entry->starts_at_previous_end)
        times.start_ns = fx_min(end_of_predecessors(entry), times.end_ns);
    entry->track->previous_end_ns = has_times ? times.end_ns : 0;
    if (!has_times && !problem)
        problem = "the device gave no timestamps";
    fx_trace_file_add(&writer->file, entry, has_times ? &times : NULL, problem);
    return true;
}

size_t fx_trace_write_round(fx_trace_writer *writer, uint64_t deadline, bool closes_all,
                            const fx_signal_pool *closing)
{
    writer->round++;
    size_t left = 0;
    fx_trace_entry **link = &writer->unfinished.first;
    for (fx_trace_entry *entry; (entry = *link);) {
        bool is_last_chance = closes_all || entry->command.signal->pool == closing;
        if (write_entry(writer, entry, deadline, is_last_chance)) {
            *link = entry->next;
            fx_trace_entry_free(entry);
            continue;
        }
        if (entry->track->in_order)
            entry->track->stalled_round = writer->round;
        link = &entry->next;
        left++;
    }
    writer->unfinished.end = link;
    return left;
}
