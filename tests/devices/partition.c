/* Sub-devices. FALX_TEST_NODES is the number of NUMA nodes that hwloc has been told to show. */
#include "fixture.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static falx_device *halves[2];

#define NEED_HALVES()                                                                              \
    if (!falx_device_has(the.device, FALX_ASPECT_PARTITION) || the.info->num_compute_units < 2)    \
        SKIP("the device cannot be halved");                                                       \
    OK(falx_device_partition(the.device, 2, halves))

TEST(parts_share_the_units_and_are_always_the_same)
{
    NEED_HALVES();
    falx_device *again[2], *found;
    size_t units = 0, index;
    OK(falx_device_partition(the.device, 2, again));
    assert_memory_equal(again, halves, sizeof halves);
    for (size_t i = 0; i < 2; i++) {
        const falx_device_info *info = falx_device_get_info(halves[i]);
        assert_true(info->parent == the.device && info->platform == the.info->platform);
        assert_true(info->native_index == the.info->native_index && info->num_compute_units > 0);
        FAILS(falx_device_index_within_platform(halves[i], &index), FALX_ERROR_INVALID,
              info->selector, "sub-device");
        OK(falx_device_select(info->selector, &found));
        assert_ptr_equal(found, halves[i]);
        units += info->num_compute_units;
    }
    assert_int_equal(units, the.info->num_compute_units);
}

TEST(bad_counts_are_refused_and_write_nothing)
{
    falx_device *parts[4] = {NULL};
    char selector[64];
    if (!falx_device_has(the.device, FALX_ASPECT_PARTITION)) {
        FAILS(falx_device_partition(the.device, 1, parts), FALX_ERROR_FEATURE_NOT_SUPPORTED,
              the.info->selector, "partition");
        return;
    }
    FAILS(falx_device_partition(the.device, 0, parts), FALX_ERROR_INVALID, "0 parts");
    FAILS(falx_device_partition(the.device, SIZE_MAX, parts), FALX_ERROR_INVALID, "compute unit");
    FAILS(falx_device_partition(the.device, 1, NULL), FALX_ERROR_INVALID, "'sub_devices'");
    if (the.info->type == FALX_DEVICE_GPU)
        FAILS(falx_device_partition(the.device, 3, parts), FALX_ERROR_INVALID, "its 2 tiles");
    static const char *const bad[] = {".2/2", "./2", ".0/", ".0/1x", ".0/99999999999999999999999"};
    for (size_t i = 0; i < COUNT(bad); i++) {
        snprintf(selector, sizeof selector, "%s%s", the.info->selector, bad[i]);
        assert_int_equal(falx_device_select(selector, parts), FALX_ERROR_INVALID);
    }
    assert_null(parts[0]);
}

TEST(parts_work_together_on_their_parents_memory)
{
    NEED_HALVES();
    int *cell = HOST_ARRAY(int, 1), *memory = DEVICE_ARRAY(int, 1);
    falx_event *turn = new_event(FALX_EVENT_PROFILING);
    falx_queue *queues[2];
    falx_kernel *add[2];
    for (size_t i = 0; i < 2; i++)
        add[i] = kernel_for(queues[i] = new_queue_on(NULL, halves[i], 0), "add");
    for (int i = 0; i < 100; i++)
        OK(falx_enqueue_kernel(queues[i % 2], add[i % 2], ITEMS(1), ARGS(PTR(memory), INT(i)),
                               AFTER(turn, turn)));
    assert_int_not_equal(times_of(turn).end_ns, 0);
    OK(falx_enqueue_copy(the.queue, cell, memory, sizeof *cell, AFTER(turn, NULL)));
    OK(falx_queue_wait(the.queue));
    assert_int_equal(*cell, 99 * 100 / 2);
    FAILS(falx_enqueue_kernel(queues[0], add[1], ITEMS(1), ARGS(PTR(memory), INT(0)), NULL),
          FALX_ERROR_INVALID, falx_device_get_info(halves[1])->selector);
    FAILS(falx_queue_create(new_context(halves[0]), the.device, 0, queues), FALX_ERROR_INVALID,
          "not a device of this context");
}

static void note_cores(void *masks, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        sched_getaffinity(0, sizeof(cpu_set_t), (cpu_set_t *)masks + i);
}

/* Also when a thread that may run anywhere waits for them. */
TEST(the_hosts_parts_run_on_their_own_cores)
{
    if (!on_host())
        SKIP("C loops run only on native_cpu");
    NEED_HALVES();
    static cpu_set_t seen[64], used[2], allowed, both;
    for (size_t i = 0; i < 2; i++) {
        falx_queue *queue = new_queue_on(NULL, halves[i], 0);
        for (int round = 0; round < 50; round++) {
            OK(falx_enqueue_parallel_for(queue, COUNT(seen), note_cores, seen, NULL));
            OK(falx_queue_wait(queue));
            for (size_t k = 0; k < COUNT(seen); k++)
                CPU_OR(&used[i], &used[i], &seen[k]);
        }
    }
    CPU_AND(&both, &used[0], &used[1]);
    assert_int_equal(CPU_COUNT(&both), 0);
    CPU_OR(&both, &used[0], &used[1]);
    sched_getaffinity(0, sizeof allowed, &allowed);
    assert_true(CPU_EQUAL(&both, &allowed));
}

TEST(tiles_and_nodes_have_short_selectors)
{
    NEED_HALVES();
    char selector[64];
    falx_device *found;
    if (the.info->type != FALX_DEVICE_GPU &&
        !(getenv("FALX_TEST_NODES") && the.info->num_compute_units == 2))
        SKIP("the device's halves need not be its tiles");
    snprintf(selector, sizeof selector, "%s.1", the.info->selector);
    assert_string_equal(falx_device_get_info(halves[1])->selector, selector);
    snprintf(selector, sizeof selector, "%s.*", the.info->selector);
    OK(falx_device_select(selector, &found));
    assert_ptr_equal(found, halves[0]);
    snprintf(selector, sizeof selector, "%s.2", the.info->selector);
    FAILS(falx_device_select(selector, &found), FALX_ERROR_NOT_FOUND, selector);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(parts_share_the_units_and_are_always_the_same),
        CASE(bad_counts_are_refused_and_write_nothing),
        CASE(parts_work_together_on_their_parents_memory),
        CASE(the_hosts_parts_run_on_their_own_cores),
        CASE(tiles_and_nodes_have_short_selectors),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
