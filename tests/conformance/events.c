/* Reusable events between queues, contexts and back ends. */
#include "fixture.h"

#include <pthread.h>
#include <time.h>

static void enqueue_add(falx_queue *queue, int *cell, int value, const falx_order *order)
{
    OK(falx_enqueue_kernel(queue, kernel("add"), ITEMS(1), ARGS(PTR(cell), INT(value)), order));
}

TEST(a_new_event_is_complete)
{
    falx_event *event = new_event(0);
    assert_int_equal(state_of(event), FALX_EVENT_COMPLETE);
    assert_ptr_equal(falx_event_context(event), the.context);
    OK(falx_event_wait(event));
    OK(falx_event_wait_for(event, 0));
    OK(falx_enqueue_wait_event(the.queue, event));
    OK(falx_enqueue_wait_events(the.queue, NULL, 0));
    OK(falx_queue_wait(the.queue));
}

TEST(a_signal_follows_the_earlier_commands)
{
    falx_event *event = new_event(0);
    gate *closed = enqueue_device_gate(the.queue, NULL);
    OK(falx_enqueue_signal_event(the.queue, event));
    FAILS(falx_event_wait_for(event, 0), FALX_ERROR_TIMEOUT, "0 ns");
    assert_stays_pending(event);
    open_gate(closed);
    OK(falx_event_wait_for(event, UINT64_MAX));
    assert_int_equal(state_of(event), FALX_EVENT_COMPLETE);
}

TEST(an_event_is_signalled_only_in_its_context)
{
    falx_queue *other = new_queue_on(new_context(the.device), the.device, 0);
    FAILS(falx_enqueue_signal_event(other, new_event(0)), FALX_ERROR_INVALID, "another context");
    FAILS(falx_enqueue_copy(other, NULL, NULL, 0, SIGNAL(new_event(0))), FALX_ERROR_INVALID,
          "another context");
}

/* The middle queue runs no kernel: it only waits and signals. */
TEST(a_write_is_seen_through_a_chain_of_signals)
{
    int *cell = DEVICE_ARRAY(int, 1), *seen = HOST_ARRAY(int, 1);
    falx_queue *queues[] = {the.queue, new_queue(0), new_queue(0)};
    falx_event *event = new_event(0);
    for (int round = 1; round <= 5; round++) {
        OK(falx_enqueue_kernel(queues[0], kernel("slow_store"), ITEMS(1),
                               ARGS(PTR(cell), INT(round), SLOW), NULL));
        for (size_t i = 0; i < 2; i++) {
            OK(falx_enqueue_signal_event(queues[i], event));
            OK(falx_enqueue_wait_event(queues[i + 1], event));
        }
        OK(falx_enqueue_copy(queues[2], seen, cell, sizeof *seen, NULL));
        OK(falx_queue_wait(queues[2]));
        assert_int_equal(*seen, round);
    }
}

TEST(one_event_may_be_both_dependency_and_signal)
{
    int *cell = HOST_ARRAY(int, 1);
    falx_queue *queues[] = {the.queue, new_queue(0), new_queue(FALX_QUEUE_OUT_OF_ORDER)};
    falx_event *event = new_event(0);
    for (int i = 0; i < 3000; i++)
        enqueue_add(queues[i % 3], cell, 1, AFTER(event, event));
    OK(falx_event_wait(event));
    assert_int_equal(value_at(cell), 3000);
}

TEST(a_queue_waits_for_many_events)
{
    falx_event *events[20], *done = new_event(0);
    gate *gates[COUNT(events)];
    for (size_t i = 0; i < COUNT(events); i++)
        gates[i] = enqueue_gate(new_queue(0), SIGNAL(events[i] = new_event(0)));
    OK(falx_enqueue_wait_events(the.queue, events, COUNT(events)));
    OK(falx_enqueue_signal_event(the.queue, done));
    for (size_t i = 0; i < COUNT(events); i++)
        if (i != 13)
            open_gate(gates[i]);
    assert_stays_pending(done);
    open_gate(gates[13]);
    OK(falx_event_wait(done));
}

