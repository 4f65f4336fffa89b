/* None of these compiles, and `check` looks for the words that say why. */
#include <falx/sycl.hpp>

void misuse(sycl::handler &group)
{
    /* says falx-c++ */
    group.parallel_for(sycl::nd_range<1>(4, 2), [](auto) {});
    /* says the range's dimensions */
    group.parallel_for({2, 2}, [](sycl::id<3>) {});
    /* says single_task is not mutable */
    group.single_task([calls = 0]() mutable { calls++; });
    /* says no interop_handle */
    group.host_task([](auto) {});
}
