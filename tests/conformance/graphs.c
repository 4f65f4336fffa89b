/* Recording and replaying. */
#include "fixture.h"

#include <pthread.h>

static falx_graph *record_on(falx_queue *queue, uint32_t flags)
{
    falx_graph *graph;
    OK(falx_graph_create(falx_queue_context(queue), the.device, flags, &graph));
    OK(falx_graph_begin_recording(graph, queue));
    return graph;
}

static void launch(falx_queue *queue, const char *name, int *cell, int value,
                   const falx_order *order)
{
    OK(falx_enqueue_kernel(queue, kernel(name), ITEMS(1), ARGS(PTR(cell), INT(value)), order));
}

static void launch_slowly(falx_queue *queue, int *cell, int value, const falx_order *order)
{
    OK(falx_enqueue_kernel(queue, kernel("slow_store"), ITEMS(1), ARGS(PTR(cell), INT(value), SLOW),
                           order));
}

static void replay_and_wait(falx_queue *queue, falx_graph *graph)
{
    OK(falx_enqueue_graph(queue, graph, NULL));
    OK(falx_queue_wait(queue));
}

static int count_call(void *calls, falx_status before)
{
    *(atomic_int *)calls += before == FALX_OK;
    return 0;
}

static void count_release(void *releases)
{
    ++*(atomic_int *)releases;
}

static void await_count(const atomic_int *count)
{
    for (uint64_t deadline = now_ns() + 20 * SECOND; !*count; sleep_ns(MILLISECOND))
        ASSERT_ORDERED(now_ns(), deadline);
}

TEST(recording_runs_nothing_and_each_replay_everything)
{
    int *cells = HOST_ARRAY(int, 3), *scratch = DEVICE_ARRAY(int, 2), seven = 7;
    atomic_int calls = 0;
    falx_graph *graph = record_on(the.queue, 0);
    OK(falx_enqueue_fill(the.queue, scratch, &seven, sizeof seven, 2, NULL));
    launch(the.queue, "add", scratch, 1, NULL);
    OK(falx_enqueue_copy(the.queue, on_device(cells), scratch, 2 * sizeof seven, NULL));
    OK(falx_enqueue_host_task(the.queue, count_call, &calls, NULL));
    launch(the.queue, "add", cells + 2, 10, NULL);
    launch(the.queue, "add", cells + 2, 100, NULL);
    OK(falx_graph_end_recording(graph, the.queue));
    OK(falx_queue_wait(the.queue));
    assert_true(calls == 0 && value_at(cells) == 0 && value_at(cells + 2) == 0);

    replay_and_wait(the.queue, graph);
    replay_and_wait(new_queue(FALX_QUEUE_OUT_OF_ORDER), graph);
    replay_and_wait(new_queue(FALX_QUEUE_PROFILING), graph);
    assert_true(calls == 3 && value_at(cells) == 8 && value_at(cells + 1) == 7);
    assert_int_equal(value_at(cells + 2), 330);
    falx_graph_release(graph);
}

TEST(an_empty_graph_orders_and_signals)
{
    falx_event *opened = new_event(0), *done = new_event(FALX_EVENT_PROFILING);
    falx_graph *graph;
    OK(falx_graph_create(NULL, the.device, 0, &graph));
    gate *closed = enqueue_gate(new_queue(0), SIGNAL(opened));
    OK(falx_enqueue_graph(the.queue, graph, AFTER(opened, done)));
    falx_graph_release(graph);
    assert_stays_pending(done);
    open_gate(closed);
    assert_int_not_equal(times_of(done).end_ns, 0);
}

static void assert_node(falx_graph *graph, size_t index, falx_node_kind kind, unsigned after)
{
    const falx_node_info *node = falx_graph_node_at(graph, index);
    unsigned found = 0;
    for (size_t i = 0; i < node->after_count; i++)
        found += 1U << node->after[i];
    assert_int_equal(node->kind, kind);
    assert_int_equal(found, after);
}

