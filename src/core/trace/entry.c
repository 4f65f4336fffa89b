#include "core/trace/entry.h"

#include "base/threads/host_clock.h"
#include "core/context/event.h"
#include "core/signal/stamps.h"

#include <stdlib.h>
#include <string.h>

static void release_track(fx_attachment *attachment)
{
    fx_track *track = FX_CONTAINER(attachment, fx_track, attachment);
    if (fx_refs_drop(&track->refs))
        free(track);
}

/* NULL if there is no memory for a queue's first. */
static fx_track *track_of(falx_queue *queue)
{
    assert(fx_holds(&queue->lock));
    if (queue->observed)
        return FX_CONTAINER(queue->observed, fx_track, attachment);
    fx_track *track = malloc(sizeof *track);
    if (track) {
        *track = (fx_track){{release_track}, 1, queue->device, queue->in_order};
        queue->observed = &track->attachment;
    }
    return track;
}

falx_status fx_trace_entry_create(falx_queue *queue, const fx_command *command,
                                  const falx_order *order, unsigned trace, fx_trace_entry **created)
{
    fx_track *track = track_of(queue);
    size_t name_bytes = command->name ? strlen(command->name) + 1 : 0;
    fx_trace_entry *entry =
        track ? malloc(sizeof *entry + order->after_count * sizeof(fx_signal *) + name_bytes)
              : NULL;
    if (!entry)
        return FX_NO_MEMORY("tracing a command");
    *entry = (fx_trace_entry){
        .trace = trace, .track = track, .submit_ns = fx_now(), .command = *command};
    fx_refs_add(&track->refs);

    fx_signal **sources = (fx_signal **)(entry + 1);
    fx_command *kept = &entry->command;
    kept->program = NULL;
    if (command->name)
        kept->name = memcpy((void *)(sources + order->after_count), command->name, name_bytes);
    kept->after = (fx_dependencies){sources, 0};
    for (size_t i = 0; i < order->after_count; i++) {
        fx_signal *source = fx_event_get_signal(order->after[i]);
        if (source && source->traced.trace == trace)
            sources[kept->after.count++] = source;
        else
            fx_signal_release(source);
    }
    *created = entry;
    return FALX_OK;
}

static bool may_share_stamps(const falx_queue *queue)
{
    return queue->backend->stamps_are_commands && queue->in_order &&
           !atomic_load_explicit(&queue->exposed, memory_order_relaxed);
}

void fx_trace_entry_find_start(fx_trace_entry *entry, const falx_queue *queue,
                               fx_dependencies after)
{
    const fx_track *track = entry->track;
    fx_work_kind kind = entry->command.work.kind;
    if (!may_share_stamps(queue) || kind == FX_WORK_NONE ||
        (kind == FX_WORK_LAUNCH && queue->backend->function_prepare_timing) ||
        track->issued.trace != entry->trace || track->issued.position != queue->streams[0].position)
        return;
    uint64_t latest_ns = track->issued.ns;
    for (size_t i = 0; i < after.count; i++) {
        if (after.signals[i]->traced.trace != entry->trace ||
            after.signals[i]->pool != fx_queue_signals(queue))
            return;
        latest_ns = fx_max(latest_ns, after.signals[i]->traced.issued_ns);
    }
    entry->starts_at_previous_end = entry->submit_ns < latest_ns + FX_TRACE_CLOSE_NS;
}

/* CUDA gives a stamp to the submitter in 0.1 µs. When the writer asks, the two threads contend for
 * the driver's lock, which costs the submitter a microsecond. */
static void read_earlier_stamps(fx_track *track, fx_signal *newest)
{
    fx_signal **slot = &track->recent[track->recent_count++ % FX_TRACE_READ_LAG];
    if (*slot)
        fx_signal_stamp_in_passing(*slot);
    *slot = newest;
}

void fx_trace_entry_set_signal(fx_trace_entry *entry, const falx_queue *queue, fx_signal *signal,
                               bool is_direct)
{
    entry->command.signal = fx_signal_retain(signal);
    signal->traced.trace = entry->trace;
    signal->traced.row = signal->traced.issued_ns = 0;
    if (is_direct && signal->timed && queue->backend->elapsed_polls)
        read_earlier_stamps(entry->track, signal);
    if (!is_direct || !may_share_stamps(queue))
        return;
    entry->track->issued.trace = entry->trace;
    entry->track->issued.position = queue->streams[0].position;
    entry->track->issued.ns = signal->traced.issued_ns = fx_now();
}

void fx_trace_entry_free(fx_trace_entry *entry)
{
    fx_command_release(&entry->command);
    release_track(&entry->track->attachment);
    free(entry);
}
