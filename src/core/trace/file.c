#include "core/trace/file.h"

#include "backend/common/strided.h"
#include "base/data/json.h"
#include "base/support/log.h"
#include "base/system/rank.h"
#include "base/threads/host_clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Microseconds, without going through a double or the locale. */
#define TIME "%" PRIu64 ".%03" PRIu64
#define TIME_OF(ns) (ns) / 1000, (ns) % 1000

/* Every ending has this length, so the last one's room is there even when the disk is full. */
enum {
    ENDING_BYTES = 112
};

#define FIRST_THREAD_OF_RANGES (UINT64_C(1) << 30)

static falx_status expand_path(const char *pattern, fx_buffer *path)
{
    for (const char *at = pattern; *at; at++) {
        size_t number = (size_t)getpid();
        if (*at != '%' || !at[1] || !strchr("rp%", at[1])) {
            fx_buffer_append(path, at, 1);
        } else if (*++at == '%') {
            fx_buffer_append(path, "%", 1);
        } else {
            if (*at == 'r')
                FX_TRY(fx_global_rank(&number));
            fx_buffer_format(path, "%zu", number);
        }
    }
    fx_buffer_append(path, "", 0);
    return path->failed ? FX_NO_MEMORY("a trace") : FALX_OK;
}

/* The file is emptied only once it is known to be this process's alone. */
static falx_status claim(fx_trace_file *file)
{
    int opened = open(file->path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    /* A closed standard stream's number would take in what the program prints. */
    file->descriptor = opened < 0 ? -1 : fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int error = errno;
    if (opened >= 0)
        close(opened);
    if (file->descriptor < 0)
        return FX_FAIL(FALX_ERROR_IO, "cannot write the trace '%s': %s", file->path,
                       strerror(error));
    struct stat about;
    if (fstat(file->descriptor, &about) != 0 || !S_ISREG(about.st_mode))
        return FX_FAIL(FALX_ERROR_IO, "cannot write the trace '%s'; name a regular file",
                       file->path);
    if (flock(file->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return FX_FAIL(FALX_ERROR_IO,
                       "another process is writing the trace '%s'; put %%r for the rank or %%p for "
                       "the process id into the path",
                       file->path);
    if (ftruncate(file->descriptor, 0) != 0)
        return FX_FAIL(FALX_ERROR_IO, "cannot empty the trace '%s': %s", file->path,
                       strerror(errno));
    return FALX_OK;
}

static void add_header(fx_trace_file *file)
{
    char host[256] = "", boot[40] = "";
    size_t rank;
    struct timespec real;
    gethostname(host, sizeof host - 1);
    int boot_file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (boot_file >= 0 && read(boot_file, boot, sizeof boot - 1) > 0)
        boot[strcspn(boot, "\n")] = '\0';
    if (boot_file >= 0)
        close(boot_file);
    if (fx_global_rank(&rank) != FALX_OK)
        rank = 0;
    clock_gettime(CLOCK_REALTIME, &real);
    int64_t epoch = (int64_t)real.tv_sec * (int64_t)FX_SECOND + real.tv_nsec - (int64_t)fx_now();

    fx_buffer *text = &file->text, name = {0};
    fx_buffer_format(text,
                     "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"falx_trace\":1,\"rank\":%zu,"
                     "\"epoch_ns\":\"%" PRId64 "\",\"boot\":",
                     rank, epoch);
    fx_json_string(text, boot);
    fx_buffer_format(text, ",\"host\":");
    fx_json_string(text, host);
    fx_buffer_format(
        text,
        "},\"traceEvents\":[\n"
        "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"tid\":0,\"args\":{\"name\":",
        file->process);
    fx_buffer_format(&name, "%s, rank %zu on %s", program_invocation_short_name, rank, host);
    fx_json_string(text, fx_buffer_text(&name));
    fx_buffer_format(text, "}}");
    text->failed |= name.failed;
    fx_buffer_free(&name);
}

static void release(fx_trace_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    free(file->path);
    fx_buffer_free(&file->text);
    fx_failure_clear(&file->failure);
}

falx_status fx_trace_file_open(fx_trace_file *file, const char *pattern)
{
    fx_buffer path = {0};
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = expand_path(pattern, &path);
    *file = (fx_trace_file){-1, (int)getpid(), path.data};
    if (status == FALX_OK && (status = claim(file)) == FALX_OK) {
        add_header(file);
        fx_trace_file_flush(file, 0);
        status = fx_failure_raise(&file->failure);
    }
    if (status == FALX_OK)
        fx_log("tracing to %s", file->path);
    else
        release(file);
    return fx_error_restore(&saved, status);
}

/* Passing the process's limit on file sizes would end it with a signal. */
static bool write_at_end(const fx_trace_file *file, const char *bytes, size_t size)
{
    struct rlimit largest;
    errno = EFBIG;
    if (getrlimit(RLIMIT_FSIZE, &largest) == 0 && file->length + size > largest.rlim_cur)
        return false;
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(file->descriptor, bytes + done, size - done, (off_t)(file->length + done));
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static const char closing[] = "\n]}\n";

/* With the event that tells of missing commands, or with only spaces before the brackets. */
static void format_ending(const fx_trace_file *file, bool tells, char ending[ENDING_BYTES])
{
    int length = snprintf(ending, ENDING_BYTES,
                          ",\n{\"ph\":\"M\",\"name\":\"falx_missing\",\"pid\":%d,\"tid\":0,"
                          "\"args\":{\"commands\":%zu}}",
                          file->process, file->missing);
    size_t used = tells ? (size_t)length : 0;
    memset(ending + used, ' ', ENDING_BYTES - used);
    memcpy(ending + (tells ? ENDING_BYTES - strlen(closing) : 0), closing, sizeof closing - 1);
}

static void rewrite_ending(const fx_trace_file *file, bool tells)
{
    char ending[ENDING_BYTES];
    format_ending(file, tells, ending);
    size_t kept = file->length == 0 ? 0 : tells ? ENDING_BYTES : strlen(closing);
    if (kept > 0)
        write_at_end(file, ending, sizeof ending);
    if (ftruncate(file->descriptor, (off_t)(file->length + kept)) != 0)
        fx_log("cannot shorten the trace '%s': %s", file->path, strerror(errno));
}

void fx_trace_file_flush(fx_trace_file *file, size_t missing)
{
    size_t size = file->text.size;
    bool is_new = size > 0 || file->text.failed || missing != file->missing;
    file->missing = missing;
    if (file->failure.status != FALX_OK || !is_new)
        return;
    char ending[ENDING_BYTES];
    format_ending(file, true, ending);
    fx_buffer_append(&file->text, ending, sizeof ending);
    if (file->text.failed) {
        fx_failure_keep(&file->failure, FX_NO_MEMORY("the trace, which ends early"));
    } else if (write_at_end(file, file->text.data, file->text.size)) {
        file->length += size;
        file->unwritten = 0;
    } else {
        fx_failure_keep(&file->failure,
                        FX_FAIL(FALX_ERROR_IO,
                                "the trace '%s' ends early, as it cannot be written: %s",
                                file->path, strerror(errno)));
        fx_log("%s", falx_last_error());
        file->missing += file->unwritten;
        rewrite_ending(file, true);
    }
    file->text.size = 0;
}

falx_status fx_trace_file_close(fx_trace_file *file, size_t missing)
{
    file->missing = missing + file->unwritten;
    rewrite_ending(file, file->missing > 0);
    falx_status status = fx_failure_raise(&file->failure);
    release(file);
    return status;
}

static uint64_t thread_of(const fx_track *track, const fx_rows *rows, size_t row)
{
    return (rows == &track->ranges ? FIRST_THREAD_OF_RANGES : 0) + track->number * FX_TRACK_ROWS +
           row;
}

static void name_row(fx_trace_file *file, const fx_track *track, const fx_rows *rows, size_t row)
{
    const char *device = track->device->info.selector;
    fx_buffer_format(&file->text,
                     ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%" PRIu64
                     ",\"args\":{\"device\":\"%s\",\"name\":\"%s queue %" PRIu64 "%s",
                     file->process, thread_of(track, rows, row), device, device, track->number,
                     rows == &track->ranges ? " ranges" : "");
    fx_buffer_format(&file->text, row > 0 ? ", row %zu\"}}" : "\"}}", row + 1);
}

/* The first row that is free by then, or else the one that comes free first. */
static size_t choose_row(fx_trace_file *file, const fx_trace_entry *entry, fx_rows *rows,
                         uint64_t start)
{
    fx_track *track = entry->track;
    if (track->trace != entry->trace) {
        track->trace = entry->trace;
        track->number = ++file->tracks;
        track->commands.count = track->ranges.count = 0;
    }
    size_t best = 0;
    for (size_t row = 0; row < rows->count; row++) {
        if (rows->ends[row] <= start || (track->in_order && rows == &track->commands))
            return row;
        best = rows->ends[row] < rows->ends[best] ? row : best;
    }
    if (rows->count == FX_TRACK_ROWS)
        return best;
    rows->ends[rows->count] = 0;
    name_row(file, track, rows, rows->count);
    return rows->count++;
}

static const char *category_of(const fx_command *command)
{
    switch (command->work.kind) {
    case FX_WORK_LAUNCH: return "kernel";
    case FX_WORK_COPY: return "copy";
    case FX_WORK_FILL: return "fill";
    case FX_WORK_STRIDED: return command->work.strided.is_fill ? "fill" : "copy";
    case FX_WORK_PREFETCH: return "prefetch";
    case FX_WORK_LOOP: return "parallel_for";
    case FX_WORK_REPLAY: /* an observer gets its commands one by one */
    case FX_WORK_NONE: break;
    }
    return command->task                     ? "host_task"
           : command->bounds_range           ? "range"
           : command->role == FX_ROLE_SIGNAL ? "signal"
           : command->role == FX_ROLE_WAIT   ? "wait"
                                             : "empty";
}

static void add_details(fx_buffer *text, const fx_work *work)
{
    const fx_launch *launch = &work->launch;
    if (work->kind == FX_WORK_COPY || work->kind == FX_WORK_FILL)
        fx_buffer_format(text, "\"bytes\":%zu",
                         work->kind == FX_WORK_COPY ? work->copy.bytes : work->fill.bytes);
    if (work->kind == FX_WORK_STRIDED)
        fx_buffer_format(text, "\"bytes\":%zu,\"rows\":%zu",
                         fx_strided_rows(&work->strided) * fx_strided_row_bytes(&work->strided),
                         fx_strided_rows(&work->strided));
    if (work->kind == FX_WORK_PREFETCH)
        fx_buffer_format(text, "\"bytes\":%zu", work->prefetch.bytes);
    if (work->kind == FX_WORK_LOOP)
        fx_buffer_format(text, "\"count\":%zu", work->loop.count);
    if (work->kind != FX_WORK_LAUNCH)
        return;
    for (size_t d = 0; d < launch->dims; d++)
        fx_buffer_format(text, d ? ",%zu" : "\"global\":[%zu",
                         launch->groups[d] * launch->local[d]);
    for (size_t d = 0; d < launch->dims; d++)
        fx_buffer_format(text, d ? ",%zu" : "],\"local\":[%zu", launch->local[d]);
    fx_buffer_append(text, "]", 1);
}

/* Viewers tie each end of an arrow to the event that covers its time. */
static void add_arrows(fx_trace_file *file, const fx_trace_entry *entry, uint64_t start)
{
#define END                                                                                        \
    "\"name\":\"event\",\"cat\":\"event\",\"id\":%" PRIu64 ",\"pid\":%d,\"tid\":%" PRIu64          \
    ",\"ts\":" TIME "}"
    for (size_t i = 0; i < entry->command.after.count; i++) {
        const fx_signal *source = entry->command.after.signals[i];
        if (source->traced.row == 0)
            continue;
        uint64_t id = ++file->arrows;
        fx_buffer_format(&file->text, ",\n{\"ph\":\"s\"," END ",\n{\"ph\":\"f\",\"bp\":\"e\"," END,
                         id, file->process, source->traced.row, TIME_OF(source->traced.end_ns - 1),
                         id, file->process, entry->command.signal->traced.row, TIME_OF(start));
    }
#undef END
}

static void add_event(fx_trace_file *file, const fx_trace_entry *entry, uint64_t thread,
                      uint64_t start, uint64_t length, const char *problem)
{
    file->unwritten++;
    if (file->failure.status != FALX_OK)
        return;

    const char *category = category_of(&entry->command);
    fx_buffer *text = &file->text;
    fx_buffer_format(text,
                     ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"pid\":%d,\"tid\":%" PRIu64 ",\"ts\":" TIME
                     ",\"dur\":" TIME ",\"name\":",
                     category, file->process, thread, TIME_OF(start), TIME_OF(length));
    fx_json_string(text, entry->command.name ? entry->command.name : category);
    fx_buffer_append(text, ",\"args\":{", strlen(",\"args\":{"));
    add_details(text, &entry->command.work);
    if (problem) {
        fx_buffer_format(text,
                         "%s\"problem\":", entry->command.work.kind == FX_WORK_NONE ? "" : ",");
        fx_json_string(text, problem);
    }
    fx_buffer_append(text, "}}", 2);
}

/* Its start is not drawn, and is its end's only source unless it came before this trace. */
static void add_range(fx_trace_file *file, const fx_trace_entry *entry, uint64_t end,
                      const char *problem)
{
    if (!entry->command.name || entry->command.after.count == 0)
        return;
    fx_rows *rows = &entry->track->ranges;
    uint64_t start = entry->command.after.signals[0]->traced.end_ns;
    size_t row = choose_row(file, entry, rows, start);
    rows->ends[row] = end = fx_max(end, start + 1);
    add_event(file, entry, thread_of(entry->track, rows, row), start, end - start, problem);
}

void fx_trace_file_add(fx_trace_file *file, const fx_trace_entry *entry, const falx_times *times,
                       const char *problem)
{
    /* Stamps of different clocks can be microseconds out of order, which viewers do not take. */
    uint64_t start = times ? times->start_ns : entry->submit_ns;
    uint64_t length = times ? fx_max(times->end_ns - times->start_ns, 1) : 1;
    for (size_t i = 0; i < entry->command.after.count; i++)
        if (entry->command.after.signals[i]->traced.row != 0)
            start = fx_max(start, entry->command.after.signals[i]->traced.end_ns);
    fx_signal *signal = entry->command.signal;
    fx_rows *rows = &entry->track->commands;
    size_t row = choose_row(file, entry, rows, start);
    start = fx_max(start, rows->ends[row]);
    signal->traced.end_ns = rows->ends[row] = start + length;
    signal->traced.row = thread_of(entry->track, rows, row);
    if (entry->command.bounds_range) {
        add_range(file, entry, start + length, problem);
    } else {
        add_event(file, entry, signal->traced.row, start, length, problem);
        if (file->failure.status == FALX_OK)
            add_arrows(file, entry, start);
    }
    if (file->text.size >= FX_TRACE_WRITE_BYTES)
        fx_trace_file_flush(file, file->missing);
}
