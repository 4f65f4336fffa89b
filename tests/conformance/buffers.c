/* Buffers. The random programs check their order at large; these are the rules one by one. */
#include "fixture.h"

#include <pthread.h>
#include <string.h>

enum {
    READ = FALX_ACCESS_READ,
    WRITE = FALX_ACCESS_WRITE,
    LENGTH = 256
};

#define INTS(buffer, first, count, mode)                                                           \
    (&(falx_access){buffer, (first) * sizeof(int), (count) * sizeof(int), mode})
#define USING(access, event)                                                                       \
    (&(falx_order){.signal = (event), .reserved = &(falx_accesses){FALX_ORDER_ACCESSES, access, 1}})

static falx_buffer *new_buffer(int *host)
{
    falx_buffer *made;
    OK(falx_buffer_create(host, LENGTH * sizeof(int), 0, &made));
    return made;
}

static int *address(falx_buffer *buffer, falx_queue *queue, uint32_t mode)
{
    void *start;
    OK(falx_buffer_address(buffer, queue, mode, &start));
    return start;
}

static void add(falx_queue *queue, falx_buffer *buffer, size_t first, size_t count, int value,
                falx_event *done)
{
    OK(falx_enqueue_kernel(
        queue, kernel_for(queue, "add"), ITEMS(count),
        ARGS(falx_arg_pointer(address(buffer, queue, READ | WRITE) + first), INT(value)),
        USING(INTS(buffer, first, count, READ | WRITE), done)));
}

static falx_mapping *map(const falx_access *access)
{
    falx_mapping *mapping;
    OK(falx_buffer_map(access, 1, &mapping));
    return mapping;
}

static int read_one(falx_buffer *buffer, size_t index)
{
    falx_mapping *mapping = map(INTS(buffer, index, 1, READ));
    int value = address(buffer, NULL, READ)[index];
    falx_buffer_unmap(mapping);
    return value;
}

TEST(data_follows_commands_across_queues_and_back_ends)
{
    int host[LENGTH] = {5, [LENGTH - 1] = 7};
    falx_buffer *buffer = new_buffer(host);
    falx_device *devices[MAX_DEVICES];
    size_t count = list_devices(devices);
    for (size_t i = 0; i < count; i++) {
        add(new_queue(FALX_QUEUE_OUT_OF_ORDER), buffer, 0, LENGTH, 1, NULL);
        add(new_queue_on(new_context(devices[i]), devices[i], 0), buffer, 0, LENGTH, 10, NULL);
    }
    assert_int_equal(read_one(buffer, 0), 5 + 11 * count);
    assert_int_equal(read_one(buffer, LENGTH - 1), 7 + 11 * count);
    falx_buffer_release(buffer);
}

TEST(the_cpu_works_in_place_and_elsewhere_only_what_is_mapped_comes_back)
{
    int host[LENGTH] = {0};
    falx_buffer *buffer = new_buffer(host);
    assert_int_equal(address(buffer, the.queue, READ) == host, on_host());
    add(the.queue, buffer, 0, LENGTH, 3, NULL);
    assert_int_equal(read_one(buffer, 9), 3);
    assert_int_equal(host[9], 3);
    assert_int_equal(host[10], on_host() ? 3 : 0);
    falx_buffer_release(buffer);
}

TEST(valid_data_is_not_copied_again)
{
    if (on_host())
        SKIP("the CPU has no copy");
    int host[LENGTH] = {1}, seen = 0;
    falx_buffer *buffer = new_buffer(host);
    for (int round = 0; round < 2; round++) {
        OK(falx_enqueue_copy(the.queue, &seen, address(buffer, the.queue, READ), sizeof seen,
                             USING(INTS(buffer, 0, 1, READ), NULL)));
        OK(falx_queue_wait(the.queue));
        assert_int_equal(seen, 1);
        host[0] = 2; /* behind the buffer's back */
    }
    falx_buffer_release(buffer);
}

TEST(only_writes_of_the_same_bytes_wait)
{
    int host[LENGTH] = {0}, seen = 1;
    falx_buffer *buffer = new_buffer(host);
    falx_event *reader = new_event(0), *beside = new_event(0), *writer = new_event(0);
    gate *closed = enqueue_gate(new_queue(0), USING(INTS(buffer, 0, 64, READ), NULL));
    falx_queue *queue = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    OK(falx_enqueue_copy(queue, &seen, address(buffer, queue, READ), sizeof seen,
                         USING(INTS(buffer, 0, 64, READ), reader)));
    add(queue, buffer, 64, 64, 1, beside);
    add(queue, buffer, 63, 1, 1, writer);
    OK(falx_event_wait(reader));
    OK(falx_event_wait(beside));
    assert_int_equal(seen, 0);
    assert_stays_pending(writer);
    open_gate(closed);
    assert_int_equal(read_one(buffer, 63), 1);
    falx_buffer_release(buffer);
}

static void *unmap(void *mapping)
{
    falx_buffer_unmap(mapping);
    return NULL;
}

TEST(a_mapping_holds_commands_back_but_not_its_own_thread)
{
    falx_buffer *buffer = new_buffer(NULL);
    falx_event *done = new_event(0);
    falx_mapping *mapping = map(INTS(buffer, 0, LENGTH, WRITE));
    address(buffer, NULL, WRITE)[0] = 1;
    assert_int_equal(read_one(buffer, 0), 1);
    add(the.queue, buffer, 0, 1, 10, done);
    assert_stays_pending(done);
    address(buffer, NULL, WRITE)[0] = 2;
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, unmap, mapping), 0);
    pthread_join(other, NULL);
    assert_int_equal(read_one(buffer, 0), 12);
    falx_buffer_release(buffer);
}

