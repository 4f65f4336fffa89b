/* Prints the microseconds of a sum of 2^26 floats on the default device: the median of batches
 * that the host times. cub_sum.cu is the same with CUB. */
#include "median.hpp"

#include <sycl/sycl.hpp>

#include <cstdio>

int main()
try {
    const size_t count = size_t{1} << 26;
    sycl::queue queue(sycl::property::queue::in_order{});
    float *values = sycl::malloc_device<float>(count, queue),
          *sum = sycl::malloc_device<float>(1, queue);
    queue.parallel_for(count, [=](sycl::id<1> i) { values[i] = i % 8 == 0 ? 1 : 0; });
    const auto add_up = [&] {
        queue.parallel_for(count,
                           sycl::reduction(sum, sycl::plus<>(),
                                           sycl::property::reduction::initialize_to_identity()),
                           [=](sycl::id<1> i, auto &part) { part += values[i]; });
    };
    const double us =
        median_us(queue.get_device().is_gpu() ? 100 : 2, add_up, [&] { queue.wait(); });
    float result = 0;
    queue.copy(sum, &result, 1).wait();
    std::printf("%.2f\n", us);
    return 8 * result == count ? 0 : 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
