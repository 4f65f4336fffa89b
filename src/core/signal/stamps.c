#include "core/signal/stamps.h"

#include "base/threads/host_clock.h"

static falx_status stamp(fx_signal *signal, fx_marker *marker, _Atomic uint64_t *known)
{
    if (atomic_load(known) == 0 && signal->is_cut_off)
        return FX_INVALID("the signal has outlived its context");
    return fx_clock_stamp(&signal->pool->clock, marker, &signal->refs, known);
}

static falx_status read_floor(const fx_signal *signal, uint64_t *ns)
{
    fx_signal *earlier = signal->not_before;
    *ns = signal->not_before_ns;
    /* It has completed, unless it has failed, and then it has no time. */
    if (!earlier || fx_signal_wait(earlier, FX_NO_WAIT) != FALX_OK)
        return FALX_OK;
    FX_TRY(stamp(earlier, earlier->end, &earlier->end_ns));
    *ns = atomic_load(&earlier->end_ns);
    return FALX_OK;
}

falx_status fx_signal_try_read_times(fx_signal *signal, falx_times *times)
{
    assert(signal->timed && fx_signal_get_state(signal) >= FX_SIGNAL_DONE);
    uint64_t floor;
    FX_TRY(read_floor(signal, &floor));
    if (signal->has_start)
        FX_TRY(stamp(signal, signal->start, &signal->start_ns));
    FX_TRY(stamp(signal, signal->end, &signal->end_ns));
    uint64_t end = fx_max(atomic_load(&signal->end_ns), floor),
             start = atomic_load(&signal->start_ns);
    if (start == 0) {
        *times = (falx_times){end, end, end};
    } else {
        /* The submit time is the host's, so it gives way to the device's own stamps. */
        start = fx_min(fx_max(start, floor), end);
        *times = (falx_times){fx_min(signal->submit_ns, start), start, end};
    }
    return FALX_OK;
}

falx_status fx_signal_read_times(fx_signal *signal, falx_times *times)
{
    fx_backoff backoff = fx_backoff_begin(FX_FOREVER);
    falx_status status;
    while ((status = fx_signal_try_read_times(signal, times)) == FALX_ERROR_TIMEOUT)
        fx_backoff_pause(&backoff);
    return status;
}

falx_timing fx_signal_timing(const fx_signal *signal)
{
    fx_signal_pool *pool = signal->pool;
    if (signal->stream_id == 0 || !fx_clock_needs_anchors(&pool->clock))
        return (falx_timing){FALX_TIMING_HOST_CLOCK, fx_measure_host_clock()};
    falx_timing timing;
    if (pool->backend->marker_timing && pool->backend->marker_timing(signal->end, &timing))
        return timing;
    return (falx_timing){FALX_TIMING_EVENTS, fx_clock_round_trip(&pool->clock)};
}

static falx_status stamp_if_complete(fx_signal *signal, fx_marker *marker, _Atomic uint64_t *known)
{
    const fx_backend *backend = signal->pool->backend;
    /* CUDA's own query takes four times as long, and holds up the submitters meanwhile. */
    if (atomic_load(known) == 0 && fx_signal_get_state(signal) != FX_SIGNAL_DONE &&
        !backend->elapsed_polls)
        FX_TRY(backend->marker_sync(marker, FX_NO_WAIT));
    return stamp(signal, marker, known);
}

bool fx_signal_stamp_so_far(fx_signal *signal)
{
    fx_signal_state state = fx_signal_get_state(signal);
    if ((state != FX_SIGNAL_ISSUED && state != FX_SIGNAL_DONE) || signal->is_cut_off)
        return false;
    falx_status status =
        signal->has_start ? stamp_if_complete(signal, signal->start, &signal->start_ns) : FALX_OK;
    if (status == FALX_OK)
        status = stamp_if_complete(signal, signal->end, &signal->end_ns);
    return status == FALX_ERROR_TIMEOUT;
}

