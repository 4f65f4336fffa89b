/* Comparisons of index spaces, and the element-wise arithmetic of range and id. */
#pragma once

#include "item.hpp"
#include "nd_range.hpp"

namespace sycl
{
namespace detail
{

template <typename T>
inline constexpr bool is_number =
    std::is_convertible_v<T, size_t> && (std::is_integral_v<T> || std::is_enum_v<T>);

/* What the operators take beside an id. A flat id with a bool or a real number is left to C++'s own
 * operators, so `i < n && p[i]` stops early and `i * 0.5` is not truncated. */
template <typename T, int D>
inline constexpr bool goes_with_id =
    std::is_class_v<T> ? std::is_base_of_v<coordinates<D>, T> || std::is_same_v<T, item<D, true>> ||
                             std::is_same_v<T, item<D, false>>
                       : is_number<T> && !(D == 1 && std::is_same_v<T, bool>);

/* The type of an operator's result; absent if the operands are not ours. */
template <typename A, typename B, typename = int>
struct combined {
};
template <int D, typename B>
struct combined<id<D>, B, when<goes_with_id<B, D>>> {
    using type = id<D>;
};
template <typename A, int D>
struct combined<A, id<D>, when<goes_with_id<A, D> && !std::is_same_v<A, id<D>>>> {
    using type = id<D>;
};
template <int D, typename B>
struct combined<range<D>, B, when<is_number<B> || std::is_same_v<B, range<D>>>> {
    using type = range<D>;
};
template <typename A, int D>
struct combined<A, range<D>, when<is_number<A>>> {
    using type = range<D>;
};

template <typename A, typename B>
using combined_t = typename combined<A, B>::type;
template <typename A, typename B>
using assigned_t = std::enable_if_t<
    std::is_same_v<combined_t<A, std::conditional_t<std::is_same_v<B, bool>, int, B>>, A>, A &>;

template <typename T>
constexpr size_t coordinate(const T &operand, [[maybe_unused]] int dimension)
{
    if constexpr (std::is_class_v<T>)
        return operand[dimension];
    else
        return static_cast<size_t>(operand);
}

/* Not a loop, which would keep GCC from vectorising the one around the kernel. */
template <typename Result, typename Coordinate>
constexpr Result generate(const Coordinate &at)
{
    if constexpr (Result::dimensions == 1)
        return Result(at(0));
    else if constexpr (Result::dimensions == 2)
        return Result(at(0), at(1));
    else
        return Result(at(0), at(1), at(2));
}

} // namespace detail

#define FALX_SYCL_BINARY(op)                                                                       \
    template <typename A, typename B>                                                              \
    constexpr detail::combined_t<A, B> operator op(const A &a, const B &b)                         \
    {                                                                                              \
        return detail::generate<detail::combined_t<A, B>>([&](int d) -> size_t {                   \
            return detail::coordinate(a, d) op detail::coordinate(b, d);                           \
        });                                                                                        \
    }
#define FALX_SYCL_COMPOUND(op)                                                                     \
    FALX_SYCL_BINARY(op)                                                                           \
    template <typename A, typename B>                                                              \
    constexpr detail::assigned_t<A, B> operator op## = (A & a, const B &b)                         \
    {                                                                                              \
        return a = A(a op b);                                                                      \
    }
#define FALX_SYCL_UNARY(op)                                                                        \
    template <typename A>                                                                          \
    constexpr detail::combined_t<A, int> operator op(const A &a)                                   \
    {                                                                                              \
        return 0 op a;                                                                             \
    }                                                                                              \
    template <typename A>                                                                          \
    constexpr detail::assigned_t<A, int> operator op##op(A &a)                                     \
    {                                                                                              \
        return a = a op 1;                                                                         \
    }                                                                                              \
    template <typename A>                                                                          \
    constexpr detail::combined_t<A, int> operator op##op(A &a, int)                                \
    {                                                                                              \
        A before = a;                                                                              \
        a = a op 1;                                                                                \
        return before;                                                                             \
    }

FALX_SYCL_COMPOUND(+)
FALX_SYCL_COMPOUND(-)
FALX_SYCL_COMPOUND(*)
FALX_SYCL_COMPOUND(/)
FALX_SYCL_COMPOUND(%)
FALX_SYCL_COMPOUND(<<)
FALX_SYCL_COMPOUND(>>)
FALX_SYCL_COMPOUND(&)
FALX_SYCL_COMPOUND(|)
FALX_SYCL_COMPOUND(^)
FALX_SYCL_BINARY(&&)
FALX_SYCL_BINARY(||)
FALX_SYCL_BINARY(<)
FALX_SYCL_BINARY(>)
FALX_SYCL_BINARY(<=)
FALX_SYCL_BINARY(>=)
FALX_SYCL_UNARY(+)
FALX_SYCL_UNARY(-)

#undef FALX_SYCL_UNARY
#undef FALX_SYCL_COMPOUND
#undef FALX_SYCL_BINARY

template <typename A, typename B, typename Both = detail::combined_t<A, B>>
constexpr bool operator==(const A &a, const B &b)
{
    auto equal = [&](int d) {
        return d >= Both::dimensions || detail::coordinate(a, d) == detail::coordinate(b, d);
    };
    return equal(0) && equal(1) && equal(2);
}

template <typename A, typename B, typename = detail::combined_t<A, B>>
constexpr bool operator!=(const A &a, const B &b)
{
    return !(a == b);
}

template <int Dimensions, bool WithOffset>
constexpr bool operator==(const item<Dimensions, WithOffset> &a,
                          const item<Dimensions, WithOffset> &b)
{
    return a.get_id() == b.get_id() && a.get_range() == b.get_range();
}

template <int Dimensions, bool WithOffset>
constexpr bool operator!=(const item<Dimensions, WithOffset> &a,
                          const item<Dimensions, WithOffset> &b)
{
    return !(a == b);
}

template <int Dimensions>
constexpr bool operator==(const nd_range<Dimensions> &a, const nd_range<Dimensions> &b)
{
    return a.get_global_range() == b.get_global_range() &&
           a.get_local_range() == b.get_local_range();
}

template <int Dimensions>
constexpr bool operator!=(const nd_range<Dimensions> &a, const nd_range<Dimensions> &b)
{
    return !(a == b);
}

} // namespace sycl
