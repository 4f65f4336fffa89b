/* The functions of OpenCL C that the C library lacks. A device has them. On the host, those for
 * double serve the narrower types too. */
#pragma once

#include "../../detail/common.hpp"

namespace sycl::detail
{

inline constexpr double pi = 3.14159265358979323846;

namespace opencl
{

#ifdef __SYCL_DEVICE_ONLY__

#define FALX_SYCL_DECLARE(T)                                                                       \
    T acospi(T), asinpi(T), atanpi(T), atan2pi(T, T), cospi(T), sinpi(T), tanpi(T);                \
    T exp10(T), pown(T, int), powr(T, T), rootn(T, int), rsqrt(T);
FALX_SYCL_DECLARE(float)
FALX_SYCL_DECLARE(double)
#undef FALX_SYCL_DECLARE

long mul_hi(long, long);
unsigned long mul_hi(unsigned long, unsigned long);

#else

inline double acospi(double x)
{
    return __builtin_acos(x) / pi;
}

inline double asinpi(double x)
{
    return __builtin_asin(x) / pi;
}

inline double atanpi(double x)
{
    return __builtin_atan(x) / pi;
}

inline double atan2pi(double y, double x)
{
    return __builtin_atan2(y, x) / pi;
}

/* These two bring the angle near to 0 exactly, and only then multiply by pi. */
inline double cospi(double x)
{
    const double turn = __builtin_fabs(__builtin_remainder(x, 2));
    return turn < 0.25 ? __builtin_cos(pi * turn) : __builtin_sin(pi * (0.5 - turn));
}

inline double sinpi(double x)
{
    double turn = __builtin_remainder(x, 2);
    if (__builtin_fabs(turn) > 0.5)
        turn = __builtin_copysign(1, turn) - turn;
    return turn == 0 ? __builtin_copysign(0, x) : __builtin_sin(pi * turn);
}

inline double tanpi(double x)
{
    return sinpi(x) / cospi(x);
}

inline double exp10(double x)
{
    return __builtin_pow(10, x);
}

inline double pown(double x, int n)
{
    return __builtin_pow(x, n);
}

/* Undefined wherever exp(y * log(x)) is. */
inline double powr(double x, double y)
{
    const double power = y * __builtin_log(x);
    return __builtin_isnan(power) ? power : __builtin_pow(__builtin_fabs(x), y);
}

inline double rootn(double x, int n)
{
    if (n == 0 || (x < 0 && n % 2 == 0))
        return __builtin_nan("");
    const auto root = static_cast<double>(__builtin_powl(__builtin_fabs(x), 1.0L / n));
    return n % 2 == 0 ? root : __builtin_copysign(root, x);
}

inline double rsqrt(double x)
{
    return 1 / __builtin_sqrt(x);
}

inline float rsqrt(float x)
{
    return 1 / __builtin_sqrtf(x);
}

constexpr long mul_hi(long x, long y)
{
    return static_cast<long>(static_cast<__int128_t>(x) * y >> 64);
}

constexpr unsigned long mul_hi(unsigned long x, unsigned long y)
{
    return static_cast<unsigned long>(static_cast<__uint128_t>(x) * y >> 64);
}

#endif

} // namespace opencl
} // namespace sycl::detail
