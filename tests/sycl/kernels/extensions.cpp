/* oneAPI's extensions for kernels: device_global, parts of sub-groups, group loads and ldg. */
#include "expectations.hpp"

#include <numeric>

struct point {
    float x, y;
};

syclex::device_global<int> total;
syclex::device_global<const float[4]> weights{0.5, 1.5, 2.5};
static syclex::device_global<point[3]> corners, others;
using in_one_image = decltype(syclex::properties{syclex::device_image_scope});
template <int N>
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): its constructor is noexcept.
syclex::device_global<int, in_one_image> numbered{N};

namespace
{

/* Runs `rules(item)` in two work-groups. It returns as expect_in_kernel's does. */
template <typename Rules>
void expect_in_groups(sycl::aspect needed, size_t size, Rules rules)
{
    sycl::queue queue(device_with(needed), in_order);
    device_array<int> lines(queue, 2 * size, 1);
    queue.parallel_for(
        sycl::nd_range<1>(2 * size, size),
        [=, at = lines.data()](sycl::nd_item<1> item) { at[item.get_global_id(0)] = rules(item); });
    for (const int line : lines.read())
        check(line == 0, "the kernel's expectation", __FILE__, line);
}

} // namespace

TEST(a_device_global_starts_with_its_value_and_keeps_what_kernels_write)
{
    sycl::queue queue(sycl::context(the_device()), the_device(), in_order);
    device_array<float> out(queue, 4);
    for (int round = 0; round < 2; round++)
        queue.single_task([] { total = total + numbered<3> * numbered<5>.get(); });
    queue.parallel_for(
        4, [at = out.data()](size_t i) { at[i] = weights[i] + static_cast<float>(total); });
    CHECK(out.read() == std::vector<float>{30.5, 31.5, 32.5, 30});
    int seen = -1;
    queue.copy(total, &seen).wait();
    CHECK(seen == 30);
    sycl::queue(sycl::context(the_device()), the_device()).memcpy(&seen, total).wait();
    CHECK(seen == 0);
}

TEST(a_device_global_is_copied_in_part)
{
    sycl::queue queue(sycl::context(the_device()), the_device(), in_order);
    const point given[] = {{1, 2}, {3, 4}};
    point back[3] = {};
    queue.copy(given, corners, 2, 1);
    queue.submit([&](sycl::handler &group) { group.memcpy(others, given + 1, sizeof(point)); });
    device_array<float> out(queue, 6);
    queue.submit([&, at = out.data()](sycl::handler &group) {
        const sycl::local_accessor<float, 1> tile(6, group);
        group.parallel_for(sycl::nd_range<1>(6, 6), [=](sycl::nd_item<1> item) {
            const size_t i = item.get_local_id(0);
            tile[i] = (i < 3 ? corners : others)[i % 3].y;
            item.barrier();
            at[i] = tile[5 - i];
        });
    });
    CHECK(out.read() == std::vector<float>{0, 0, 4, 4, 2, 0});
    queue.submit([&](sycl::handler &group) { group.copy(corners, back); }).wait();
    CHECK(back[0].x == 0 && back[1].x == 1 && back[2].y == 4);
    THROWS(invalid, "outside a device_global of 24 bytes", queue.copy(given, corners, 2, 2));
}

TEST(fragments_work_apart_in_the_sides_of_a_branch)
{
    expect_in_groups(sycl::aspect::ext_oneapi_fragment, 77, [](sycl::nd_item<1> item) {
        const sycl::sub_group whole = item.get_sub_group();
        const unsigned lane = whole.get_local_linear_id(), lanes = whole.get_local_linear_range();
        const unsigned thirds = (lanes + 2) / 3, rank = lane / 3;
        const auto part = syclex::binary_partition(whole, lane % 3 == 0);
        if (lane % 3 != 0) {
            const unsigned count = sycl::reduce_over_group(part, 1U, sycl::plus<>());
            const unsigned first = sycl::group_broadcast(part, lane);
            EXPECT(count == lanes - thirds && first == 1);
            EXPECT(part.get_group_linear_id() == 0 && part.get_local_id() == lane - rank - 1);
            return 0;
        }
        sycl::group_barrier(part);
        const unsigned before = sycl::exclusive_scan_over_group(part, lane, sycl::plus<>());
        const double last = sycl::select_from_group(part, lane * 0.5, thirds - 1);
        const unsigned next = sycl::shift_group_left(part, lane);
        const bool is_all = sycl::all_of_group(part, lane % 3 == 0);
        const auto half = syclex::binary_partition(part, lane % 2 == 0);
        const unsigned least = sycl::reduce_over_group(half, lane, sycl::minimum<>());
        EXPECT(part.get_group_linear_id() == 1 && part.get_local_linear_range() == thirds);
        EXPECT(2 * before + 3 * rank == 3 * rank * rank && last == 1.5 * (thirds - 1));
        EXPECT((rank + 1 == thirds || next == lane + 3) && is_all && least == lane % 6);
        return 0;
    });
}