/* True if it has asked, and the stamps are still to come. */
static bool poll_stamps(fx_signal *signal)
{
    fx_clock *clock = &signal->pool->clock;
    unsigned state = fx_signal_get_state(signal);
    if (state != FX_SIGNAL_ISSUED || !fx_clock_try_lock(clock))
        return false;
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = fx_clock_place(clock, signal->end, &signal->refs, &signal->end_ns);
    if (status == FALX_OK && signal->has_start)
        status = fx_clock_place(clock, signal->start, &signal->refs, &signal->start_ns);
    if (status == FALX_OK)
        atomic_compare_exchange_strong(&signal->state, &state, FX_SIGNAL_DONE);
    fx_error_restore(&saved, FALX_OK);
    fx_unlock(&clock->lock);
    return status == FALX_ERROR_TIMEOUT;
}

void fx_signal_stamp_in_passing(fx_signal *signal)
{
    assert(signal->pool->backend->elapsed_polls);
    if (!fx_signal_try_retain(signal))
        return;
    poll_stamps(signal);
    fx_signal_release(signal);
}

void fx_signal_spin_for_stamps(fx_signal *signal)
{
    if (!signal->pool->backend->elapsed_polls || !poll_stamps(signal))
        return;
    for (uint64_t deadline = fx_deadline(FX_SPIN_NS); poll_stamps(signal) && fx_now() < deadline;)
        fx_cpu_relax();
}

typedef struct estimate {
    fx_signal *reference; /* retained */
    int64_t reference_ns; /* of its end */
} estimate;

static int64_t offset_of(const estimate *guess, fx_marker *marker, bool *is_known)
{
    const fx_signal *reference = guess->reference;
    double ns = 0;
    *is_known &= reference->pool->backend->marker_elapsed(reference->end, marker, &ns) == FALX_OK;
    return (int64_t)ns;
}

static void settle_stamp(_Atomic uint64_t *stamp, int64_t ns)
{
    atomic_compare_exchange_strong(stamp, &(uint64_t){0}, ns > 0 ? (uint64_t)ns : 1);
}

/* The first pass finds the reference's time, and the second places the signals by it. */
static void estimate_one(estimate *guess, fx_signal *signal, bool places)
{
    if (!guess->reference)
        guess->reference = fx_signal_retain(signal);
    bool is_known = true;
    int64_t end = offset_of(guess, signal->end, &is_known);
    int64_t start = signal->has_start ? offset_of(guess, signal->start, &is_known) : end;
    if (is_known && !places && (int64_t)signal->submit_ns - start > guess->reference_ns)
        guess->reference_ns = (int64_t)signal->submit_ns - start;
    if (is_known && places && signal->has_start)
        settle_stamp(&signal->start_ns, guess->reference_ns + start);
    if (is_known && places)
        settle_stamp(&signal->end_ns, guess->reference_ns + end);
}

void fx_signal_pool_estimate_stamps(fx_signal_pool *pool, bool may_be_read)
{
    assert(fx_holds(&pool->visit_lock) && fx_clock_needs_anchors(&pool->clock));
    estimate guess = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (fx_signal *signal = atomic_load(&pool->made[true]); signal;
             signal = signal->next_made) {
            if (!fx_signal_try_retain(signal))
                continue;
            if (fx_signal_get_state(signal) == FX_SIGNAL_DONE &&
                atomic_load(&signal->end_ns) == 0 && signal->traced.trace != 0 &&
                !signal->is_cut_off && !(may_be_read && signal->shows_times))
                estimate_one(&guess, signal, pass == 1);
            fx_signal_release(signal);
        }
    }
    fx_signal_release(guess.reference);
}

void fx_stamp_order_add_marker(fx_stamp_order *order, fx_signal *signal)
{
    if (!fx_clock_needs_anchors(&signal->pool->clock))
        return;
    signal->not_before_ns = order->task_end_ns;
    fx_signal_release(order->newest_on_device);
    order->newest_on_device = fx_signal_retain(signal);
}

void fx_stamp_order_add_task(fx_stamp_order *order, fx_signal *signal)
{
    if (order->newest_on_device)
        signal->not_before = fx_signal_retain(order->newest_on_device);
    order->task_end_ns = atomic_load(&signal->end_ns);
}
