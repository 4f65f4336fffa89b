/* What a finding of the checked mode does to queues, events and memory. */
#include "checks.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    ITEMS = 4096
};

static falx_device *cpu;
static falx_context *context;
static falx_program *program;

static falx_queue *open_queue(uint32_t flags)
{
    falx_queue *queue;
    OK(falx_queue_create(context, cpu, flags, &queue));
    return queue;
}

static falx_event *open_event(void)
{
    falx_event *event;
    OK(falx_event_create(context, 0, &event));
    return event;
}

static int *allocate(void)
{
    void *memory;
    OK(falx_malloc(context, cpu, FALX_MEMORY_SHARED, ITEMS * sizeof(int), &memory));
    return memory;
}

static void launch(falx_queue *queue, const char *name, falx_arg array, size_t items,
                   const falx_order *order)
{
    falx_kernel *kernel;
    OK(falx_program_get_kernel(program, name, &kernel));
    OK(falx_enqueue_kernel(queue, kernel, &(falx_range){.dims = 1, .global = {items}}, &array, 1,
                           order));
}

static void set_ones(falx_queue *queue, void *array, size_t items, const falx_order *order)
{
    launch(queue, "ones", falx_arg_pointer(array), items, order);
}

#define FOUND(call, ...) FAILS(call, FALX_ERROR_CHECK, "kernel '", __VA_ARGS__)

TEST(nothing_outside_the_array_is_written)
{
    static int cells[3 * ITEMS];
    falx_queue *queue = open_queue(0);
    launch(queue, "ones", falx_arg_array(cells + ITEMS, (ITEMS - 3) * sizeof(int)),
           2 * (size_t)ITEMS, NULL);
    FOUND(falx_queue_wait(queue), "<stdin>:1", "'y', which has 16372 bytes");
    for (size_t i = 2 * ITEMS - 3; i < COUNT(cells); i++)
        assert_int_equal(cells[i], 0);
    falx_queue_release(queue);
}

static int note_status(void *seen, falx_status before)
{
    *(falx_status *)seen = before;
    return 0;
}

TEST(a_finding_stops_what_follows_until_the_queue_has_reported_it)
{
    for (uint32_t flags = 0; flags <= FALX_QUEUE_OUT_OF_ORDER; flags += FALX_QUEUE_OUT_OF_ORDER) {
        falx_queue *queue = open_queue(flags), *other = open_queue(0);
        falx_event *before = open_event(), *failed = open_event(), *after = open_event();
        int *array = allocate(), *later = allocate();
        falx_status seen = FALX_OK;
        later[0] = 0;
        set_ones(queue, array, ITEMS, &(falx_order){.signal = before});
        set_ones(queue, array, ITEMS + 1, &(falx_order){&before, 1, failed});
        set_ones(queue, later, ITEMS, &(falx_order){&failed, 1, after});
        set_ones(other, later, ITEMS, &(falx_order){&failed, 1});
        OK(falx_enqueue_host_task(other, note_status, &seen, NULL));
        FOUND(falx_event_wait(after), "work-item 4096");
        FOUND(falx_queue_wait(other), "work-item 4096");
        FOUND(falx_queue_wait(queue), "work-item 4096");
        assert_int_equal(later[0], 0);
        assert_int_equal(seen, FALX_ERROR_CHECK);

        OK(falx_enqueue_signal_event(queue, after));
        OK(falx_event_wait(after));
        set_ones(queue, later, ITEMS, NULL);
        OK(falx_queue_wait(queue));
        OK(falx_queue_wait(other));
        assert_int_equal(later[0], 1);
        OK(falx_event_wait(before));
        FOUND(falx_event_wait(failed), "work-item 4096");
        OK(falx_free(context, array));
        OK(falx_free(context, later));
        falx_event_release(before), falx_event_release(failed), falx_event_release(after);
        falx_queue_release(queue), falx_queue_release(other);
    }
}

TEST(a_released_queue_leaves_its_finding_to_no_other)
{
    int *array = allocate();
    for (int round = 0; round < 8; round++) {
        falx_queue *queue = open_queue(0);
        falx_event *failed = open_event();
        set_ones(queue, array, ITEMS, NULL);
        OK(falx_queue_wait(queue));
        set_ones(queue, array, ITEMS + 1, &(falx_order){.signal = failed});
        falx_queue_release(queue);
        FOUND(falx_event_wait(failed), "outside");
        falx_event_release(failed);
    }
    OK(falx_free(context, array));
}