TEST(a_queue_that_waits_for_a_recorded_event_joins)
{
    falx_queue *side = new_queue(0);
    falx_event *forked = new_event(0), *joined = new_event(0);
    int *cells = HOST_ARRAY(int, 2);
    falx_graph *graph = record_on(the.queue, 0), *found;
    launch_slowly(the.queue, cells, 1, SIGNAL(forked));
    falx_queue_state queue_state;
    OK(falx_queue_get_state(side, NULL, &queue_state, &found));
    assert_true(queue_state == FALX_QUEUE_EXECUTING && !found);
    OK(falx_queue_get_state(side, AFTER(forked, NULL), &queue_state, &found));
    assert_true(queue_state == FALX_QUEUE_RECORDING && found == graph);
    falx_graph_release(found);

    OK(falx_enqueue_wait_event(side, forked));
    launch(side, "add", cells, 10, NULL);
    OK(falx_enqueue_signal_event(side, joined));
    launch(the.queue, "store", cells + 1, 5, NULL);
    OK(falx_enqueue_copy(the.queue, on_device(cells + 1), on_device(cells), sizeof *cells,
                         AFTER(joined, NULL)));
    FAILS(falx_queue_wait(side), FALX_ERROR_INVALID, "recording");
    FAILS(falx_event_wait(joined), FALX_ERROR_INVALID, "recorded");
    OK(falx_graph_end_recording(graph, NULL));
    assert_node(graph, 1, FALX_NODE_WAIT, 1 << 0);
    assert_node(graph, 3, FALX_NODE_SIGNAL, 1 << 2);
    assert_node(graph, 4, FALX_NODE_KERNEL, 1 << 0);
    assert_node(graph, 5, FALX_NODE_COPY, 1 << 3 | 1 << 4);
    assert_string_equal(falx_graph_node_at(graph, 2)->name, "add");
    assert_null(falx_graph_node_at(graph, 6));

    OK(falx_event_wait(joined));
    OK(falx_enqueue_graph(side, graph, NULL));
    OK(falx_event_wait(joined));
    assert_int_equal(value_at(cells), 11);
    OK(falx_queue_wait(side));
    assert_int_equal(value_at(cells + 1), 11);
    falx_graph_release(graph);
}

TEST(out_of_order_only_events_and_barriers_are_edges)
{
    falx_queue *queue = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    falx_event *event = new_event(0);
    int *cells = DEVICE_ARRAY(int, 4);
    falx_graph *graph = record_on(queue, 0);
    launch(queue, "add", cells, 1, SIGNAL(event));
    launch(queue, "add", cells + 1, 1, NULL);
    OK(falx_enqueue_wait_event(queue, event));
    launch(queue, "add", cells + 2, 1, NULL);
    OK(falx_enqueue_signal_event(queue, event));
    OK(falx_graph_end_recording(graph, queue));
    OK(falx_graph_begin_recording(graph, queue));
    launch(queue, "add", cells + 3, 1, NULL);
    assert_node(graph, 1, FALX_NODE_KERNEL, 0);
    assert_node(graph, 3, FALX_NODE_KERNEL, 1 << 2);
    assert_node(graph, 4, FALX_NODE_SIGNAL, 0xf);
    assert_node(graph, 5, FALX_NODE_KERNEL, 1 << 4);
    falx_graph_release(graph);
    OK(falx_queue_wait(queue));
    OK(falx_event_wait(event));
}

TEST(each_replay_gives_new_stamps)
{
    falx_event *work = new_event(FALX_EVENT_PROFILING), *tag = new_event(FALX_EVENT_PROFILING);
    falx_event *whole = new_event(FALX_EVENT_PROFILING);
    int *cell = DEVICE_ARRAY(int, 1);
    falx_graph *graph = record_on(the.queue, 0);
    launch(the.queue, "add", cell, 1, NULL);
    launch(the.queue, "add", cell, 1, NULL);
    launch_slowly(the.queue, cell, 1, SIGNAL(work));
    OK(falx_enqueue_signal_event(the.queue, tag));
    OK(falx_graph_end_recording(graph, NULL));
    for (uint64_t i = 0, previous = 0; i < 3; i++) {
        OK(falx_enqueue_graph(the.queue, graph, SIGNAL(whole)));
        falx_times all = times_of(whole), own = times_of(work);
        ASSERT_ORDERED(previous, all.start_ns);
        ASSERT_ORDERED(all.start_ns, own.start_ns);
        ASSERT_ORDERED(own.start_ns + 100 * MICROSECOND, own.end_ns);
        ASSERT_ORDERED(own.end_ns, times_of(tag).end_ns);
        ASSERT_ORDERED(times_of(tag).end_ns, previous = all.end_ns);
    }
    falx_graph_release(graph);
}

