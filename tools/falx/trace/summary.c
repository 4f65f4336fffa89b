/* falx trace summary. The text is printed from the JSON, so the two cannot disagree. */
#include "trace/parts.h"

#include "common/errors.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROWS_SHOWN = 30,
    NAME_COLUMNS = 40,
    BAR_COLUMNS = 10,
    TIMELINE_COLUMNS = 60
};

/* Each table is an object whose keys only tell its rows apart. */
typedef struct summary {
    json_t *commands, *ranges, *tracks;
    json_t *labels; /* of processes and threads: the arguments of the event that names each */
    json_int_t signals, waits;
    timeline *busy;
} summary;

static json_int_t number(const json_t *row, const char *key)
{
    return json_integer_value(json_object_get(row, key));
}

static void set_number(json_t *row, const char *key, json_int_t value)
{
    if (json_integer_set(json_object_get(row, key), value) != 0)
        json_object_set_new(row, key, json_integer(value));
}

static void add_number(json_t *row, const char *key, json_int_t value)
{
    json_int_t sum;
    set_number(row, key, __builtin_add_overflow(number(row, key), value, &sum) ? INT64_MAX : sum);
}

static json_t *track_of(const summary *of, const trace_reader *reader)
{
    trace_key key = trace_key_of(reader, true);
    json_t *track = json_object_get(of->tracks, key.text);
    if (track)
        return track;
    const json_t *process = json_object_get(of->labels, trace_key_of(reader, false).text);
    const json_t *thread = json_object_get(of->labels, key.text);
    track =
        json_pack("{ss so ss sI}", "process", trace_text(process, "name"), "name",
                  cli_json_text(thread ? trace_text(thread, "name") : key.text), "device",
                  trace_text(thread, "device"), "row", (json_int_t)json_object_size(of->tracks));
    json_object_set_new_nocheck(of->tracks, key.text, track);
    return track;
}

static json_t *row_of(json_t *table, const char *kind, const char *name, const char *device)
{
    json_t *key = json_sprintf("%s\n%s\n%s", kind, device, name);
    if (!key)
        cli_die(CLI_EXIT_FAILED, "out of memory for the summary");
    json_t *row = json_object_get(table, json_string_value(key));
    if (!row) {
        row = json_pack("{ss ss ss}", "name", name, "kind", kind, "device", device);
        json_object_set_new(table, json_string_value(key), row);
    }
    json_decref(key);
    return row;
}

static void add_command(summary *into, const trace_reader *reader)
{
    const json_t *event = reader->event, *args = json_object_get(event, "args");
    const char *kind = trace_text(event, "cat");
    bool is_signal = strcmp(kind, "signal") == 0, is_wait = strcmp(kind, "wait") == 0;
    int64_t start, length;
    into->signals += is_signal;
    into->waits += is_wait;
    if (is_signal || is_wait || !trace_time(reader, "ts", &start) ||
        !trace_time(reader, "dur", &length) || length < 0)
        return;
    bool is_range = strcmp(kind, "range") == 0;
    json_t *track = is_range ? json_object_get(into->labels, trace_key_of(reader, true).text)
                             : track_of(into, reader);
    if (!is_range) {
        add_number(track, "count", 1);
        add_number(track, "busy_ns", length);
        timeline_add(into->busy, (size_t)number(track, "row"), start, start + length);
    }

    json_t *row = row_of(is_range ? into->ranges : into->commands, kind, trace_text(event, "name"),
                         trace_text(track, "device"));
    add_number(row, "count", 1);
    add_number(row, "total_ns", length);
    if (number(row, "count") == 1 || length < number(row, "min_ns"))
        set_number(row, "min_ns", length);
    if (length >= number(row, "max_ns"))
        set_number(row, "max_ns", length);
    add_number(row, "bytes", trace_argument(reader, "bytes"));
    add_number(row, "problems", json_object_get(args, "problem") != NULL);
}

static void add_event(summary *into, const trace_reader *reader)
{
    const char *phase = trace_text(reader->event, "ph"), *name = trace_text(reader->event, "name");
    bool names_thread = strcmp(name, "thread_name") == 0;
    if (strcmp(phase, "X") == 0)
        add_command(into, reader);
    else if (strcmp(phase, "M") == 0 && (names_thread || strcmp(name, "process_name") == 0))
        json_object_set_nocheck(into->labels, trace_key_of(reader, names_thread).text,
                                json_object_get(reader->event, "args"));
}

static int by_total_time(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    json_int_t first = number(a, "total_ns"), second = number(b, "total_ns");
    return first != second ? (first < second ? 1 : -1)
                           : strcmp(trace_text(a, "name"), trace_text(b, "name"));
}

static json_t *rows_of(json_t *table, int (*order)(const void *, const void *))
{
    json_t **rows = (json_t **)cli_allocate(json_object_size(table), sizeof(json_t *));
    json_t *list = json_array(), *row;
    size_t count = 0;
    const char *key;
    json_object_foreach(table, key, row) rows[count++] = row;
    if (order)
        qsort((void *)rows, count, sizeof(json_t *), order);
    for (size_t i = 0; i < count; i++) {
        json_object_del(rows[i], "row");
        json_array_append(list, rows[i]);
    }
    return list;
}

/* ---- Text ---- */

