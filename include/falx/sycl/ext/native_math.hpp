/* sycl_ext_oneapi_native_math, which keeps the type half. */
#pragma once

#include "../kernel/builtins/native.hpp"

namespace sycl::ext::oneapi::experimental::native
{

FALX_SYCL_LIFT_AS(exp2, native_exp2, 1, same_reals)
FALX_SYCL_LIFT(tanh, 1, same_reals)

} // namespace sycl::ext::oneapi::experimental::native
