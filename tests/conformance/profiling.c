/* Timestamps. These tests compare orders of events, never speeds. */
#include "fixture.h"

#include <pthread.h>

/* Across clocks a stamp is an estimate, and a loaded machine widens the error. */
#define SLACK (on_host() ? 0 : MILLISECOND)

static void check_bracket(falx_queue *queue)
{
    falx_event *start = new_event(FALX_EVENT_PROFILING), *end = new_event(FALX_EVENT_PROFILING);
    uint64_t before = now_ns();
    OK(falx_enqueue_signal_event(queue, start));
    gate *running = enqueue_device_gate(queue, NULL);
    OK(falx_enqueue_signal_event(queue, end));
    await_entry(running);
    uint64_t entered = now_ns();
    sleep_ns(50 * MILLISECOND);
    uint64_t opened = now_ns();
    open_gate(running);
    int64_t elapsed, backwards;
    OK(falx_event_elapsed_ns(start, end, &elapsed));
    uint64_t after = now_ns();

    ASSERT_ORDERED(opened - entered - SLACK / 100, elapsed);
    ASSERT_ORDERED(elapsed, after - before + SLACK / 100);
    ASSERT_ORDERED(before - SLACK, times_of(start).end_ns);
    ASSERT_ORDERED(times_of(start).end_ns, entered + SLACK);
    ASSERT_ORDERED(opened - SLACK, times_of(end).end_ns);
    ASSERT_ORDERED(times_of(end).end_ns, after + SLACK);
    assert_int_equal(elapsed, times_of(end).end_ns - times_of(start).end_ns);
    OK(falx_event_elapsed_ns(end, start, &backwards));
    assert_int_equal(backwards, -elapsed);
}

/* The kernel's own times are the driver's, and the tags must lie around them. */
static void check_cover(falx_queue *queue)
{
    falx_event *start = new_event(FALX_EVENT_PROFILING), *end = new_event(FALX_EVENT_PROFILING);
    falx_event *own = new_event(FALX_EVENT_PROFILING);
    falx_kernel *slow = kernel("slow_store");
    int *out = DEVICE_ARRAY(int, 1);
    uint64_t before = now_ns();
    OK(falx_enqueue_signal_event(queue, start));
    OK(falx_enqueue_kernel(queue, slow, ITEMS(1), ARGS(PTR(out), INT(1), SLOW), SIGNAL(own)));
    OK(falx_enqueue_signal_event(queue, end));
    falx_times last = times_of(end), kernel_times = times_of(own), first = times_of(start);
    ASSERT_ORDERED(before - SLACK, first.end_ns);
    ASSERT_ORDERED(first.end_ns, kernel_times.start_ns);
    /* Six dependent steps for each of its rounds cannot be faster. */
    ASSERT_ORDERED(kernel_times.start_ns + MILLISECOND / 2, kernel_times.end_ns);
    ASSERT_ORDERED(kernel_times.end_ns, last.end_ns);
    ASSERT_ORDERED(last.end_ns, now_ns() + SLACK);
}

TEST(two_events_bracket_a_kernel_on_an_unprofiled_queue)
{
    check_cover(the.queue);
    check_bracket(the.queue);
    check_bracket(new_queue(FALX_QUEUE_OUT_OF_ORDER));
}

TEST(two_events_bracket_a_kernel_on_an_adopted_queue)
{
    void *native;
    falx_queue *adopted;
    if (on_host()) {
        FAILS(falx_queue_get_native(the.queue, &native), FALX_ERROR_FEATURE_NOT_SUPPORTED,
              "native");
        FAILS(falx_queue_adopt(the.device, NULL, 0, &adopted), FALX_ERROR_FEATURE_NOT_SUPPORTED,
              "native_cpu");
        SKIP("native_cpu has no native queues");
    }
    OK(falx_queue_get_native(the.queue, &native));
    OK(falx_queue_adopt(the.device, native, 0, &adopted));
    check_cover(adopted);
    /* A host task would hold up an adopted queue's caller. */
    if (has_device_gates())
        check_bracket(adopted);
    falx_queue_release(adopted);
}

/* It completes, with stamps that are equal and not zero. */
TEST(a_signal_may_be_a_queues_first_command)
{
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    OK(falx_enqueue_signal_event(new_queue(0), event));
    falx_times times = times_of(event);
    assert_int_not_equal(times.end_ns, 0);
    assert_int_equal(times.submit_ns, times.end_ns);
    assert_int_equal(times.start_ns, times.end_ns);
}

