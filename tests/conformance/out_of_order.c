/* Queues whose commands only events order. */
#include "fixture.h"

#include <string.h>

static void enqueue_store(falx_queue *queue, int *cell, int value, const falx_order *order)
{
    OK(falx_enqueue_kernel(queue, kernel("store"), ITEMS(1), ARGS(PTR(cell), INT(value)), order));
}

/* Intel's CPU runtime keeps one core for the thread that waits. */
#define NEED_OVERLAP()                                                                             \
    if (!has_device_gates() ||                                                                     \
        the.info->num_compute_units <                                                              \
            (strstr(falx_platform_get_info(the.info->platform)->name, "Intel") ? 3U : 2U))         \
    SKIP("the device cannot hold two running kernels")

TEST(independent_kernels_overlap)
{
    NEED_OVERLAP();
    falx_queue *queue = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    gate *first = enqueue_device_gate(queue, NULL), *second = enqueue_device_gate(queue, NULL);
    await_entry(first);
    await_entry(second);
    assert_false(first->open || second->open);
}

TEST(a_running_kernel_delays_no_independent_one)
{
    NEED_OVERLAP();
    falx_queue *queue = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    falx_event *done = new_event(0);
    int *cell = HOST_ARRAY(int, 1);
    await_entry(enqueue_device_gate(queue, NULL));
    for (int i = 1; i <= 20; i++) {
        enqueue_store(queue, cell, i, SIGNAL(done));
        OK(falx_event_wait(done));
        assert_int_equal(value_at(cell), i);
    }
}

TEST(a_blocked_task_stalls_only_what_depends_on_it)
{
    falx_queue *queue = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    falx_event *passed = new_event(0), *dependent = new_event(0), *independent = new_event(0);
    int *cells = HOST_ARRAY(int, 2);
    gate *closed = enqueue_gate(queue, SIGNAL(passed));
    for (int i = 0; i < 20; i++)
        enqueue_store(queue, &cells[0], 1, AFTER(passed, dependent));
    enqueue_store(queue, &cells[1], 2, SIGNAL(independent));
    await_entry(enqueue_gate(queue, AFTER(independent, NULL)));
    assert_int_not_equal(state_of(passed), FALX_EVENT_COMPLETE);
    assert_true(value_at(&cells[0]) == 0 && value_at(&cells[1]) == 2);
    open_gate(closed);
    OK(falx_event_wait(dependent));
    assert_int_equal(value_at(&cells[0]), 1);
}

TEST(a_signal_is_a_barrier_both_ways)
{
    for (int is_kernel = 0; is_kernel < 2; is_kernel++) {
        falx_queue *queue = new_queue(FALX_QUEUE_OUT_OF_ORDER);
        falx_event *barrier = new_event(0), *later[6];
        int *cells = HOST_ARRAY(int, COUNT(later) + 1);
        gate *closed = (is_kernel ? enqueue_device_gate : enqueue_gate)(queue, NULL);
        enqueue_store(queue, &cells[COUNT(later)], 1, NULL);
        OK(falx_enqueue_signal_event(queue, barrier));
        for (size_t i = 0; i < COUNT(later); i++)
            enqueue_store(queue, &cells[i], 1, SIGNAL(later[i] = new_event(0)));
        assert_stays_pending(barrier);
        for (size_t i = 0; i < COUNT(later); i++)
            assert_stays_pending(later[i]);
        open_gate(closed);
        OK(falx_queue_wait(queue));
        for (size_t i = 0; i <= COUNT(later); i++)
            assert_int_equal(value_at(&cells[i]), 1);
    }
}

TEST(a_wait_holds_back_later_commands_but_follows_no_earlier_one)
{
    falx_queue *queue = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    falx_event *awaited = new_event(0), *done = new_event(0);
    enqueue_gate(queue, NULL);
    gate *elsewhere = enqueue_gate(the.queue, SIGNAL(awaited));
    OK(falx_enqueue_wait_event(queue, awaited));
    enqueue_store(queue, HOST_ARRAY(int, 1), 1, SIGNAL(done));
    assert_stays_pending(done);
    open_gate(elsewhere);
    OK(falx_event_wait(done));
}

/* The later signal is watched first, and the earlier must not have to wait for it. */
TEST(tasks_follow_signals_of_one_stream_in_any_order)
{
    falx_queue *queue = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    falx_event *passed[4];
    gate *kernels[4], *tasks[4];
    for (size_t i = 0; i < 4; i++)
        kernels[i] = enqueue_device_gate(the.queue, SIGNAL(passed[i] = new_event(0)));
    const size_t order[] = {1, 3, 2, 0};
    for (size_t i = 0; i < 4; i++)
        tasks[order[i]] = enqueue_gate(queue, AFTER(passed[order[i]], NULL));
    for (size_t i = 0; i < 4; i++) {
        assert_false(tasks[i]->entered);
        open_gate(kernels[i]);
        await_entry(tasks[i]);
    }
}

TEST(there_is_no_native_handle)
{
    void *native;
    FAILS(falx_queue_get_native(new_queue(FALX_QUEUE_OUT_OF_ORDER), &native), FALX_ERROR_INVALID,
          "out-of-order");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(independent_kernels_overlap),
        CASE(a_running_kernel_delays_no_independent_one),
        CASE(a_blocked_task_stalls_only_what_depends_on_it),
        CASE(a_signal_is_a_barrier_both_ways),
        CASE(a_wait_holds_back_later_commands_but_follows_no_earlier_one),
        CASE(tasks_follow_signals_of_one_stream_in_any_order),
        CASE(there_is_no_native_handle),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
