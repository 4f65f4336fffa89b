/* The operators of reductions and scans, and their identities. */
#pragma once

#include "../numbers/elementwise.hpp"

#include <limits>

/* The part of <functional> that is needed, which is much quicker to parse. */
#ifdef __GLIBCXX__
#include <bits/stl_function.h>
#else
#include <functional>
#endif

namespace sycl
{

namespace detail
{

/* Of equals it gives the first. Vectors and arrays go element by element. */
template <bool Larger, typename T>
constexpr T extreme(const T &a, const T &b)
{
    if constexpr (!std::is_same_v<element_t<T>, T>) {
        T result = a;
        for (typename shape<T>::index i = 0; static_cast<size_t>(i) < shape<T>::size; i++)
            result[i] = extreme<Larger>(a[i], b[i]);
        return result;
    } else {
        return (Larger ? a < b : b < a) ? b : a;
    }
}

template <bool Larger, typename T>
struct extreme_of {
    constexpr T operator()(const T &a, const T &b) const { return extreme<Larger>(a, b); }
};
template <bool Larger>
struct extreme_of<Larger, void> {
    using is_transparent = void;

    template <typename A, typename B, typename T = std::common_type_t<A, B>>
    constexpr T operator()(const A &a, const B &b) const
    {
        return extreme<Larger>(static_cast<T>(a), static_cast<T>(b));
    }
};

} // namespace detail

/* The standard library's own, as programs pass either. */
using std::bit_and;
using std::bit_or;
using std::bit_xor;
using std::logical_and;
using std::logical_or;
using std::multiplies;
using std::plus;

template <typename T = void>
struct minimum : detail::extreme_of<false, T> {
};
template <typename T = void>
struct maximum : detail::extreme_of<true, T> {
};

namespace detail
{

template <typename Given, template <typename> class Operator>
inline constexpr bool is_operator = false;
template <typename T, template <typename> class Operator>
inline constexpr bool is_operator<Operator<T>, Operator> = true;
template <typename Given, template <typename> class... Operators>
inline constexpr bool is_one_of_operators = (is_operator<Given, Operators> || ...);

template <typename Op, typename Element>
inline constexpr bool has_identity =
    (std::numeric_limits<Element>::is_specialized &&
     is_one_of_operators<Op, plus, multiplies, minimum, maximum>) ||
    (std::is_integral_v<Element> && is_one_of_operators<Op, bit_and, bit_or, bit_xor>) ||
    (std::is_same_v<Element, bool> && is_one_of_operators<Op, logical_and, logical_or>);

template <typename Op, typename Element>
constexpr Element identity_element()
{
    using limits = std::numeric_limits<Element>;
    if constexpr (is_one_of_operators<Op, multiplies, logical_and>)
        return static_cast<Element>(1.0F);
    else if constexpr (is_operator<Op, bit_and>)
        return static_cast<Element>(-1);
    else if constexpr (is_operator<Op, minimum>)
        return limits::has_infinity ? limits::infinity() : limits::max();
    else if constexpr (is_operator<Op, maximum> && limits::has_infinity)
        return static_cast<Element>(-__builtin_inff());
    else if constexpr (is_operator<Op, maximum>)
        return limits::lowest();
    else
        return static_cast<Element>(0.0F);
}

template <typename Op, typename T, bool = has_identity<Op, element_t<T>>>
struct identity_of {
};
template <typename Op, typename T>
struct identity_of<Op, T, true> {
    static constexpr T value = T(identity_element<Op, element_t<T>>());
};

/* An operator's result can be wider than its operands. */
template <typename T, typename Op>
T combine(Op &op, const T &a, const T &b)
{
    return static_cast<T>(op(a, b));
}

} // namespace detail

template <typename Op, typename T>
struct has_known_identity
    : std::bool_constant<
          detail::has_identity<std::decay_t<Op>, detail::element_t<std::decay_t<T>>>> {
};
template <typename Op, typename T>
inline constexpr bool has_known_identity_v = has_known_identity<Op, T>::value;

template <typename Op, typename T>
struct known_identity : detail::identity_of<std::decay_t<Op>, std::decay_t<T>> {
};
template <typename Op, typename T>
inline constexpr T known_identity_v = known_identity<Op, T>::value;

namespace ext::oneapi
{
using sycl::bit_and;
using sycl::bit_or;
using sycl::bit_xor;
using sycl::maximum;
using sycl::minimum;
using sycl::multiplies;
using sycl::plus;
} // namespace ext::oneapi

} // namespace sycl
