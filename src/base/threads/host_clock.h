/* CLOCK_MONOTONIC, deadlines on it, and polling until one. */
#ifndef FX_HOST_CLOCK_H
#define FX_HOST_CLOCK_H

#include "base/support/common.h"
#include "base/support/tuning.h"

#include <time.h>

/* As deadlines: do not wait at all, and wait without a limit. */
#define FX_NO_WAIT UINT64_C(0)
#define FX_FOREVER UINT64_MAX

static inline uint64_t fx_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * FX_SECOND + (uint64_t)now.tv_nsec;
}

static inline struct timespec fx_timespec(uint64_t ns)
{
    return (struct timespec){.tv_sec = (time_t)(ns / FX_SECOND), .tv_nsec = (long)(ns % FX_SECOND)};
}

/* The least time between two readings that differ. */
uint64_t fx_measure_host_clock(void);

/* A long timeout stays short of FX_FOREVER, which tells a back end that it may run work itself. */
uint64_t fx_deadline(uint64_t timeout_ns);
void fx_sleep_until(uint64_t deadline);

typedef struct fx_backoff {
    uint64_t began, deadline;
} fx_backoff;

fx_backoff fx_backoff_begin(uint64_t deadline);
/* Pauses between two polls, longer as the wait grows. False once the deadline has passed. */
bool fx_backoff_pause(fx_backoff *backoff);

#endif
