/* What the layer's classes share. Nothing in sycl::detail is part of the interface. */
#ifndef FALX_SYCL_COMMON_HPP
#define FALX_SYCL_COMMON_HPP

#include "../falx.h"
#include "storage.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

/* The rest of libstdc++'s <functional> would add a sixth to the time to compile a small file. */
#if defined(__GLIBCXX__) && __has_include(<bits/std_function.h>)
#include <bits/std_function.h>
#else
#include <functional>
#endif

/* For what must exist once in a process, also among libraries built with -fvisibility=hidden. */
#define FALX_SYCL_ONE_PER_PROCESS __attribute__((visibility("default")))

/* For what runs seldom. It is compiled once in a file, and quickly. */
#define FALX_SYCL_SELDOM __attribute__((cold, noinline))

namespace sycl
{

using std::size_t;

class context;
class device;
class handler;
class platform;
class queue;

/* The numbers are those of falx_backend. */
enum class backend {
    ext_oneapi_native_cpu = FALX_BACKEND_NATIVE_CPU,
    ext_oneapi_cuda = FALX_BACKEND_CUDA,
    opencl = FALX_BACKEND_OPENCL,
    ext_oneapi_level_zero = FALX_BACKEND_LEVEL_ZERO,
    ext_oneapi_hip = FALX_BACKEND_HIP
};

template <typename Stream>
auto operator<<(Stream &out, backend which) -> decltype(out.put('c'))
{
    bool is_extension = which != backend::opencl;
    return out << (is_extension ? "ext_oneapi_" : "")
               << falx_backend_name(static_cast<falx_backend>(which));
}

namespace detail
{

struct context_state;

/* The one friend of the public classes, which so show only SYCL's members. */
struct access {
    template <typename T, typename... Args>
    static T make(Args &&...args)
    {
        return T(std::forward<Args>(args)...);
    }

    template <typename T>
    static auto handle(const T &object) -> decltype(object.handle())
    {
        return object.handle();
    }

    template <typename T>
    static auto &state(const T &object)
    {
        return *object.state_.get();
    }

    template <typename T>
    static const void *identity(const T &object) noexcept
    {
        return object.identity();
    }
};

/* SYCL's common reference semantics: copies are equal, and hash alike. */
template <typename T>
class reference
{
    friend T;
    reference() = default;

    friend bool operator==(const T &a, const T &b) noexcept
    {
        return access::identity(a) == access::identity(b);
    }
    friend bool operator!=(const T &a, const T &b) noexcept { return !(a == b); }
};

template <typename T>
struct reference_hash {
    size_t operator()(const T &object) const noexcept
    {
        return std::hash<const void *>{}(access::identity(object));
    }
};

template <bool Condition>
using when = std::enable_if_t<Condition, int>;

/* For a static_assert that fails only where its template is used. */
template <typename>
inline constexpr bool never = false;

} // namespace detail
} // namespace sycl

#endif
