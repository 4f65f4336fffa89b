/* The maths functions that write a second result through a pointer or a multi_ptr. */
#pragma once

#include "maths.hpp"
#include "relational.hpp"

namespace sycl
{
namespace detail::scalar
{

template <typename T>
T fraction_above_floor(T x)
{
    if (x == 0 || scalar::isinf(x))
        return scalar::copysign(T{0}, x);
    const T below_one = detail::from_bits<T>(detail::to_bits(T{1}) - 1);
    const T fraction = x - scalar::floor(x);
    return fraction > below_one ? below_one : fraction;
}

template <typename T>
T signed_fraction(T x)
{
    return scalar::copysign(scalar::isinf(x) ? T{0} : x - scalar::trunc(x), x);
}

template <typename T>
int exponent(T x)
{
    return x != 0 && scalar::isfinite(x) ? scalar::ilogb(x) + 1 : 0;
}

template <typename T>
T mantissa(T x)
{
    return scalar::ldexp(x, -scalar::exponent(x));
}

/* 0 at the poles, as in OpenCL. */
template <typename T>
int sign_of_gamma(T x)
{
    const wide<T> below = scalar::floor(x);
    if (x > 0 || !(below < x))
        return x > 0;
    return scalar::floor(below / 2) == below / 2 ? 1 : -1;
}

/* The lowest seven bits of the quotient that `remainder` takes away, with its sign. */
template <typename T>
int quotient(T x, T y)
{
    const wide<T> divisor = scalar::fabs(y);
    const wide<T> rest = scalar::fmod<wide<T>>(scalar::fabs(x), 128 * divisor);
    const wide<T> count = rest / divisor - scalar::remainder(rest, divisor) / divisor;
    const int bits = count > 0 ? static_cast<int>(scalar::rint(count)) & 127 : 0;
    return (x < 0) == (y < 0) ? bits : -bits;
}

} // namespace detail::scalar

/* Variadic, like the other functions. */
#define FALX_SYCL_TWO_RESULTS(name, first, second, Second)                                         \
    template <typename Named = void, typename X, typename... Pointer,                              \
              detail::when<sizeof...(Pointer) == 1> = 0,                                           \
              typename V = detail::common_t<detail::accepts::reals, Named, X>,                     \
              typename = decltype(((*std::declval<Pointer>() = std::declval<Second>()), ...))>     \
    V name(X x, Pointer... pointer)                                                                \
    {                                                                                              \
        const V value = detail::spread<V>(x);                                                      \
        ((*pointer = detail::apply<V, detail::scalar::second<detail::element_t<V>>>(value)), ...); \
        return detail::apply<V, detail::scalar::first<detail::element_t<V>>>(value);               \
    }

namespace detail
{
template <typename V>
using with_ints = with_elements<V, int>;
}

FALX_SYCL_TWO_RESULTS(fract, fraction_above_floor, floor, V)
FALX_SYCL_TWO_RESULTS(modf, signed_fraction, trunc, V)
FALX_SYCL_TWO_RESULTS(sincos, sin, cos, V)
FALX_SYCL_TWO_RESULTS(frexp, mantissa, exponent, detail::with_ints<V>)
FALX_SYCL_TWO_RESULTS(lgamma_r, lgamma, sign_of_gamma, detail::with_ints<V>)
#undef FALX_SYCL_TWO_RESULTS

template <typename Named = void, typename X, typename Y, typename... Pointer,
          detail::when<sizeof...(Pointer) == 1> = 0,
          typename V = detail::common_t<detail::accepts::reals, Named, X, Y>,
          typename = decltype(((*std::declval<Pointer>() = std::declval<detail::with_ints<V>>()),
                               ...))>
V remquo(X x, Y y, Pointer... quotient)
{
    const V rest = detail::apply<V, detail::scalar::remainder<detail::element_t<V>>>(x, y);
    ((*quotient = detail::apply<V, detail::scalar::quotient<detail::element_t<V>>>(x, y)), ...);
    return rest;
}

} // namespace sycl
