#include "core/signal/stamps.h"

#include "base/threads/host_clock.h"

static falx_status stamp(fx_signal *signal, fx_marker *marker, _Atomic uint64_t *known)
{
    return fx_clock_stamp(&signal->pool->clock, marker, &signal->refs, known);
}

falx_status fx_signal_read_times(fx_signal *signal, falx_times *times)
{
    assert(signal->timed && fx_signal_get_state(signal) >= FX_SIGNAL_DONE);
    if (signal->has_start)
        FX_TRY(stamp(signal, signal->start, &signal->start_ns));
    FX_TRY(stamp(signal, signal->end, &signal->end_ns));
    uint64_t end = atomic_load(&signal->end_ns), start = atomic_load(&signal->start_ns);
    if (start == 0) {
        *times = (falx_times){end, end, end};
    } else {
        /* The submit time is the host's, so it gives way to the device's own stamps. */
        start = fx_min(start, end);
        *times = (falx_times){fx_min(signal->submit_ns, start), start, end};
    }
    return FALX_OK;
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
    if (state != FX_SIGNAL_ISSUED && state != FX_SIGNAL_DONE)
        return false;
    falx_status status =
        signal->has_start ? stamp_if_complete(signal, signal->start, &signal->start_ns) : FALX_OK;
    if (status == FALX_OK)
        status = stamp_if_complete(signal, signal->end, &signal->end_ns);
    return status == FALX_ERROR_TIMEOUT;
}

void fx_signal_stamp_in_passing(fx_signal *signal)
{
    assert(signal->pool->backend->elapsed_polls);
    if (!fx_signal_try_retain(signal))
        return;
    fx_clock *clock = &signal->pool->clock;
    unsigned state = fx_signal_get_state(signal);
    if (state == FX_SIGNAL_ISSUED && fx_clock_try_lock(clock)) {
        fx_refs *owner = &signal->refs;
        fx_message saved;
        fx_error_save(&saved);
        if (fx_clock_place(clock, signal->end, owner, &signal->end_ns) == FALX_OK &&
            (!signal->has_start ||
             fx_clock_place(clock, signal->start, owner, &signal->start_ns) == FALX_OK))
            atomic_compare_exchange_strong(&signal->state, &state, FX_SIGNAL_DONE);
        fx_error_restore(&saved, FALX_OK);
        fx_unlock(&clock->lock);
    }
    fx_signal_release(signal);
}
