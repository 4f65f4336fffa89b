/* sycl_ext_oneapi_clock. */
#pragma once

#include "../kernel/device/builtins.hpp"

namespace sycl::ext::oneapi::experimental
{

enum class clock_scope {
    sub_group,
    work_group,
    device
};

/* It counts cycles, but for the whole of an NVIDIA device nanoseconds. */
template <clock_scope Scope>
std::uint64_t clock()
{
#ifdef __SYCL_DEVICE_ONLY__
    if (Scope == clock_scope::device && __falx_is_ptx())
        return __builtin_readsteadycounter();
    return __builtin_readcyclecounter();
#else
    detail::refuse_on_host();
#endif
}

} // namespace sycl::ext::oneapi::experimental
