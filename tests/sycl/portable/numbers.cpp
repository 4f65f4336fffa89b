/* The number types and built-in functions on the host: the kernels' tests, built without falx-c++.
 * They hold falx to more than SYCL asks, so other implementations do not get them. */
#define SYCL_SIMPLE_SWIZZLES
#include "../check.hpp"

#ifdef SYCL_IMPLEMENTATION_FALX
// NOLINTBEGIN(bugprone-suspicious-include)
#include "../kernels/builtins.cpp"
#include "../kernels/conversions.cpp"
#include "../kernels/vectors.cpp"
// NOLINTEND(bugprone-suspicious-include)
#endif
