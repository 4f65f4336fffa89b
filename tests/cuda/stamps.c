/* Kernels that stamp themselves. The stand-in proves how falx keeps their stamps apart; only a real
 * GPU runs the PTX, and so those tests skip without one. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SLACK MILLISECOND

static falx_timing timing_of(falx_event *event)
{
    falx_timing timing;
    OK(falx_event_get_timing(event, &timing));
    return timing;
}

static uint64_t duration_of(falx_event *event)
{
    return times_of(event).end_ns - times_of(event).start_ns;
}

static void add_one(falx_queue *queue, int *out, const falx_range *range, falx_event *event)
{
    OK(falx_enqueue_kernel(queue, kernel("add"), range, ARGS(PTR(out), INT(1)), SIGNAL(event)));
}

/* A loaded host can spoil a try at tying the timer, and falx then uses events for a while. */
static void await_stamps(void)
{
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    int *out = DEVICE_ARRAY(int, 1);
    for (int tries = 0; tries < 3000; tries++) {
        add_one(the.queue, out, ITEMS(1), event);
        if (timing_of(event).method == FALX_TIMING_KERNEL_STAMPS)
            return;
        sleep_ns(10 * MILLISECOND);
    }
    fail_at(__FILE__, __LINE__, "no launch stamps itself");
}

/* More warps than the device holds at once. */
static falx_range many_groups(void)
{
    return *GROUPS(4 * the.info->num_compute_units, 1024);
}

/* This runs first, as it counts from the start of the process. */
TEST(untimed_launches_and_tags_start_no_probe)
{
    if (!the.stand_in)
        SKIP("only the stand-in counts them");
    falx_event *tag = new_event(FALX_EVENT_PROFILING);
    int *out = DEVICE_ARRAY(int, 1);
    add_one(the.queue, out, ITEMS(1), NULL);
    add_one(the.queue, out, ITEMS(1), new_event(0));
    OK(falx_enqueue_signal_event(the.queue, tag));
    assert_int_equal(timing_of(tag).method, FALX_TIMING_EVENTS);
    assert_int_equal(the.stand_in->count().probes, 0);
}

TEST(events_serve_if_the_timer_is_coarse_or_the_user_says_so)
{
    if (!getenv("FALX_TIMING") && !getenv("STAND_IN_CUDA_TIMER_STEP"))
        SKIP("it has setups of its own");
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    int *out = HOST_ARRAY(int, 1);
    for (int i = 0; i < 20; i++) {
        add_one(the.queue, out, ITEMS(1), event);
        assert_int_equal(timing_of(event).method, FALX_TIMING_EVENTS);
        assert_int_not_equal(timing_of(event).error_ns, 0);
    }
    assert_int_equal(value_at(out), 20);
    if (the.stand_in)
        ASSERT_ORDERED(the.stand_in->count().probes, getenv("FALX_TIMING") ? 0 : 3);
}

TEST(stamps_of_every_kind_keep_their_order)
{
    await_stamps();
    falx_range many = many_groups();
    int *out = DEVICE_ARRAY(int, many.global[0]);
    falx_event *events[200];
    uint64_t seed = 3, latest = 0;
    for (size_t i = 0; i < COUNT(events); i++)
        events[i] = new_event(FALX_EVENT_PROFILING);
    for (int round = 0; round < 30; round++) {
        uint32_t kinds[COUNT(events)];
        for (size_t i = 0; i < COUNT(events); i++) {
            kinds[i] = random_below(&seed, 4);
            if (kinds[i] < 2)
                add_one(the.queue, out, kinds[i] ? &many : ITEMS(1), events[i]);
            else if (kinds[i] == 2)
                OK(falx_enqueue_fill(the.queue, out, &round, sizeof round, 1, SIGNAL(events[i])));
            else
                OK(falx_enqueue_signal_event(the.queue, events[i]));
        }
        for (size_t i = 0; i < COUNT(events); i++) {
            assert_int_equal(timing_of(events[i]).method,
                             kinds[i] < 2 ? FALX_TIMING_KERNEL_STAMPS : FALX_TIMING_EVENTS);
            ASSERT_ORDERED(latest, times_of(events[i]).start_ns);
            latest = times_of(events[i]).end_ns;
        }
        sleep_ns(10 * MILLISECOND);
    }
}

