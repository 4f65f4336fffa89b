/* falx trace merge. */
#include "trace/parts.h"

#include "common/errors.h"
#include "common/memory.h"
#include "common/output.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

typedef struct input {
    trace_reader reader;
    size_t position;
    json_int_t rank;
    bool has_clock;
    int64_t epoch_ns; /* the wall clock's time at 0 on the trace's clock */
    const char *boot;
} input;

/* Processes and arrows are numbered anew, as those of different inputs may be the same. */
typedef struct merger {
    FILE *file;
    size_t events;
    json_int_t processes, arrows;
    json_t *process_numbers; /* of the current input */
    json_int_t arrows_before;
} merger;

static bool is_same_file(const struct stat *one, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && one->st_dev == other.st_dev && one->st_ino == other.st_ino;
}

/* `falx trace merge rank*.json` would otherwise replace the first rank's trace. */
static void check_output(const char *output, const char *const *inputs, size_t count)
{
    struct stat existing;
    if (stat(output, &existing) != 0 || !S_ISREG(existing.st_mode))
        return;
    for (size_t i = 0; i < count; i++)
        if (is_same_file(&existing, inputs[i]))
            CLI_BAD_INPUT("'%s' is both the output and an input; choose another name", output);
    char start[256] = "";
    FILE *file = fopen(output, "rbe");
    if (!file)
        return;
    size_t length = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    if (length > 0 && strstr(start, "\"falx_trace\"") && !strstr(start, "\"merged\""))
        CLI_BAD_INPUT("'%s' is the trace of a process, and would be lost; name the file to write "
                      "first, or remove it",
                      output);
}

static input open_input(const char *path, size_t position)
{
    input opened = {trace_open(path), position};
    const json_t *header = opened.reader.header;
    json_int_t epoch_ns;
    opened.has_clock = trace_integer(json_object_get(header, "epoch_ns"), &epoch_ns) &&
                       epoch_ns > -(INT64_C(1) << 60) && epoch_ns < INT64_C(1) << 62;
    opened.epoch_ns = epoch_ns;
    trace_integer(json_object_get(header, "rank"), &opened.rank);
    opened.boot = trace_text(header, "boot");
    if (!opened.has_clock)
        cli_warn("'%s' does not say which clock it has, so its times stay as they are", path);
    return opened;
}

static int by_rank(const void *left, const void *right)
{
    const input *a = left, *b = right;
    return a->rank != b->rank ? (a->rank < b->rank ? -1 : 1) : (a->position < b->position ? -1 : 1);
}

/* Processes of one host share their clock exactly; hosts agree as well as their wall clocks do.
 * Gives the input whose clock began first, on which no time is negative; NULL if none has one. */
static const input *align_clocks(input *all, size_t count)
{
    const input *earliest = NULL;
    for (input *one = all; one < all + count; one++) {
        if (!one->has_clock)
            continue;
        for (const input *other = all; other < one; other++)
            if (other->has_clock && *one->boot && strcmp(one->boot, other->boot) == 0)
                one->epoch_ns = other->epoch_ns;
        if (!earliest || one->epoch_ns < earliest->epoch_ns)
            earliest = one;
    }
    return earliest;
}

static void write_header(FILE *file, const input *clock, size_t count)
{
    json_t *header = json_pack("{si sI}", "falx_trace", TRACE_VERSION, "merged", (json_int_t)count);
    if (clock) {
        json_object_set_new(header, "epoch_ns",
                            json_string(cli_format("%" PRId64, clock->epoch_ns)));
        json_object_set_new(header, "boot", json_string(clock->boot));
    }
    fputs("{\"displayTimeUnit\":\"ns\",\"otherData\":", file);
    json_dumpf(header, file, JSON_COMPACT);
    fputs(",\"traceEvents\":[", file);
    json_decref(header);
}

static void renumber(merger *into, const input *from)
{
    json_t *event = from->reader.event;
    trace_key process = trace_key_of(&from->reader, false);
    if (!json_object_get(into->process_numbers, process.text))
        json_object_set_new_nocheck(into->process_numbers, process.text,
                                    json_integer(++into->processes));
    json_object_set(event, "pid", json_object_get(into->process_numbers, process.text));

    json_t *id = json_object_get(event, "id");
    json_int_t arrow;
    if (json_is_string(id)) {
        json_object_set_new(event, "id",
                            json_sprintf("%zu:%s", from->position, json_string_value(id)));
    } else if (trace_integer(id, &arrow) &&
               !__builtin_add_overflow(arrow, into->arrows_before, &arrow)) {
        json_object_set_new(event, "id", json_integer(arrow));
        into->arrows = arrow >= into->arrows && arrow < INT64_MAX ? arrow + 1 : into->arrows;
    }
}

/* Through Jansson a time would come out as 9.9499999999999993. */
static void move_time(const merger *into, const trace_reader *from, const char *key, int64_t by_ns)
{
    int64_t ns;
    if (!trace_time(from, key, &ns))
        return;
    ns += by_ns;
    fprintf(into->file, "\"%s\":%s%lld.%03lld,", key, ns < 0 ? "-" : "", llabs(ns) / 1000,
            llabs(ns) % 1000);
    json_object_del(from->event, key);
}

/* The copy is whole JSON, so only an event can still tell that its input broke off. */
static void tell_of_missing(merger *into)
{
    fprintf(into->file,
            "%s\n{\"ph\":\"M\",\"name\":\"falx_missing\",\"pid\":%lld,\"tid\":0,"
            "\"args\":{\"commands\":0}}",
            into->events++ > 0 ? "," : "", into->processes);
}

static void copy_events(merger *into, input *from, int64_t shift_ns)
{
    into->process_numbers = json_object();
    into->arrows_before = into->arrows;
    for (json_t *event; !ferror(into->file) && (event = trace_next(&from->reader));) {
        renumber(into, from);
        fputs(into->events++ > 0 ? ",\n{" : "\n{", into->file);
        move_time(into, &from->reader, "ts", shift_ns);
        move_time(into, &from->reader, "dur", 0);
        json_dumpf(event, into->file, JSON_COMPACT | JSON_EMBED);
        fputc('}', into->file);
    }
    if (from->reader.ends_early && !from->reader.is_incomplete)
        tell_of_missing(into);
    json_decref(into->process_numbers);
}

/* A job has more ranks than a process may have open files by default. */
static void allow_many_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

void trace_merge(const char *output, const char *const *inputs, size_t count)
{
    check_output(output, inputs, count);
    allow_many_files();
    input *all = cli_allocate(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = open_input(inputs[i], i);
    qsort(all, count, sizeof *all, by_rank);
    const input *clock = align_clocks(all, count);

    merger into = {cli_output_open(output)};
    write_header(into.file, clock, count);
    for (input *one = all; one < all + count; one++) {
        copy_events(&into, one, clock && one->has_clock ? one->epoch_ns - clock->epoch_ns : 0);
        trace_close(&one->reader);
    }
    fputs("\n]}\n", into.file);
    cli_output_close(into.file, output);
    cli_outputs_keep();
}
