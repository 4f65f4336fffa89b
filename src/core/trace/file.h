/* Writes Chrome's trace events. The caller serialises the calls for one file. */
#ifndef FX_TRACE_FILE_H
#define FX_TRACE_FILE_H

#include "base/data/buffer.h"
#include "core/trace/entry.h"

typedef struct fx_trace_file {
    int descriptor, process;
    char *path;
    uint64_t length;  /* without its ending */
    size_t missing;   /* as the ending says */
    fx_buffer text;   /* not yet written */
    size_t unwritten; /* commands in the text, or lost with it */
    uint64_t tracks, arrows;
    fx_failure failure;
} fx_trace_file;

falx_status fx_trace_file_open(fx_trace_file *file, const char *pattern);
/* `times` is NULL for a command that has none, and `problem` then says why. */
void fx_trace_file_add(fx_trace_file *file, const fx_trace_entry *entry, const falx_times *times,
                       const char *problem);
/* Leaves the file whole JSON, whose last event says that the trace is unfinished and lacks so many
 * commands. So that is what it says if the process dies. */
void fx_trace_file_flush(fx_trace_file *file, size_t missing);
/* Takes that event out if nothing is missing. Reports the first failure to write. */
falx_status fx_trace_file_close(fx_trace_file *file, size_t missing);

#endif
