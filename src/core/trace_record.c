/* What a trace keeps of a command until it is written. */
#include "core/trace.h"

#include "base/threads/host_clock.h"
#include "core/event.h"

#include <stdlib.h>
#include <string.h>

static const char *category_of(const fx_work *work)
{
    switch (work->command.kind) {
    case FX_COMMAND_LAUNCH: return "kernel";
    case FX_COMMAND_COPY: return "copy";
    case FX_COMMAND_FILL: return "fill";
    case FX_COMMAND_LOOP: return "parallel_for";
    case FX_COMMAND_NONE: break;
    }
    return work->task                     ? "host_task"
           : work->role == FX_ROLE_SIGNAL ? "signal"
           : work->role == FX_ROLE_WAIT   ? "wait"
                                          : "empty";
}

falx_status fx_trace_record_create(falx_queue *queue, const fx_work *work, const falx_order *order,
                                   unsigned trace, fx_trace_record **created)
{
    if (!queue->track && (queue->track = malloc(sizeof *queue->track)))
        *queue->track = (fx_track){1, queue->port->device, queue->in_order};
    const char *category = category_of(work), *name = work->name ? work->name : category;
    size_t name_bytes = strlen(name) + 1;
    fx_trace_record *record =
        queue->track ? malloc(sizeof *record + order->after_count * sizeof(fx_point *) + name_bytes)
                     : NULL;
    if (!record)
        return FX_NO_MEMORY("tracing a command");
    fx_point **sources = (fx_point **)(record + 1);
    *record = (fx_trace_record){
        .trace = trace,
        .track = queue->track,
        .submit_ns = fx_now(),
        .category = category,
        .name = memcpy((void *)(sources + order->after_count), name, name_bytes),
        .command = work->command,
        .sources = {sources, 0},
    };
    fx_refs_add(&queue->track->refs);
    /* Unlike the command's dependencies, these include the signals that have completed. */
    for (size_t i = 0; i < order->after_count; i++) {
        fx_point *source = fx_event_capture(order->after[i]);
        if (source && source->trace == trace)
            sources[record->sources.count++] = source;
        else
            fx_point_release(source);
    }
    *created = record;
    return FALX_OK;
}

static bool may_share_stamps(const falx_queue *queue)
{
    return queue->port->backend->stamps_are_commands && queue->in_order &&
           !atomic_load_explicit(&queue->exposed, memory_order_relaxed);
}

void fx_trace_record_find_start(fx_trace_record *record, const falx_queue *queue,
                                fx_dependencies after)
{
    const fx_track *track = record->track;
    if (!may_share_stamps(queue) || record->command.kind == FX_COMMAND_NONE ||
        track->issued.trace != record->trace || track->issued.position != queue->lanes[0].position)
        return;
    uint64_t latest_ns = track->issued.ns;
    for (size_t i = 0; i < after.count; i++) {
        if (after.points[i]->trace != record->trace || after.points[i]->port != queue->port)
            return;
        latest_ns = fx_max(latest_ns, after.points[i]->trace_issued_ns);
    }
    record->starts_at_previous_end = record->submit_ns < latest_ns + FX_TRACE_CLOSE_NS;
}

/* CUDA gives a stamp to the submitter in 0.1 µs. When the writer asks, the two threads contend for
 * the driver's lock, which costs the submitter a microsecond. */
static void read_earlier_stamps(fx_track *track, fx_point *newest)
{
    fx_point **slot = &track->recent[track->recent_count++ % FX_TRACE_READ_LAG];
    if (*slot)
        fx_timeline_stamp_in_passing(*slot);
    *slot = newest;
}

void fx_trace_record_note_issue(const fx_trace_record *record, const falx_queue *queue,
                                fx_point *point)
{
    if (point->timed && queue->port->backend->elapsed_polls)
        read_earlier_stamps(record->track, point);
    if (!may_share_stamps(queue))
        return;
    record->track->issued.trace = record->trace;
    record->track->issued.position = queue->lanes[0].position;
    record->track->issued.ns = point->trace_issued_ns = fx_now();
}

void fx_trace_record_free(fx_trace_record *record)
{
    for (size_t i = 0; i < record->sources.count; i++)
        fx_point_release(record->sources.points[i]);
    fx_point_release(record->point);
    fx_track_release(record->track);
    free(record);
}

void fx_track_release(fx_track *track)
{
    if (track && fx_refs_drop(&track->refs))
        free(track);
}