TEST(a_replay_without_events_is_timed_as_a_whole)
{
    falx_event *whole = new_event(FALX_EVENT_PROFILING);
    int *cell = DEVICE_ARRAY(int, 1);
    falx_graph *graph = record_on(the.queue, 0);
    launch_slowly(the.queue, cell, 1, NULL);
    launch(the.queue, "add", cell, 1, NULL);
    OK(falx_graph_end_recording(graph, NULL));
    OK(falx_graph_prepare(graph));
    OK(falx_enqueue_graph(the.queue, graph, SIGNAL(whole)));
    ASSERT_ORDERED(times_of(whole).start_ns + 100 * MICROSECOND, times_of(whole).end_ns);
    falx_graph_release(graph);
}

TEST(a_replay_waits_for_an_outside_event_as_it_is_then)
{
    falx_event *outside = new_event(0), *done = new_event(0);
    int *cell = HOST_ARRAY(int, 1);
    falx_graph *graph = record_on(the.queue, 0);
    launch(the.queue, "add", cell, 1, AFTER(outside, NULL));
    OK(falx_graph_end_recording(graph, NULL));
    gate *closed = enqueue_gate(new_queue(0), SIGNAL(outside));
    OK(falx_enqueue_graph(the.queue, graph, SIGNAL(done)));
    assert_stays_pending(done);
    open_gate(closed);
    OK(falx_event_wait(done));
    assert_int_equal(value_at(cell), 1);
    falx_graph_release(graph);
}

TEST(an_update_leaves_submitted_replays_alone)
{
    int *cells = HOST_ARRAY(int, 40);
    falx_graph *graph = record_on(the.queue, 0);
    launch(the.queue, "store", cells, -1, NULL);
    OK(falx_enqueue_kernel(the.queue, kernel("add"), ITEMS(0), ARGS(PTR(cells), INT(5)), NULL));
    launch(the.queue, "add", cells, -1, NULL);
    OK(falx_graph_end_recording(graph, NULL));
    gate *closed = NULL;
    for (int i = 0; i < 40; i++) {
        if (i == 20)
            closed = enqueue_gate(the.queue, NULL);
        for (size_t index = 0; index < 3; index++)
            OK(falx_graph_set_args(graph, index, ARGS(PTR(cells + i), INT(index ? 100 : i))));
        OK(falx_enqueue_graph(the.queue, graph, NULL));
    }
    FAILS(falx_graph_set_args(graph, 3, ARGS(PTR(cells), INT(0))), FALX_ERROR_INVALID, "launch 3");
    FAILS(falx_graph_set_args(graph, 0, ARGS(PTR(cells), REAL(0))), FALX_ERROR_KERNEL_ARGUMENT,
          "'store'", "'value'");
    OK(falx_enqueue_graph(the.queue, graph, NULL));
    falx_graph_release(graph);
    open_gate(closed);
    OK(falx_queue_wait(the.queue));
    for (int i = 0; i < 40; i++)
        assert_int_equal(value_at(cells + i), 100 + i);
}

TEST(local_memory_may_change)
{
    int *in = HOST_ARRAY(int, 8), *sum = HOST_ARRAY(int, 1);
    for (int i = 0; i < 8; i++)
        in[i] = i;
    put_arrays();
    falx_graph *graph = record_on(the.queue, 0);
    OK(falx_enqueue_kernel(the.queue, kernel("reduce"), GROUPS(1, 8),
                           ARGS(PTR(in), PTR(sum), falx_arg_local(32)), NULL));
    launch(the.queue, "add", sum, 100, NULL);
    OK(falx_graph_end_recording(graph, NULL));
    /* Together these would be more than any device has. */
    for (int i = 0; i < 80; i++) {
        OK(falx_graph_set_args(graph, 0, ARGS(PTR(in), PTR(sum), falx_arg_local(16000 + i / 40))));
        OK(falx_enqueue_graph(the.queue, graph, NULL));
    }
    OK(falx_queue_wait(the.queue));
    assert_int_equal(value_at(sum), 128);
    falx_graph_release(graph);
}

TEST(launches_of_many_groups_follow_each_other)
{
    enum {
        GROUPS = 48,
        SIZE = 8
    };
    int *values = DEVICE_ARRAY(int, (size_t)GROUPS *SIZE), *sums = HOST_ARRAY(int, GROUPS);
    falx_graph *graph = record_on(the.queue, 0);
    for (size_t groups = 1; groups <= GROUPS; groups *= 4) {
        OK(falx_enqueue_kernel(the.queue, kernel("add"), GROUPS(GROUPS, SIZE),
                               ARGS(PTR(values), INT(1)), NULL));
        OK(falx_enqueue_kernel(
            the.queue, kernel("reduce"), GROUPS(3 * groups, SIZE),
            ARGS(PTR(values), PTR(sums), falx_arg_local(groups * SIZE * sizeof(int))), NULL));
    }
    OK(falx_graph_end_recording(graph, NULL));
    for (int i = 0; i < 20; i++)
        OK(falx_enqueue_graph(the.queue, graph, NULL));
    falx_graph_release(graph);
    OK(falx_queue_wait(the.queue));
    for (size_t i = 0; i < GROUPS; i++)
        assert_int_equal(value_at(sums + i), 20 * 3 * SIZE);
}

