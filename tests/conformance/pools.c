/* Allocating and freeing in a queue's order. */
#include "fixture.h"

#define MIB ((size_t)1 << 20)

static falx_pool *new_pool(uint32_t flags, size_t max_bytes)
{
    falx_pool *pool;
    OK(falx_pool_create(NULL, the.device, FALX_MEMORY_DEVICE, flags, max_bytes, &pool));
    return pool;
}

static void *allocate(falx_queue *queue, falx_pool *pool, size_t bytes, const falx_order *order)
{
    void *memory;
    OK(falx_enqueue_malloc(queue, pool, bytes, &memory, order));
    return memory;
}

static size_t fact_of(falx_pool *pool, falx_pool_fact fact)
{
    size_t value;
    OK(falx_pool_query(pool, fact, &value));
    return value;
}

static void store(falx_queue *queue, void *memory, int value)
{
    OK(falx_enqueue_kernel(queue, kernel("store"), ITEMS(1), ARGS(PTR(memory), INT(value)), NULL));
}

TEST(the_same_queue_gets_a_block_again_at_once)
{
    int *results = HOST_ARRAY(int, 20), *first = NULL;
    gate *closed = enqueue_gate(the.queue, NULL);
    for (int i = 0; i < 20; i++) {
        int *memory = allocate(the.queue, NULL, 1000, NULL);
        assert_true((!first || memory == first) && (uintptr_t)memory % 128 == 0);
        first = memory;
        store(the.queue, memory, i);
        OK(falx_enqueue_copy(the.queue, on_device(results + i), memory, sizeof *memory, NULL));
        OK(falx_enqueue_free(the.queue, memory, NULL));
    }
    open_gate(closed);
    OK(falx_queue_wait(the.queue));
    for (int i = 0; i < 20; i++)
        assert_int_equal(value_at(results + i), i);
}

TEST(another_queue_gets_it_once_it_follows_the_free)
{
    falx_pool *pool = new_pool(0, 0);
    falx_queue *other = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    falx_event *freed = new_event(0), *later = new_event(0);
    void *memory = allocate(the.queue, pool, 4096, NULL);
    gate *closed = enqueue_gate(the.queue, NULL);
    OK(falx_enqueue_free(the.queue, memory, SIGNAL(freed)));
    void *apart = allocate(other, pool, 4096, NULL);
    assert_ptr_not_equal(apart, memory);
    OK(falx_queue_wait(other));
    assert_ptr_equal(allocate(other, pool, 4096, AFTER(freed, NULL)), memory);
    OK(falx_enqueue_copy(other, apart, memory, 4, SIGNAL(later)));
    assert_stays_pending(later);
    open_gate(closed);
    OK(falx_enqueue_free(other, memory, AFTER(later, NULL)));
    OK(falx_queue_wait(other));
    assert_ptr_equal(allocate(the.queue, pool, 4000, NULL), memory);
    falx_pool_release(pool);
    OK(falx_free(the.context, memory));
    OK(falx_free(the.context, apart));
}

TEST(a_pool_counts_and_trims)
{
    falx_pool *pool = new_pool(0, 0);
    void *small = allocate(the.queue, pool, 100, NULL),
         *large = allocate(the.queue, pool, MIB, NULL);
    assert_int_equal(fact_of(pool, FALX_POOL_USED_BYTES), MIB + 100);
    OK(falx_enqueue_free(the.queue, large, NULL));
    assert_int_equal(fact_of(pool, FALX_POOL_USED_BYTES), 100);
    OK(falx_pool_trim(pool, 2 * MIB));
    assert_int_equal(fact_of(pool, FALX_POOL_RESERVED_BYTES), MIB + 256);
    OK(falx_pool_trim(pool, 0));
    assert_int_equal(fact_of(pool, FALX_POOL_RESERVED_BYTES), 256);

    /* Trimming never waits for what a host task holds up. */
    gate *closed = enqueue_gate(the.queue, NULL);
    OK(falx_enqueue_free(the.queue, small, NULL));
    OK(falx_pool_trim(pool, 0));
    assert_int_equal(fact_of(pool, FALX_POOL_RESERVED_BYTES), 256);
    falx_pool_release(pool);
    open_gate(closed);
}

TEST(growing_sizes_do_not_pile_up)
{
    falx_pool *pool = new_pool(0, 0);
    for (size_t threshold = 0; threshold <= 512 * MIB; threshold += 512 * MIB) {
        OK(falx_pool_set_threshold(pool, threshold));
        for (size_t bytes = 8 * MIB; bytes <= 32 * MIB; bytes += 2 * MIB)
            OK(falx_free(the.context, allocate(the.queue, pool, bytes, NULL)));
        size_t reserved = fact_of(pool, FALX_POOL_RESERVED_BYTES);
        assert_true(threshold ? reserved > 64 * MIB : reserved <= 64 * MIB);
    }
    falx_pool_release(pool);
}

TEST(a_full_pool_refuses_or_waits_for_a_free)
{
    falx_pool *pool = new_pool(0, 5000);
    falx_queue *other = new_queue(0);
    falx_event *got = new_event(0);
    void *memory = allocate(the.queue, pool, 5000, NULL), *refused = NULL;
    FAILS(falx_enqueue_malloc(other, pool, 1, &refused, NULL), FALX_ERROR_OUT_OF_MEMORY, "5000");
    gate *closed = enqueue_gate(the.queue, NULL);
    OK(falx_enqueue_free(the.queue, memory, NULL));
    assert_ptr_equal(allocate(other, pool, 5000, SIGNAL(got)), memory);
    assert_stays_pending(got);
    open_gate(closed);
    OK(falx_enqueue_free(other, memory, NULL));
    assert_null(refused);
    falx_pool_release(pool);
}

