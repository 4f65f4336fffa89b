/* Intervals stay right when the counter wraps, inside one or while idle. On the stand-in: 32 bits,
 * with a tick of 83.33 ns. */
#include "fixture.h"

#include <math.h>

#define WRAP_NS (UINT64_C(1000) * (UINT64_C(1) << 32) / 12)

/* Gives the end's stamp. The stand-in's clock, read around each tag, bounds the true interval. */
static uint64_t check_span(bool reads_late)
{
    falx_event *tags[2];
    uint64_t before[2], after[2];
    for (size_t i = 0; i < 2; i++) {
        tags[i] = new_event(FALX_EVENT_PROFILING);
        sleep_ns(i * 40 * MILLISECOND);
        before[i] = the.stand_in->read_clock();
        OK(falx_enqueue_signal_event(the.queue, tags[i]));
        OK(falx_event_wait(tags[i]));
        after[i] = the.stand_in->read_clock();
    }
    if (reads_late) {
        sleep_ns(600 * MILLISECOND);
        the.stand_in->step_clock(2 * WRAP_NS + WRAP_NS / 3);
    }
    int64_t elapsed;
    OK(falx_event_elapsed_ns(tags[0], tags[1], &elapsed));
    /* A tick taken as 83 ns would be 160 µs short. */
    ASSERT_ORDERED((double)(before[1] - after[0]) * (1 - 1e-4) - 100, elapsed);
    ASSERT_ORDERED(elapsed, (double)(after[1] - before[0]) * (1 + 1e-4) + 100);
    return times_of(tags[1]).end_ns;
}

/* Only the device's clock can be stepped, so the host's cannot tell falx how far it went. Apart
 * from whole wraps, each step is therefore well under half a wrap, and is followed by a span. */
static void idle_until_just_before_a_wrap(uint64_t whole_wraps)
{
    uint64_t left = WRAP_NS - (the.stand_in->read_clock() + 20 * MILLISECOND) % WRAP_NS;
    for (int third = 0; third < 2; third++) {
        the.stand_in->step_clock(left / 3);
        check_span(false);
    }
    left = WRAP_NS - (the.stand_in->read_clock() + 20 * MILLISECOND) % WRAP_NS;
    the.stand_in->step_clock(left + whole_wraps * WRAP_NS);
}

TEST(a_span_is_right_however_the_counter_wraps)
{
    assert_true(fabs(the.info->timer_resolution_ns - 1000.0 / 12) < 1e-9);
    the.stand_in->step_clock(WRAP_NS - the.stand_in->read_clock() % WRAP_NS);
    uint64_t latest = check_span(false);
    for (uint64_t round = 0; round < 6; round++) {
        idle_until_just_before_a_wrap(round / 2 * 3);
        uint64_t stamp = check_span(round % 2);
        ASSERT_ORDERED(latest, stamp);
        ASSERT_ORDERED(stamp, now_ns() + SECOND);
        latest = stamp;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(a_span_is_right_however_the_counter_wraps)};
    return run_on_devices("level_zero", tests, COUNT(tests));
}
