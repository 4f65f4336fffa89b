/* The small program whose time to compile and link bench/sycl/compare measures. */
#include <sycl/sycl.hpp>

#include <cstdio>

int main()
try {
    const size_t count = 1024;
    sycl::queue queue(sycl::cpu_selector_v, sycl::property::queue::in_order());
    auto *x = sycl::malloc_device<float>(count, queue);
    float last = 0;
    queue.fill(x, 2.0F, count);
    queue.parallel_for(count, [=](sycl::id<1> i) { x[i] = 3 * x[i] + 1; });
    queue.copy(x + count - 1, &last, 1).wait();
    sycl::free(x, queue);
    return last == 7 ? 0 : 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