static falx_graph *record_pair(int *cell, int value)
{
    falx_graph *graph = record_on(the.queue, 0);
    OK(falx_enqueue_fill(the.queue, on_device(cell), &value, sizeof value, 1, NULL));
    launch(the.queue, "add", cell, 10 * value, NULL);
    OK(falx_graph_end_recording(graph, NULL));
    return graph;
}

TEST(a_copy_is_apart_and_can_be_updated_from_another)
{
    int *cells = HOST_ARRAY(int, 2);
    atomic_int releases = 0;
    falx_graph *graph = record_pair(cells, 1), *other = record_pair(cells + 1, 2), *copy;
    OK(falx_graph_attach(graph, count_release, &releases));
    OK(falx_graph_copy(graph, &copy));
    OK(falx_graph_begin_recording(graph, the.queue));
    launch(the.queue, "add", cells, 100, NULL);
    FAILS(falx_graph_update(copy, graph), FALX_ERROR_INVALID, "2 nodes", "of 3");
    falx_graph_release(graph);
    replay_and_wait(the.queue, copy);
    assert_true(value_at(cells) == 11 && releases == 0);
    OK(falx_graph_update(copy, other));
    falx_graph_release(other);
    replay_and_wait(the.queue, copy);
    assert_true(value_at(cells) == 11 && value_at(cells + 1) == 22 && releases == 1);
    falx_graph_release(copy);
}

TEST(a_recorded_replay_is_a_sub_graph)
{
    int *cell = HOST_ARRAY(int, 1);
    falx_graph *inner = record_pair(cell, 3), *outer = record_on(the.queue, 0);
    launch_slowly(the.queue, cell, 1000, NULL);
    OK(falx_enqueue_graph(the.queue, inner, NULL));
    falx_graph_release(inner);
    launch(the.queue, "add", cell, 100, NULL);
    OK(falx_graph_end_recording(outer, NULL));
    replay_and_wait(the.queue, outer);
    assert_int_equal(value_at(cell), 133);
    falx_graph_release(outer);
}

TEST(a_graph_keeps_what_it_uses_until_its_last_replay_is_over)
{
    falx_program *program;
    falx_kernel *add;
    falx_queue *queue;
    falx_event *event;
    int *cell = HOST_ARRAY(int, 1);
    atomic_int releases = 0;
    OK(falx_program_open(NULL, the.device, kernels_path(), NULL, &program));
    OK(falx_program_get_kernel(program, "add", &add));
    OK(falx_queue_create(NULL, the.device, 0, &queue));
    OK(falx_event_create(the.context, 0, &event));
    falx_graph *graph = record_on(queue, 0);
    for (int i = 0; i < 2; i++)
        OK(falx_enqueue_kernel(queue, add, ITEMS(1), ARGS(PTR(cell), INT(2)), SIGNAL(event)));
    OK(falx_graph_attach(graph, count_release, &releases));
    falx_program_release(program);
    falx_queue_release(queue);
    falx_event_release(event);

    gate *closed = enqueue_gate(the.queue, NULL);
    OK(falx_enqueue_graph(the.queue, graph, NULL));
    falx_graph_release(graph);
    sleep_ns(10 * MILLISECOND);
    assert_int_equal(releases, 0);
    open_gate(closed);
    await_count(&releases);
    assert_true(value_at(cell) == 4 && releases == 1);
}

typedef struct replayer {
    falx_queue *queue;
    falx_graph *graph;
    falx_status status;
} replayer;

static void *replay_often(void *data)
{
    replayer *own = data;
    for (int i = 0; i < 50 && own->status == FALX_OK; i++)
        own->status = falx_enqueue_graph(own->queue, own->graph, NULL);
    return NULL;
}

