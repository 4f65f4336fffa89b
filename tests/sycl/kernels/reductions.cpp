/* Reductions. */
#include "../check.hpp"

#include <array>

using sycl::reduction, sycl::plus, sycl::id, sycl::handler;

static constexpr sycl::property::reduction::initialize_to_identity afresh;

TEST(a_sum_is_right_for_every_size_and_joins_what_was_there)
{
    sycl::queue queue(the_device(), in_order);
    device_array<uint64_t> sum(queue, 1);
    for (const uint64_t count : {0, 1, 31, 257, 4099, 3000017}) {
        queue.fill(sum.data(), uint64_t{5}, 1);
        queue.parallel_for(count, reduction(sum.data(), plus<>()),
                           [](id<1> i, auto &part) { part += i[0] + 1; });
        CHECK(sum.is_all(5 + count * (count + 1) / 2));
    }
}

TEST(ranges_of_more_dimensions_give_each_item_once)
{
    sycl::queue queue(the_device(), in_order);
    device_array<uint64_t> sum(queue, 1);
    const auto check_range = [&](auto extent) {
        queue.parallel_for(
            extent, reduction(sum.data(), plus<>(), afresh),
            [](auto item, auto &part) { part += item.get_linear_id() * item.get_linear_id(); });
        const uint64_t n = extent.size();
        CHECK(sum.is_all(n * (n - 1) * (2 * n - 1) / 6));
    };
    for (const sycl::range<2> extent : {sycl::range<2>(1, 70001), {70001, 3}, {301, 299}, {0, 4}})
        check_range(extent);
    check_range(sycl::range<3>(7, 33, 129));
}

TEST(several_reductions_share_an_nd_range_of_many_groups)
{
    sycl::queue queue(the_device());
    const size_t groups = 2500, size = 24;
    int least = 0, count = 0;
    {
        sycl::buffer<int> of_least(&least, 1), of_count(&count, 1);
        queue.submit([&](handler &group) {
            const sycl::local_accessor<int> passed(size, group);
            group.parallel_for(sycl::nd_range<1>(groups * size, size),
                               reduction(of_least, group, sycl::minimum<>(), afresh),
                               reduction(of_count, group, plus<>()),
                               [=](sycl::nd_item<1> item, auto &lowest, auto &counted) {
                                   const size_t own = item.get_local_id(0);
                                   passed[own] = static_cast<int>(item.get_global_id(0)) + 9;
                                   sycl::group_barrier(item.get_group());
                                   lowest.combine(passed[size - 1 - own]);
                                   ++counted;
                               });
        });
    }
    CHECK(least == 9 && count == groups * size);
}

TEST(an_operator_of_the_program_needs_no_identity)
{
    struct best {
        float value;
        int at;
    };
    sycl::queue queue(the_device(), in_order);
    device_array<best> found(queue, 1, {-1e9F, -1});
    const auto better = [](best a, best b) { return a.value >= b.value ? a : b; };
    queue.parallel_for(10000, reduction(found.data(), better), [](id<1> i, auto &part) {
        const auto at = static_cast<int>(i[0]);
        if (at % 3 == 0)
            part.combine({-static_cast<float>(sycl::abs(at - 7777)), at});
    });
    CHECK(found.read()[0].at == 7776);
    THROWS(invalid, "needs an identity", reduction(found.data(), better, afresh));
}

TEST(a_span_is_reduced_element_by_element)
{
    sycl::queue queue(the_device(), in_order);
    device_array<int> bins(queue, 5, 1);
    queue.parallel_for(100003, reduction(sycl::span<int, 5>(bins.data(), 5), plus<>()),
                       [](id<1> i, auto &parts) { parts[i[0] % 5] += 1; });
    CHECK(bins.read() == std::vector<int>{20002, 20002, 20002, 20001, 20001});
}

TEST(reductions_of_one_queue_do_not_disturb_each_other_and_repeat_exactly)
{
    sycl::queue queue(the_device());
    device_array<float> sums(queue, 20);
    for (size_t i = 0; i < 20; i++)
        syclex::parallel_for(
            queue, sycl::range<1>(200000),
            [](id<1> at, auto &part) { part += 1 / static_cast<float>(at[0] + 1); },
            reduction(sums.data() + i, plus<>()));
    queue.wait();
    const float first = sums.read()[0];
    CHECK(sycl::fabs(first - 12.7833F) < 0.001F && sums.is_all(first));
}

TEST(a_graph_replays_a_reduction)
{
    sycl::queue queue(the_device(), in_order);
    device_array<int> count(queue, 1);
    syclex::command_graph graph(queue);
    graph.begin_recording(queue);
    queue.parallel_for(70000, reduction(count.data(), plus<>()), [](id<1>, auto &part) { ++part; });
    graph.end_recording();
    const auto replayed = graph.finalize();
    queue.ext_oneapi_graph(replayed);
    queue.ext_oneapi_graph(replayed);
    CHECK(count.is_all(140000));
}
