/* The short names of scalars, vecs and marrays, with those of SYCL 1.2.1. */
#pragma once

#include "marray.hpp"
#include "vec.hpp"

namespace sycl
{

using byte = std::uint8_t;
using schar = signed char;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using longlong = long long;
using ulonglong = unsigned long long;

#define FALX_SYCL_SIZES(array, name, T)                                                            \
    using name##2 = array<T, 2>;                                                                   \
    using name##3 = array<T, 3>;                                                                   \
    using name##4 = array<T, 4>;                                                                   \
    using name##8 = array<T, 8>;                                                                   \
    using name##16 = array<T, 16>;

#define FALX_SYCL_ALIASES(name, T)                                                                 \
    namespace opencl                                                                               \
    {                                                                                              \
    using cl_##name = T;                                                                           \
    }                                                                                              \
    using opencl::cl_##name;                                                                       \
    FALX_SYCL_SIZES(vec, name, T)                                                                  \
    FALX_SYCL_SIZES(vec, cl_##name, T)                                                             \
    FALX_SYCL_SIZES(marray, m##name, T)

FALX_SYCL_ALIASES(char, std::int8_t)
FALX_SYCL_ALIASES(uchar, std::uint8_t)
FALX_SYCL_ALIASES(short, std::int16_t)
FALX_SYCL_ALIASES(ushort, std::uint16_t)
FALX_SYCL_ALIASES(int, std::int32_t)
FALX_SYCL_ALIASES(uint, std::uint32_t)
FALX_SYCL_ALIASES(long, std::int64_t)
FALX_SYCL_ALIASES(ulong, std::uint64_t)
FALX_SYCL_ALIASES(half, half)
FALX_SYCL_ALIASES(float, float)
FALX_SYCL_ALIASES(double, double)

FALX_SYCL_SIZES(vec, schar, schar)
FALX_SYCL_SIZES(vec, longlong, longlong)
FALX_SYCL_SIZES(vec, ulonglong, ulonglong)
FALX_SYCL_SIZES(marray, mbool, bool)

#undef FALX_SYCL_ALIASES
#undef FALX_SYCL_SIZES

/* Not in `sycl` itself, where `using namespace sycl` would set it against OpenCL's own. */
namespace opencl
{
using cl_bool = bool;
}

} // namespace sycl