TEST(replays_from_several_threads_never_overlap)
{
    int *cell = HOST_ARRAY(int, 1), *scratch = DEVICE_ARRAY(int, 1);
    falx_graph *graph = record_on(the.queue, 0);
    OK(falx_enqueue_copy(the.queue, scratch, on_device(cell), sizeof *cell, NULL));
    launch(the.queue, "add", scratch, 1, NULL);
    OK(falx_enqueue_copy(the.queue, on_device(cell), scratch, sizeof *cell, NULL));
    OK(falx_graph_end_recording(graph, NULL));
    replayer all[] = {
        {the.queue, graph}, {new_queue(0), graph}, {new_queue(FALX_QUEUE_OUT_OF_ORDER), graph}};
    pthread_t threads[COUNT(all)];
    for (size_t i = 0; i < COUNT(all); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, replay_often, &all[i]), 0);
    for (size_t i = 0; i < COUNT(all); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < COUNT(all); i++) {
        OK(all[i].status);
        OK(falx_queue_wait(all[i].queue));
    }
    assert_int_equal(value_at(cell), 150);
    falx_graph_release(graph);
}

TEST(a_closed_graph_keeps_its_events_to_itself)
{
    falx_event *edge = new_event(0), *timed = new_event(FALX_EVENT_PROFILING);
    falx_event *outside = new_event(0);
    int *cell = DEVICE_ARRAY(int, 1);
    OK(falx_enqueue_signal_event(the.queue, outside));
    falx_graph *graph = record_on(the.queue, FALX_GRAPH_CLOSED);
    launch(the.queue, "add", cell, 1, SIGNAL(edge));
    FAILS(falx_enqueue_wait_event(the.queue, outside), FALX_ERROR_INVALID, "outside");
    launch(the.queue, "add", cell, 1, AFTER(edge, timed));
    OK(falx_graph_end_recording(graph, NULL));
    replay_and_wait(the.queue, graph);
    assert_int_not_equal(times_of(timed).end_ns, 0);
    FAILS(falx_event_wait(edge), FALX_ERROR_INVALID, "recorded");
    falx_graph_release(graph);
    OK(falx_event_wait(edge));
}

TEST(misuse_is_refused_and_changes_nothing)
{
    falx_queue *second = new_queue(0),
               *stranger = new_queue_on(new_context(the.device), the.device, 0);
    falx_event *event = new_event(0);
    falx_graph *graph = record_on(the.queue, 0), *other = record_on(second, 0);
    FAILS(falx_graph_create(NULL, the.device, 2, &graph), FALX_ERROR_INVALID, "flags");
    FAILS(falx_graph_begin_recording(graph, the.queue), FALX_ERROR_INVALID, "already");
    FAILS(falx_graph_begin_recording(graph, second), FALX_ERROR_INVALID, "another graph");
    FAILS(falx_graph_end_recording(graph, second), FALX_ERROR_INVALID, "another graph");
    FAILS(falx_graph_begin_recording(graph, stranger), FALX_ERROR_INVALID, "context");
    FAILS(falx_enqueue_graph(stranger, graph, NULL), FALX_ERROR_INVALID, "context");
    OK(falx_graph_end_recording(graph, stranger));
    FAILS(falx_enqueue_kernel(the.queue, kernel("add"), ITEMS(1), ARGS(INT(1)), NULL),
          FALX_ERROR_KERNEL_ARGUMENT, "missing");
    OK(falx_enqueue_signal_event(the.queue, event));
    FAILS(falx_enqueue_wait_event(second, event), FALX_ERROR_INVALID, "another graph");
    FAILS(falx_enqueue_wait_event(stranger, event), FALX_ERROR_INVALID, "context");
    OK(falx_queue_wait(stranger));
    assert_true(!falx_graph_node_at(graph, 1) && !falx_graph_node_at(other, 0));
    falx_graph_release(graph);
    falx_graph_release(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(recording_runs_nothing_and_each_replay_everything),
        CASE(an_empty_graph_orders_and_signals),
        CASE(a_queue_that_waits_for_a_recorded_event_joins),
        CASE(out_of_order_only_events_and_barriers_are_edges),
        CASE(each_replay_gives_new_stamps),
        CASE(a_replay_without_events_is_timed_as_a_whole),
        CASE(a_replay_waits_for_an_outside_event_as_it_is_then),
        CASE(an_update_leaves_submitted_replays_alone),
        CASE(local_memory_may_change),
        CASE(launches_of_many_groups_follow_each_other),
        CASE(a_copy_is_apart_and_can_be_updated_from_another),
        CASE(a_recorded_replay_is_a_sub_graph),
        CASE(a_graph_keeps_what_it_uses_until_its_last_replay_is_over),
        CASE(replays_from_several_threads_never_overlap),
        CASE(a_closed_graph_keeps_its_events_to_itself),
        CASE(misuse_is_refused_and_changes_nothing),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