TEST(chunks_are_runs_of_a_sub_group)
{
    expect_in_groups(sycl::aspect::ext_oneapi_chunk, 72, [](sycl::nd_item<1> item) {
        const unsigned lane = item.get_sub_group().get_local_linear_id(), first = lane / 8 * 8;
        const auto eight = syclex::chunked_partition<8>(item.get_sub_group());
        EXPECT(eight.get_group_id() == lane / 8 && eight.get_local_id() == lane % 8);
        if (lane / 8 == 1)
            return 0;
        const auto pair = syclex::chunked_partition<2>(eight);
        const unsigned sum = sycl::reduce_over_group(eight, lane, sycl::plus<>());
        const unsigned other = sycl::permute_group_by_xor(pair, lane, 1);
        const bool has_five = sycl::any_of_group(eight, lane == 5);
        EXPECT(sum == 8 * first + 28 && other == (lane ^ 1) && has_five == (first == 0));
        EXPECT(pair.get_group_range()[0] == 4 && pair.get_group_id() == lane % 8 / 2);
        return 0;
    });
}

TEST(an_opportunistic_group_shares_one_atomic_operation)
{
    sycl::queue queue(device_with(sycl::aspect::ext_oneapi_fragment), in_order);
    device_array<unsigned> count(queue, 1), taken(queue, 120);
    queue.parallel_for(sycl::nd_range<1>(300, 100), [next = count.data(),
                                                     at = taken.data()](sycl::nd_item<1> item) {
        if (item.get_global_id(0) % 5 >= 2)
            return;
        const auto active = syclex::this_kernel::get_opportunistic_group();
        const sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>
            counter(*next);
        const unsigned first =
            active.leader() ? counter.fetch_add(active.get_local_linear_range()) : 0;
        at[sycl::group_broadcast(active, first) + active.get_local_linear_id()] += 1;
    });
    CHECK(count.is_all(120) && taken.is_all(1));
}

TEST(a_group_loads_in_blocks_and_stores_in_stripes_in_place)
{
    sycl::queue queue(the_device(), in_order);
    std::vector<int> numbers(160);
    std::iota(numbers.begin(), numbers.end(), 0);
    device_array<int> values(queue, 160), sums(queue, 40);
    queue.copy(numbers.data(), values.data(), 160);
    queue.parallel_for(
        sycl::nd_range<1>(40, 40), [at = values.data(), out = sums.data()](sycl::nd_item<1> item) {
            const syclex::properties striped{syclex::data_placement_striped, syclex::alignment<16>};
            long own[4];
            sycl::int2 pair;
            int one;
            syclex::group_load(item.get_group(), at, pair, striped);
            syclex::group_load(item.get_group(), at + 1, one);
            syclex::group_load(item.get_group(), at, sycl::span{own});
            syclex::group_store(item.get_group(), sycl::span{own}, at, striped);
            syclex::group_store(item.get_group(), 1000 * pair.y() + one, out);
        });
    numbers = values.read();
    for (int i = 0; i < 160; i++)
        CHECK(numbers[i] == i % 40 * 4 + i / 40);
    numbers = sums.read();
    for (int i = 0; i < 40; i++)
        CHECK(numbers[i] == 1000 * (40 + i) + i + 1);
}

TEST(ldg_reads_what_is_there)
{
    sycl::queue queue(the_device(), in_order);
    device_array<float> in(queue, 8, 1.5F), out(queue, 2);
    queue.parallel_for(2, [from = in.data(), to = out.data()](size_t i) {
        const sycl::float4 four = syclex::cuda::ldg(reinterpret_cast<sycl::float4 *>(from) + i);
        to[i] = four.w() + syclex::cuda::ldg(from + i);
    });
    CHECK(out.is_all(3));
}
