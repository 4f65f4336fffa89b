/* A file of its own, as one that reads a clock has no SPIR-V. */
#include "../check.hpp"

TEST(a_later_launch_reads_a_later_clock)
{
    sycl::queue queue(device_with(sycl::aspect::ext_oneapi_clock_device), in_order);
    device_array<uint64_t> times(queue, 70);
    const auto read_clocks = [&] {
        queue.parallel_for(35, [at = times.data()](size_t i) {
            at[i] = syclex::clock<syclex::clock_scope::device>();
            at[35 + i] = syclex::clock<syclex::clock_scope::work_group>();
        });
        return times.read();
    };
    const std::vector<uint64_t> first = read_clocks(), second = read_clocks();
    for (size_t i = 0; i < 35; i++)
        CHECK(second[i] > first[i] && second[35 + i] != first[35 + i]);
}
