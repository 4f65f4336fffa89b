/* SYCL 1.2.1's header and namespace. */
#pragma once

#include "../sycl/sycl.hpp"

namespace cl
{
namespace sycl = ::sycl;
} // namespace cl
