/* Compares falx's stamps with what the driver says about the very same native events, which is why
 * this looks inside the library. Short intervals must stay exact after a long uptime. On a real
 * GPU, FALX_TEST_UPTIME_SECONDS sets how long it idles where the stand-in's clock is stepped. */
#include "backend/cuda/cuda_backend.h"
#include "core/context/event.h"
#include "owner.h"

#include <math.h>
#include <stdlib.h>

enum {
    SERIES = 60
};

typedef struct series {
    falx_event *events[SERIES];
    uint64_t before[SERIES], after[SERIES]; /* the host's clock around each tag */
} series;

static double worst_interval_ns, worst_share, worst_stamp_ns;

/* Pairs of tags around a kernel, with pauses of up to `longest_pause` between the pairs. */
static void record(series *into, uint64_t longest_pause, bool reads_at_once)
{
    static uint64_t seed = 5;
    int *out = DEVICE_ARRAY(int, 1);
    for (size_t i = 0; i < SERIES; i++) {
        into->events[i] = new_event(FALX_EVENT_PROFILING);
        if (i % 2 == 0)
            sleep_ns(longest_pause >> random_below(&seed, 12));
        else
            OK(falx_enqueue_kernel(the.queue, kernel("slow_store"), ITEMS(1),
                                   ARGS(PTR(out), INT(0), INT(1500)), NULL));
        into->before[i] = now_ns();
        OK(falx_enqueue_signal_event(the.queue, into->events[i]));
        OK(falx_event_wait(into->events[i]));
        into->after[i] = now_ns();
        if (reads_at_once)
            times_of(into->events[i]);
    }
}

static void check_interval(falx_event *from, falx_event *to)
{
    int64_t measured;
    float milliseconds;
    OK(falx_event_elapsed_ns(from, to, &measured));
    CU(cuEventElapsedTime, &milliseconds, from->signal->end->handle, to->signal->end->handle);
    double direct = 1e6 * milliseconds, error = fabs((double)measured - direct);
    if (direct >= (double)SECOND)
        return;
    if (direct < (double)MILLISECOND)
        worst_interval_ns = fmax(worst_interval_ns, error);
    worst_share = fmax(worst_share, error / (100 + 1e-4 * direct));
    ASSERT_ORDERED(error, 100 + 1e-4 * direct);
}

static void check(const series *recorded, bool is_on_host_clock)
{
    push_primary();
    for (size_t i = 0; i < SERIES; i++)
        for (size_t j = i + 1; j < SERIES; j++)
            check_interval(recorded->events[i], recorded->events[j]);
    pop_context();
    for (size_t i = 0; i < SERIES && is_on_host_clock; i++) {
        double stamp = (double)times_of(recorded->events[i]).end_ns;
        double outside =
            fmax((double)recorded->before[i] - stamp, stamp - (double)recorded->after[i]);
        worst_stamp_ns = fmax(worst_stamp_ns, outside);
        /* The stand-in's brackets are as slow as the loaded host that runs it. */
        ASSERT_ORDERED(outside, stand_in ? MILLISECOND : 20 * MICROSECOND);
    }
}

static void report(void)
{
    print_message(
        "worst: %.0f ns off in an interval under 1 ms, %.0f%% of the allowed error, a stamp "
        "%.0f ns outside the host's bracket\n",
        worst_interval_ns, 100 * worst_share, worst_stamp_ns);
}

TEST(intervals_hold_across_anchors_and_idle_gaps)
{
    static series dense, sparse;
    record(&dense, 100 * MILLISECOND, true);
    record(&sparse, 900 * MILLISECOND, false);
    check(&dense, true);
    check(&sparse, true);
    report();
}

static void grow_old(uint64_t stand_in_seconds)
{
    const char *seconds = getenv("FALX_TEST_UPTIME_SECONDS");
    if (stand_in)
        stand_in->step_clock(stand_in_seconds * SECOND);
    else
        sleep_ns((seconds ? strtoull(seconds, NULL, 10) : 2) * SECOND / 2);
}

TEST(neither_uptime_nor_a_late_reading_costs_precision)
{
    static series early, later, latest;
    record(&early, 20 * MILLISECOND, false);
    sleep_ns(300 * MILLISECOND);
    grow_old(3600);
    record(&later, 20 * MILLISECOND, false);
    sleep_ns(300 * MILLISECOND);
    grow_old((uint64_t)30 * 24 * 3600);
    record(&latest, 20 * MILLISECOND, true);
    check(&early, true);
    check(&later, true);
    check(&latest, true);
    report();
}

/* As when the process is stopped: the clock runs on before any anchor can be taken. */
TEST(stamps_far_from_every_anchor_keep_their_intervals)
{
    NEED_STAND_IN();
    static series stranded[3];
    const uint64_t beyond_uptime = now_ns() / SECOND + 3600;
    for (size_t i = 0; i < COUNT(stranded); i++) {
        grow_old(i + 1 < COUNT(stranded) ? 3600 : 4 * beyond_uptime);
        record(&stranded[i], 0, false);
    }
    /* The next anchor is the nearest, and counting back from it passes the host's start. */
    grow_old(beyond_uptime);
    for (size_t i = 0; i < COUNT(stranded); i++)
        check(&stranded[i], false);
}

TEST(a_long_commands_start_is_placed_while_it_runs)
{
    NEED_STAND_IN();
    falx_event *tag = new_event(FALX_EVENT_PROFILING), *work = new_event(FALX_EVENT_PROFILING);
    OK(falx_enqueue_signal_event(the.queue, tag));
    gate *closed = enqueue_device_gate(the.queue, SIGNAL(work));
    await_entry(closed);
    uint64_t entered = now_ns();
    sleep_ns(300 * MILLISECOND);
    grow_old((uint64_t)30 * 24 * 3600);
    /* By now the anchors from its start have all been used again. */
    sleep_ns(1200 * MILLISECOND);
    open_gate(closed);
    ASSERT_ORDERED(times_of(tag).end_ns, times_of(work).start_ns);
    ASSERT_ORDERED(times_of(work).start_ns, entered + MILLISECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(intervals_hold_across_anchors_and_idle_gaps),
        CASE(neither_uptime_nor_a_late_reading_costs_precision),
        CASE(stamps_far_from_every_anchor_keep_their_intervals),
        CASE(a_long_commands_start_is_placed_while_it_runs),
    };
    find_driver();
    return run_on_devices("cuda", tests, COUNT(tests));
}