static int widest(const json_t *rows, size_t most_rows, const char *key, size_t least)
{
    size_t width = least;
    for (size_t i = 0; i < json_array_size(rows) && i < most_rows; i++) {
        size_t length = strlen(trace_text(json_array_get(rows, i), key));
        width = length > width && length <= NAME_COLUMNS ? length : width;
    }
    return (int)width;
}

static const char *time_text(double ns)
{
    return cli_time_text(ns, ns, 9);
}

static void print_rows(const json_t *rows, const char *title)
{
    int names = widest(rows, ROWS_SHOWN, "name", 7),
        devices = widest(rows, ROWS_SHOWN, "device", 6);
    double all_ns = 1e-9;
    for (size_t i = 0; i < json_array_size(rows); i++)
        all_ns += (double)number(json_array_get(rows, i), "total_ns");
    printf("%-*s  %-*s %8s%12s%12s%12s%12s  share\n", names, title, devices, "device", "count",
           "total", "mean", "min", "max");
    for (size_t i = 0; i < json_array_size(rows) && i < ROWS_SHOWN; i++) {
        const json_t *row = json_array_get(rows, i);
        double total = (double)number(row, "total_ns");
        printf("%-*s  %-*s %8lld%s%s%s%s  %4.0f%% %s", names,
               cli_printable(trace_text(row, "name")), devices,
               cli_printable(trace_text(row, "device")), number(row, "count"), time_text(total),
               time_text(total / (double)number(row, "count")),
               time_text((double)number(row, "min_ns")), time_text((double)number(row, "max_ns")),
               100 * total / all_ns, cli_bar(total / all_ns, BAR_COLUMNS));
        if (number(row, "bytes") > 0 && total > 0)
            printf("  %.3g GB/s", (double)number(row, "bytes") / total);
        if (number(row, "problems") > 0)
            printf("  %lld failed or unfinished", number(row, "problems"));
        putchar('\n');
    }
    if (json_array_size(rows) > ROWS_SHOWN)
        printf("and %zu more, which --json lists\n", json_array_size(rows) - ROWS_SHOWN);
}

static void print_tracks(const json_t *tracks, const timeline *busy)
{
    int names = widest(tracks, TIMELINE_TRACKS, "name", 0);
    double span = (double)(busy->last_ns - busy->first_ns);
    const char *process = NULL;
    for (size_t i = 0; i < json_array_size(tracks) && i < TIMELINE_TRACKS; i++) {
        const json_t *track = json_array_get(tracks, i);
        if (!process || strcmp(process, trace_text(track, "process")) != 0)
            puts(cli_printable(process = trace_text(track, "process")));
        printf("  %-*s |", names, cli_printable(trace_text(track, "name")));
        timeline_print(busy, i, TIMELINE_COLUMNS);
        printf("| %3.0f%% busy\n", span > 0 ? 100 * (double)number(track, "busy_ns") / span : 0);
    }
    printf("  %*s 0%*s%s\n", names, "", TIMELINE_COLUMNS - 11, "", time_text(span));
    if (json_array_size(tracks) > TIMELINE_TRACKS)
        printf("and %zu more tracks, which --json lists\n",
               json_array_size(tracks) - TIMELINE_TRACKS);
}

static void print_text(const json_t *result, const timeline *busy)
{
    if (json_array_size(json_object_get(result, "ranges")) > 0) {
        print_rows(json_object_get(result, "ranges"), "range");
        putchar('\n');
    }
    if (json_array_size(json_object_get(result, "commands")) == 0) {
        puts("The trace has no kernels, copies or host tasks.");
    } else {
        print_rows(json_object_get(result, "commands"), "command");
        putchar('\n');
        print_tracks(json_object_get(result, "tracks"), busy);
    }
    size_t signals = (size_t)number(result, "signals"), waits = (size_t)number(result, "waits");
    if (signals + waits > 0)
        printf("\nIt also has %zu signal%s and %zu wait%s.\n", signals, cli_plural(signals), waits,
               cli_plural(waits));
    size_t missing = (size_t)number(result, "missing_commands");
    if (missing > 0)
        printf("\nThe trace is cut short: the times and the timeline lack %zu command%s.\n",
               missing, cli_plural(missing));
    else if (json_is_true(json_object_get(result, "cut_short")))
        puts("\nThe trace is cut short: the times and the timeline may lack commands.");
}

void trace_summarise(const char *path, bool as_json)
{
    trace_reader reader = trace_open(path);
    summary all = {json_object(), json_object(), json_object(), json_object(),
                   .busy = cli_allocate(1, sizeof(timeline))};
    while (trace_next(&reader))
        add_event(&all, &reader);
    trace_close(&reader);
    // clang-format off
    json_t *result = json_pack("{sI so so so sI sI sb sI}",
                               "span_ns", (json_int_t)(all.busy->last_ns - all.busy->first_ns),
                               "commands", rows_of(all.commands, by_total_time),
                               "ranges", rows_of(all.ranges, by_total_time),
                               "tracks", rows_of(all.tracks, NULL),
                               "signals", all.signals,
                               "waits", all.waits,
                               "cut_short", trace_is_cut_short(&reader),
                               "missing_commands", reader.missing_commands);
    // clang-format on
    json_decref(all.commands);
    json_decref(all.ranges);
    json_decref(all.tracks);
    json_decref(all.labels);
    if (as_json) {
        cli_print_json(result);
    } else {
        print_text(result, all.busy);
        json_decref(result);
    }
}
