/* SYCL's functions and allocator for unified shared memory. */
#ifndef FALX_SYCL_USM_HPP
#define FALX_SYCL_USM_HPP

#include "allocation.hpp"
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
    return sycl::aligned_alloc<T>(alignment, count, user.get_device(), user.get_context(), kind);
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
    const falx_status status = detail::deallocate(memory, where);
    if (status != FALX_ERROR_DEVICE_LOST)
        detail::check(status);
}

inline void free(void *memory, const queue &user)
{
    sycl::free(memory, user.get_context());
}

inline usm::alloc get_pointer_type(const void *memory, const context &where)
{
    falx_memory_kind kind{};
    falx_device *owner = nullptr;
    const falx_status status =
        falx_pointer_query(detail::access::handle(where), memory, &kind, &owner);
    if (status == FALX_ERROR_NOT_FOUND)
        return usm::alloc::unknown;
    detail::check(status);
    return static_cast<usm::alloc>(kind);
}

inline device get_pointer_device(const void *memory, const context &where)
{
    falx_memory_kind kind{};
    falx_device *owner = nullptr;
    if (falx_pointer_query(detail::access::handle(where), memory, &kind, &owner) != FALX_OK)
        detail::fail_as(errc::invalid);
    return kind == FALX_MEMORY_HOST ? where.get_devices().front()
                                    : detail::access::make<device>(owner);
}

template <typename T, usm::alloc Kind, size_t Alignment = 0>
class usm_allocator
{
    static_assert(Kind == usm::alloc::host || Kind == usm::alloc::shared,
                  "a container's elements must be within the host's reach");

public:
    using value_type = T;
    using propagate_on_container_copy_assignment = std::true_type;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;
    template <typename U>
    struct rebind {
        using other = usm_allocator<U, Kind, Alignment>;
    };

    usm_allocator(context where, const device &which, const property_list & = {})
        : context_(std::move(where)), device_(which)
    {
    }
    usm_allocator(const queue &user, const property_list & = {})
        : usm_allocator(user.get_context(), user.get_device())
    {
    }
    template <typename U>
    usm_allocator(const usm_allocator<U, Kind, Alignment> &other) noexcept
        : context_(other.context_), device_(other.device_)
    {
    }
    /* No moves, as a container that was moved from may allocate again. */
    usm_allocator(const usm_allocator &) = default;
    usm_allocator &operator=(const usm_allocator &) = default;

    T *allocate(size_t count)
    {
        T *memory = sycl::aligned_alloc<T>(Alignment, count, device_, context_, Kind);
        if (!memory && count > 0)
            detail::fail(errc::memory_allocation, "cannot allocate %zu elements of %zu bytes on %s",
                         count, sizeof(T), detail::facts_of(device_).selector);
        return memory;
    }

    void deallocate(T *memory, size_t) { sycl::free(memory, context_); }

    template <typename U, usm::alloc OtherKind, size_t OtherAlignment>
    bool operator==(const usm_allocator<U, OtherKind, OtherAlignment> &other) const
    {
        return Kind == OtherKind && Alignment == OtherAlignment && context_ == other.context_ &&
               device_ == other.device_;
    }

    template <typename U, usm::alloc OtherKind, size_t OtherAlignment>
    bool operator!=(const usm_allocator<U, OtherKind, OtherAlignment> &other) const
    {
        return !(*this == other);
    }

private:
    template <typename, usm::alloc, size_t>
    friend class usm_allocator;

    context context_;
    device device_;
};

} // namespace sycl

#endif
