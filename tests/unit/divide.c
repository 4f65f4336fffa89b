/* Dividing made-up machines among sub-devices. */
#include "backend/native_cpu/host/topology.h"
#include "checks.h"

enum {
    MOST_THREADS = 256
};

/* Each node has the given number of cores, with `width` threads each. */
static size_t build_machine(fx_cpu_thread *threads, const unsigned *cores, size_t nodes,
                            unsigned width)
{
    unsigned count = 0;
    for (unsigned node = 0; node < nodes; node++)
        for (unsigned i = 0; i < cores[node] * width; i++, count++)
            threads[count] = (fx_cpu_thread){count, node, count / width};
    return count;
}

#define ASSERT_SIZES(...)                                                                          \
    do {                                                                                           \
        const size_t expected[] = {__VA_ARGS__};                                                   \
        fx_cpu_divide(threads, count, COUNT(expected), sizes);                                     \
        assert_memory_equal(sizes, expected, sizeof expected);                                     \
    } while (0)

TEST(nodes_and_then_cores_stay_whole)
{
    fx_cpu_thread threads[MOST_THREADS];
    size_t sizes[MOST_THREADS], count = build_machine(threads, (unsigned[]){6, 6, 6, 6}, 4, 2);
    assert_int_equal(fx_cpu_count_nodes(threads, count), 4);
    ASSERT_SIZES(48);
    ASSERT_SIZES(24, 24);
    ASSERT_SIZES(12, 24, 12);
    ASSERT_SIZES(6, 6, 6, 6, 6, 6, 6, 6);
    count = build_machine(threads, (unsigned[]){6, 2}, 2, 2);
    ASSERT_SIZES(12, 4);
    ASSERT_SIZES(4, 4, 4, 4);
}

TEST(any_machine_divides_into_any_count)
{
    uint64_t seed = 9;
    for (int round = 0; round < 3000; round++) {
        fx_cpu_thread threads[MOST_THREADS] = {0};
        unsigned cores[8], width = 1 + random_below(&seed, 2);
        size_t sizes[MOST_THREADS], nodes = 1 + random_below(&seed, COUNT(cores));
        for (size_t i = 0; i < nodes; i++)
            cores[i] = 1 + random_below(&seed, 16);
        size_t count = build_machine(threads, cores, nodes, width), at = 0;
        size_t runs = 1 + random_below(&seed, (uint32_t)(round % 2 ? count : nodes));
        fx_cpu_divide(threads, count, runs, sizes);
        for (size_t i = 0; i < runs; at += sizes[i++]) {
            assert_in_range(sizes[i], 1, count - at);
            const fx_cpu_thread *first = &threads[at], *last = first + sizes[i] - 1;
            if (runs >= nodes)
                assert_int_equal(first->node, last->node);
            if (at > 0 && runs <= nodes)
                assert_int_not_equal(first[-1].node, first->node);
            if (at > 0 && runs <= count / width)
                assert_int_not_equal(first[-1].core, first->core);
        }
        assert_int_equal(at, count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_and_then_cores_stay_whole),
        cmocka_unit_test(any_machine_divides_into_any_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
