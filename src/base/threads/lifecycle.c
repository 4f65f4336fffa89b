#include "base/threads/lifecycle.h"

#include "base/support/library.h"
#include "base/threads/host_clock.h"
#include "base/threads/thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

bool fx_forked;

static atomic_bool exiting;
static atomic_uint threads_in_drivers;
static _Atomic(void (*)(void)) last_act;

static void note_fork(void)
{
    fx_forked = true;
}

falx_status fx_lifecycle_begin(void)
{
    static atomic_bool begun;
    if (atomic_load(&begun))
        return FALX_OK;
    /* Threads that race here register the handler twice, which does no harm. */
    if (pthread_atfork(NULL, NULL, note_fork) != 0)
        return FX_NO_MEMORY("a fork handler");
    fx_pin_library();
    atomic_store(&begun, true);
    return FALX_OK;
}

static void run_last_act(void)
{
    void (*act)(void) = atomic_exchange(&last_act, NULL);
    if (act && !fx_forked && !atomic_load(&exiting))
        act();
}

static void lock_threads_out(void)
{
    if (fx_forked)
        return;
    run_last_act();
    atomic_store(&exiting, true);
    fx_backoff backoff = fx_backoff_begin(fx_deadline(FX_EXIT_GRACE_NS));
    while (atomic_load(&threads_in_drivers) != 0 && fx_backoff_pause(&backoff))
        continue;
}

void fx_guard_driver_at_exit(void)
{
    atexit(lock_threads_out);
}

void fx_before_drivers_end(void (*act)(void))
{
    if (!atomic_exchange(&last_act, act))
        atexit(run_last_act);
}

falx_status fx_driver_enter(void)
{
    if (!fx_on_library_thread)
        return FALX_OK;
    atomic_fetch_add(&threads_in_drivers, 1);
    if (!atomic_load(&exiting))
        return FALX_OK;
    fx_driver_leave();
    return FX_FAIL(FALX_ERROR_DEVICE_LOST, "the process is exiting, so pending work is abandoned");
}

void fx_driver_leave(void)
{
    if (fx_on_library_thread)
        atomic_fetch_sub(&threads_in_drivers, 1);
}

bool fx_exiting(void)
{
    return atomic_load(&exiting);
}
