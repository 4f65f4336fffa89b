#include "stand_in.h"

#include "base/threads/host_clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;
stand_in_counts counts;
bool is_lost;
long planted_faults;

static bool shut_down;
static long failing_call;
static uint64_t started_ns, stepped_ns;
static double drift;
static fx_arena objects;

void violation(const char *function, const char *rule)
{
    fprintf(stderr, "stand-in driver: %s needs: %s\n", function, rule);
    abort();
}

void release_driver(const bool *held)
{
    if (*held)
        pthread_mutex_unlock(&driver_lock);
}

static void shut_down_at_exit(void)
{
    LOCK();
    shut_down = true;
}

void start_driver(void)
{
    if (started_ns != 0)
        return;
    drift = 1e-6 * (double)setting("STAND_IN_DRIFT_PPM", 12);
    planted_faults = setting("STAND_IN_FAULTS", 0);
    started_ns = fx_now();
    atexit(shut_down_at_exit);
}

bool has_shut_down(void)
{
    return shut_down;
}

bool admit_call(void)
{
    REQUIRE(started_ns != 0);
    if (shut_down) {
        /* A real driver may crash under a thread that is still in it. */
        char name[16] = "";
        pthread_getname_np(pthread_self(), name, sizeof name);
        REQUIRE(strcmp(name, "falx-worker") != 0);
    }
    return !shut_down && ++counts.calls != failing_call;
}

void *new_object(size_t size)
{
    void *object = fx_arena_array(&objects, 1, size);
    REQUIRE(object);
    return object;
}

long setting(const char *variable, long otherwise)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : otherwise;
}

uint64_t device_time(void)
{
    double running = (double)(fx_now() - started_ns);
    return (UINT64_C(777) * FX_SECOND + stepped_ns + (uint64_t)(running * (1 + drift))) / 32 * 32;
}

static stand_in_counts count(void)
{
    LOCK();
    return counts;
}

static void step_clock(uint64_t ns)
{
    LOCK();
    stepped_ns += ns;
}

static void fail_call(long number)
{
    LOCK();
    failing_call = number;
}

static uint64_t read_clock(void)
{
    LOCK();
    return device_time();
}

EXPORTED const stand_in_control stand_in_controls = {count, step_clock, fail_call, read_clock,
                                                     occupy};
