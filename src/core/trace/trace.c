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
    bool writer_runs;
    fx_job writer;
    /* Of all entries that are not written yet. The first changes under the lock. */
    atomic_size_t kept, next_round_at;
    atomic_bool is_full; /* commands are left out, and counted */
    atomic_size_t left_out;
} arrivals = {.entries.end = &arrivals.entries.first, .writer = {write_periodically, FX_JOB_WAIT}};

static struct {
    fx_mutex lock; /* guards the rest, and where tracks and signals were drawn */
    fx_trace_writer writer;
    unsigned traces;
    bool is_open;
    atomic_bool has_read_environment;
} writing = {.lock = FX_MUTEX(TRACE), .writer.unfinished.end = &writing.writer.unfinished.first};

static void add_arrival(fx_trace_entry *entry)
{
    fx_spin_lock(&arrivals.lock);
    bool is_current = entry->trace == atomic_load(&current_trace);
    bool wakes = is_current && !arrivals.writer_runs;
    if (is_current) {
        *arrivals.entries.end = entry;
        arrivals.entries.end = &entry->next;
        atomic_store_explicit(&arrivals.kept, atomic_load(&arrivals.kept) + 1,
                              memory_order_relaxed);
        arrivals.writer_runs = true;
    }
    fx_spin_unlock(&arrivals.lock);
    if (wakes)
        fx_workers_post_in(&arrivals.writer, FX_TRACE_PERIOD_NS);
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
    fx_spin_unlock(&arrivals.lock);
}

static bool has_room(void)
{
    return atomic_load(&arrivals.kept) <= FX_TRACE_MAX_ENTRIES - FX_TRACE_BATCH;
}

/* True if it wrote something. */
static bool write_round(bool is_last_chance)
{
    assert(fx_holds(&writing.lock));
    fx_message saved;
    fx_error_save(&saved);
    take_arrivals();
    size_t written = fx_trace_write_round(&writing.writer, is_last_chance);
    fx_spin_lock(&arrivals.lock);
    size_t left = atomic_fetch_sub(&arrivals.kept, written) - written;
    fx_spin_unlock(&arrivals.lock);
    /* So that a long backlog is not walked for each few commands. */
    atomic_store(&arrivals.next_round_at, fx_min(2 * left + FX_TRACE_BATCH, FX_TRACE_MAX_ENTRIES));
    if (has_room())
        atomic_store(&arrivals.is_full, false);
    if (writing.is_open)
        fx_trace_file_flush(&writing.writer.file, left + atomic_load(&arrivals.left_out));
    fx_error_restore(&saved, FALX_OK);
    return written > 0;
}

static void write_periodically(fx_job *job)
{
    fx_lock(&writing.lock);
    write_round(false);
    fx_spin_lock(&arrivals.lock);
    bool goes_on = arrivals.writer_runs = atomic_load(&arrivals.kept) > 0;
    fx_spin_unlock(&arrivals.lock);
    fx_unlock(&writing.lock);
    if (goes_on)
        fx_workers_post_in(job, FX_TRACE_PERIOD_NS);
}

/* A submitter that outruns the writer does its work, and one that outruns the device is slowed
 * down. A device that stands still may be waiting for the submitter, so then commands are left out.
 */
static void keep_up(void)
{
    if (atomic_load(&arrivals.kept) < atomic_load(&arrivals.next_round_at) ||
        atomic_load(&arrivals.is_full))
        return;
    fx_lock(&writing.lock);
    write_round(false);
    uint64_t give_up = fx_deadline(FX_TRACE_STALL_NS);
    while (!has_room() && !atomic_load(&arrivals.is_full)) {
        fx_sleep_until(fx_deadline(FX_MILLISECOND));
        if (write_round(false))
            give_up = fx_deadline(FX_TRACE_STALL_NS);
        else if (fx_now() >= give_up)
            atomic_store(&arrivals.is_full, true);
    }
    fx_unlock(&writing.lock);
}

static falx_status before_command(falx_queue *queue, const fx_command *command,
                                  const falx_order *order, fx_observation *seen)
{
    unsigned trace = atomic_load(&current_trace);
    if (trace == 0)
        return FALX_OK;
    if (atomic_load(&arrivals.is_full) && atomic_load(&arrivals.kept) >= FX_TRACE_MAX_ENTRIES) {
        seen->own = &arrivals.left_out;
        return FALX_OK;
    }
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
    if (seen->own == &arrivals.left_out) {
        atomic_fetch_add(&arrivals.left_out, is_accepted);
        return;
    }
    fx_trace_entry *entry = seen->own;
    if (entry && is_accepted) {
        fx_trace_entry_set_signal(entry, queue, command->signal, seen->is_direct);
        add_arrival(entry);
    } else if (entry) {
        fx_trace_entry_free(entry);
    }
}

static const fx_observer observer = {keep_up, before_command, after_command};

static falx_status stop(uint64_t deadline)
{
    assert(fx_holds(&writing.lock));
    atomic_store(&fx_queue_observer, NULL);
    atomic_store(&current_trace, 0);
    fx_backoff backoff = fx_backoff_begin(deadline);
    do
        write_round(false);
    while (atomic_load(&arrivals.kept) > 0 && fx_backoff_pause(&backoff));
    write_round(true);
    writing.is_open = false;
    return fx_trace_file_close(&writing.writer.file, atomic_load(&arrivals.left_out));
}

/* The writer may be stuck in a driver, and then the file stays as it last left it: unfinished. */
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
    atomic_store(&arrivals.left_out, 0);
    atomic_store(&arrivals.next_round_at, FX_TRACE_BATCH);
    writing.is_open = true;
    atomic_store(&current_trace, ++writing.traces);
    atomic_store(&fx_queue_observer, &observer);
    return FALX_OK;
}

falx_status fx_trace_from_environment(void)
{
    const char *path = secure_getenv("FALX_TRACE");
    if (!path || !*path || atomic_load(&writing.has_read_environment))
        return FALX_OK;
    fx_lock(&writing.lock);
    falx_status status =
        atomic_load(&writing.has_read_environment) || writing.is_open ? FALX_OK : start(path);
    atomic_store(&writing.has_read_environment, status == FALX_OK);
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
