/* What SYCL calls the common functions. min, max and clamp take integers too. */
#pragma once

#include "function.hpp"
#include "opencl_c.hpp"

namespace sycl
{
namespace detail::scalar
{

template <typename T>
constexpr T min(T x, T y)
{
    return y < x ? y : x;
}

template <typename T>
constexpr T max(T x, T y)
{
    return x < y ? y : x;
}

/* SYCL defines it by fmin and fmax, so a NaN gives `least`. */
template <typename T>
constexpr T clamp(T x, T least, T most)
{
    return scalar::min(x >= least ? x : least, most);
}

template <typename T>
constexpr T degrees(T radians)
{
    return radians * static_cast<wide<T>>(180 / pi);
}

template <typename T>
constexpr T radians(T degrees)
{
    return degrees * static_cast<wide<T>>(pi / 180);
}

template <typename T>
constexpr T mix(T x, T y, T share)
{
    return x + (wide<T>(y) - x) * share;
}

template <typename T>
constexpr T step(T edge, T x)
{
    return x < edge ? T{0} : T{1};
}

template <typename T>
constexpr T smoothstep(T first, T last, T x)
{
    const auto t = scalar::clamp<wide<T>>((wide<T>(x) - first) / (wide<T>(last) - first), 0, 1);
    return t * t * (3 - 2 * t);
}

template <typename T>
constexpr T sign(T x)
{
    return x > 0 ? T{1} : x < 0 ? T{-1} : x == 0 ? x : T{0};
}

} // namespace detail::scalar

FALX_SYCL_LIFT(min, 2, same_numbers)
FALX_SYCL_LIFT(max, 2, same_numbers)
FALX_SYCL_LIFT(clamp, 3, same_numbers)
FALX_SYCL_LIFT(degrees, 1, same_reals)
FALX_SYCL_LIFT(radians, 1, same_reals)
FALX_SYCL_LIFT(mix, 3, same_reals)
FALX_SYCL_LIFT(step, 2, same_reals)
FALX_SYCL_LIFT(smoothstep, 3, same_reals)
FALX_SYCL_LIFT(sign, 1, same_reals)

} // namespace sycl