TEST(one_kernel_on_several_queues_has_the_times_of_each_launch)
{
    await_stamps();
    falx_event *events[3];
    gate *gates[COUNT(events)];
    uint64_t entered[COUNT(events)], opened[COUNT(events)], ended[COUNT(events)];
    for (size_t i = 0; i < COUNT(events); i++) {
        events[i] = new_event(FALX_EVENT_PROFILING);
        gates[i] = enqueue_device_gate(new_queue(0), SIGNAL(events[i]));
        await_entry(gates[i]);
        entered[i] = now_ns();
        sleep_ns(5 * MILLISECOND);
    }
    for (size_t i = COUNT(events); i-- > 0;) {
        opened[i] = now_ns();
        open_gate(gates[i]);
        OK(falx_event_wait(events[i]));
        ended[i] = now_ns();
        sleep_ns(5 * MILLISECOND);
    }
    for (size_t i = 0; i < COUNT(events); i++) {
        falx_times times = times_of(events[i]);
        assert_int_equal(timing_of(events[i]).method, FALX_TIMING_KERNEL_STAMPS);
        ASSERT_ORDERED(i > 0 ? entered[i - 1] + 5 * MILLISECOND - SLACK : 0, times.start_ns);
        ASSERT_ORDERED(times.start_ns, entered[i] + SLACK);
        ASSERT_ORDERED(opened[i] - SLACK, times.end_ns);
        ASSERT_ORDERED(times.end_ns, ended[i] + SLACK);
    }
}

/* The first launch's signal is free at once, and a later launch gets it. */
TEST(a_launch_that_was_displaced_does_not_stamp_for_a_later_one)
{
    await_stamps();
    falx_queue *slow = new_queue(0);
    falx_event *event = new_event(FALX_EVENT_PROFILING), *kept[4];
    int *out = DEVICE_ARRAY(int, 1);
    gate *closed = enqueue_device_gate(slow, NULL);
    add_one(slow, out, ITEMS(1), event);
    for (size_t i = 0; i < COUNT(kept); i++) {
        add_one(the.queue, out, ITEMS(1), event);
        kept[i] = new_event(0);
        OK(falx_event_assign(kept[i], event));
    }
    OK(falx_queue_wait(the.queue));
    uint64_t ended = now_ns();
    sleep_ns(5 * MILLISECOND);
    open_gate(closed);
    OK(falx_queue_wait(slow));
    for (size_t i = 0; i < COUNT(kept); i++)
        ASSERT_ORDERED(times_of(kept[i]).end_ns, ended + SLACK);
}

TEST(an_event_that_is_signalled_again_has_its_latest_launch)
{
    await_stamps();
    falx_event *event = new_event(FALX_EVENT_PROFILING), *tag = new_event(FALX_EVENT_PROFILING);
    falx_queue *queues[] = {the.queue, new_queue(0)};
    int *out = DEVICE_ARRAY(int, 1);
    uint64_t seed = 1;
    long allocations = 0;
    for (int round = 0; round < 300; round++) {
        for (uint32_t i = random_below(&seed, 8); i > 0; i--)
            add_one(queues[random_below(&seed, 2)], out, ITEMS(1), event);
        OK(falx_enqueue_signal_event(the.queue, tag));
        add_one(the.queue, out, ITEMS(1), event);
        ASSERT_ORDERED(times_of(tag).end_ns, times_of(event).start_ns);
        OK(falx_queue_wait(queues[1]));
        if (the.stand_in && round == 100)
            allocations = the.stand_in->count().allocations;
    }
    if (the.stand_in)
        ASSERT_ORDERED(the.stand_in->count().allocations, allocations + 1);
}

TEST(thousands_may_stay_unread)
{
    enum {
        LAUNCHES = 5000
    };
    await_stamps();
    static falx_event *events[LAUNCHES];
    int *out = HOST_ARRAY(int, 1);
    for (size_t i = 0; i < LAUNCHES; i++) {
        OK(falx_event_create(the.context, FALX_EVENT_PROFILING, &events[i]));
        add_one(the.queue, out, ITEMS(1), events[i]);
    }
    uint64_t next_start = INT64_MAX;
    for (size_t i = LAUNCHES; i-- > 0;) {
        assert_int_equal(timing_of(events[i]).method, FALX_TIMING_KERNEL_STAMPS);
        ASSERT_ORDERED(times_of(events[i]).end_ns + 1, next_start);
        next_start = times_of(events[i]).start_ns;
        falx_event_release(events[i]);
    }
    assert_int_equal(value_at(out), LAUNCHES);
}