TEST(the_queue_or_the_event_must_ask_for_times)
{
    falx_event *plain = new_event(0), *timed = new_event(FALX_EVENT_PROFILING);
    falx_times times;
    int64_t elapsed;
    FAILS(falx_event_get_times(timed, &times), FALX_ERROR_INVALID, "never signalled");
    OK(falx_enqueue_signal_event(new_queue(FALX_QUEUE_PROFILING), plain));
    OK(falx_event_get_times(plain, &times));
    OK(falx_enqueue_signal_event(the.queue, plain));
    OK(falx_enqueue_signal_event(the.queue, timed));
    FAILS(falx_event_get_times(plain, &times), FALX_ERROR_INVALID, "FALX_EVENT_PROFILING");
    FAILS(falx_event_elapsed_ns(plain, timed, &elapsed), FALX_ERROR_INVALID, "no timestamps");
    FAILS(falx_event_elapsed_ns(timed, plain, &elapsed), FALX_ERROR_INVALID, "no timestamps");
}

TEST(a_command_gets_its_own_start_and_end)
{
    for (int is_kernel = 0; is_kernel < 2; is_kernel++) {
        falx_event *event = new_event(FALX_EVENT_PROFILING);
        gate *first = enqueue_device_gate(the.queue, NULL);
        gate *second = (is_kernel ? enqueue_device_gate : enqueue_gate)(the.queue, SIGNAL(event));
        uint64_t submitted = now_ns();
        sleep_ns(5 * MILLISECOND);
        uint64_t first_opened = now_ns();
        open_gate(first);
        await_entry(second);
        uint64_t entered = now_ns();
        sleep_ns(5 * MILLISECOND);
        uint64_t second_opened = now_ns();
        open_gate(second);

        falx_times times = times_of(event);
        ASSERT_ORDERED(times.submit_ns, submitted);
        ASSERT_ORDERED(first_opened - SLACK, times.start_ns);
        ASSERT_ORDERED(times.start_ns, entered + SLACK);
        ASSERT_ORDERED(second_opened - SLACK, times.end_ns);
    }
}

/* Submit, start and end never cross. One run has a stand-in's clock that is skewed and drifts. */
TEST(stamps_are_ordered_and_never_old)
{
    falx_event *events[100];
    int *out = DEVICE_ARRAY(int, 1);
    for (size_t i = 0; i < COUNT(events); i++)
        events[i] = new_event(FALX_EVENT_PROFILING);
    uint64_t latest = 0;
    for (int round = 0; round < 100; round++) {
        uint64_t began = now_ns();
        for (size_t i = 0; i < COUNT(events); i++)
            OK(i % 3 == 0 ? falx_enqueue_signal_event(the.queue, events[i])
                          : falx_enqueue_kernel(the.queue, kernel("add"), ITEMS(1),
                                                ARGS(PTR(out), INT(1)), SIGNAL(events[i])));
        for (size_t i = 0; i < COUNT(events); i++) {
            falx_times times = times_of(events[i]), again = times_of(events[i]);
            ASSERT_ORDERED(began - 2 * SLACK, times.submit_ns);
            ASSERT_ORDERED(times.submit_ns, times.start_ns);
            ASSERT_ORDERED(latest, times.start_ns);
            ASSERT_ORDERED(times.start_ns, times.end_ns);
            assert_memory_equal(&times, &again, sizeof times);
            latest = times.end_ns;
        }
        /* Long enough in all for several anchors. */
        sleep_ns(4 * MILLISECOND);
    }
}

TEST(an_event_tells_its_method_and_error)
{
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    falx_timing timing;
    FAILS(falx_event_get_timing(event, &timing), FALX_ERROR_INVALID, "never signalled");
    OK(falx_enqueue_signal_event(the.queue, event));
    OK(falx_event_get_timing(event, &timing));
    assert_string_equal(falx_timing_method_name(timing.method),
                        on_host() ? "host_clock" : "events");
    assert_int_not_equal(timing.error_ns, 0);
    open_gate(enqueue_gate(the.queue, SIGNAL(event)));
    OK(falx_event_get_timing(event, &timing));
    assert_int_equal(timing.method, FALX_TIMING_HOST_CLOCK);
}

static void *open_soon(void *closed)
{
    sleep_ns(20 * MILLISECOND);
    open_gate(closed);
    return NULL;
}

/* The event is behind a gate when its times are asked for. */
TEST(asking_for_times_waits)
{
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    gate *closed = enqueue_gate(the.queue, NULL);
    OK(falx_enqueue_signal_event(the.queue, event));
    uint64_t asked = now_ns();
    pthread_t opener;
    assert_int_equal(pthread_create(&opener, NULL, open_soon, closed), 0);
    falx_times times = times_of(event);
    assert_true(closed->open);
    pthread_join(opener, NULL);
    ASSERT_ORDERED(asked + 20 * MILLISECOND - SLACK, times.end_ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_signal_may_be_a_queues_first_command),
        CASE(two_events_bracket_a_kernel_on_an_unprofiled_queue),
        CASE(two_events_bracket_a_kernel_on_an_adopted_queue),
        CASE(the_queue_or_the_event_must_ask_for_times),
        CASE(a_command_gets_its_own_start_and_end),
        CASE(stamps_are_ordered_and_never_old),
        CASE(an_event_tells_its_method_and_error),
        CASE(asking_for_times_waits),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
