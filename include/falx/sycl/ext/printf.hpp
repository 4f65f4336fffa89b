/* oneAPI's printf, for kernels and the host. */
#pragma once

#include "../kernel/device/builtins.hpp"

#include <cstdio>
#include <limits>

namespace sycl
{

namespace detail
{

/* A floating-point class, as half is, goes as a double. */
template <typename T>
using printed =
    std::conditional_t<std::is_class_v<T> && std::numeric_limits<T>::has_infinity, double, T>;

} // namespace detail

namespace ext::oneapi::experimental
{

/* In a kernel the format must be a constant. */
template <typename... Arguments>
int printf(const char *format, Arguments... arguments)
{
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#pragma GCC diagnostic ignored "-Wformat-security"
#ifdef __SYCL_DEVICE_ONLY__
    return detail::builtin::print(format, static_cast<detail::printed<Arguments>>(arguments)...);
#else
    return std::printf(format, static_cast<detail::printed<Arguments>>(arguments)...);
#endif
#pragma GCC diagnostic pop
}

} // namespace ext::oneapi::experimental
} // namespace sycl
