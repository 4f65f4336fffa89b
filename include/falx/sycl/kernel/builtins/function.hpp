/* How a function of scalars becomes a built-in function, which also takes arrays.
 *
 * Each is one variadic template. That is quick to parse, and loses every tie: against the C
 * library, the standard library and the program's own functions, so no `using namespace` makes a
 * call ambiguous. */
#pragma once

#include "../numbers/marray.hpp"
#include "../numbers/vec.hpp"

namespace sycl::detail
{

/* What a function takes. Beside an array, any scalar that converts to its elements will do. */
enum class accepts {
    reals,      /* mixed with each other and with integers, as in <cmath> */
    floats,     /* whatever converts to float */
    same_reals, /* scalars of one type, as in the next two */
    same_integers,
    same_numbers
};

template <accepts Kind, typename T>
inline constexpr bool is_accepted = Kind == accepts::same_numbers    ? is_arithmetic<T>
                                    : Kind == accepts::same_integers ? std::is_integral_v<T>
                                                                     : is_real<T>;

/* Overload resolution ranks an argument, also one of a class that converts to a number. */
std::integral_constant<int, 3> rank_of(double);
std::integral_constant<int, 2> rank_of(float);
template <typename T, when<std::is_same_v<T, half>> = 0>
std::integral_constant<int, 1> rank_of(T);

template <typename A, typename = void>
inline constexpr int real_rank = 0;
template <typename A>
inline constexpr int real_rank<A, std::void_t<decltype(detail::rank_of(std::declval<A>()))>> =
    decltype(detail::rank_of(std::declval<A>()))::value;

template <accepts Kind, typename T>
using if_accepted = std::conditional_t<is_accepted<Kind, element_t<T>>, gives<T>, gives_nothing>;

template <typename... A, typename V = joined_t<A...>>
gives<V> try_join(int);
template <typename... A>
gives<void> try_join(...);

template <accepts Kind, typename Named, typename First, typename... Rest>
constexpr auto common_of()
{
    if constexpr (!std::is_void_v<Named>) {
        constexpr bool convert =
            (std::is_convertible_v<First, Named> && ... && std::is_convertible_v<Rest, Named>);
        return std::conditional_t<convert, if_accepted<Kind, Named>, gives_nothing>{};
    } else if constexpr ((is_array<First> || ... || is_array<Rest>)) {
        return if_accepted<Kind, typename decltype(detail::try_join<First, Rest...>(0))::type>{};
    } else if constexpr (Kind == accepts::floats) {
        return detail::common_of<Kind, float, First, Rest...>();
    } else if constexpr (Kind != accepts::reals) {
        constexpr bool are_same = (std::is_same_v<First, Rest> && ...);
        return std::conditional_t<are_same, if_accepted<Kind, First>, gives_nothing>{};
    } else {
        constexpr int ranks = ((1 << real_rank<First>) | ... | (1 << real_rank<Rest>));
        constexpr bool has_long_double =
            (std::is_same_v<First, long double> || ... || std::is_same_v<Rest, long double>);
        using widest =
            std::conditional_t<ranks >= 8, double, std::conditional_t<ranks >= 4, float, half>>;
        if constexpr (ranks == 1 || has_long_double)
            return gives_nothing{};
        else
            return detail::common_of<Kind, widest, First, Rest...>();
    }
}

/* The scalar or array in which a call computes; absent if the function does not take A. A program
 * may name it, as in `max<float>(1, x)`. */
template <accepts Kind, typename Named, typename... A>
using common_t = typename decltype(detail::common_of<Kind, Named, A...>())::type;

template <typename V, auto Function, typename... A>
constexpr auto apply(const A &...arguments)
{
    using result = typename lifted<Function>::result_type;
    constexpr bool is_test = std::is_same_v<result, bool> && !std::is_same_v<element_t<V>, bool>;
    using whole = std::conditional_t<is_test, truth_t<V>, with_elements<V, result>>;
    return lifted<Function>::template call<whole>(arguments...);
}

/* Whether A has the elements T and is otherwise like V, or is one such T for all. */
template <typename A, typename V, typename T>
inline constexpr bool is_like = goes_with<A, with_elements<V, T>>;

} // namespace sycl::detail

#define FALX_SYCL_LIFT_AS(name, function, arity, kind)                                             \
    template <typename Named = void, typename... A,                                                \
              ::sycl::detail::when<sizeof...(A) == arity> = 0,                                     \
              typename V = ::sycl::detail::common_t<::sycl::detail::accepts::kind, Named, A...>>   \
    constexpr auto name(A... arguments)                                                            \
    {                                                                                              \
        return ::sycl::detail::apply<                                                              \
            V, ::sycl::detail::scalar::function<::sycl::detail::element_t<V>>>(arguments...);      \
    }

#define FALX_SYCL_LIFT(name, arity, kind) FALX_SYCL_LIFT_AS(name, name, arity, kind)
