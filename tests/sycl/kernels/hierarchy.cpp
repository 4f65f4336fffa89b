/* Hierarchical kernels. */
#include "../check.hpp"

using sycl::range, sycl::h_item;

template <int D, typename Kernel>
static void launch(sycl::queue &queue, range<D> groups, range<D> size, const Kernel &kernel)
{
    queue.submit(
        [&](sycl::handler &group) { group.parallel_for_work_group(groups, size, kernel); });
}

TEST(a_groups_variables_are_shared_and_private_memory_is_not)
{
    sycl::queue queue(the_device(), in_order);
    device_array<int> out(queue, 120);
    launch<1>(queue, 3, 40, [at = out.data()](sycl::group<1> group) {
        int shared[40], scale = 100;
        sycl::private_memory<int> own(group);
        group.parallel_for_work_item([&](h_item<1> item) {
            own(item) = static_cast<int>(item.get_global_id(0));
            shared[item.get_local_id(0)] = own(item);
            if (item.get_local_id(0) == 39)
                scale = 1000;
        });
        scale += 1;
        group.parallel_for_work_item([&](h_item<1> item) {
            at[own(item)] = scale * shared[39 - item.get_local_id(0)] + own(item);
        });
    });
    const std::vector<int> got = out.read();
    for (int i = 0; i < 120; i++)
        CHECK(got[i] == 1001 * (i / 40 * 40 + 39 - i % 40) + i);
}

TEST(a_groups_own_code_has_its_effects_once)
{
    sycl::queue queue(the_device(), in_order);
    device_array<int> out(queue, 6);
    launch<1>(queue, 5, 64, [at = out.data()](sycl::group<1> group) {
        const size_t own = group.get_group_id(0);
        const sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> all(
            at[5]);
        for (int round = 0; round < 3; round++) {
            const int ticket = all.fetch_add(1);
            at[own] += 1;
            group.parallel_for_work_item([&](h_item<1> item) {
                if (item.get_local_id(0) == 63 && ticket < 15)
                    at[own] *= 2;
            });
        }
    });
    launch<1>(queue, 5, 64, [at = out.data()](sycl::group<1> group) { at[group[0]] += 100; });
    CHECK(out.read() == std::vector<int>{114, 114, 114, 114, 114, 15});
}

TEST(a_logical_range_may_differ_from_the_groups_size)
{
    sycl::queue queue(the_device(), in_order);
    device_array<int> visits(queue, 140);
    const auto kernel = [at = visits.data()](sycl::group<2> group) {
        group.parallel_for_work_item(range<2>(5, 7), [&](h_item<2> item) {
            at[35 * group.get_group_linear_id() + item.get_logical_local().get_linear_id()]++;
        });
    };
    launch<2>(queue, {2, 2}, {2, 16}, kernel);
    queue.submit(
        [&](sycl::handler &group) { group.parallel_for_work_group(range<2>(2, 2), kernel); });
    CHECK(visits.is_all(2));
}

TEST(without_a_size_the_global_ids_follow_the_logical_range)
{
    sycl::queue queue(the_device(), in_order);
    device_array<size_t> out(queue, 7);
    queue.submit([at = out.data()](sycl::handler &commands) {
        commands.parallel_for_work_group(range<1>(2), [=](sycl::group<1> group) {
            group.parallel_for_work_item(range<1>(3), [&](h_item<1> item) {
                at[item.get_global_id(0)] = item.get_global_range(0) + group[0];
            });
        });
    });
    CHECK(out.read() == std::vector<size_t>{6, 6, 6, 7, 7, 7, 0});
}
