/* Starts and stops traces, and carries their entries from the queues to the writer. */
#include "core/trace/trace.h"

#include "base/threads/host_clock.h"
#include "core/queue/submit.h"
#include "core/trace/writer.h"

#include <stdlib.h>

/* The number of the trace that is on, from 1; otherwise 0. */
static atomic_uint current_trace;

static void write_periodically(fx_job *job);

static struct {
    fx_spinlock lock; /* guards `entries` and `writer_runs` */
    fx_entry_list entries;
    atomic_size_t count, patience;
    bool writer_runs;
    fx_job writer;
} arrivals = {.entries.end = &arrivals.entries.first, .writer.run = write_periodically};

static struct {
    fx_mutex lock; /* guards the rest, and where tracks and signals were drawn */
    fx_trace_writer writer;
    unsigned traces;
    bool is_open, has_read_environment;
} writing = {.lock = FX_MUTEX(TRACE), .writer.unfinished.end = &writing.writer.unfinished.first};

static void add_arrival(fx_trace_entry *entry)
{
    fx_spin_lock(&arrivals.lock);
    bool is_current = entry->trace == atomic_load(&current_trace);
    bool wakes = is_current && !arrivals.writer_runs;
    if (is_current) {
        *arrivals.entries.end = entry;
        arrivals.entries.end = &entry->next;
        atomic_fetch_add_explicit(&arrivals.count, 1, memory_order_relaxed);
        arrivals.writer_runs = true;
    }
    fx_spin_unlock(&arrivals.lock);
    if (wakes)
        fx_workers_post(&arrivals.writer);
    if (!is_current)
        fx_trace_entry_free(entry);
}

static void take_arrivals(void)
{
    fx_spin_lock(&arrivals.lock);
    if (arrivals.entries.first) {
        *writing.writer.unfinished.end = arrivals.entries.first;
        writing.writer.unfinished.end = arrivals.entries.end;
    }
    arrivals.entries = (fx_entry_list){NULL, &arrivals.entries.first};
    atomic_store_explicit(&arrivals.count, 0, memory_order_relaxed);
    fx_spin_unlock(&arrivals.lock);
}

static void write_round(uint64_t deadline, bool closes_all, const fx_signal_pool *closing)
{
    assert(fx_holds(&writing.lock));
    fx_message saved;
    fx_error_save(&saved);
    take_arrivals();
    size_t left = fx_trace_write_round(&writing.writer, deadline, closes_all, closing);
    /* So that a long backlog is not walked for each few commands. */
    atomic_store_explicit(&arrivals.patience, left, memory_order_relaxed);
    if (writing.is_open)
        fx_trace_file_flush(&writing.writer.file);
    fx_error_restore(&saved, FALX_OK);
}

static void write_periodically(fx_job *job)
{
    (void)job;
    for (bool goes_on = true; goes_on;) {
        fx_sleep_until(fx_deadline(FX_TRACE_PERIOD_NS));
        fx_lock(&writing.lock);
        write_round(FX_NO_WAIT, false, NULL);
        fx_spin_lock(&arrivals.lock);
        goes_on = arrivals.writer_runs = writing.writer.unfinished.first || arrivals.entries.first;
        fx_spin_unlock(&arrivals.lock);
        fx_unlock(&writing.lock);
    }
}

/* A submitter that outruns the writer does its work. */
static void keep_up(void)
{
    if (atomic_load_explicit(&arrivals.count, memory_order_relaxed) <
        FX_TRACE_BATCH + atomic_load_explicit(&arrivals.patience, memory_order_relaxed))
        return;
    fx_lock(&writing.lock);
    write_round(FX_NO_WAIT, false, NULL);
    fx_unlock(&writing.lock);
}

static falx_status before_command(falx_queue *queue, const fx_command *command,
                                  const falx_order *order, fx_observation *seen)
{
    unsigned trace = atomic_load(&current_trace);
    if (trace == 0)
        return FALX_OK;
    fx_trace_entry *entry;
    FX_TRY(fx_trace_entry_create(queue, command, order, trace, &entry));
    if (seen->is_direct)
        fx_trace_entry_find_start(entry, queue, command->after);
    if (falx_device_has(queue->device, FALX_ASPECT_PER_EVENT_PROFILING))
        seen->stamps = entry->starts_at_previous_end ? FX_STAMPS_END : FX_STAMPS_BOTH;
    seen->own = entry;
    return FALX_OK;
}

static void after_command(falx_queue *queue, const fx_command *command, const fx_observation *seen,
                          bool is_accepted)
{
    fx_trace_entry *entry = seen->own;
    if (entry && is_accepted) {
        fx_trace_entry_set_signal(entry, queue, command->signal, seen->is_direct);
        add_arrival(entry);
    } else if (entry) {
        fx_trace_entry_free(entry);
    }
}

static const fx_observer observer = {keep_up, before_command, after_command};

/* Writes the commands of a native context as they stand. */
static void let_go(const fx_signal_pool *signals)
{
    fx_lock(&writing.lock);
    if (writing.is_open)
        write_round(FX_NO_WAIT, false, signals);
    fx_unlock(&writing.lock);
}

static falx_status stop(uint64_t deadline)
{
    assert(fx_holds(&writing.lock));
    atomic_store(&fx_queue_observer, NULL);
    atomic_store(&current_trace, 0);
    write_round(deadline, true, NULL);
    writing.is_open = false;
    return fx_trace_file_close(&writing.writer.file);
}

/* The writer may be stuck in a driver, and then the file stays as it last left it. */
static void stop_at_exit(void)
{
    uint64_t deadline = fx_deadline(FX_EXIT_GRACE_NS);
    while (!fx_try_lock(&writing.lock)) {
        if (fx_now() >= deadline)
            return;
        fx_sleep_until(fx_deadline(FX_MILLISECOND));
    }
    if (writing.is_open)
        stop(deadline);
    fx_unlock(&writing.lock);
}

static falx_status start(const char *path)
{
    assert(fx_holds(&writing.lock));
    if (writing.is_open)
        return FX_INVALID("a trace is already being written to '%s'; stop it first",
                          writing.writer.file.path);
    FX_TRY(fx_lifecycle_begin());
    FX_TRY(fx_workers_start());
    FX_TRY(fx_trace_file_open(&writing.writer.file, path));
    fx_before_drivers_end(stop_at_exit);
    fx_device_context_before_leaving(let_go);
    writing.is_open = true;
    atomic_store(&current_trace, ++writing.traces);
    atomic_store(&fx_queue_observer, &observer);
    return FALX_OK;
}

falx_status fx_trace_from_environment(void)
{
    const char *path = secure_getenv("FALX_TRACE");
    if (!path || !*path)
        return FALX_OK;
    fx_lock(&writing.lock);
    falx_status status = writing.has_read_environment || writing.is_open ? FALX_OK : start(path);
    writing.has_read_environment = status == FALX_OK;
    fx_unlock(&writing.lock);
    return status == FALX_OK ? FALX_OK : FX_FAIL(status, "FALX_TRACE: %s", falx_last_error());
}

falx_status falx_trace_start(const char *path)
{
    FX_ENTER();
    FX_REQUIRE(path);
    fx_lock(&writing.lock);
    falx_status status = start(path);
    fx_unlock(&writing.lock);
    return status;
}

falx_status falx_trace_stop(void)
{
    FX_ENTER();
    fx_lock(&writing.lock);
    falx_status status = writing.is_open
                             ? stop(fx_deadline(FX_TRACE_STOP_NS))
                             : FX_INVALID("no trace is being written; call falx_trace_start first");
    fx_unlock(&writing.lock);
    return status;
}
