/* What falx does with CUDA's graphs: its cache of launches, chained kernels, and an owner's
 * capture. Only the stand-in can count the graphs; results are checked with any driver. */
#include "owner.h"

#include <stdlib.h>

static stand_in_counts count_now(void)
{
    return stand_in ? stand_in->count() : (stand_in_counts){0};
}

#define SINCE(before, field) (count_now().field - (before).field)

static void add(falx_queue *queue, size_t groups, int *cells, int value, const falx_order *order)
{
    OK(falx_enqueue_kernel(queue, kernel("add"), GROUPS(groups, 1), ARGS(PTR(cells), INT(value)),
                           order));
}

TEST(each_launch_in_flight_has_its_own_arguments)
{
    int *cells = HOST_ARRAY(int, 200);
    stand_in_counts before = count_now();
    gate *closed = enqueue_device_gate(the.queue, NULL);
    for (int i = 0; i < 400; i++)
        add(the.queue, 1, cells + i / 2, i / 2, NULL);
    open_gate(closed);
    OK(falx_queue_wait(the.queue));
    for (int i = 0; i < 200; i++)
        assert_int_equal(cells[i], 2 * i);
    if (stand_in)
        assert_true(SINCE(before, graphs_made) == 1 && SINCE(before, graph_launches) == 385);
}

TEST(a_changing_grid_gets_no_graph_and_displaces_none)
{
    NEED_STAND_IN();
    int *cells = DEVICE_ARRAY(int, 1000);
    stand_in_counts before = count_now();
    for (size_t i = 0; i < 1000; i++) {
        add(the.queue, 1, cells, 1, NULL);
        add(the.queue, 2 + i % 998, cells, 1, NULL);
    }
    assert_int_equal(SINCE(before, graphs_made), 1);
    ASSERT_ORDERED(980, SINCE(before, graph_launches));
}

TEST(a_loop_over_many_shapes_gets_its_graphs)
{
    NEED_STAND_IN();
    int *cells = DEVICE_ARRAY(int, 80);
    stand_in_counts before = count_now();
    for (size_t i = 0; i < 6400; i++) {
        if (i == 5600)
            before = count_now();
        add(the.queue, 1 + i % 80, cells, 1, NULL);
    }
    ASSERT_ORDERED(700, SINCE(before, graph_launches));
}

TEST(a_repeated_launch_is_still_noticed_after_many_that_changed)
{
    NEED_STAND_IN();
    int *cells = DEVICE_ARRAY(int, 1502);
    for (size_t i = 0; i < 1500; i++)
        add(the.queue, 2 + i, cells, 1, NULL);
    stand_in_counts before = count_now();
    for (size_t i = 0; i < 200; i++)
        add(the.queue, 1, cells, 1, NULL);
    ASSERT_ORDERED(200 - 16 * 7, SINCE(before, graph_launches));
}

TEST(graphs_that_serve_briefly_are_few_and_the_cache_is_bounded)
{
    NEED_STAND_IN();
    int *cells = DEVICE_ARRAY(int, 512);
    stand_in_counts before = count_now();
    for (size_t i = 0; i < 8000; i++)
        add(the.queue, 1 + i / 16, cells, 1, NULL);
    assert_in_range(SINCE(before, graphs_made), 32, 32 + 8000 / 512);
    for (size_t i = 0; i < 12000; i++)
        add(the.queue, 1 + i / 60, cells, 1, NULL);
    ASSERT_ORDERED(SINCE(before, graphs), 2 * 128);
}

TEST(a_switch_keeps_launches_plain)
{
    NEED_STAND_IN();
    falx_queue *refused;
    setenv("FALX_LAUNCH", "graph", 1);
    FAILS(falx_queue_create(NULL, the.device, 0, &refused), FALX_ERROR_INVALID, "'plain'");
    setenv("FALX_LAUNCH", "Plain", 1);
    falx_queue *queue = new_queue(0);
    unsetenv("FALX_LAUNCH");
    int *cell = DEVICE_ARRAY(int, 1);
    stand_in_counts before = count_now();
    for (int i = 0; i < 50; i++)
        add(queue, 1, cell, 1, NULL);
    assert_int_equal(SINCE(before, graphs_made), 0);
}

