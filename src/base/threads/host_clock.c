#include "base/threads/host_clock.h"

#include "base/threads/sync.h"

#include <errno.h>
#include <sched.h>

uint64_t fx_measure_host_clock(void)
{
    uint64_t least = UINT64_MAX, before = fx_now();
    for (int steps = 0; steps < 4;) {
        uint64_t now = fx_now();
        steps += now != before;
        least = now != before ? fx_min(least, now - before) : least;
        before = now;
    }
    return least;
}

uint64_t fx_deadline(uint64_t timeout_ns)
{
    uint64_t now = fx_now();
    return timeout_ns < FX_FOREVER - now ? now + timeout_ns : FX_FOREVER - 1;
}

void fx_sleep_until(uint64_t deadline)
{
    struct timespec until = fx_timespec(deadline);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

fx_backoff fx_backoff_begin(uint64_t deadline)
{
    return (fx_backoff){.deadline = deadline};
}

bool fx_backoff_pause(fx_backoff *backoff)
{
    if (backoff->deadline == FX_NO_WAIT)
        return false;
    uint64_t now = fx_now();
    if (now >= backoff->deadline)
        return false;
    if (backoff->began == 0)
        backoff->began = now;

    uint64_t waited = now - backoff->began;
    if (waited < FX_SPIN_NS) {
        fx_cpu_relax();
    } else if (waited < FX_POLL_SPIN_NS) {
        sched_yield();
    } else {
        uint64_t sleep = fx_min(waited / FX_POLL_SLEEP_FRACTION, FX_POLL_MAX_SLEEP_NS);
        fx_sleep_until(fx_min(now + sleep, backoff->deadline));
    }
    return true;
}
