/* What vec, swizzles and marray share: all three are "arrays" here. Their operators and built-in
 * functions are functions of scalars, lifted. */
#pragma once

#include "half.hpp"

#include <utility>

namespace sycl
{

template <typename T, int N>
class vec;
template <typename T, size_t N>
class marray;

namespace detail
{

/* A scalar counts as its own element. `with` has other elements, and `truth` is a comparison's. */
template <typename T>
struct shape {
    using element = T;
    template <typename U>
    using with = U;
    using truth = bool;
    static constexpr size_t size = 1;
};
template <typename T, int N>
struct shape<vec<T, N>> {
    using element = T;
    using index = int;
    template <typename U>
    using with = vec<U, N>;
    using truth = vec<std::make_signed_t<bits_t<T>>, N>;
    static constexpr size_t size = N;
};
template <typename T, size_t N>
struct shape<marray<T, N>> {
    using element = T;
    using index = size_t;
    template <typename U>
    using with = marray<U, N>;
    using truth = marray<bool, N>;
    static constexpr size_t size = N;
};

template <typename V>
using element_t = typename shape<V>::element;
template <typename V, typename U>
using with_elements = typename shape<V>::template with<U>;
template <typename V>
using truth_t = typename shape<V>::truth;

namespace arrays
{

/* The base through which operators are found. Value is the vec or marray that Self stands for. */
template <typename Self, typename Value, bool IsSingle = shape<Value>::size == 1>
struct elementwise { // NOLINT(bugprone-crtp-constructor-accessibility)
};
template <typename Self, typename Value>
struct elementwise<Self, Value, true> {
    constexpr operator element_t<Value>() const { return static_cast<const Self &>(*this)[0]; }

    /* For elements that the language does not take further by itself. */
    template <typename U,
              when<std::is_arithmetic_v<U> && !std::is_arithmetic_v<element_t<Value>>> = 0>
    constexpr explicit operator U() const
    {
        return static_cast<U>(static_cast<const Self &>(*this)[0]);
    }
};

} // namespace arrays

template <typename Self, typename Value, bool IsSingle>
Value value_type_of(const arrays::elementwise<Self, Value, IsSingle> *);
void value_type_of(...);

/* The vec or marray that A is, views or derives from; otherwise void. */
template <typename A>
using array_t = decltype(detail::value_type_of(static_cast<A *>(nullptr)));
template <typename A>
inline constexpr bool is_array = !std::is_void_v<array_t<A>>;

/* Whether A can be an operand beside the array V: as one like it, or as a scalar for all elements.
 */
template <typename A, typename V>
inline constexpr bool goes_with =
    std::is_same_v<array_t<A>, V> || std::is_convertible_v<const A &, element_t<V>>;
template <typename A>
inline constexpr bool goes_with<A, void> = false;

template <typename T>
struct gives {
    using type = T;
};
struct gives_nothing {
};

/* `type` is the first array among the candidates with which all operands go. */
template <typename... Operands>
struct operand_types {
    template <typename... Candidates>
    struct joined {
    };
    template <typename First, typename... Rest>
    struct joined<First, Rest...> : std::conditional_t<(goes_with<Operands, array_t<First>> && ...),
                                                       gives<array_t<First>>, joined<Rest...>> {
    };
};

template <typename... A>
using joined = typename operand_types<A...>::template joined<A...>;
template <typename... A>
using joined_t = typename joined<A...>::type;

/* Element `i` of an array, or the scalar that stands for all. */
template <typename T, typename A>
constexpr T element_at(const A &operand, [[maybe_unused]] size_t i)
{
    if constexpr (is_array<A>) {
        using of = shape<array_t<A>>;
        return static_cast<T>(operand[static_cast<typename of::index>(of::size == 1 ? 0 : i)]);
    } else {
        return static_cast<T>(operand);
    }
}

template <auto Function>
struct lifted;

template <typename R, typename... Parameters, R (*Function)(Parameters...)>
struct lifted<Function> {
    using result_type = R;

    template <typename Result, typename... A>
    static constexpr Result call(const A &...operands)
    {
        if constexpr (is_array<Result>) {
            Result result{};
            write<shape<Result>::size>(&result[0], operands...);
            return result;
        } else {
            return Function(detail::element_at<Parameters>(operands, 0)...);
        }
    }

    /* Short arrays get no loop, so that they are in registers from the start. */
    template <size_t N, typename T, typename... A>
    static constexpr void write(T *to, const A &...operands)
    {
        if constexpr (N <= 16)
            write_all(to, std::make_index_sequence<N>{}, operands...);
        else
            for (size_t i = 0; i < N; i++)
                to[i] = at<T>(i, operands...);
    }

private:
    template <typename T, size_t... I, typename... A>
    static constexpr void write_all(T *to, std::index_sequence<I...>, const A &...operands)
    {
        ((to[I] = at<T>(I, operands...)), ...);
    }

    /* In a vec, true has all bits set. */
    template <typename T, typename... A>
    static constexpr T at(size_t i, const A &...operands)
    {
        const R result = Function(detail::element_at<Parameters>(operands, i)...);
        if constexpr (std::is_same_v<R, T>)
            return result;
        else
            return result ? T{-1} : T{0};
    }
};

template <typename T>
constexpr T unchanged(T x)
{
    return x;
}

/* The array V with the elements of `operand`. */
template <typename V, typename A>
constexpr V spread(const A &operand)
{
    return lifted<unchanged<element_t<V>>>::template call<V>(operand);
}

/* Writes the elements of all parts, one after the other. */
template <typename T, typename... A>
constexpr void concatenate(T *to, const A &...parts)
{
    ((lifted<unchanged<T>>::template write<shape<array_t<A>>::size>(to, parts),
      to += shape<array_t<A>>::size),
     ...);
}

/* Devices compute with two halves in one instruction, if they get them as LLVM's vectors. */
template <typename V>
inline constexpr bool is_packed =
#ifdef __SYCL_DEVICE_ONLY__
    std::is_same_v<element_t<V>, half> &&
    (sizeof(V) == 4 || sizeof(V) == 8 || sizeof(V) == 16 || sizeof(V) == 32) && shape<V>::size != 3;
#else
    false;
#endif

template <typename V, typename A>
constexpr auto packed(const A &operand)
{
#ifdef __SYCL_DEVICE_ONLY__
    using halves = _Float16 __attribute__((ext_vector_type(shape<V>::size)));
    if constexpr (std::is_same_v<A, V>)
        return __builtin_bit_cast(halves, operand);
    else
        return __builtin_bit_cast(halves, detail::spread<V>(operand));
#else
    return operand;
#endif
}

} // namespace detail
} // namespace sycl
