/* Finds the entries whose commands have completed, and writes them. */
#ifndef FX_TRACE_WRITER_H
#define FX_TRACE_WRITER_H

#include "core/trace/file.h"

typedef struct fx_entry_list {
    fx_trace_entry *first, **end;
} fx_entry_list;

typedef struct fx_trace_writer {
    fx_entry_list unfinished;
    uint64_t round;
    fx_trace_file file;
} fx_trace_writer;

/* Writes and frees what completes by the deadline, and returns how many entries are left. Those of
 * the pool `closing`, or all, get their last chance: they are written as they stand. */
size_t fx_trace_write_round(fx_trace_writer *writer, uint64_t deadline, bool closes_all,
                            const fx_signal_pool *closing);

#endif
