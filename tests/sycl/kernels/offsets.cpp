/* Ranges with offsets. They have a file of their own, as all of its kernels then add one. */
#include "../check.hpp"

TEST(an_nd_range_with_an_offset_moves_only_the_global_ids)
{
    sycl::queue queue(the_device(), in_order);
    device_array<size_t> out(queue, 24);
    const auto note = [at = out.data()](sycl::nd_item<2> item) {
        const bool agrees = item.get_global_id(1) == item.get_group(1) * 3 + item.get_local_id(1) +
                                                         item.get_nd_range().get_offset()[1];
        at[item.get_global_linear_id()] =
            agrees ? 100 * item.get_global_id(0) + item.get_global_id(1) : 0;
    };
    for (const sycl::id<2> offset : {sycl::id<2>(7, 20), {0, 0}}) {
        queue.parallel_for(sycl::nd_range<2>({4, 6}, {2, 3}, offset), note);
        const std::vector<size_t> got = out.read();
        for (size_t i = 0; i < got.size(); i++)
            CHECK(got[i] == 100 * (offset[0] + i / 6) + offset[1] + i % 6);
    }
}

TEST(a_range_with_an_offset_moves_the_ids)
{
    sycl::queue queue(the_device(), in_order);
    device_array<size_t> out(queue, 15);
    queue.submit([at = out.data()](sycl::handler &group) {
        group.parallel_for(sycl::range<2>(3, 5), sycl::id<2>(1, 40), [=](sycl::item<2> item) {
            at[item.get_linear_id()] = 100 * item[0] + item[1] + 1000 * item.get_offset()[1];
        });
    });
    const std::vector<size_t> got = out.read();
    for (size_t i = 0; i < got.size(); i++)
        CHECK(got[i] == 100 * (1 + i / 5) + 40 + i % 5 + 40000);
}

sycl::nd_range<1> range_from_another_file()
{
    return {8, 4, 1};
}
