/* SYCL's functions for unified shared memory. */
#pragma once

#include "memory/allocation.hpp"
#include "queue.hpp"

namespace sycl
{

/* Throughout, T is void where the count is of bytes. */
template <typename T = void>
T *aligned_alloc(size_t alignment, size_t count, const device &which, const context &where,
                 usm::alloc kind, const property_list & = {})
{
    using element = std::conditional_t<std::is_void_v<T>, char, T>;
    if (alignment < alignof(element) && (alignment & (alignment - 1)) == 0)
        alignment = alignof(element);
    return static_cast<T *>(
        detail::allocate(alignment, count, sizeof(element), which, where, kind));
}

template <typename T = void>
T *aligned_alloc(size_t alignment, size_t count, const queue &user, usm::alloc kind,
                 const property_list & = {})
{
    const detail::queue_state &state = detail::internals::state(user);
    return sycl::aligned_alloc<T>(alignment, count, state.get_device(), state.get_context(), kind);
}

template <typename T = void>
T *malloc(size_t count, const device &which, const context &where, usm::alloc kind,
          const property_list & = {})
{
    return sycl::aligned_alloc<T>(0, count, which, where, kind);
}

template <typename T = void>
T *malloc(size_t count, const queue &user, usm::alloc kind, const property_list & = {})
{
    return sycl::aligned_alloc<T>(0, count, user, kind);
}

#define FALX_SYCL_ALLOCATE_FOR_QUEUE(kind)                                                         \
    template <typename T = void>                                                                   \
    T *malloc_##kind(size_t count, const queue &user, const property_list & = {})                  \
    {                                                                                              \
        return sycl::aligned_alloc<T>(0, count, user, usm::alloc::kind);                           \
    }                                                                                              \
    template <typename T = void>                                                                   \
    T *aligned_alloc_##kind(size_t alignment, size_t count, const queue &user,                     \
                            const property_list & = {})                                            \
    {                                                                                              \
        return sycl::aligned_alloc<T>(alignment, count, user, usm::alloc::kind);                   \
    }
#define FALX_SYCL_ALLOCATE_FOR_DEVICE(kind)                                                        \
    template <typename T = void>                                                                   \
    T *malloc_##kind(size_t count, const device &which, const context &where,                      \
                     const property_list & = {})                                                   \
    {                                                                                              \
        return sycl::aligned_alloc<T>(0, count, which, where, usm::alloc::kind);                   \
    }                                                                                              \
    template <typename T = void>                                                                   \
    T *aligned_alloc_##kind(size_t alignment, size_t count, const device &which,                   \
                            const context &where, const property_list & = {})                      \
    {                                                                                              \
        return sycl::aligned_alloc<T>(alignment, count, which, where, usm::alloc::kind);           \
    }

FALX_SYCL_ALLOCATE_FOR_QUEUE(device)
FALX_SYCL_ALLOCATE_FOR_QUEUE(host)
FALX_SYCL_ALLOCATE_FOR_QUEUE(shared)
FALX_SYCL_ALLOCATE_FOR_DEVICE(device)
FALX_SYCL_ALLOCATE_FOR_DEVICE(shared)

#undef FALX_SYCL_ALLOCATE_FOR_DEVICE
#undef FALX_SYCL_ALLOCATE_FOR_QUEUE

template <typename T = void>
T *aligned_alloc_host(size_t alignment, size_t count, const context &where,
                      const property_list & = {})
{
    return sycl::aligned_alloc<T>(alignment, count, detail::host_allocator(where), where,
                                  usm::alloc::host);
}

template <typename T = void>
T *malloc_host(size_t count, const context &where, const property_list & = {})
{
    return sycl::aligned_alloc_host<T>(0, count, where);
}

/* A lost device has taken its memory with it. That is no error here, as destructors call this. */
inline void free(void *memory, const context &where)
{
    const falx_status status = falx_free_blocking(detail::internals::handle(where), memory);
    if (status != FALX_ERROR_DEVICE_LOST)
        detail::check(status);
}

[[gnu::noinline]] inline void free(void *memory, const queue &user)
{
    sycl::free(memory, detail::internals::state(user).get_context());
}

inline usm::alloc get_pointer_type(const void *memory, const context &where)
{
    falx_memory_kind kind{};
    falx_device *owner = nullptr;
    const falx_status status =
        falx_pointer_query(detail::internals::handle(where), memory, &kind, &owner);
    if (status == FALX_ERROR_NOT_FOUND)
        return usm::alloc::unknown;
    detail::check(status);
    return static_cast<usm::alloc>(kind);
}

inline device get_pointer_device(const void *memory, const context &where)
{
    falx_memory_kind kind{};
    falx_device *owner = nullptr;
    if (falx_pointer_query(detail::internals::handle(where), memory, &kind, &owner) != FALX_OK)
        detail::fail_as(errc::invalid);
    return kind == FALX_MEMORY_HOST ? where.get_devices().front()
                                    : detail::internals::make<device>(owner);
}

} // namespace sycl
