/* Scalar maths for lambda kernels: the host's functions, without the time to compile <cmath>. */
#pragma once

#include "../../detail/common.hpp"

namespace sycl
{
namespace detail
{
template <typename T>
using when_real = when<std::is_same_v<T, float> || std::is_same_v<T, double>>;
template <typename T>
using when_number = when<std::is_arithmetic_v<T>>;
} // namespace detail

#define FALX_SYCL_MATHS(name, parameters, arguments)                                               \
    template <typename T, detail::when_real<T> = 0>                                                \
    T name parameters                                                                              \
    {                                                                                              \
        if constexpr (std::is_same_v<T, float>)                                                    \
            return __builtin_##name##f arguments;                                                  \
        else                                                                                       \
            return __builtin_##name arguments;                                                     \
    }
#define FALX_SYCL_OF_ONE(name) FALX_SYCL_MATHS(name, (T x), (x))
#define FALX_SYCL_OF_TWO(name) FALX_SYCL_MATHS(name, (T x, T y), (x, y))
#define FALX_SYCL_TEST(name)                                                                       \
    template <typename T, detail::when_real<T> = 0>                                                \
    bool name(T x)                                                                                 \
    {                                                                                              \
        return __builtin_##name(x);                                                                \
    }

// clang-format off
#define FALX_SYCL_FUNCTIONS(ONE, TWO, TEST) \
    ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan) TWO(atan2) \
    ONE(sinh) ONE(cosh) ONE(tanh) ONE(asinh) ONE(acosh) ONE(atanh) \
    ONE(exp) ONE(exp2) ONE(expm1) ONE(log) ONE(log2) ONE(log10) ONE(log1p) \
    ONE(sqrt) ONE(cbrt) TWO(pow) TWO(hypot) ONE(erf) ONE(erfc) ONE(tgamma) \
    ONE(ceil) ONE(floor) ONE(rint) ONE(round) ONE(trunc) TWO(fmod) TWO(remainder) \
    ONE(fabs) TWO(copysign) TWO(fdim) TWO(fmax) TWO(fmin) TWO(nextafter) \
    TEST(isfinite) TEST(isinf) TEST(isnan) TEST(isnormal) TEST(signbit)
// clang-format on

FALX_SYCL_FUNCTIONS(FALX_SYCL_OF_ONE, FALX_SYCL_OF_TWO, FALX_SYCL_TEST)
FALX_SYCL_MATHS(fma, (T a, T b, T c), (a, b, c))

#undef FALX_SYCL_FUNCTIONS
#undef FALX_SYCL_TEST
#undef FALX_SYCL_OF_TWO
#undef FALX_SYCL_OF_ONE
#undef FALX_SYCL_MATHS

template <typename T, detail::when_real<T> = 0>
T rsqrt(T x)
{
    return 1 / sycl::sqrt(x);
}

template <typename T, detail::when_real<T> = 0>
T mad(T a, T b, T c)
{
    return a * b + c;
}

template <typename T, detail::when_number<T> = 0>
constexpr T min(T x, T y)
{
    return y < x ? y : x;
}

template <typename T, detail::when_number<T> = 0>
constexpr T max(T x, T y)
{
    return x < y ? y : x;
}

template <typename T, detail::when_number<T> = 0>
constexpr T clamp(T x, T least, T most)
{
    return sycl::min(sycl::max(x, least), most);
}

template <typename T, detail::when<std::is_integral_v<T>> = 0>
constexpr T abs(T x)
{
    if constexpr (std::is_signed_v<T>)
        return x < 0 ? static_cast<T>(-x) : x;
    else
        return x;
}

} // namespace sycl
