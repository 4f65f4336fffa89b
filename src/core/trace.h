/* Tracing. Each command gets a timed point and a record, and a job writes the records of those that
 * have completed. docs/tracing.md has the file's format. */
#ifndef FX_TRACE_H
#define FX_TRACE_H

#include "base/data/buffer.h"
#include "core/queue.h"

/* The number of the trace that is being recorded, from 1; otherwise 0. */
extern atomic_uint fx_tracing;

enum {
    FX_TRACK_ROWS = 32
};

/* A queue as the trace shows it. Commands that overlap go to different rows. */
typedef struct fx_track {
    fx_refs refs;
    const falx_device *device;
    bool in_order;
    /* Of the newest command that went straight to the driver; under the queue's lock. */
    struct {
        unsigned trace;
        uint64_t position, ns;
    } issued;
    /* A ring of the latest such commands' points, without references; under the same lock. */
    fx_point *recent[FX_TRACE_READ_LAG];
    size_t recent_count;
    /* The writer's. */
    unsigned trace;
    uint64_t number, stalled_round, busy_round;
    uint64_t previous_end_ns; /* as stamped, or 0 */
    size_t row_count;
    uint64_t row_ends[FX_TRACK_ROWS];
} fx_track;

/* Followed in memory by its sources and its name. */
typedef struct fx_trace_record {
    struct fx_trace_record *next;
    unsigned trace;
    fx_track *track;
    fx_point *point;
    uint64_t submit_ns;
    bool starts_at_previous_end;
    const char *category, *name;
    fx_command command;      /* its pointers are stale */
    fx_dependencies sources; /* of its arrows */
} fx_trace_record;

/* ---- trace_record.c ---- */

/* With the queue's lock held. */
falx_status fx_trace_record_create(falx_queue *queue, const fx_work *work, const falx_order *order,
                                   unsigned trace, fx_trace_record **created);
/* Both for a command on the direct path, before and after it is issued. One that closely follows
 * something that it waits for needs no stamp for its start: it starts when all of those have ended.
 */
void fx_trace_record_find_start(fx_trace_record *record, const falx_queue *queue,
                                fx_dependencies after);
void fx_trace_record_note_issue(const fx_trace_record *record, const falx_queue *queue,
                                fx_point *point);
void fx_trace_record_free(fx_trace_record *record);
void fx_track_release(fx_track *track);

/* ---- trace.c ---- */

/* Starts the trace that FALX_TRACE asks for, the first time that it succeeds. */
falx_status fx_trace_from_environment(void);
/* Takes over the record of a command that was accepted, and a reference to its point. */
void fx_trace_add(fx_trace_record *record, fx_point *point);
/* With no lock held: a submitter that outruns the writer does its work. */
void fx_trace_keep_up(void);
/* For fx_port_leave: writes the port's commands as they stand. */
void fx_trace_leave(const fx_port *port);

/* ---- trace_file.c; the caller serialises these ---- */

typedef struct fx_trace_file {
    int descriptor, process;
    char *path;
    uint64_t length; /* without the closing brackets */
    fx_buffer text;  /* not yet written */
    uint64_t tracks, arrows;
    fx_failure failure;
} fx_trace_file;

falx_status fx_trace_file_open(fx_trace_file *file, const char *pattern);
/* `times` is NULL for a command that has none, and `problem` then says why. */
void fx_trace_file_add(fx_trace_file *file, const fx_trace_record *record, const falx_times *times,
                       const char *problem);
/* Leaves the file whole JSON. */
void fx_trace_file_flush(fx_trace_file *file);
/* Reports the first failure to write. */
falx_status fx_trace_file_close(fx_trace_file *file);

#endif