/* Each step reads, as a constant, what the one before has written. */
static long chain_saxpy(size_t groups, size_t size)
{
    size_t count = groups * size;
    float *pair[] = {DEVICE_ARRAY(float, count), DEVICE_ARRAY(float, count)}, one = 1;
    float *result = HOST_ARRAY(float, count);
    falx_event *between = new_event(0);
    falx_graph *graph;
    OK(falx_graph_create(NULL, the.device, 0, &graph));
    OK(falx_graph_begin_recording(graph, the.queue));
    for (size_t i = 0; i < 2; i++)
        OK(falx_enqueue_fill(the.queue, pair[i], &one, sizeof one, count, NULL));
    for (size_t i = 0; i < 20; i++) {
        OK(falx_enqueue_kernel(
            the.queue, kernel("saxpy"), GROUPS(groups, size),
            ARGS(REAL(1), PTR(pair[i % 2]), PTR(pair[1 - i % 2]), INT((int)count)), NULL));
        OK(falx_enqueue_signal_event(the.queue, between));
    }
    OK(falx_enqueue_copy(the.queue, result, pair[0], count * sizeof one, NULL));
    OK(falx_graph_end_recording(graph, NULL));
    stand_in_counts before = count_now();
    for (int replay = 0; replay < (stand_in ? 2 : 200); replay++) {
        OK(falx_enqueue_graph(the.queue, graph, NULL));
        OK(falx_queue_wait(the.queue));
        for (size_t i = 0; i < count; i++)
            assert_true(result[i] == 17711); /* the 22nd of Fibonacci's numbers */
    }
    falx_graph_release(graph);
    if (stand_in)
        assert_true(SINCE(before, graph_launches) == 2 && SINCE(before, graphs) == 0);
    return SINCE(before, early_edges);
}

TEST(small_kernels_are_chained_and_large_ones_not)
{
    long small = chain_saxpy(the.info->num_compute_units / 2, 256);
    long large = chain_saxpy(the.info->num_compute_units * 16, 256);
    if (stand_in)
        assert_true(small == 19 && large == 0);
}

static CUstream begin_capture(falx_queue **adopted)
{
    CUstream stream;
    push_primary();
    CU(cuStreamCreate, &stream, FX_CU_STREAM_NON_BLOCKING);
    OK(falx_queue_adopt(the.device, stream, 0, adopted));
    int *warm = DEVICE_ARRAY(int, 1);
    for (int i = 0; i < 20; i++)
        add(*adopted, 1, warm, 1, NULL);
    CU(cuStreamBeginCapture_v2, stream, 0);
    return stream;
}

static void replay_twice_and_end(CUgraph graph, CUstream stream, falx_queue *adopted)
{
    CUgraphExec executable;
    CU(cuGraphInstantiateWithFlags, &executable, graph, 0);
    for (int i = 0; i < 2; i++)
        CU(cuGraphLaunch, executable, stream);
    OK(falx_queue_wait(adopted));
    CU(cuGraphExecDestroy, executable);
    CU(cuGraphDestroy, graph);
    falx_queue_release(adopted);
    CU(cuStreamDestroy_v2, stream);
    pop_context();
}

TEST(commands_join_the_owners_capture)
{
    falx_queue *queue, *side = new_queue(0);
    falx_event *earlier = new_event(0), *forked = new_event(0), *joined = new_event(0);
    int *cells = HOST_ARRAY(int, 2), *scratch = DEVICE_ARRAY(int, 1), three = 3;
    falx_program *program;
    falx_kernel *own_add;
    falx_graph *inner;
    OK(falx_program_open(NULL, the.device, kernels_path(), NULL, &program));
    OK(falx_program_get_kernel(program, "add", &own_add));
    OK(falx_graph_create(NULL, the.device, 0, &inner));
    OK(falx_graph_begin_recording(inner, side));
    for (int i = 0; i < 2; i++)
        add(side, 1, cells, 100, NULL);
    OK(falx_graph_end_recording(inner, NULL));
    OK(falx_enqueue_kernel(the.queue, kernel("slow_store"), ITEMS(1),
                           ARGS(PTR(cells), INT(1000), SLOW), SIGNAL(earlier)));

    CUstream stream = begin_capture(&queue);
    OK(falx_enqueue_fill(queue, scratch, &three, sizeof three, 1, AFTER(earlier, forked)));
    add(side, 1, scratch, 1, AFTER(forked, NULL));
    OK(falx_enqueue_copy(side, cells + 1, scratch, sizeof three, SIGNAL(joined)));
    OK(falx_enqueue_wait_event(queue, joined));
    for (int i = 0; i < 20; i++)
        OK(falx_enqueue_kernel(queue, own_add, ITEMS(1), ARGS(PTR(cells), INT(1)), NULL));
    OK(falx_enqueue_graph(queue, inner, NULL));
    falx_queue_state queue_state;
    OK(falx_queue_get_state(side, NULL, &queue_state, NULL));
    assert_int_equal(queue_state, FALX_QUEUE_CAPTURED);
    FAILS(falx_event_wait(joined), FALX_ERROR_INVALID, "recorded");
    CUgraph graph;
    CU(cuStreamEndCapture, stream, &graph);
    assert_true(cells[0] == 1000 && cells[1] == 0);

    /* A free unloads the programs that were released. */
    void *memory;
    falx_program_release(program);
    falx_graph_release(inner);
    OK(falx_malloc(NULL, the.device, FALX_MEMORY_DEVICE, 1, &memory));
    OK(falx_free(the.context, memory));
    replay_twice_and_end(graph, stream, queue);
    assert_true(cells[0] == 1440 && cells[1] == 4);
    add(side, 1, cells + 1, 1, AFTER(joined, joined));
    OK(falx_event_wait(joined));
    assert_int_equal(cells[1], 5);
}