/* So many of one shape go through a graph, which has to be made, displaced and destroyed. */
TEST(repeated_launches_keep_their_arguments_and_never_wait_for_the_device)
{
    enum {
        SHAPES = 18,
        LAUNCHES = 17
    };
    await_stamps();
    falx_program *program;
    falx_kernel *store;
    falx_queue *queue;
    OK(falx_program_open(NULL, the.device, kernels_path(), NULL, &program));
    OK(falx_program_get_kernel(program, "store", &store));
    OK(falx_queue_create(NULL, the.device, 0, &queue));
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    int *out = HOST_ARRAY(int, (size_t)SHAPES * LAUNCHES * SHAPES);
    long graphs = the.stand_in ? the.stand_in->count().graphs : 0;
    gate *closed = enqueue_device_gate(queue, NULL);
    for (size_t i = 0; i < (size_t)SHAPES * LAUNCHES; i++)
        OK(falx_enqueue_kernel(queue, store, GROUPS(1, 1 + i / LAUNCHES),
                               ARGS(PTR(out + i * SHAPES), INT((int64_t)i)), SIGNAL(event)));
    if (the.stand_in)
        ASSERT_ORDERED(graphs + 1, the.stand_in->count().graphs);
    falx_queue_release(queue);
    falx_program_release(program);
    open_gate(closed);
    assert_int_equal(timing_of(event).method, FALX_TIMING_KERNEL_STAMPS);
    for (size_t i = 0; i < (size_t)SHAPES * LAUNCHES; i++)
        assert_int_equal(out[i * SHAPES + i / LAUNCHES], i);
    if (the.stand_in)
        assert_int_equal(the.stand_in->count().graphs, graphs);
}

TEST(a_graph_may_outlive_its_program)
{
    await_stamps();
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    int *out = HOST_ARRAY(int, 1);
    for (int round = 0; round < 20; round++) {
        falx_program *program;
        falx_kernel *found;
        OK(falx_program_open(NULL, the.device, kernels_path(), NULL, &program));
        OK(falx_program_get_kernel(program, round % 2 ? "add" : "store", &found));
        for (int i = 0; i < 20; i++)
            OK(falx_enqueue_kernel(the.queue, found, ITEMS(1), ARGS(PTR(out), INT(3)),
                                   SIGNAL(event)));
        falx_program_release(program);
        OK(falx_event_wait(event));
        assert_int_equal(*out, round % 2 ? 63 : 3);
    }
}

/* Anchors from its start are gone by its end. */
TEST(a_long_kernel_keeps_its_place_between_tags)
{
    await_stamps();
    falx_event *before = new_event(FALX_EVENT_PROFILING), *after = new_event(FALX_EVENT_PROFILING);
    falx_event *own = new_event(FALX_EVENT_PROFILING);
    OK(falx_enqueue_signal_event(the.queue, before));
    gate *closed = enqueue_device_gate(the.queue, SIGNAL(own));
    OK(falx_enqueue_signal_event(the.queue, after));
    sleep_ns(2 * SECOND);
    open_gate(closed);
    ASSERT_ORDERED(times_of(before).end_ns, times_of(own).start_ns);
    ASSERT_ORDERED(times_of(own).end_ns, times_of(after).end_ns);
}

/* The driver's float resolves a quarter of a millisecond at that distance. */
TEST(stamps_keep_their_order_after_a_long_pause)
{
    await_stamps();
    sleep_ns(4200 * MILLISECOND);
    if (the.stand_in)
        the.stand_in->step_clock(3600 * SECOND + 100 * MICROSECOND);
    await_stamps();
    stamps_of_every_kind_keep_their_order(NULL);
}

TEST(a_kernel_that_would_need_more_registers_has_the_launch_taken_out)
{
    if (!the.stand_in)
        SKIP("only the stand-in is sure to have one");
    await_stamps();
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    int *cells = HOST_ARRAY(int, 1);
    OK(falx_enqueue_kernel(the.queue, kernel("follow"), ITEMS(1),
                           ARGS(PTR(cells), INT(0), INT(0), INT(0)), SIGNAL(event)));
    assert_int_equal(timing_of(event).method, FALX_TIMING_CORRECTED_EVENTS);
    assert_int_equal(value_at(cells), 1);
}

