/* Unified shared memory in bytes, at any alignment. */
#pragma once

#include "../platform/context.hpp"

namespace sycl
{

namespace usm
{
enum class alloc {
    device = FALX_MEMORY_DEVICE,
    host = FALX_MEMORY_HOST,
    shared = FALX_MEMORY_SHARED,
    unknown
};
} // namespace usm

namespace detail
{

/* The device that stands for its context in a host allocation. */
inline device host_allocator(const context &where)
{
    falx_context *const handle = internals::handle(where);
    for (size_t i = 0; falx_device *each = falx_context_device_at(handle, i); i++)
        if (falx_device_has(each, FALX_ASPECT_USM_HOST))
            return internals::make<device>(each);
    return internals::make<device>(falx_context_device_at(handle, 0));
}

/* Null for no bytes, for too many, and for an alignment that is neither 0 nor a power of two. */
[[gnu::noinline]] inline void *allocate(size_t alignment, size_t count, size_t element_bytes,
                                        const device &which, const context &where, usm::alloc kind)
{
    size_t bytes = 0;
    if (kind == usm::alloc::unknown || count == 0 || (alignment & (alignment - 1)) != 0 ||
        __builtin_mul_overflow(count, element_bytes, &bytes))
        return nullptr;
    const device owner = kind == usm::alloc::host ? host_allocator(where) : which;
    check_has_device(where, owner);
    void *block = nullptr;
    const falx_status status =
        falx_malloc_aligned(internals::handle(where), internals::handle(owner),
                            static_cast<falx_memory_kind>(kind), alignment, bytes, &block);
    if (status != FALX_ERROR_OUT_OF_MEMORY)
        check(status);
    return block;
}

} // namespace detail
} // namespace sycl
