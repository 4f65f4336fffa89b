/* The parts of falx trace. Files are read one event at a time, so they may be of any size. */
#ifndef CLI_TRACE_PARTS_H
#define CLI_TRACE_PARTS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

enum {
    TRACE_VERSION = 1
};

typedef struct trace_reader {
    const char *path;
    FILE *file;
    off_t size;
    json_t *header; /* "otherData", or NULL if falx did not write the file */
    json_t *event;
    size_t count;
    bool ends_early;             /* its JSON breaks off */
    bool is_incomplete;          /* by its writer's own word */
    json_int_t missing_commands; /* at least this many; 0 does not mean that it is complete */
} trace_reader;

/* ---- read.c; all of these die on bad input ---- */

trace_reader trace_open(const char *path);
/* Lasts until the next call. NULL at the end, which may be that of a file that was cut short. */
json_t *trace_next(trace_reader *reader);
void trace_close(trace_reader *reader);

/* Once all events are read. */
bool trace_is_cut_short(const trace_reader *reader);

/* "" if it is missing. */
const char *trace_text(const json_t *object, const char *key);
/* Tools may write an integer as 16384.0, 1.6384e4 or "16384". False for any other value. */
bool trace_integer(json_t *value, json_int_t *integer);
/* One of the current event's "args" that falx writes as an integer; 0 if it is missing. */
json_int_t trace_argument(const trace_reader *reader, const char *key);
/* Of the current event, from microseconds. False if it is missing. */
bool trace_time(const trace_reader *reader, const char *key, int64_t *ns);
/* Tells the current event's process from others, or its thread. */
typedef struct trace_key {
    char text[200];
} trace_key;
trace_key trace_key_of(const trace_reader *reader, bool of_thread);

/* ---- merge.c and summary.c ---- */

void trace_merge(const char *output, const char *const *inputs, size_t count);
void trace_summarise(const char *path, bool as_json);

/* ---- timeline.c: when each of some tracks is busy, over a span that is not yet known ---- */

enum {
    TIMELINE_TRACKS = 48,
    TIMELINE_BINS = 2048
};

typedef struct timeline {
    int64_t first_ns, last_ns;
    int64_t origin_ns, bin_ns; /* the latter is 0 while it is empty */
    int64_t busy_ns[TIMELINE_TRACKS][TIMELINE_BINS];
} timeline;

/* A track past the last only widens the span. */
void timeline_add(timeline *into, size_t track, int64_t start_ns, int64_t end_ns);
void timeline_print(const timeline *from, size_t track, size_t columns);

#endif