static int do_nothing(void *data, falx_status before)
{
    (void)data, (void)before;
    return 0;
}

TEST(what_cannot_join_leaves_the_capture_whole)
{
    falx_queue *queue, *unordered = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    falx_event *timed = new_event(FALX_EVENT_PROFILING), *plain = new_event(0);
    int *cell = HOST_ARRAY(int, 1);
    void *memory;
    CUstream stream = begin_capture(&queue);
    add(queue, 1, cell, 1, SIGNAL(plain));
    const falx_status refused = FALX_ERROR_FEATURE_NOT_SUPPORTED;
    FAILS(falx_enqueue_host_task(queue, do_nothing, NULL, NULL), refused, "host task");
    FAILS(falx_enqueue_signal_event(queue, timed), refused, "timestamps");
    FAILS(falx_enqueue_malloc(queue, NULL, 1, &memory, NULL), refused, "allocate");
    FAILS(falx_enqueue_wait_event(unordered, plain), refused, "in-order");
    CUgraph graph;
    CU(cuStreamEndCapture, stream, &graph);
    replay_twice_and_end(graph, stream, queue);
    assert_int_equal(*cell, 2);
}

/* It is here as no other back end has a device that can be filled. */
TEST(pools_give_memory_back_before_an_allocation_fails)
{
    size_t most = (size_t)the.info->global_mem_size / 16 * 9;
    falx_pool *pool;
    void *memory;
    OK(falx_pool_create(NULL, the.device, FALX_MEMORY_DEVICE, 0, 0, &pool));
    OK(falx_enqueue_malloc(the.queue, NULL, most, &memory, NULL));
    OK(falx_enqueue_free(the.queue, memory, NULL));
    OK(falx_enqueue_malloc(the.queue, pool, most, &memory, NULL));
    void *more;
    FAILS(falx_enqueue_malloc(the.queue, NULL, most, &more, NULL), FALX_ERROR_OUT_OF_MEMORY,
          "cannot allocate");
    OK(falx_enqueue_free(the.queue, memory, NULL));
    OK(falx_malloc(NULL, the.device, FALX_MEMORY_DEVICE, most, &memory));
    OK(falx_free(the.context, memory));
    falx_pool_release(pool);
}

int main(void)
{
    find_driver();
    const struct CMUnitTest tests[] = {
        CASE(each_launch_in_flight_has_its_own_arguments),
        CASE(a_changing_grid_gets_no_graph_and_displaces_none),
        CASE(a_loop_over_many_shapes_gets_its_graphs),
        CASE(a_repeated_launch_is_still_noticed_after_many_that_changed),
        CASE(graphs_that_serve_briefly_are_few_and_the_cache_is_bounded),
        CASE(a_switch_keeps_launches_plain),
        CASE(small_kernels_are_chained_and_large_ones_not),
        CASE(commands_join_the_owners_capture),
        CASE(what_cannot_join_leaves_the_capture_whole),
        CASE(pools_give_memory_back_before_an_allocation_fails),
    };
    return run_on_devices("cuda", tests, COUNT(tests));
}
