/* Prints the microseconds of a small launch with three accessors, each behind the one before. */
#include "median.hpp"

#include <sycl/sycl.hpp>

#include <cstdio>

int main()
try {
    const size_t count = 64;
    const std::vector<int> ones(count, 1);
    sycl::queue queue;
    sycl::buffer<int> a(ones.begin(), ones.end()), b(ones.begin(), ones.end()),
        c(ones.begin(), ones.end());
    int launches = 0;
    const auto launch = [&] {
        launches++;
        queue.submit([&](sycl::handler &group) {
            const sycl::accessor x(a, group, sycl::read_only), y(b, group, sycl::read_only);
            const sycl::accessor z(c, group);
            group.parallel_for(count, [=](sycl::id<1> i) { z[i] += x[i] + y[i]; });
        });
    };
    std::printf("%.3f\n", median_us(1000, launch, [&] { queue.wait(); }));
    return sycl::host_accessor(c)[0] == 1 + 2 * launches ? 0 : 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
