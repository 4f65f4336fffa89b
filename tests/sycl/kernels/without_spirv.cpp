/* What the target spirv refuses, and with it the rest of a file. */
#include "contention.hpp"

TEST(atomics_of_16_bits_leave_their_neighbours_alone)
{
    const sycl::backend backend = the_device().get_backend();
    if (backend == sycl::backend::opencl || backend == sycl::backend::ext_oneapi_level_zero)
        skip("SPIR-V has no such atomics");
    check_numbers<short>();
    const sycl::half2 got = contend(sycl::half2(0, 2000), [](sycl::half2 &at, int i) {
        relaxed<sycl::half>(at[0]) += sycl::half(1);
        relaxed<sycl::half>(at[1]).fetch_min(sycl::half(i + 5));
    });
    CHECK(got[0] == item_count && got[1] == 5);
}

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
