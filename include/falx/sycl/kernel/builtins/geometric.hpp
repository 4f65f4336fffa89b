/* The geometric functions. They take scalars and arrays of any size, and compute halves in float.
 */
#pragma once

#include "native.hpp"

namespace sycl
{
namespace detail
{

/* Spares a program's own function for, say, a vec and a scalar. */
template <typename V, typename... P>
using if_all_points = std::enable_if_t<(std::is_same_v<array_t<P>, array_t<V>> && ...), V>;
template <typename... P>
using point_t = if_all_points<common_t<accepts::same_reals, void, P...>, P...>;

template <typename V, typename A>
constexpr auto widened(const A &point)
{
    return detail::spread<with_elements<V, wide<element_t<V>>>>(point);
}

template <typename V, typename T = element_t<V>>
constexpr T sum_of_products(const V &p, const V &q)
{
    T total = detail::element_at<T>(p, 0) * detail::element_at<T>(q, 0);
#pragma GCC unroll 16
    for (size_t i = 1; i < shape<V>::size; i++)
        total += detail::element_at<T>(p, i) * detail::element_at<T>(q, i);
    return total;
}

/* A power of two by which to scale a point whose squares have left the normal numbers; else 1. */
template <typename T>
constexpr T rescue(T squares)
{
    using limits = std::numeric_limits<T>;
    constexpr auto large = static_cast<T>(std::is_same_v<T, double> ? 0x1p600 : 0x1p100);
    return squares > limits::max()                       ? 1 / large
           : squares < limits::min() / limits::epsilon() ? large
                                                         : 1;
}

template <typename V>
element_t<V> length(const V &p)
{
    const auto squares = detail::sum_of_products(p, p), scale = detail::rescue(squares);
    if (__builtin_expect(scale == 1, true))
        return scalar::sqrt(squares);
    return scalar::sqrt(detail::sum_of_products<V>(p * scale, p * scale)) / scale;
}

template <typename T>
T sign_if_infinite(T x)
{
    return scalar::copysign<T>(__builtin_isinf(x) ? 1 : 0 * x, x);
}

template <typename V>
V normalize(V p)
{
    auto squares = detail::sum_of_products(p, p);
    const auto scale = detail::rescue(squares);
    if (__builtin_expect(scale != 1, false)) {
        p *= scale;
        if (__builtin_isinf(detail::sum_of_products(p, p)))
            p = detail::apply<V, sign_if_infinite<element_t<V>>>(p);
        squares = detail::sum_of_products(p, p);
        if (squares == 0)
            return p;
    }
    return p * scalar::rsqrt(squares);
}

} // namespace detail

/* Those that programs often write themselves are variadic, in order to lose ties. */

template <typename... P, detail::when<sizeof...(P) == 2> = 0, typename V = detail::point_t<P...>>
constexpr detail::element_t<V> dot(P... points)
{
    return detail::sum_of_products(detail::widened<V>(points)...);
}

template <typename P, typename Q, typename V = detail::point_t<P, Q>,
          detail::when<detail::shape<V>::size == 3 || detail::shape<V>::size == 4> = 0>
constexpr V cross(P p, Q q)
{
    const auto a = detail::widened<V>(p), b = detail::widened<V>(q);
    V result{};
    result[0] = a[1] * b[2] - a[2] * b[1];
    result[1] = a[2] * b[0] - a[0] * b[2];
    result[2] = a[0] * b[1] - a[1] * b[0];
    return result;
}

template <typename... P, detail::when<sizeof...(P) == 1> = 0, typename V = detail::point_t<P...>>
detail::element_t<V> length(P... p)
{
    return detail::length(detail::widened<V>(p)...);
}

template <typename P, typename Q, typename V = detail::point_t<P, Q>>
detail::element_t<V> distance(P p, Q q)
{
    return detail::length(detail::widened<V>(p) - detail::widened<V>(q));
}

template <typename... P, detail::when<sizeof...(P) == 1> = 0, typename V = detail::point_t<P...>>
V normalize(P... p)
{
    return detail::spread<V>(detail::normalize(detail::widened<V>(p)...));
}

template <typename P, typename V = detail::point_t<P>>
detail::element_t<V> fast_length(P p)
{
    return native::sqrt(sycl::dot(p, p));
}

template <typename P, typename Q, typename V = detail::point_t<P, Q>>
detail::element_t<V> fast_distance(P p, Q q)
{
    return sycl::fast_length(p - q);
}

template <typename P, typename V = detail::point_t<P>>
V fast_normalize(P p)
{
    const auto squares = sycl::dot(p, p);
    return p * (squares == 0 ? 1 : native::rsqrt(squares));
}

} // namespace sycl