static int wait_for_flag(void *flag, falx_status before)
{
    (void)before;
    while (!atomic_load((atomic_bool *)flag))
        sleep_ns(MILLISECOND);
    return 0;
}

TEST(freed_memory_is_told_from_a_later_allocation)
{
    falx_queue *queue = open_queue(0);
    int *old = allocate();
    OK(falx_free(context, old));
    int *fresh = allocate();
    set_ones(queue, old, 1, NULL);
    FOUND(falx_queue_wait(queue), "'y', which had 16384 bytes and has been freed");
    FAILS(falx_free(context, old), FALX_ERROR_INVALID, "already freed");

    *(int **)fresh = old;
    launch(queue, "through", falx_arg_pointer(fresh), 1, NULL);
    FOUND(falx_queue_wait(queue), "<stdin>:2", "has been freed");

    atomic_bool may_run = false;
    OK(falx_enqueue_host_task(queue, wait_for_flag, &may_run, NULL));
    set_ones(queue, fresh, 1, NULL);
    OK(falx_free(context, fresh));
    may_run = true;
    FOUND(falx_queue_wait(queue), "has been freed");
    falx_queue_release(queue);
}

TEST(a_pools_memory_is_judged_in_the_queues_order)
{
    falx_queue *queue = open_queue(0);
    atomic_bool may_run = false;
    void *first, *second;
    OK(falx_enqueue_host_task(queue, wait_for_flag, &may_run, NULL));
    OK(falx_enqueue_malloc(queue, NULL, ITEMS * sizeof(int), &first, NULL));
    set_ones(queue, first, ITEMS, NULL);
    OK(falx_enqueue_free(queue, first, NULL));
    OK(falx_enqueue_malloc(queue, NULL, (ITEMS - 1) * sizeof(int), &second, NULL));
    may_run = true;
    OK(falx_queue_wait(queue));
    set_ones(queue, second, ITEMS, NULL);
    FOUND(falx_queue_wait(queue), "which has 16380 bytes");
    OK(falx_enqueue_free(queue, second, NULL));
    set_ones(queue, second, 1, NULL);
    FOUND(falx_queue_wait(queue), "has been freed");
    falx_queue_release(queue);
}

TEST(a_replay_is_checked)
{
    falx_queue *queue = open_queue(0);
    falx_graph *graph;
    int *array = allocate();
    OK(falx_graph_create(context, cpu, 0, &graph));
    OK(falx_graph_begin_recording(graph, queue));
    set_ones(queue, array, ITEMS, NULL);
    set_ones(queue, array, ITEMS, NULL);
    OK(falx_graph_end_recording(graph, queue));
    OK(falx_enqueue_graph(queue, graph, NULL));
    OK(falx_queue_wait(queue));
    OK(falx_free(context, array));
    OK(falx_enqueue_graph(queue, graph, NULL));
    FOUND(falx_queue_wait(queue), "has been freed");
    falx_graph_release(graph);
    falx_queue_release(queue);
}

int main(void)
{
    static const char source[] = "kernel void ones(global int *y) { y[get_global_id(0)] = 1; }\n"
                                 "kernel void through(global long *y) { *(global int *)*y = 1; }";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_outside_the_array_is_written),
        cmocka_unit_test(a_finding_stops_what_follows_until_the_queue_has_reported_it),
        cmocka_unit_test(a_released_queue_leaves_its_finding_to_no_other),
        cmocka_unit_test(freed_memory_is_told_from_a_later_allocation),
        cmocka_unit_test(a_pools_memory_is_judged_in_the_queues_order),
        cmocka_unit_test(a_replay_is_checked)};
    if (getenv("FALX_TEST_NO_COMPILER")) {
        print_message("skipped: FALX_TEST_NO_COMPILER says that source cannot be built here\n");
        return 77;
    }
    setenv("FALX_CHECK", "1", true);
    OK(falx_device_select(NULL, &cpu));
    OK(falx_platform_default_context(falx_device_get_info(cpu)->platform, &context));
    OK(falx_program_build(context, cpu, FALX_LANGUAGE_OPENCL_C, source, NULL, &program));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    falx_program_release(program);
    return failures;
}
