/* Starts and stops traces, and finds the commands that can be written. */
#include "core/trace.h"

#include "base/threads/host_clock.h"

#include <stdlib.h>

atomic_uint fx_tracing;

typedef struct record_list {
    fx_trace_record *first, **end;
} record_list;

static void write_periodically(fx_job *job);

/* Submitters hold this lock for a moment, inside their queue's. */
static struct {
    fx_spinlock lock;
    record_list records;
    atomic_size_t count, patience;
    bool writer_runs;
    fx_job writer;
} arrivals = {.records.end = &arrivals.records.first, .writer.run = write_periodically};

static struct {
    pthread_mutex_t lock;
    record_list unfinished;
    uint64_t round;
    unsigned traces;
    bool is_open, has_read_environment;
    fx_trace_file file;
} writing = {.lock = PTHREAD_MUTEX_INITIALIZER, .unfinished.end = &writing.unfinished.first};

void fx_trace_add(fx_trace_record *record, fx_point *point)
{
    record->point = point;
    fx_spin_lock(&arrivals.lock);
    bool is_current = record->trace == atomic_load(&fx_tracing);
    bool wakes = is_current && !arrivals.writer_runs;
    if (is_current) {
        *arrivals.records.end = record;
        arrivals.records.end = &record->next;
        atomic_fetch_add_explicit(&arrivals.count, 1, memory_order_relaxed);
        arrivals.writer_runs = true;
    }
    fx_spin_unlock(&arrivals.lock);
    if (wakes)
        fx_workers_post(&arrivals.writer);
    if (!is_current)
        fx_trace_record_free(record);
}

static void take_arrivals(void)
{
    fx_spin_lock(&arrivals.lock);
    if (arrivals.records.first) {
        *writing.unfinished.end = arrivals.records.first;
        writing.unfinished.end = arrivals.records.end;
    }
    arrivals.records = (record_list){NULL, &arrivals.records.first};
    atomic_store_explicit(&arrivals.count, 0, memory_order_relaxed);
    fx_spin_unlock(&arrivals.lock);
}

/* An arrow needs to know where its source was drawn. */
static bool must_wait_for_others(const fx_trace_record *record)
{
    for (size_t i = 0; i < record->sources.count; i++)
        if (record->sources.points[i]->trace_row == 0)
            return true;
    return record->track->stalled_round == writing.round;
}

/* Asking CUDA about a marker takes over a microsecond, and holds up the submitters. So this asks
 * about one further along the stream, and if that has completed, so have those on the way. */
static void look_ahead(fx_trace_record *record)
{
    fx_point *farthest = record->point;
    if (fx_point_get_state(farthest) != FX_POINT_ISSUED ||
        record->track->busy_round == writing.round)
        return;
    fx_trace_record *end = record;
    for (size_t i = 0; end && i < FX_TRACE_LOOK_AHEAD; i++, end = end->next)
        if (fx_point_get_state(end->point) == FX_POINT_ISSUED && end->point->lane == farthest->lane)
            farthest = end->point;
    if (fx_point_wait(farthest, FX_NO_WAIT) != FALX_OK) {
        record->track->busy_round = writing.round;
        return;
    }
    for (; record != end; record = record->next)
        fx_point_infer_done(record->point, farthest);
}

/* UINT64_MAX if that is unknown. */
static uint64_t end_of_predecessors(const fx_trace_record *record)
{
    uint64_t end_ns = record->track->previous_end_ns ? record->track->previous_end_ns : UINT64_MAX;
    for (size_t i = 0; i < record->sources.count; i++)
        end_ns = fx_max(end_ns, atomic_load(&record->sources.points[i]->end_ns));
    return end_ns;
}

/* Waits until `deadline` for the command. One that is not complete by then is left for later,
 * unless this is its last chance. */
static bool write_record(fx_trace_record *record, uint64_t deadline, bool is_last_chance)
{
    fx_point *point = record->point;
    if (!is_last_chance && must_wait_for_others(record))
        return false;
    look_ahead(record);
    falx_status status = fx_point_wait(point, deadline);
    if (status == FALX_ERROR_TIMEOUT && !is_last_chance)
        return false;
    const char *problem = status == FALX_OK              ? NULL
                          : status == FALX_ERROR_TIMEOUT ? "unfinished"
                                                         : falx_last_error();
    /* A host task that failed has run. */
    bool has_times = point->timed && (status == FALX_OK || status == FALX_ERROR_HOST_TASK);
    falx_times times;
    if (has_times && fx_timeline_read(point, &times) != FALX_OK)
        has_times = false;
    if (has_times && !point->has_start && record->starts_at_previous_end)
        times.start_ns = fx_min(end_of_predecessors(record), times.end_ns);
    record->track->previous_end_ns = has_times ? times.end_ns : 0;
    if (!has_times && !problem)
        problem = "the device gave no timestamps";
    fx_trace_file_add(&writing.file, record, has_times ? &times : NULL, problem);
    return true;
}