TEST(new_memory_can_be_zeroed)
{
    OK(falx_free(the.context, allocate(the.queue, NULL, 1, NULL)));
    falx_queue *queue = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    int *seen = HOST_ARRAY(int, 1);
    for (int round = 0; round < 4; round++) {
        falx_pool *pool = new_pool(FALX_POOL_ZEROED, 0);
        int *memory = allocate(queue, pool, 4096, NULL);
        OK(falx_enqueue_copy(queue, on_device(seen), memory + 32, sizeof *seen, NULL));
        OK(falx_queue_wait(queue));
        assert_int_equal(value_at(seen), 0);
        store(queue, memory + 32, 9);
        OK(falx_queue_wait(queue));
        OK(falx_free(the.context, memory));
        OK(falx_pool_trim(pool, 0));
        falx_pool_release(pool);
    }
}

TEST(each_kind_has_a_default_pool)
{
    for (falx_memory_kind kind = 0; kind <= FALX_MEMORY_SHARED; kind++) {
        falx_pool *pool;
        falx_memory_kind found;
        falx_device *owner;
        if (!has_memory(the.device, kind)) {
            FAILS(falx_context_default_pool(NULL, the.device, kind, &pool),
                  FALX_ERROR_FEATURE_NOT_SUPPORTED, "aspect");
            continue;
        }
        OK(falx_context_default_pool(NULL, the.device, kind, &pool));
        char *memory = allocate(the.queue, pool, 64, NULL);
        OK(falx_pointer_query(the.context, memory + 9, &found, &owner));
        assert_true(found == kind && owner == the.device);
        OK(falx_enqueue_free(the.queue, memory, NULL));
        FAILS(falx_pointer_query(the.context, memory, &found, &owner), FALX_ERROR_NOT_FOUND, "no");
    }
}

TEST(a_graph_keeps_the_memory_that_it_allocates)
{
    falx_pool *pool = new_pool(0, 0);
    falx_graph *graph;
    int *result = HOST_ARRAY(int, 1), *outside = allocate(the.queue, pool, 4, NULL);
    OK(falx_graph_create(NULL, the.device, 0, &graph));
    OK(falx_graph_begin_recording(graph, the.queue));
    int *memory = allocate(the.queue, pool, 4, NULL);
    store(the.queue, memory, 6);
    OK(falx_enqueue_copy(the.queue, on_device(result), memory, sizeof *memory, NULL));
    OK(falx_enqueue_free(the.queue, memory, NULL));
    FAILS(falx_enqueue_free(the.queue, outside, NULL), FALX_ERROR_INVALID, "each replay");
    OK(falx_graph_end_recording(graph, NULL));
    OK(falx_free(the.context, outside));
    OK(falx_pool_trim(pool, 0));
    for (int i = 0; i < 2; i++)
        OK(falx_enqueue_graph(the.queue, graph, NULL));
    OK(falx_queue_wait(the.queue));
    assert_true(value_at(result) == 6 && fact_of(pool, FALX_POOL_USED_BYTES) == 4);
    falx_graph_release(graph);
    assert_int_equal(fact_of(pool, FALX_POOL_USED_BYTES), 0);
    falx_pool_release(pool);
}

TEST(misuse_is_refused)
{
    falx_pool *pool = new_pool(0, 0);
    falx_queue *stranger = new_queue_on(new_context(the.device), the.device, 0);
    char *memory = allocate(the.queue, pool, 100, NULL), host[101];
    void *none = host;
    FAILS(falx_enqueue_malloc(stranger, pool, 1, &none, NULL), FALX_ERROR_INVALID, "context");
    FAILS(falx_enqueue_malloc(the.queue, pool, SIZE_MAX, &none, NULL), FALX_ERROR_OUT_OF_MEMORY,
          "bytes");
    FAILS(falx_enqueue_free(stranger, memory, NULL), FALX_ERROR_INVALID, "another context");
    FAILS(falx_enqueue_free(the.queue, memory + 1, NULL), FALX_ERROR_INVALID, "inside");
    FAILS(falx_enqueue_free(the.queue, DEVICE_ARRAY(int, 1), NULL), FALX_ERROR_INVALID, "no pool");
    FAILS(falx_enqueue_copy(the.queue, host, memory, 101, NULL), FALX_ERROR_INVALID, "after 100");
    OK(falx_enqueue_free(the.queue, memory, NULL));
    FAILS(falx_enqueue_free(the.queue, memory, NULL), FALX_ERROR_INVALID, "already freed");
    FAILS(falx_enqueue_copy(the.queue, host, memory, 1, NULL), FALX_ERROR_INVALID, "was freed");
    OK(falx_enqueue_malloc(the.queue, pool, 0, &none, NULL));
    assert_null(none);
    OK(falx_enqueue_free(the.queue, NULL, NULL));
    falx_pool_release(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_same_queue_gets_a_block_again_at_once),
        CASE(another_queue_gets_it_once_it_follows_the_free),
        CASE(a_pool_counts_and_trims),
        CASE(growing_sizes_do_not_pile_up),
        CASE(a_full_pool_refuses_or_waits_for_a_free),
        CASE(new_memory_can_be_zeroed),
        CASE(each_kind_has_a_default_pool),
        CASE(a_graph_keeps_the_memory_that_it_allocates),
        CASE(misuse_is_refused),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
