/* How a launch finds the host's side of a device_global that its kernel uses. */
#pragma once

#include "../../detail/common.hpp"

namespace sycl::detail
{

/* Each program and shared library has its own list, made before main or by dlopen. */
struct known_variable {
    const char *key; /* the name of a kernel's parameter */
    const void *object;
    const known_variable *next;

    __attribute__((visibility("hidden"))) static inline const known_variable *last = nullptr;

    __attribute__((visibility("hidden"))) known_variable(const char *given_key,
                                                         const void *given_object) noexcept
        : key(given_key), object(given_object), next(all())
    {
        __atomic_store_n(&last, this, __ATOMIC_RELEASE);
    }

    __attribute__((visibility("hidden"))) static const known_variable *all() noexcept
    {
        return __atomic_load_n(&last, __ATOMIC_ACQUIRE);
    }
};

} // namespace sycl::detail
