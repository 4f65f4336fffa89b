/* The relational functions. In a vec, the top bit of an element says whether it is true. */
#pragma once

#include "function.hpp"

namespace sycl
{
namespace detail
{
namespace scalar
{

template <typename T>
constexpr bool islessgreater(T x, T y)
{
    return x < y || x > y;
}

template <typename T>
bool isunordered(T x, T y)
{
    return __builtin_isunordered(wide<T>(x), wide<T>(y));
}

template <typename T>
bool isordered(T x, T y)
{
    return !scalar::isunordered(x, y);
}

template <typename T>
bool isfinite(T x)
{
    return __builtin_isfinite(wide<T>(x));
}

template <typename T>
bool isinf(T x)
{
    return __builtin_isinf(wide<T>(x));
}

template <typename T>
bool isnan(T x)
{
    return __builtin_isnan(wide<T>(x));
}

template <typename T>
bool isnormal(T x)
{
    constexpr T least = std::numeric_limits<T>::min();
    return scalar::isfinite(x) && (x >= least || x <= -least);
}

template <typename T>
constexpr bool signbit(T x)
{
    return detail::has_top_bit(x);
}

template <typename T>
constexpr T bitselect(T a, T b, T mask)
{
    const auto chosen = detail::to_bits(mask);
    return detail::from_bits<T>((detail::to_bits(a) & ~chosen) | (detail::to_bits(b) & chosen));
}

template <typename T>
constexpr bool is_true(T x)
{
    if constexpr (std::is_same_v<T, bool>)
        return x;
    else
        return detail::has_top_bit(x);
}

template <typename T, typename Condition>
constexpr T select(T a, T b, Condition condition)
{
    return scalar::is_true(condition) ? b : a;
}

} // namespace scalar

template <typename V, typename A>
constexpr size_t count_true(const A &truths)
{
    size_t count = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < shape<V>::size; i++)
        count += scalar::is_true(detail::element_at<element_t<V>>(truths, i));
    return count;
}

/* int for a vec, and otherwise bool. */
template <typename V>
using verdict_t = std::conditional_t<std::is_same_v<element_t<truth_t<V>>, bool>, bool, int>;

} // namespace detail

FALX_SYCL_LIFT(isequal, 2, reals)
FALX_SYCL_LIFT(isnotequal, 2, reals)
FALX_SYCL_LIFT(isgreater, 2, reals)
FALX_SYCL_LIFT(isgreaterequal, 2, reals)
FALX_SYCL_LIFT(isless, 2, reals)
FALX_SYCL_LIFT(islessequal, 2, reals)
FALX_SYCL_LIFT(islessgreater, 2, reals)
FALX_SYCL_LIFT(isordered, 2, reals)
FALX_SYCL_LIFT(isunordered, 2, reals)
FALX_SYCL_LIFT(isfinite, 1, reals)
FALX_SYCL_LIFT(isinf, 1, reals)
FALX_SYCL_LIFT(isnan, 1, reals)
FALX_SYCL_LIFT(isnormal, 1, reals)
FALX_SYCL_LIFT(signbit, 1, reals)
FALX_SYCL_LIFT(bitselect, 3, same_numbers)

template <typename A, typename V = detail::common_t<detail::accepts::same_integers, void, A>>
constexpr detail::verdict_t<V> any(A truths)
{
    return detail::count_true<V>(truths) > 0;
}

template <typename A, typename V = detail::common_t<detail::accepts::same_integers, void, A>>
constexpr detail::verdict_t<V> all(A truths)
{
    return detail::count_true<V>(truths) == detail::shape<V>::size;
}

/* A scalar condition is true as in C++. */
template <typename A, typename B, typename C,
          typename V = detail::common_t<detail::accepts::same_numbers, void, A, B>,
          typename Truth =
              std::conditional_t<detail::is_array<C>, detail::element_t<detail::array_t<C>>, bool>,
          detail::when<std::is_integral_v<Truth> && detail::is_like<C, V, Truth>> = 0>
constexpr V select(A a, B b, C condition)
{
    return detail::apply<V, detail::scalar::select<detail::element_t<V>, Truth>>(a, b, condition);
}

} // namespace sycl