/* The wait is enqueued while the signal cannot complete. */
TEST(waits_cross_contexts_and_back_ends)
{
    falx_device *devices[MAX_DEVICES];
    for (size_t count = list_devices(devices), i = 0; i < count; i++) {
        falx_queue *other = new_queue_on(new_context(devices[i]), devices[i], 0);
        falx_event *written = new_event(0), *copied = new_event_for(other, 0);
        int *cell = DEVICE_ARRAY(int, 1), *cells = HOST_ARRAY(int, 2);
        gate *closed = enqueue_device_gate(the.queue, NULL);
        enqueue_add(the.queue, cell, 7, NULL);
        OK(falx_enqueue_copy(the.queue, &cells[0], cell, sizeof(int), SIGNAL(written)));
        OK(falx_enqueue_wait_event(other, written));
        OK(falx_enqueue_signal_event(other, copied));
        assert_stays_pending(copied);
        open_gate(closed);
        OK(falx_enqueue_copy(other, &cells[1], &cells[0], sizeof(int), SIGNAL(copied)));
        OK(falx_event_wait(copied));
        assert_int_equal(cells[1], 7);
    }
}

static void check_dependency_is_captured(bool first_gate_opens)
{
    falx_queue *queues[] = {new_queue(0), new_queue(0)};
    falx_event *event = new_event(0), *done = new_event(0);
    gate *gates[2];
    for (size_t i = 0; i < 2; i++) {
        gates[i] = enqueue_gate(queues[i], NULL);
        OK(falx_enqueue_signal_event(queues[i], event));
        if (i == 0)
            enqueue_add(the.queue, HOST_ARRAY(int, 1), 1, AFTER(event, done));
    }
    open_gate(gates[first_gate_opens ? 0 : 1]);
    OK(falx_event_wait(first_gate_opens ? done : event));
    assert_stays_pending(first_gate_opens ? event : done);
}

/* Signalling the event again neither releases a command that waits for it, nor holds that up. */
TEST(a_dependency_keeps_the_signal_that_it_was_given)
{
    check_dependency_is_captured(true);
    check_dependency_is_captured(false);
}

TEST(an_assigned_event_keeps_the_signal_and_its_times)
{
    falx_event *event = new_event(FALX_EVENT_PROFILING), *copy = new_event(0);
    falx_times own, copied;
    OK(falx_enqueue_signal_event(the.queue, event));
    OK(falx_event_assign(copy, event));
    OK(falx_event_assign(copy, copy));
    OK(falx_event_get_times(event, &own));

    gate *closed = enqueue_gate(the.queue, SIGNAL(event));
    OK(falx_event_get_times(copy, &copied));
    assert_int_equal(copied.end_ns, own.end_ns);
    OK(falx_event_assign(copy, event));
    OK(falx_enqueue_signal_event(new_queue(0), event));
    OK(falx_event_wait(event));
    assert_stays_pending(copy);
    open_gate(closed);
    OK(falx_event_wait(copy));
}

TEST(an_event_is_assigned_only_in_its_context)
{
    falx_event *foreign;
    OK(falx_event_create(new_context(the.device), 0, &foreign));
    FAILS(falx_event_assign(foreign, new_event(0)), FALX_ERROR_INVALID, "different contexts");
    FAILS(falx_event_assign(NULL, foreign), FALX_ERROR_INVALID, "to");
    FAILS(falx_event_assign(foreign, NULL), FALX_ERROR_INVALID, "from");
    falx_event_release(foreign);
}

typedef struct waiter {
    falx_event *event;
    atomic_bool returned;
} waiter;

static void *wait_for_event(void *data)
{
    waiter *own = data;
    own->returned = falx_event_wait(own->event) == FALX_OK;
    return NULL;
}

TEST(a_waiting_thread_keeps_its_signal)
{
    waiter own = {new_event(0)};
    pthread_t thread;
    gate *closed = enqueue_gate(the.queue, SIGNAL(own.event));
    assert_int_equal(pthread_create(&thread, NULL, wait_for_event, &own), 0);
    /* Nothing shows that the thread has begun to wait, so it is given ample time. */
    sleep_ns(300 * MILLISECOND);
    OK(falx_enqueue_signal_event(new_queue(0), own.event));
    OK(falx_event_wait(own.event));
    sleep_ns(5 * MILLISECOND);
    bool returned_early = own.returned;
    open_gate(closed);
    pthread_join(thread, NULL);
    assert_true(!returned_early && own.returned);
}

