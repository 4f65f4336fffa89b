/* sycl_ext_oneapi_num_compute_units. */
#pragma once

#include "../runtime/platform/device.hpp"

namespace sycl::ext::oneapi::info::device
{

struct num_compute_units {
    using return_type = size_t;
    template <typename = void>
    static return_type query(const sycl::device &of)
    {
        return detail::facts_of(of).num_compute_units;
    }
};

} // namespace sycl::ext::oneapi::info::device
