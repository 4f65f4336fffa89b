/* Finds the entries whose commands have completed, and writes them. It never waits for a command.
 */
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

/* Writes and frees what has completed, and returns how many entries that was. At their last chance
 * the others are written too, as they stand. */
size_t fx_trace_write_round(fx_trace_writer *writer, bool is_last_chance);

#endif
