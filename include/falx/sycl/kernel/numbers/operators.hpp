/* The operators of vec, swizzles and marray. They are as general as templates can be, so a
 * program's own operator for one of these types is always preferred. */
#pragma once

#include "elementwise.hpp"

namespace sycl::detail
{

template <typename V>
inline constexpr bool has_numbers = is_arithmetic<element_t<V>>;
template <typename V>
inline constexpr bool has_integers = std::is_integral_v<element_t<V>>;
template <typename V>
inline constexpr bool has_bits = has_integers<V> || std::is_same_v<element_t<V>, std::byte>;
/* An marray also takes types such as std::complex. */
template <typename V>
inline constexpr bool has_sums = has_numbers<V> || std::is_class_v<element_t<V>>;

/* An assignment goes to the library's class, not to one that derives from it. */
template <typename Self, typename Value, bool IsSingle>
constexpr Self &assignable(arrays::elementwise<Self, Value, IsSingle> &array)
{
    return static_cast<Self &>(array);
}
template <typename Self, typename Value, bool IsSingle>
constexpr const Self &assignable(const arrays::elementwise<Self, Value, IsSingle> &array)
{
    return static_cast<const Self &>(array);
}

/* The array that A stands for, if B goes with it and it can be assigned. */
template <typename A, typename B, typename V = array_t<std::remove_reference_t<A>>>
using target_t =
    std::enable_if_t<goes_with<B, V> &&
                         std::is_assignable_v<decltype(detail::assignable(std::declval<A &>())), V>,
                     V>;

namespace scalar
{

template <typename T>
constexpr T negation(T x)
{
    return static_cast<T>(-x);
}

template <typename T>
constexpr T complement(T x)
{
    if constexpr (std::is_same_v<T, bool>)
        return true; /* as C++ has it, by way of int */
    else
        return static_cast<T>(~x);
}

} // namespace scalar

#define FALX_SYCL_ARITHMETIC(op, name, has)                                                        \
    namespace scalar                                                                               \
    {                                                                                              \
    template <typename T>                                                                          \
    constexpr T name(T x, T y)                                                                     \
    {                                                                                              \
        if constexpr (std::is_same_v<T, bool>)                                                     \
            return scalar::name<int>(x, y) != 0;                                                   \
        else                                                                                       \
            return static_cast<T>(x op y);                                                         \
    }                                                                                              \
    }                                                                                              \
    namespace arrays                                                                               \
    {                                                                                              \
    template <typename A, typename B, typename V = joined_t<A, B>, when<has<V>> = 0>               \
    constexpr V operator op(const A &a, const B &b)                                                \
    {                                                                                              \
        if constexpr (is_packed<V>)                                                                \
            return __builtin_bit_cast(V, detail::packed<V>(a) op detail::packed<V>(b));            \
        else                                                                                       \
            return lifted<scalar::name<element_t<V>>>::template call<V>(a, b);                     \
    }                                                                                              \
    template <typename A, typename B = array_t<std::remove_reference_t<A>>,                        \
              when<has<target_t<A, B>>> = 0>                                                       \
    constexpr A &operator op## = (A && a, const B &b)                                              \
    {                                                                                              \
        detail::assignable(a) = arrays::operator op(a, b);                                         \
        return static_cast<A &>(a);                                                                \
    }                                                                                              \
    }

#define FALX_SYCL_COMPARISON(op, name, Operand)                                                    \
    namespace scalar                                                                               \
    {                                                                                              \
    template <typename T>                                                                          \
    constexpr bool name(T x, T y)                                                                  \
    {                                                                                              \
        return static_cast<Operand>(x) op static_cast<Operand>(y);                                 \
    }                                                                                              \
    }                                                                                              \
    namespace arrays                                                                               \
    {                                                                                              \
    template <typename A, typename B, typename V = joined_t<A, B>>                                 \
    constexpr truth_t<V> operator op(const A &a, const B &b)                                       \
    {                                                                                              \
        return lifted<scalar::name<element_t<V>>>::template call<truth_t<V>>(a, b);                \
    }                                                                                              \
    }

#define FALX_SYCL_STEP(op, assignment)                                                             \
    template <typename A, typename V = target_t<A, int>,                                           \
              when<!std::is_same_v<element_t<V>, bool>> = 0>                                       \
    constexpr A &operator op(A &&a)                                                                \
    {                                                                                              \
        return arrays::operator assignment(a, element_t<V>(1));                                    \
    }                                                                                              \
    template <typename A, typename V = target_t<A, int>,                                           \
              when<!std::is_same_v<element_t<V>, bool>> = 0>                                       \
    constexpr V operator op(A &&a, int)                                                            \
    {                                                                                              \
        const V old = a;                                                                           \
        arrays::operator op(a);                                                                    \
        return old;                                                                                \
    }

FALX_SYCL_ARITHMETIC(+, sum, has_sums)
FALX_SYCL_ARITHMETIC(-, difference, has_sums)
FALX_SYCL_ARITHMETIC(*, product, has_sums)
FALX_SYCL_ARITHMETIC(/, divide, has_sums)
FALX_SYCL_ARITHMETIC(%, modulus, has_integers)
FALX_SYCL_ARITHMETIC(<<, shift_left, has_integers)
FALX_SYCL_ARITHMETIC(>>, shift_right, has_integers)
FALX_SYCL_ARITHMETIC(&, bit_and, has_bits)
FALX_SYCL_ARITHMETIC(|, bit_or, has_bits)
FALX_SYCL_ARITHMETIC(^, bit_xor, has_bits)

FALX_SYCL_COMPARISON(==, isequal, T)
FALX_SYCL_COMPARISON(!=, isnotequal, T)
FALX_SYCL_COMPARISON(<, isless, T)
FALX_SYCL_COMPARISON(>, isgreater, T)
FALX_SYCL_COMPARISON(<=, islessequal, T)
FALX_SYCL_COMPARISON(>=, isgreaterequal, T)
FALX_SYCL_COMPARISON(&&, both, bool)
FALX_SYCL_COMPARISON(||, either, bool)

namespace arrays
{

FALX_SYCL_STEP(++, +=)
FALX_SYCL_STEP(--, -=)

template <typename A, typename V = joined_t<A>, when<has_sums<V>> = 0>
constexpr V operator+(const A &a)
{
    return a;
}

template <typename A, typename V = joined_t<A>, when<has_sums<V>> = 0>
constexpr V operator-(const A &a)
{
    return lifted<scalar::negation<element_t<V>>>::template call<V>(a);
}

template <typename A, typename V = joined_t<A>, when<has_bits<V>> = 0>
constexpr V operator~(const A &a)
{
    return lifted<scalar::complement<element_t<V>>>::template call<V>(a);
}

template <typename A, typename V = joined_t<A>, when<has_numbers<V>> = 0>
constexpr truth_t<V> operator!(const A &a)
{
    return arrays::operator==(a, element_t<V>{});
}

} // namespace arrays

#undef FALX_SYCL_STEP
#undef FALX_SYCL_COMPARISON
#undef FALX_SYCL_ARITHMETIC

} // namespace sycl::detail
