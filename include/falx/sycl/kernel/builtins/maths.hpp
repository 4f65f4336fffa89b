/* The maths functions with one result. They do without <cmath>, which is slow to compile. */
#pragma once

#include "function.hpp"
#include "opencl_c.hpp"

namespace sycl
{

#define FALX_SYCL_OF_LIBM(name, arity, parameters, ...)                                            \
    namespace detail::scalar                                                                       \
    {                                                                                              \
    template <typename T>                                                                          \
    T name parameters                                                                              \
    {                                                                                              \
        if constexpr (std::is_same_v<T, double>)                                                   \
            return __builtin_##name(__VA_ARGS__);                                                  \
        else                                                                                       \
            return __builtin_##name##f(__VA_ARGS__);                                               \
    }                                                                                              \
    }                                                                                              \
    FALX_SYCL_LIFT(name, arity, reals)

#define FALX_SYCL_OF_OPENCL(name, arity, parameters, ...)                                          \
    namespace detail::scalar                                                                       \
    {                                                                                              \
    template <typename T>                                                                          \
    T name parameters                                                                              \
    {                                                                                              \
        return static_cast<T>(opencl::name(__VA_ARGS__));                                          \
    }                                                                                              \
    }                                                                                              \
    FALX_SYCL_LIFT(name, arity, reals)

#define FALX_SYCL_ONE(source, name) FALX_SYCL_OF_##source(name, 1, (T x), wide<T>(x))
#define FALX_SYCL_TWO(source, name)                                                                \
    FALX_SYCL_OF_##source(name, 2, (T x, T y), wide<T>(x), wide<T>(y))

// clang-format off
#define FALX_SYCL_FUNCTIONS(ONE, TWO) \
    ONE(LIBM, sin) ONE(LIBM, cos) ONE(LIBM, tan) \
    ONE(LIBM, asin) ONE(LIBM, acos) ONE(LIBM, atan) TWO(LIBM, atan2) \
    ONE(OPENCL, sinpi) ONE(OPENCL, cospi) ONE(OPENCL, tanpi) \
    ONE(OPENCL, asinpi) ONE(OPENCL, acospi) ONE(OPENCL, atanpi) TWO(OPENCL, atan2pi) \
    ONE(LIBM, sinh) ONE(LIBM, cosh) ONE(LIBM, tanh) \
    ONE(LIBM, asinh) ONE(LIBM, acosh) ONE(LIBM, atanh) \
    ONE(LIBM, exp) ONE(LIBM, exp2) ONE(OPENCL, exp10) ONE(LIBM, expm1) \
    ONE(LIBM, log) ONE(LIBM, log2) ONE(LIBM, log10) ONE(LIBM, log1p) ONE(LIBM, logb) \
    ONE(LIBM, sqrt) ONE(OPENCL, rsqrt) ONE(LIBM, cbrt) \
    TWO(LIBM, pow) TWO(OPENCL, powr) TWO(LIBM, hypot) \
    ONE(LIBM, erf) ONE(LIBM, erfc) ONE(LIBM, tgamma) ONE(LIBM, lgamma) \
    ONE(LIBM, ceil) ONE(LIBM, floor) ONE(LIBM, rint) ONE(LIBM, round) ONE(LIBM, trunc) \
    TWO(LIBM, fmod) TWO(LIBM, remainder) \
    ONE(LIBM, fabs) TWO(LIBM, copysign) TWO(LIBM, fdim) TWO(LIBM, fmax) TWO(LIBM, fmin)
// clang-format on

FALX_SYCL_FUNCTIONS(FALX_SYCL_ONE, FALX_SYCL_TWO)

#undef FALX_SYCL_FUNCTIONS
#undef FALX_SYCL_TWO
#undef FALX_SYCL_ONE
#undef FALX_SYCL_OF_OPENCL
#undef FALX_SYCL_OF_LIBM

namespace detail::scalar
{

template <typename T>
T fma(T a, T b, T c)
{
    if constexpr (std::is_same_v<T, double>)
        return __builtin_fma(a, b, c);
#ifdef __SYCL_DEVICE_ONLY__
    else if constexpr (std::is_same_v<T, half>)
        return __builtin_bit_cast(T, __builtin_fmaf16(__builtin_bit_cast(_Float16, a),
                                                      __builtin_bit_cast(_Float16, b),
                                                      __builtin_bit_cast(_Float16, c)));
#else
    else if constexpr (std::is_same_v<T, half>) /* In float it would round twice. */
        return detail::convert<T, rounding_mode::rte>(static_cast<double>(a) * b + c);
#endif
    else
        return __builtin_fmaf(a, b, c);
}

template <typename T>
T mad(T a, T b, T c)
{
    if constexpr (is_narrow<T>)
        return scalar::fma(a, b, c);
    else
        return a * b + c;
}

template <typename T>
T maxmag(T x, T y)
{
    const T a = scalar::fabs(x), b = scalar::fabs(y);
    return a > b ? x : b > a ? y : scalar::fmax(x, y);
}

template <typename T>
T minmag(T x, T y)
{
    const T a = scalar::fabs(x), b = scalar::fabs(y);
    return a < b ? x : b < a ? y : scalar::fmin(x, y);
}

template <typename T>
T nextafter(T x, T y)
{
    if (!(x < y || x > y))
        return x == y ? y : x + y;
    if (x == 0)
        return scalar::copysign(std::numeric_limits<T>::denorm_min(), y);
    const auto bits = detail::to_bits(x);
    return detail::from_bits<T>((x < y) == (x > 0) ? bits + 1 : bits - 1);
}

template <typename T>
int ilogb(T x)
{
    if constexpr (std::is_same_v<T, double>)
        return __builtin_ilogb(x);
    else
        return __builtin_ilogbf(x);
}

template <typename T>
T ldexp(T x, int n)
{
    if constexpr (std::is_same_v<T, double>)
        return __builtin_ldexp(x, n);
    else
        return __builtin_ldexpf(x, n);
}

/* Most exponents are small constants, for which products are within the bound of 16 ulp. */
template <typename T>
T pown(T x, int n)
{
    const wide<T> first = x, second = first * first;
    if (n < 0 || n > 7)
        return static_cast<T>(opencl::pown(first, n));
    return (n & 1 ? first : 1) * (n & 2 ? second : 1) * (n & 4 ? second * second : 1);
}

template <typename T>
T rootn(T x, int n)
{
    return static_cast<T>(opencl::rootn(wide<T>(x), n));
}

template <typename Code>
constexpr auto nan(Code code)
{
    using real = std::conditional_t<sizeof(Code) == 2, half,
                                    std::conditional_t<sizeof(Code) == 4, float, double>>;
    constexpr auto quiet = detail::to_bits(std::numeric_limits<real>::quiet_NaN());
    return detail::from_bits<real>(quiet | (code & std::numeric_limits<Code>::max() / 2));
}

} // namespace detail::scalar

FALX_SYCL_LIFT(maxmag, 2, reals)
FALX_SYCL_LIFT(minmag, 2, reals)
FALX_SYCL_LIFT(nextafter, 2, reals)
FALX_SYCL_LIFT(ilogb, 1, reals)

#define FALX_SYCL_MULTIPLY_ADD(name)                                                               \
    template <typename Named = void, typename... A, detail::when<sizeof...(A) == 3> = 0,           \
              typename V = detail::common_t<detail::accepts::reals, Named, A...>>                  \
    V name(A... arguments)                                                                         \
    {                                                                                              \
        if constexpr (detail::is_packed<V>)                                                        \
            return __builtin_bit_cast(V,                                                           \
                                      __builtin_elementwise_fma(detail::packed<V>(arguments)...)); \
        else                                                                                       \
            return detail::apply<V, detail::scalar::name<detail::element_t<V>>>(arguments...);     \
    }
FALX_SYCL_MULTIPLY_ADD(fma)
FALX_SYCL_MULTIPLY_ADD(mad)
#undef FALX_SYCL_MULTIPLY_ADD

/* The integer is a pack too, in order to lose ties. */
#define FALX_SYCL_WITH_INTEGER(name)                                                               \
    template <typename Named = void, typename X, typename... N,                                    \
              detail::when<sizeof...(N) == 1> = 0,                                                 \
              typename V = detail::common_t<detail::accepts::reals, Named, X>,                     \
              detail::when<(detail::is_like<N, V, int> && ...)> = 0>                               \
    V name(X x, N... n)                                                                            \
    {                                                                                              \
        return detail::apply<V, detail::scalar::name<detail::element_t<V>>>(x, n...);              \
    }
FALX_SYCL_WITH_INTEGER(ldexp)
FALX_SYCL_WITH_INTEGER(pown)
FALX_SYCL_WITH_INTEGER(rootn)
#undef FALX_SYCL_WITH_INTEGER

template <typename A, typename V = detail::common_t<detail::accepts::same_integers, void, A>,
          detail::when<std::is_unsigned_v<detail::element_t<V>> &&
                       (sizeof(detail::element_t<V>) > 1)> = 0>
constexpr auto nan(A code)
{
    return detail::apply<V, detail::scalar::nan<detail::element_t<V>>>(code);
}

} // namespace sycl
