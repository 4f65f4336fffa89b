/* None of these compiles, and `check` looks for the words that say why. */
#include <falx/sycl.hpp>

void misuse(sycl::handler &group, int *sum)
{
    /* says falx-c++ */
    group.parallel_for(sycl::nd_range<1>(4, 2), [](auto) {});
    /* says the range's dimensions */
    group.parallel_for({2, 2}, [](sycl::id<3>) {});
    /* says single_task is not mutable */
    group.single_task([calls = 0]() mutable { calls++; });
    /* says a reduction needs device code */
    group.parallel_for(4, sycl::reduction(sum, sycl::plus<>()), [](sycl::id<1>, auto &) {});
    /* says a hierarchical kernel needs device code */
    group.parallel_for_work_group(sycl::range<1>(4), [](sycl::group<1>) {});
    /* says or an interop_handle */
    group.host_task([](int) {});
}
