/* Lambda kernels. */
#include "../check.hpp"

#include <cmath>

class named_kernel;

TEST(a_kernel_takes_its_index_in_any_form)
{
    sycl::queue queue(lambda_device(), in_order);
    constexpr int count = 10007;
    device_array<size_t> array(queue, count);
    size_t *sums = array.data();
    queue.parallel_for(count, [=](sycl::id<1> i) { sums[i] += i; });
    queue.parallel_for<named_kernel>(sycl::range<1>(count),
                                     [=](sycl::item<> i) { sums[i] += i.get_range(0); });
    queue.parallel_for({count}, [=](int i) { sums[i] += 1; });
    syclex::parallel_for(queue, sycl::range<1>(count),
                         [=](auto i) { sums[i] -= i.get_linear_id(); });
    CHECK(array.is_all(count + 1));
}

template <int D>
static void check_visits(sycl::queue &queue, sycl::range<D> extent)
{
    device_array<size_t> array(queue, extent.size() + 1);
    size_t *visits = array.data();
    const sycl::event done = queue.parallel_for(extent, [=](sycl::item<D> item) {
        size_t linear = 0;
        for (int d = 0; d < D; d++)
            linear = linear * extent[d] + item[d];
        visits[linear] += item.get_linear_id() == linear && item.get_range() == extent ? 1 : 100;
    });
    std::vector<size_t> expected(extent.size(), 1);
    expected.push_back(0);
    CHECK(array.read(done) == expected);
}

TEST(every_item_runs_once_and_the_last_dimension_varies_fastest)
{
    sycl::queue queue(lambda_device());
    for (const size_t a : {1, 3, 130})
        for (const size_t b : {1, 2, 67}) {
            check_visits(queue, sycl::range(a, b));
            for (const size_t c : {0, 1, 5, 33})
                check_visits(queue, sycl::range(a, b, c));
        }
}

namespace
{
struct add_one {
    int *value;
    void operator()() const { ++*value; }
};
} // namespace

TEST(kernels_follow_their_events)
{
    sycl::queue queue(lambda_device());
    device_array<int> array(queue, 1);
    int *value = array.data();
    const gate closed(queue);
    const sycl::event first = queue.single_task(closed.passed(), add_one{value});
    const sycl::event second = queue.parallel_for(sycl::range(1, 1), {first, closed.passed()},
                                                  [=](sycl::id<2>) { *value *= 10; });
    const sycl::event third = queue.submit([&](sycl::handler &group) {
        group.depends_on(std::vector<sycl::event>(20, second));
        group.single_task(add_one{value});
    });
    CHECK(stays_pending(third));
    closed.open();
    CHECK(array.is_all(11, third));
}

TEST(a_kernel_keeps_the_values_that_it_captured)
{
    sycl::queue queue(lambda_device(), in_order);
    device_array<int> array(queue, 1);
    int *sum = array.data();
    const gate closed(queue);
    for (int i = 1; i <= 100; i++)
        syclex::single_task(queue, [=] { *sum += i; });
    closed.open();
    CHECK(array.is_all(5050));
}

TEST(private_arrays_stay_private_in_a_vectorised_kernel)
{
    sycl::queue queue(lambda_device(), in_order);
    device_array<int> array(queue, 4096, 3);
    int *values = array.data();
    queue.parallel_for(4096, [=](int i) {
        int table[4] = {i, i, i, i};
        table[values[i]] += 7;
        values[i] = table[values[i] | 1] - i;
    });
    CHECK(array.is_all(7));
}

TEST(kernels_have_scalar_maths)
{
    sycl::queue queue(lambda_device(), in_order);
    device_array<float> array(queue, 1, 16);
    float *x = array.data();
    queue.single_task(
        [=] { *x = sycl::mad(sycl::sqrt(*x), sycl::rsqrt(*x), sycl::max(sycl::log2(*x), 1.0F)); });
    CHECK(std::fabs(array.read()[0] - 5) < 1e-3F);
}
