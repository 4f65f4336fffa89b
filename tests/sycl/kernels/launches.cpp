/* Lambdas and function objects as kernels, in every form of launch. */
#include "../check.hpp"

#include <array>
#include <numeric>
#include <thread>

namespace
{

template <typename T>
struct scale {
    T *values;
    T factor;
    void operator()(sycl::id<1> i) const { values[i] *= factor; }
};

/* Each work-item counts itself, so one that runs twice or outside the range shows. */
template <int D>
void check_each_item_runs_once(sycl::range<D> extent)
{
    sycl::queue queue(the_device(), in_order);
    const size_t count = extent.size(), margin = 4096;
    device_array<int> visits(queue, count + margin);
    queue.parallel_for(extent, [extent, at = visits.data()](sycl::item<D> item) {
        at[item.get_linear_id()] += item.get_range() == extent ? 1 : 100;
    });
    std::vector<int> expected(count + margin);
    std::fill_n(expected.begin(), count, 1);
    CHECK(visits.read() == expected);
}

template <int Step>
void add_step(sycl::queue &queue, int *value)
{
    queue.single_task([=] { *value += Step; });
}

int twice(int x)
{
    return 2 * x;
}

int apply(int (*function)(int), int x)
{
    return function(x);
}

constexpr int primes[] = {2, 3, 5, 7, 11};
constexpr const char *words[] = {"one", "three"};

} // namespace

TEST(a_range_of_any_size_runs_each_item_once)
{
    for (const size_t size : {0, 1, 31, 257, 100003})
        check_each_item_runs_once(sycl::range<1>(size));
    for (const auto extent : {sycl::range<2>(1, 1009), {1009, 1}, {37, 67}, {70001, 3}, {0, 5}})
        check_each_item_runs_once(extent);
    for (const auto extent : {sycl::range<3>(1, 1, 7), {13, 17, 37}, {70001, 1, 2}, {3, 523, 2}})
        check_each_item_runs_once(extent);
}

TEST(a_kernel_takes_its_index_in_any_form)
{
    sycl::queue queue(the_device(), in_order);
    device_array<size_t> sums(queue, 40);
    size_t *at = sums.data();
    queue.parallel_for(40, [=](int i) { at[i] += i; });
    queue.parallel_for(40, [=](sycl::id<1> i) { at[i] += i; });
    queue.parallel_for(40, [=](auto item) { at[item] += item.get_id(0); });
    queue.parallel_for(40, [=](auto &item) { at[item] += item.get_linear_id(); });
    queue.parallel_for(sycl::nd_range<1>(40, 8),
                       [=](auto &item) { at[item.get_global_id(0)] += item.get_global_id(0); });
    const std::vector<size_t> got = sums.read();
    for (size_t i = 0; i < got.size(); i++)
        CHECK(got[i] == 5 * i);
}

TEST(function_objects_and_instances_of_templates_are_kernels_of_their_own)
{
    sycl::queue queue(the_device(), in_order);
    device_array<int> integers(queue, 9, 1);
    device_array<float> reals(queue, 9, 1);
    queue.parallel_for(9, scale<int>{integers.data(), 3});
    queue.parallel_for<class scale_reals>(9, scale<float>{reals.data(), 0.5F});
    CHECK(integers.is_all(3) && reals.is_all(0.5F));
    add_step<10>(queue, integers.data());
    add_step<200>(queue, integers.data());
    CHECK(integers.read()[0] == 213);
}

TEST(a_closure_arrives_as_the_host_laid_it_out)
{
    struct alignas(32) record {
        char tag;
        std::array<short, 3> parts;
        int *target;
    };
    sycl::queue queue(the_device(), in_order);
    device_array<int> out(queue, 300);
    const record given{'a', {1, 2, 3}, out.data()};
    std::array<int, 300> table{};
    std::iota(table.begin(), table.end(), 1000);
    const bool is_on = true;
    queue.parallel_for(300, [=](size_t i) {
        given.target[i] = is_on ? given.tag + given.parts[i % 3] + table[299 - i] : 0;
    });
    const std::vector<int> got = out.read();
    for (int i = 0; i < 300; i++)
        CHECK(got[i] == 'a' + 1 + i % 3 + 1299 - i);
}

TEST(a_mutable_member_is_each_work_items_own)
{
    struct counter {
        int *out;
        mutable int counts[4];
        void operator()(size_t i) const
        {
            counts[i % 4] += 1;
            out[i] = counts[0] + counts[1] + counts[2] + counts[3];
        }
    };
    sycl::queue queue(the_device(), in_order);
    device_array<int> out(queue, 100);
    queue.parallel_for(100, counter{out.data(), {1, 2, 3, 4}});
    CHECK(out.is_all(11));
}