/* The work-item `who` spins, and stores how long it did. The others return at once. */
static const char spin_ptx[] = ".version 7.0\n.target sm_60\n.address_size 64\n%s\n"
                               ".visible .entry spin(.param .u64 out, .param .u64 ns, "
                               ".param .u32 who) {\n"
                               ".reg .pred p; .reg .b32 id, size, chosen;\n"
                               ".reg .b64 began, took, limit, to;\n"
                               "mov.u32 id, %%ctaid.x; mov.u32 size, %%ntid.x;\n"
                               "mov.u32 chosen, %%tid.x; mad.lo.u32 id, id, size, chosen;\n"
                               "ld.param.u32 chosen, [who]; setp.ne.u32 p, id, chosen;\n"
                               "@p ret;\n"
                               "ld.param.u64 limit, [ns]; mov.u64 began, %%globaltimer;\n"
                               "again: mov.u64 took, %%globaltimer; sub.u64 took, took, began;\n"
                               "setp.lt.u64 p, took, limit; @p bra again;\n"
                               "ld.param.u64 to, [out]; st.global.u64 [to], took;\n"
                               "exit; }\n";

static void check_spins(const char *declaration, falx_timing_method method)
{
    char text[2 * sizeof spin_ptx];
    falx_program *program;
    falx_kernel *spin;
    snprintf(text, sizeof text, spin_ptx, declaration);
    OK(falx_program_load(NULL, the.device, text, strlen(text), &program));
    OK(falx_program_get_kernel(program, NULL, &spin));
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    uint64_t *took = DEVICE_ARRAY(uint64_t, 1), own;
    const falx_range ranges[] = {*GROUPS(1, 1), *GROUPS(1, 64), *GROUPS(50, 96), many_groups()};
    for (size_t i = 0; i < 2 * COUNT(ranges); i++) {
        const falx_range *range = &ranges[i / 2];
        size_t who = i % 2 ? range->global[0] - 1 : range->global[0] / 7;
        OK(falx_enqueue_kernel(the.queue, spin, range,
                               ARGS(PTR(took), INT(50000), INT((int64_t)who)), SIGNAL(event)));
        OK(falx_enqueue_copy(the.queue, &own, took, sizeof own, NULL));
        OK(falx_queue_wait(the.queue));
        assert_int_equal(timing_of(event).method, method);
        ASSERT_ORDERED(own - timing_of(event).error_ns, duration_of(event));
    }
    falx_program_release(program);
}

TEST(a_kernel_ends_with_its_last_work_item_whichever_that_is)
{
    if (the.stand_in)
        SKIP("the stand-in runs no PTX");
    await_stamps();
    check_spins("", FALX_TIMING_KERNEL_STAMPS);
    check_spins(".global .u32 counter;", FALX_TIMING_CORRECTED_EVENTS);
}

TEST(a_guard_before_a_barrier_and_a_resident_launch_work_with_stamps)
{
    await_stamps();
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    int *data = HOST_ARRAY(int, 64), *arrived = DEVICE_ARRAY(int, 1);
    data[0] = 7;
    OK(falx_enqueue_kernel(the.queue, kernel("reverse_some"), GROUPS(1, 64),
                           ARGS(PTR(data), INT(41)), SIGNAL(event)));
    assert_int_equal(timing_of(event).method, FALX_TIMING_KERNEL_STAMPS);
    assert_int_equal(value_at(&data[40]), 7);

    falx_range resident = *GROUPS(4, 32);
    resident.flags = FALX_RANGE_RESIDENT;
    OK(falx_enqueue_kernel(the.queue, kernel("meet"), &resident, ARGS(PTR(arrived), INT(4)),
                           SIGNAL(event)));
    assert_int_equal(timing_of(event).method, FALX_TIMING_KERNEL_STAMPS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(untimed_launches_and_tags_start_no_probe),
        CASE(events_serve_if_the_timer_is_coarse_or_the_user_says_so),
        CASE(stamps_of_every_kind_keep_their_order),
        CASE(one_kernel_on_several_queues_has_the_times_of_each_launch),
        CASE(a_launch_that_was_displaced_does_not_stamp_for_a_later_one),
        CASE(an_event_that_is_signalled_again_has_its_latest_launch),
        CASE(thousands_may_stay_unread),
        CASE(repeated_launches_keep_their_arguments_and_never_wait_for_the_device),
        CASE(a_graph_may_outlive_its_program),
        CASE(a_long_kernel_keeps_its_place_between_tags),
        CASE(a_kernel_that_would_need_more_registers_has_the_launch_taken_out),
        CASE(a_kernel_ends_with_its_last_work_item_whichever_that_is),
        CASE(a_guard_before_a_barrier_and_a_resident_launch_work_with_stamps),
        CASE(stamps_keep_their_order_after_a_long_pause),
    };
    return run_on_devices("cuda", tests, COUNT(tests));
}
