/* sycl_ext_oneapi_num_compute_units. */
#pragma once

#include "../runtime/platform/descriptor.hpp"

namespace sycl::ext::oneapi::info::device
{

FALX_SYCL_DEVICE_FIELD(num_compute_units, size_t, num_compute_units);

} // namespace sycl::ext::oneapi::info::device
