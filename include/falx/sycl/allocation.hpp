/* Unified shared memory in bytes, at any alignment. */
#ifndef FALX_SYCL_ALLOCATION_HPP
#define FALX_SYCL_ALLOCATION_HPP

#include "context.hpp"

#include <mutex>
#include <unordered_map>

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

/* Beyond what falx_malloc promises, an aligned block lies inside a larger allocation. This knows
 * where that one starts. */
struct inner_blocks {
    std::mutex lock;
    std::unordered_map<void *, void *> starts;
};

/* Never destroyed, as the destructors of static objects may still free memory. */
FALX_SYCL_ONE_PER_PROCESS inline void *all_inner_blocks()
{
    static auto *const all = new inner_blocks;
    return all;
}

/* The device that stands for its context in a host allocation. */
inline device host_allocator(const context &where)
{
    const std::vector<device> devices = where.get_devices();
    for (const device &each : devices)
        if (each.has(aspect::usm_host_allocations))
            return each;
    return devices.front();
}

inline void *align_within(void *start, size_t alignment, const context &where)
{
    const size_t offset = -reinterpret_cast<std::uintptr_t>(start) & (alignment - 1);
    if (offset == 0)
        return start;
    void *block = static_cast<char *>(start) + offset;
    try {
        auto &inner = *static_cast<inner_blocks *>(all_inner_blocks());
        const std::lock_guard<std::mutex> guard(inner.lock);
        inner.starts[block] = start;
        return block;
    } catch (const std::bad_alloc &) {
        falx_free(access::handle(where), start);
        return nullptr;
    }
}

/* Null for no bytes, for too many, and for an alignment that is neither 0 nor a power of two. */
inline void *allocate(size_t alignment, size_t count, size_t element_bytes, const device &which,
                      const context &where, usm::alloc kind)
{
    constexpr size_t promised_alignment = 128;
    const size_t spare = alignment > promised_alignment ? alignment - promised_alignment : 0;
    size_t bytes = 0;
    if (kind == usm::alloc::unknown || count == 0 || (alignment & (alignment - 1)) != 0 ||
        __builtin_mul_overflow(count, element_bytes, &bytes) ||
        __builtin_add_overflow(bytes, spare, &bytes))
        return nullptr;
    const device owner = kind == usm::alloc::host ? host_allocator(where) : which;
    check_has_device(where, owner);
    void *start = nullptr;
    const falx_status status = falx_malloc(access::handle(where), access::handle(owner),
                                           static_cast<falx_memory_kind>(kind), bytes, &start);
    if (status == FALX_ERROR_OUT_OF_MEMORY)
        return nullptr;
    check(status);
    return spare > 0 ? align_within(start, alignment, where) : start;
}

/* Null if the block is no inner one. */
inline void *take_start_of(void *block)
{
    auto &inner = *static_cast<inner_blocks *>(all_inner_blocks());
    const std::lock_guard<std::mutex> guard(inner.lock);
    const auto entry = inner.starts.extract(block);
    return entry ? entry.mapped() : nullptr;
}

inline falx_status deallocate(void *block, const context &where)
{
    falx_memory_kind kind{};
    falx_device *owner = nullptr;
    const bool is_own =
        block && falx_pointer_query(access::handle(where), block, &kind, &owner) == FALX_OK;
    void *start = is_own ? take_start_of(block) : nullptr;
    return falx_free(access::handle(where), start ? start : block);
}

} // namespace detail
} // namespace sycl

#endif
