/* Unified shared memory for containers. */
#pragma once

#include "usm.hpp"

namespace sycl
{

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
