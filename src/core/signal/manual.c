#include "core/signal/manual.h"

#include "core/signal/watch.h"

static falx_status make_no_marker(fx_native_context *context, bool timed, fx_marker **marker)
{
    (void)context, (void)timed;
    *marker = NULL;
    return FALX_OK;
}

/* These signals are never ISSUED, so nothing else is asked of it. */
static const fx_backend no_backend = {.marker_create = make_no_marker};
static fx_signal_pool pool = {&no_backend, .visit_lock = FX_MUTEX(VISIT)};

falx_status fx_signal_create_manual(fx_signal **signal)
{
    fx_spare_signals spares = {0};
    FX_TRY(fx_signal_acquire(&pool, &spares, FX_STAMPS_NONE, signal));
    (*signal)->shows_times = false;
    return FALX_OK;
}

void fx_signal_end_manual(fx_signal *signal, falx_status outcome)
{
    fx_failure_keep(&signal->failure, outcome);
    fx_watch_publish(signal, outcome == FALX_OK ? FX_SIGNAL_DONE : FX_SIGNAL_FAILED);
    fx_signal_release(signal);
}
