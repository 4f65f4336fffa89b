/* The stand-in drivers can run these too, as tests/support/kernels.cl has their like. */
#ifndef KERNELS_HPP
#define KERNELS_HPP

#include "../check.hpp"

inline auto test_source(const sycl::context &context)
{
    need_compiler();
    return syclex::create_kernel_bundle_from_source(
        context, syclex::source_language::opencl,
        "kernel void add(global int *out, int value) { out[get_global_id(0)] += value; }\n"
        "kernel void fault(global int *nowhere) { *nowhere = 1; }\n");
}

inline sycl::kernel test_kernel(const sycl::queue &queue, const char *name)
{
    return syclex::build(test_source(queue.get_context()), {queue.get_device()})
        .ext_oneapi_get_kernel(name);
}

inline sycl::device host_device()
{
    return sycl::device(sycl::cpu_selector_v);
}

#endif