TEST(protected_memory_is_never_written)
{
    static const int constant[LENGTH] = {4, 6};
    falx_buffer *buffer = new_buffer((int *)constant);
    assert_true(falx_buffer_protect_host(buffer));
    assert_ptr_equal(address(buffer, NULL, READ), constant);
    add(the.queue, buffer, 0, 1, 1, NULL);
    assert_int_equal(read_one(buffer, 0), 5);
    assert_int_equal(read_one(buffer, 1), 6);
    falx_buffer_release(buffer);

    int host[LENGTH] = {0};
    buffer = new_buffer(host);
    address(buffer, NULL, WRITE);
    assert_false(falx_buffer_protect_host(buffer));
    falx_buffer_release(buffer);
}

TEST(a_released_buffer_lasts_for_its_commands)
{
    falx_buffer *buffer = new_buffer(NULL);
    int seen = 0, value = 8;
    gate *closed = enqueue_gate(the.queue, NULL);
    OK(falx_enqueue_fill(the.queue, address(buffer, the.queue, WRITE), &value, sizeof value, LENGTH,
                         USING(INTS(buffer, 0, LENGTH, WRITE), NULL)));
    OK(falx_enqueue_copy(the.queue, &seen, address(buffer, the.queue, READ) + 100, sizeof seen,
                         USING(INTS(buffer, 100, 1, READ), NULL)));
    falx_buffer_release(buffer);
    open_gate(closed);
    OK(falx_queue_wait(the.queue));
    assert_int_equal(seen, 8);
}

TEST(scratch_memory_starts_as_zeros_and_is_used_again)
{
    falx_buffer *first, *second;
    OK(falx_queue_get_scratch(the.queue, FALX_SCRATCH_ZEROS, &first));
    assert_int_equal(read_one(first, FALX_SCRATCH_ZEROS / sizeof(int) - 1), 0);
    falx_buffer_release(first);
    OK(falx_queue_get_scratch(the.queue, 8, &second));
    assert_ptr_equal(first, second);
    falx_buffer_release(second);
}

TEST(bad_accesses_are_refused)
{
    falx_buffer *buffer = new_buffer(NULL), *none;
    falx_mapping *mapping;
    FAILS(falx_buffer_create(NULL, 4, 2, &none), FALX_ERROR_INVALID, "flags");
    FAILS(falx_buffer_create(NULL, (size_t)-4, 0, &none), FALX_ERROR_INVALID, "negative");
    FAILS(falx_buffer_map(INTS(buffer, 1, LENGTH, READ), 1, &mapping), FALX_ERROR_INVALID,
          "1024 in all");
    FAILS(falx_buffer_map(INTS(buffer, 0, 1, 0), 1, &mapping), FALX_ERROR_INVALID, "mode");
    FAILS(falx_buffer_map(INTS(NULL, 0, 1, READ), 1, &mapping), FALX_ERROR_INVALID, "NULL");

    falx_graph *graph;
    OK(falx_graph_create(the.context, the.device, 0, &graph));
    OK(falx_graph_begin_recording(graph, the.queue));
    FAILS(falx_enqueue_fill(the.queue, address(buffer, the.queue, WRITE), "", 1, 4,
                            USING(INTS(buffer, 0, 1, WRITE), NULL)),
          FALX_ERROR_FEATURE_NOT_SUPPORTED, "graph");
    falx_graph_release(graph);
    falx_buffer_release(buffer);
}

TEST(a_folded_range_covers_every_item_with_no_idle_group)
{
    static const size_t sizes[] = {0, 1, 255, 4097, 1000003};
    for (size_t i = 0; i < COUNT(sizes) * COUNT(sizes); i++) {
        const size_t wanted[2] = {sizes[i % COUNT(sizes)], sizes[i / COUNT(sizes)]};
        falx_range range = {2, 0, {wanted[0], wanted[1]}};
        size_t steps[2];
        OK(falx_kernel_fold_range(kernel("add"), &range, 4, steps));
        OK(falx_kernel_resolve_range(kernel("add"), &range));
        for (size_t d = 0; d < 2 && wanted[0] * wanted[1] > 0; d++) {
            ASSERT_ORDERED(wanted[d], range.global[d] * steps[d]);
            ASSERT_ORDERED((range.global[d] - range.local[d]) * steps[d], wanted[d] - 1);
        }
        ASSERT_ORDERED(1, range.global[0] * range.global[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(data_follows_commands_across_queues_and_back_ends),
        CASE(the_cpu_works_in_place_and_elsewhere_only_what_is_mapped_comes_back),
        CASE(valid_data_is_not_copied_again),
        CASE(only_writes_of_the_same_bytes_wait),
        CASE(a_mapping_holds_commands_back_but_not_its_own_thread),
        CASE(protected_memory_is_never_written),
        CASE(a_released_buffer_lasts_for_its_commands),
        CASE(scratch_memory_starts_as_zeros_and_is_used_again),
        CASE(bad_accesses_are_refused),
        CASE(a_folded_range_covers_every_item_with_no_idle_group),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
