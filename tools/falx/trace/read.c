/* Reads the frame of a trace, and leaves each value in it to Jansson. */
#include "trace/parts.h"

#include "common/errors.h"
#include "common/memory.h"
#include "common/terminal.h"
#include "common/text.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* A write that was cut off may be followed by what is left of the closing brackets. */
enum {
    CLOSING_BYTES = 4
};

/* Some 70 years, so that sums and differences of times cannot overflow. */
#define MAX_MICROSECONDS 2.2e15

static _Noreturn void refuse(const trace_reader *reader, const char *why)
{
    if (ferror(reader->file))
        CLI_BAD_INPUT("cannot read '%s': %s", reader->path, strerror(errno));
    if (reader->count > 0)
        CLI_BAD_INPUT("'%s' is damaged at or after event %zu: %s", reader->path, reader->count,
                      why);
    CLI_BAD_INPUT("'%s' is not a trace: %s; FALX_TRACE=PATH makes a program write one",
                  reader->path, why);
}

static int peek(const trace_reader *reader)
{
    while (!feof(reader->file) && !ferror(reader->file)) {
        int next = getc(reader->file);
        if (next != EOF && next != ' ' && next != '\n' && next != '\r' && next != '\t')
            return ungetc(next, reader->file);
    }
    return EOF;
}

static bool take(const trace_reader *reader, int mark)
{
    return peek(reader) == mark && getc(reader->file) == mark;
}

/* Jansson would read past the end of a number or a word, and only the frame has those. */
static json_t *read_value(const trace_reader *reader, json_error_t *error)
{
    int first = peek(reader);
    if (first == EOF || first == '{' || first == '[' || first == '"')
        return json_loadf(reader->file, JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY, error);
    for (int next; (next = peek(reader)) != EOF && next != ',' && next != '}';)
        getc(reader->file);
    return json_null();
}

static json_t *end_early(trace_reader *reader, const char *why)
{
    char rest[CLOSING_BYTES + 1];
    bool has_more = peek(reader) != EOF && fread(rest, 1, sizeof rest, reader->file) == sizeof rest;
    if (has_more || ferror(reader->file))
        refuse(reader, why);
    reader->ends_early = true;
    return NULL;
}

static void count_missing(trace_reader *reader)
{
    if (strcmp(trace_text(reader->event, "ph"), "M") != 0 ||
        strcmp(trace_text(reader->event, "name"), "falx_missing") != 0)
        return;
    reader->is_incomplete = true;
    json_int_t more = trace_argument(reader, "commands"), *sum = &reader->missing_commands;
    if (more > 0 && __builtin_add_overflow(*sum, more, sum))
        *sum = INT64_MAX;
}

json_t *trace_next(trace_reader *reader)
{
    json_decref(reader->event);
    reader->event = NULL;
    if (take(reader, ']'))
        return NULL;
    if (reader->count > 0 && !take(reader, ','))
        return end_early(reader, "a comma is missing");
    if (peek(reader) != '{')
        return end_early(reader, "an event must be an object");
    json_error_t error;
    if (!(reader->event = read_value(reader, &error)))
        return end_early(reader, cli_printable(error.text));
    if (++reader->count % 1024 == 0 && reader->size > 0 && cli_progress_is_due())
        cli_progress("reading %s: %.0f%%", reader->path,
                     100.0 * (double)ftello(reader->file) / (double)reader->size);
    count_missing(reader);
    return reader->event;
}

/* Reads members up to the start of the events. False if the object ends first. */
static bool find_events(trace_reader *reader)
{
    json_error_t error;
    while (peek(reader) == '"') {
        json_t *key = read_value(reader, &error), *value;
        if (!key || !take(reader, ':'))
            refuse(reader, "it is not JSON");
        bool is_events = strcmp(json_string_value(key), "traceEvents") == 0;
        bool is_header = strcmp(json_string_value(key), "otherData") == 0;
        json_decref(key);
        if (is_events)
            return take(reader, '[');
        if (!(value = read_value(reader, &error)))
            refuse(reader, cli_printable(error.text));
        if (is_header && !reader->header && json_object_get(value, "falx_trace"))
            reader->header = value;
        else
            json_decref(value);
        take(reader, ',');
    }
    return false;
}

