/* For tests whose kernels compare their own results with literal values. */
#ifndef EXPECTATIONS_HPP
#define EXPECTATIONS_HPP

#include "../check.hpp"

#define EXPECT(...)                                                                                \
    if (!(__VA_ARGS__))                                                                            \
    return __LINE__

/* Without falx-c++ these tests check the host's side of the headers. */
inline sycl::queue kernel_queue()
{
#ifdef SYCL_LANGUAGE_VERSION
    return sycl::queue(the_device(), in_order);
#else
    return sycl::queue(lambda_device(), in_order);
#endif
}

template <typename Array, typename... T>
bool holds(const Array &array, T... expected)
{
    unsigned char i = 0;
    return array.size() == sizeof...(T) &&
           ((static_cast<double>(array[i++]) == static_cast<double>(expected)) && ...);
}

/* Runs `rules(1)` in a vector's worth of work-items, which read the 1 from memory so that nothing
 * is folded. It returns the line of an expectation that fails, or 0. */
template <typename Rules>
void expect_in_kernel(Rules rules, const char *file = __builtin_FILE())
{
    sycl::queue queue = kernel_queue();
    device_array<int> lines(queue, 35, 1);
    queue.parallel_for(35, [=, at = lines.data()](size_t i) { at[i] = rules(at[i]); });
    for (const int line : lines.read())
        check(line == 0, "the kernel's expectation", file, line);
}

#endif