/* With the lock held. `closing` is the port whose commands get their last chance. */
static void write_round(uint64_t deadline, bool closes_all, const fx_port *closing)
{
    fx_message saved;
    fx_error_save(&saved);
    take_arrivals();
    writing.round++;
    size_t left = 0;
    fx_trace_record **link = &writing.unfinished.first;
    for (fx_trace_record *record; (record = *link);) {
        if (write_record(record, deadline, closes_all || record->point->port == closing)) {
            *link = record->next;
            fx_trace_record_free(record);
            continue;
        }
        if (record->track->in_order)
            record->track->stalled_round = writing.round;
        link = &record->next;
        left++;
    }
    writing.unfinished.end = link;
    /* So that a long backlog is not walked for each few commands. */
    atomic_store_explicit(&arrivals.patience, left, memory_order_relaxed);
    if (writing.is_open)
        fx_trace_file_flush(&writing.file);
    fx_error_restore(&saved, FALX_OK);
}

static void write_periodically(fx_job *job)
{
    (void)job;
    for (bool goes_on = true; goes_on;) {
        fx_sleep_until(fx_deadline(FX_TRACE_PERIOD_NS));
        pthread_mutex_lock(&writing.lock);
        write_round(FX_NO_WAIT, false, NULL);
        fx_spin_lock(&arrivals.lock);
        goes_on = arrivals.writer_runs = writing.unfinished.first || arrivals.records.first;
        fx_spin_unlock(&arrivals.lock);
        pthread_mutex_unlock(&writing.lock);
    }
}

void fx_trace_keep_up(void)
{
    if (atomic_load_explicit(&arrivals.count, memory_order_relaxed) <
        FX_TRACE_BATCH + atomic_load_explicit(&arrivals.patience, memory_order_relaxed))
        return;
    pthread_mutex_lock(&writing.lock);
    write_round(FX_NO_WAIT, false, NULL);
    pthread_mutex_unlock(&writing.lock);
}

void fx_trace_leave(const fx_port *port)
{
    pthread_mutex_lock(&writing.lock);
    if (writing.is_open)
        write_round(FX_NO_WAIT, false, port);
    pthread_mutex_unlock(&writing.lock);
}

/* With the lock held. */
static falx_status stop(uint64_t deadline)
{
    atomic_store(&fx_tracing, 0);
    write_round(deadline, true, NULL);
    writing.is_open = false;
    return fx_trace_file_close(&writing.file);
}

/* The writer may be stuck in a driver, and then the file stays as it last left it. */
static void stop_at_exit(void)
{
    uint64_t deadline = fx_deadline(FX_EXIT_GRACE_NS);
    while (pthread_mutex_trylock(&writing.lock) != 0) {
        if (fx_now() >= deadline)
            return;
        fx_sleep_until(fx_deadline(FX_MILLISECOND));
    }
    if (writing.is_open)
        stop(deadline);
    pthread_mutex_unlock(&writing.lock);
}

/* With the lock held. */
static falx_status start(const char *path)
{
    if (writing.is_open)
        return FX_INVALID("a trace is already being written to '%s'; stop it first",
                          writing.file.path);
    FX_TRY(fx_lifecycle_begin());
    FX_TRY(fx_workers_start());
    FX_TRY(fx_trace_file_open(&writing.file, path));
    fx_before_drivers_end(stop_at_exit);
    writing.is_open = true;
    atomic_store(&fx_tracing, ++writing.traces);
    return FALX_OK;
}

falx_status fx_trace_from_environment(void)
{
    const char *path = secure_getenv("FALX_TRACE");
    if (!path || !*path)
        return FALX_OK;
    pthread_mutex_lock(&writing.lock);
    falx_status status = writing.has_read_environment || writing.is_open ? FALX_OK : start(path);
    writing.has_read_environment = status == FALX_OK;
    pthread_mutex_unlock(&writing.lock);
    return status == FALX_OK ? FALX_OK : FX_FAIL(status, "FALX_TRACE: %s", falx_last_error());
}

falx_status falx_trace_start(const char *path)
{
    FX_ENTER();
    FX_REQUIRE(path);
    pthread_mutex_lock(&writing.lock);
    falx_status status = start(path);
    pthread_mutex_unlock(&writing.lock);
    return status;
}

falx_status falx_trace_stop(void)
{
    FX_ENTER();
    pthread_mutex_lock(&writing.lock);
    falx_status status = writing.is_open
                             ? stop(fx_deadline(FX_TRACE_STOP_NS))
                             : FX_INVALID("no trace is being written; call falx_trace_start first");
    pthread_mutex_unlock(&writing.lock);
    return status;
}