/* A program that saves the file again may put the header last. */
static void find_late_header(trace_reader *reader)
{
    off_t events = ftello(reader->file);
    if (events < 0)
        return;
    while (trace_next(reader))
        continue;
    if (take(reader, ','))
        find_events(reader);
    reader->count = 0;
    reader->missing_commands = 0;
    if (fseeko(reader->file, events, SEEK_SET) != 0)
        refuse(reader, strerror(errno));
}

trace_reader trace_open(const char *path)
{
    trace_reader reader = {path, fopen(path, "rbe")};
    struct stat about;
    if (!reader.file || fstat(fileno(reader.file), &about) != 0)
        CLI_BAD_INPUT("cannot read '%s': %s", path, strerror(errno));
    reader.size = about.st_size;
    for (const char *mark = "\xef\xbb\xbf"; *mark && take(&reader, (unsigned char)*mark);)
        mark++;
    if (take(&reader, '['))
        return reader;
    if (!take(&reader, '{'))
        refuse(&reader, peek(&reader) == EOF ? "it is empty" : "it is not JSON in UTF-8");
    if (!find_events(&reader))
        refuse(&reader, "it has no array \"traceEvents\"");
    if (!reader.header)
        find_late_header(&reader);
    if (json_number_value(json_object_get(reader.header, "falx_trace")) > TRACE_VERSION)
        CLI_BAD_INPUT("'%s' is from a later version of falx than %s; read it with that", path,
                      falx_version());
    return reader;
}

void trace_close(trace_reader *reader)
{
    cli_progress_end();
    if (reader->ends_early)
        cli_warn("'%s' is cut short; its first %zu events are whole, and were read", reader->path,
                 reader->count);
    if (reader->missing_commands > 0)
        cli_warn("'%s' is cut short; it lacks %lld command%s", reader->path,
                 reader->missing_commands, cli_plural((size_t)reader->missing_commands));
    else if (reader->is_incomplete && !reader->ends_early)
        cli_warn("'%s' is cut short; it was not stopped, so it may lack its last commands",
                 reader->path);
    json_decref(reader->event);
    json_decref(reader->header);
    fclose(reader->file);
}

bool trace_is_cut_short(const trace_reader *reader)
{
    return reader->ends_early || reader->is_incomplete;
}

const char *trace_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* A new reference to the value if it is a number, or to the number in its text; otherwise NULL. */
static json_t *number_in(json_t *value)
{
    json_t *inner = json_is_string(value)
                        ? json_loads(json_string_value(value), JSON_DECODE_ANY, NULL)
                        : json_incref(value);
    if (json_is_number(inner))
        return inner;
    json_decref(inner);
    return NULL;
}

bool trace_integer(json_t *value, json_int_t *integer)
{
    json_t *number = number_in(value);
    double real = json_real_value(number);
    bool is_whole = number && real == trunc(real) && fabs(real) < 0x1p63;
    *integer = is_whole && json_is_real(number) ? (json_int_t)real : json_integer_value(number);
    json_decref(number);
    return is_whole;
}

json_int_t trace_argument(const trace_reader *reader, const char *key)
{
    json_t *value = json_object_get(json_object_get(reader->event, "args"), key);
    json_int_t integer;
    /* Another program's trace may mean something else by the name. */
    if (!trace_integer(value, &integer) && json_is_number(value) && reader->header)
        refuse(reader, cli_format("its \"%s\" is not a whole number", key));
    return integer;
}

bool trace_time(const trace_reader *reader, const char *key, int64_t *ns)
{
    json_t *time = json_object_get(reader->event, key), *number = number_in(time);
    double microseconds = number ? json_number_value(number) : INFINITY;
    json_decref(number);
    if (time && fabs(microseconds) > MAX_MICROSECONDS)
        refuse(reader, cli_format("its \"%s\" is not a time", key));
    *ns = time ? llroundl((long double)microseconds * 1000) : 0;
    return time != NULL;
}

trace_key trace_key_of(const trace_reader *reader, bool of_thread)
{
    trace_key key = {""};
    for (size_t part = 0; part <= (size_t)of_thread; part++) {
        json_t *id = json_object_get(reader->event, part ? "tid" : "pid");
        char *end = key.text + strlen(key.text);
        json_int_t number;
        if (json_is_string(id))
            snprintf(end, sizeof key.text / 2, "%.90s/", json_string_value(id));
        else if (trace_integer(id, &number))
            snprintf(end, sizeof key.text / 2, "%lld/", number);
        else
            snprintf(end, sizeof key.text / 2, "%.17g/", json_number_value(id));
    }
    return key;
}
