#pragma once

#include "../../detail/common.hpp"

#include <array>
#include <utility>

#define SYCL_DEVICE_COPYABLE 1

namespace sycl
{

template <typename T>
struct is_device_copyable;

template <typename T>
inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

namespace detail
{

/* Pairs and tuples, optionals, and variants hold just their template's arguments. They are known by
 * what they offer, as their headers take longer to compile than all of SYCL's numbers. */
template <typename T>
auto holds_arguments(T *, int) -> decltype(std::tuple_size<T>::value, std::true_type{});
template <typename T>
auto holds_arguments(T *optional, long)
    -> decltype(optional->has_value(), optional->reset(), std::true_type{});
template <typename T>
auto holds_arguments(T *variant, short)
    -> decltype(variant->valueless_by_exception(), std::true_type{});
std::false_type holds_arguments(...);

template <typename T>
struct has_copyable_parts : std::false_type {
};
template <template <typename...> class Holder, typename... T>
struct has_copyable_parts<Holder<T...>>
    : std::conjunction<decltype(detail::holds_arguments(static_cast<Holder<T...> *>(nullptr), 0)),
                       is_device_copyable<T>...> {
};
template <typename T, size_t N>
struct has_copyable_parts<std::array<T, N>>
    : std::bool_constant<N == 0 || is_device_copyable_v<T>> {
};
template <typename T, size_t N>
struct has_copyable_parts<T[N]> : is_device_copyable<T> {
};

} // namespace detail

template <typename T>
struct is_device_copyable
    : std::bool_constant<std::conditional_t<
          std::is_same_v<T, std::remove_cv_t<T>>,
          std::disjunction<std::is_trivially_copyable<T>, detail::has_copyable_parts<T>>,
          is_device_copyable<std::remove_cv_t<T>>>::value> {
};

} // namespace sycl