TEST(a_kernel_follows_pointers_in_memory_and_reads_constant_tables)
{
    sycl::queue queue(device_with(sycl::aspect::usm_device_allocations), in_order);
    device_array<int> out(queue, 10);
    device_array<int *> holder(queue, 1, out.data());
    queue.parallel_for(10, [held = holder.data()](size_t i) {
        (*held)[i] = apply(twice, primes[i % 5]) + words[i % 2][2];
    });
    const std::vector<int> got = out.read();
    for (int i = 0; i < 10; i++)
        CHECK(got[i] == 2 * primes[i % 5] + (i % 2 ? 'r' : 'e'));
}

TEST(restrict_does_not_hide_what_others_wrote_before_a_barrier)
{
    struct turns {
        static int take(int *__restrict shared, sycl::nd_item<1> item)
        {
            const int before = shared[0];
            item.barrier();
            if (item.get_local_id(0) == 63)
                shared[0] = 7;
            item.barrier();
            return shared[0] - before;
        }
    };
    sycl::queue queue(the_device(), in_order);
    device_array<int> shared(queue, 1, 2), out(queue, 64);
    queue.parallel_for(sycl::nd_range<1>(64, 64),
                       [in = shared.data(), at = out.data()](sycl::nd_item<1> item) {
                           at[item.get_local_id(0)] = turns::take(in, item);
                       });
    CHECK(out.is_all(5));
}

TEST(the_functions_without_events_launch_lambdas)
{
    sycl::queue queue(the_device(), in_order);
    device_array<int> out(queue, 16);
    int *at = out.data();
    const sycl::nd_range<1> groups(16, 4);
    const auto add_one = [=](sycl::nd_item<1> item) { at[item.get_global_id(0)] += 1; };
    syclex::nd_launch(queue, groups, add_one);
    syclex::nd_launch(queue, syclex::launch_config{groups}, add_one);
    syclex::parallel_for(queue, syclex::launch_config{sycl::range<1>(16)},
                         [=](size_t i) { at[i] += 10; });
    syclex::submit(queue, [&](sycl::handler &group) {
        const sycl::local_accessor<int, 1> tile(4, group);
        syclex::nd_launch(group, groups, [=](sycl::nd_item<1> item) {
            tile[item.get_local_id(0)] = 100;
            item.barrier();
            at[item.get_global_id(0)] += tile[3 - item.get_local_id(0)];
        });
    });
    CHECK(out.is_all(112));
}

TEST(threads_and_contexts_share_a_kernel_from_its_first_use)
{
    std::vector<std::thread> threads;
    for (int t = 1; t <= 4; t++)
        threads.emplace_back([t] {
            sycl::queue queue(sycl::context(the_device()), the_device(), in_order);
            device_array<int> out(queue, 50);
            queue.parallel_for(50, [t, at = out.data()](size_t i) { at[i] = t; });
            CHECK(out.is_all(t));
        });
    for (std::thread &each : threads)
        each.join();
}

TEST(a_launch_that_does_not_fit_is_refused_by_name)
{
    sycl::queue queue(the_device(), in_order);
    THROWS(nd_range, "kernel 'uneven': the local size 7 does not divide",
           queue.parallel_for<class uneven>(sycl::nd_range<1>(16, 7), [](sycl::nd_item<1>) {}));
    THROWS(kernel_argument, "local memory do not fit", queue.submit([&](sycl::handler &group) {
        const sycl::local_accessor<int, 1> tile(SIZE_MAX / 2, group);
        group.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) { tile[0] = 1; });
    }));
}

TEST(attributes_bind_the_sizes_of_work_groups_and_sub_groups)
{
    sycl::queue queue(the_device(), in_order);
    device_array<size_t> out(queue, 1);
    size_t *at = out.data();
    const auto fixed = [=](sycl::nd_item<2> item) [[sycl::reqd_work_group_size(2, 16)]] {
        if (item.get_global_linear_id() == 0)
            *at = item.get_local_range(1);
    };
    queue.parallel_for(sycl::nd_range<2>({4, 32}, {2, 16}), fixed);
    CHECK(out.is_all(16));
    THROWS(nd_range, "requires work-groups",
           queue.parallel_for(sycl::nd_range<2>({16, 32}, {16, 2}), fixed));
    THROWS(kernel_not_supported, "requires sub-groups of 128",
           queue.parallel_for(sycl::nd_range<1>(128, 128),
                              [](sycl::nd_item<1>) [[sycl::reqd_sub_group_size(128)]] {}));
}

sycl::nd_range<1> range_from_another_file();

TEST(an_offset_that_the_kernel_would_ignore_is_refused)
{
    sycl::queue queue(the_device());
    THROWS(feature_not_supported, "compiled without an offset",
           queue.parallel_for(range_from_another_file(), [](sycl::nd_item<1>) {}));
}

TEST(a_kernel_over_a_range_can_ask_for_its_item)
{
    sycl::queue queue(the_device(), in_order);
    device_array<int> out(queue, size_t{3} * 1009);
    queue.parallel_for(sycl::range<2>(3, 1009), [at = out.data()](sycl::item<2> item) {
        at[syclex::this_item<2>().get_linear_id()] += syclex::this_id<2>() == item.get_id();
    });
    CHECK(out.is_all(1));
}
