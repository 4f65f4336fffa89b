/* Checks the order that events give, and their timestamps. A busy host makes none of them fail. */
#include "check/parts.h"

#include "common/text.h"
#include "common/times.h"

#include <math.h>
#include <time.h>

enum {
    REUSES = 12,
    TIMINGS = 5,
    CLOCK_ATTEMPTS = 3
};

static const verdict no_profiling = {CHECK_SKIP, "the device has no per-event profiling"};

static const char *time_text(double ns)
{
    return cli_time_text(ns, ns, 0);
}

static falx_status clear_first_value(const subject *of)
{
    return falx_enqueue_fill(of->queues[0], of->values, &(uint32_t){0}, sizeof(uint32_t), 1, NULL);
}

/* One queue changes a value slowly, and the other notes it after each change. */
verdict check_reuse(subject *of)
{
    falx_queue *changer = of->queues[0], *noter = of->queues[1];
    uint32_t rounds = 2 * of->rounds_in_a_millisecond, expected = 0;
    uint32_t *noted = cli_allocate(REUSES, sizeof *noted);
    falx_event_state state;
    MUST(falx_event_create(falx_queue_context(changer), 0, &of->plain));
    MUST(falx_event_get_state(of->plain, &state));
    if (state != FALX_EVENT_COMPLETE)
        return FAIL("a new event is not complete");
    MUST(clear_first_value(of));
    for (size_t i = 0; i < REUSES; i++) {
        MUST(check_enqueue_stir(of, 1, rounds, NULL));
        MUST(falx_enqueue_signal_event(changer, of->plain));
        MUST(falx_enqueue_wait_event(noter, of->plain));
        MUST(falx_enqueue_copy(noter, of->values + 1 + i, of->values, sizeof *noted, NULL));
        MUST(falx_enqueue_signal_event(noter, of->plain));
        MUST(falx_enqueue_wait_event(changer, of->plain));
    }
    MUST(falx_event_wait(of->plain));
    MUST(falx_enqueue_copy(noter, noted, of->values + 1, REUSES * sizeof *noted, NULL));
    MUST(falx_queue_wait(noter));
    for (size_t i = 0; i < REUSES; i++)
        if (noted[i] != (expected = check_stirred(expected, rounds)))
            return FAIL("in round %zu, a queue did not wait for the event's signal", i + 1);
    return PASS("one event ordered two queues %d times", 2 * REUSES);
}

static int add_one(void *value, falx_status before)
{
    (void)before;
    ++*(uint32_t *)value;
    return 0;
}

/* A value goes from a kernel to a host task on the other queue, and back. */
verdict check_host_task(subject *of)
{
    uint32_t rounds = 2 * of->rounds_in_a_millisecond, *value = cli_allocate(1, sizeof *value);
    falx_order after = {.after = &of->plain, .after_count = 1, .signal = of->plain};
    MUST(clear_first_value(of));
    MUST(check_enqueue_stir(of, 1, rounds, NULL));
    MUST(falx_enqueue_copy(of->queues[0], value, of->values, sizeof *value, &after));
    MUST(falx_enqueue_host_task(of->queues[1], add_one, value, &after));
    MUST(falx_enqueue_copy(of->queues[0], of->values, value, sizeof *value, &after));
    MUST(check_enqueue_stir(of, 1, 1, NULL));
    MUST(falx_enqueue_copy(of->queues[0], value, of->values, sizeof *value, NULL));
    MUST(falx_queue_wait(of->queues[0]));
    return *value == check_stirred(check_stirred(0, rounds) + 1, 1)
               ? PASS("it ran between two kernels")
               : FAIL("it did not run between the kernels that events tied it to");
}

/* Two tags around a long kernel must span most of the host's wait, and no more than all of it. */
verdict check_profiling(subject *of)
{
    if (!falx_device_has(of->device, FALX_ASPECT_PER_EVENT_PROFILING))
        return no_profiling;
    falx_queue *queue = of->queues[0];
    for (size_t i = 0; i < CLI_COUNT(of->tags); i++)
        MUST(falx_event_create(falx_queue_context(queue), FALX_EVENT_PROFILING, &of->tags[i]));
    const char *seen[2] = {NULL};
    size_t plausible = 0;
    for (size_t i = 0; i < TIMINGS; i++) {
        int64_t ns;
        double began = cli_now_ns();
        MUST(falx_enqueue_signal_event(queue, of->tags[0]));
        MUST(check_enqueue_stir(of, 1, 40 * of->rounds_in_a_millisecond, NULL));
        MUST(falx_enqueue_signal_event(queue, of->tags[1]));
        MUST(falx_queue_wait(queue));
        double host_ns = cli_now_ns() - began;
        MUST(falx_event_elapsed_ns(of->tags[0], of->tags[1], &ns));
        bool is_plausible = (double)ns > 0.5 * host_ns && (double)ns < 1.01 * host_ns;
        plausible += is_plausible;
        seen[is_plausible] = cli_format("a kernel took %s between two tags, and %s on the host",
                                        time_text((double)ns), time_text(host_ns));
    }
    return 2 * plausible > TIMINGS ? PASS("%s", seen[true]) : FAIL("%s", seen[false]);
}

/* A stamp, and the host's times just before its signal and just after the wait for it. */
typedef struct bracket {
    double before_ns, stamp_ns, after_ns;
} bracket;

static verdict take_bracket(const subject *of, bracket *narrowest)
{
    for (int attempt = 0; attempt < 8; attempt++) {
        falx_times times;
        double before = cli_now_ns();
        MUST(falx_enqueue_signal_event(of->queues[0], of->tags[0]));
        MUST(falx_event_wait(of->tags[0]));
        double after = cli_now_ns();
        MUST(falx_event_get_times(of->tags[0], &times));
        if (attempt == 0 || after - before < narrowest->after_ns - narrowest->before_ns)
            *narrowest = (bracket){before, (double)times.end_ns, after};
    }
    return (verdict){CHECK_PASS};
}

static double outside(double value, double least, double most)
{
    return fmax(0, fmax(least - value, value - most));
}

static verdict compare_clocks(const subject *of)
{
    const long pause_ns = 250000000;
    const double allowed_rate = 1e-3, allowed_offset_ns = 1e6;
    bracket first = {0}, last = {0};
    verdict taken = take_bracket(of, &first);
    nanosleep(&(struct timespec){0, pause_ns}, NULL);
    if (taken.result != CHECK_PASS || (taken = take_bracket(of, &last)).result != CHECK_PASS)
        return taken;
    double interval = last.stamp_ns - first.stamp_ns;
    if (outside(interval, last.before_ns - first.after_ns, last.after_ns - first.before_ns) >
        allowed_rate * (double)pause_ns)
        return FAIL("%s on the device were %s on the host", time_text(interval),
                    time_text(last.after_ns - first.after_ns));
    double offset = fmax(outside(first.stamp_ns, first.before_ns, first.after_ns),
                         outside(last.stamp_ns, last.before_ns, last.after_ns));
    if (offset > allowed_offset_ns)
        return FAIL("a stamp is %s off the host's clock", time_text(offset));
    double width = fmax(first.after_ns - first.before_ns, last.after_ns - last.before_ns);
    return PASS("stamps are within %s of the host's clock", time_text(offset + width));
}

verdict check_clock(subject *of)
{
    if (!of->tags[0])
        return no_profiling;
    verdict found = compare_clocks(of);
    for (int attempt = 1; attempt < CLOCK_ATTEMPTS && found.result == CHECK_FAIL; attempt++)
        found = compare_clocks(of);
    return found;
}
