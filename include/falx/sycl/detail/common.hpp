/* What all of the layer's headers share. Nothing in sycl::detail is part of the interface. */
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

/* For what must exist once in a process, also among libraries built with -fvisibility=hidden. */
#define FALX_SYCL_ONE_PER_PROCESS __attribute__((visibility("default")))

/* For what runs seldom. It is compiled once in a file, and quickly. */
#define FALX_SYCL_SELDOM __attribute__((cold, noinline))

namespace sycl
{

using std::size_t;

namespace detail
{

template <bool Condition>
using when = std::enable_if_t<Condition, int>;

template <typename T>
struct is_type {
    using type = T;
};
/* For a parameter that takes no part in deduction. */
template <typename T>
using given = typename is_type<T>::type;

/* For a static_assert that fails only where its template is used. */
template <typename>
inline constexpr bool never = false;

} // namespace detail
} // namespace sycl