/* Waiting for a signal that is still held is no error, and the event stays pending meanwhile. */
TEST(signal_and_wait_stand_behind_a_host_task)
{
    falx_queue *second = new_queue(0);
    falx_event *event = new_event(0);
    gate *closed = enqueue_gate(the.queue, NULL);
    OK(falx_enqueue_signal_event(the.queue, event));
    OK(falx_enqueue_wait_event(second, event));
    assert_stays_pending(event);
    open_gate(closed);
    OK(falx_queue_wait(second));
    assert_int_equal(state_of(event), FALX_EVENT_COMPLETE);
}

/* The thread that submits is the one that must open the gate. */
TEST(a_long_backlog_does_not_block_its_submitter)
{
    for (uint32_t flags = 0; flags <= FALX_QUEUE_OUT_OF_ORDER; flags++) {
        falx_queue *queue = new_queue(flags);
        falx_event *event = new_event(0);
        int *cell = HOST_ARRAY(int, 1);
        gate *closed = enqueue_gate(the.queue, SIGNAL(event));
        for (int i = 1; i <= 10000; i++)
            enqueue_add(queue, cell, i, AFTER(event, event));
        open_gate(closed);
        OK(falx_queue_wait(queue));
        assert_int_equal(value_at(cell), 10000 * 10001 / 2);
    }
}

static uint64_t own_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static void *open_later(void *closed)
{
    sleep_ns(300 * MILLISECOND);
    open_gate(closed);
    return NULL;
}

TEST(a_low_power_wait_sleeps)
{
    falx_event *event = new_event(FALX_EVENT_LOW_POWER);
    gate *closed = enqueue_device_gate(the.queue, SIGNAL(event));
    FAILS(falx_event_wait_for(event, MILLISECOND), FALX_ERROR_TIMEOUT, "did not complete");
    pthread_t opener;
    const uint64_t began = now_ns(), spent = own_cpu_ns();
    assert_int_equal(pthread_create(&opener, NULL, open_later, closed), 0);
    OK(falx_event_wait(event));
    ASSERT_ORDERED(300 * MILLISECOND, now_ns() - began);
    ASSERT_ORDERED(own_cpu_ns() - spent, (now_ns() - began) / 5);
    pthread_join(opener, NULL);
}

TEST(a_queue_is_empty_when_all_of_its_commands_are_over)
{
    for (uint32_t flags = 0; flags <= FALX_QUEUE_OUT_OF_ORDER; flags++) {
        falx_queue *queue = new_queue(flags);
        falx_event *done = new_event(0);
        bool is_empty = false;
        OK(falx_queue_is_empty(queue, &is_empty));
        assert_true(is_empty);
        gate *closed = enqueue_device_gate(queue, SIGNAL(done));
        OK(falx_queue_is_empty(queue, &is_empty));
        assert_false(is_empty);
        open_gate(closed);
        OK(falx_event_wait(done));
        OK(falx_queue_is_empty(queue, &is_empty));
        assert_true(is_empty);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_new_event_is_complete),
        CASE(a_signal_follows_the_earlier_commands),
        CASE(an_event_is_signalled_only_in_its_context),
        CASE(a_write_is_seen_through_a_chain_of_signals),
        CASE(one_event_may_be_both_dependency_and_signal),
        CASE(a_queue_waits_for_many_events),
        CASE(waits_cross_contexts_and_back_ends),
        CASE(a_dependency_keeps_the_signal_that_it_was_given),
        CASE(an_assigned_event_keeps_the_signal_and_its_times),
        CASE(an_event_is_assigned_only_in_its_context),
        CASE(a_waiting_thread_keeps_its_signal),
        CASE(signal_and_wait_stand_behind_a_host_task),
        CASE(a_low_power_wait_sleeps),
        CASE(a_queue_is_empty_when_all_of_its_commands_are_over),
        CASE(a_long_backlog_does_not_block_its_submitter),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
