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

/* Beyond what falx_malloc promises, an aligned block lies inside a larger allocation. This knows
 * where that one starts. */
class FALX_SYCL_ONE_PER_PROCESS inner_blocks
{
public:
    /* Never destroyed, as the destructors of static objects may still free memory. */
    static inner_blocks &all()
    {
        static auto *const blocks = new inner_blocks;
        return *blocks;
    }

    void add(void *block, void *start)
    {
        const lock_guard guard(lock_);
        entries_.push({block, start});
    }

    /* The start of the block's allocation, which is the block itself if that is no inner one. */
    void *remove(void *block)
    {
        const lock_guard guard(lock_);
        for (entry &each : entries_) {
            if (each.block == block) {
                void *const start = each.start;
                each = entries_.pop();
                return start;
            }
        }
        return block;
    }

private:
    struct entry {
        void *block, *start;
    };

    pthread_mutex_t lock_ = PTHREAD_MUTEX_INITIALIZER; /* guards entries_ */
    small_array<entry> entries_;
};

/* The device that stands for its context in a host allocation. */
inline device host_allocator(const context &where)
{
    falx_context *const handle = internals::handle(where);
    for (size_t i = 0; falx_device *each = falx_context_device_at(handle, i); i++)
        if (falx_device_has(each, FALX_ASPECT_USM_HOST))
            return internals::make<device>(each);
    return internals::make<device>(falx_context_device_at(handle, 0));
}

FALX_SYCL_SELDOM inline void *align_within(void *start, size_t alignment, const context &where)
{
    void *block =
        static_cast<char *>(start) + (-reinterpret_cast<std::uintptr_t>(start) & (alignment - 1));
    try {
        if (block != start)
            inner_blocks::all().add(block, start);
        return block;
    } catch (const std::bad_alloc &) {
        falx_free(internals::handle(where), start);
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
    const falx_status status = falx_malloc(internals::handle(where), internals::handle(owner),
                                           static_cast<falx_memory_kind>(kind), bytes, &start);
    if (status == FALX_ERROR_OUT_OF_MEMORY)
        return nullptr;
    check(status);
    return spare > 0 ? align_within(start, alignment, where) : start;
}

inline falx_status deallocate(void *block, const context &where)
{
    falx_context *const handle = internals::handle(where);
    const falx_status status = falx_free(handle, block);
    falx_memory_kind kind{};
    falx_device *owner = nullptr;
    if (status != FALX_ERROR_INVALID)
        return status;
    /* It may be an inner block of this context. If not, the second refusal gives the reason. */
    const bool is_inside = falx_pointer_query(handle, block, &kind, &owner) == FALX_OK;
    return falx_free(handle, is_inside ? inner_blocks::all().remove(block) : block);
}

} // namespace detail
} // namespace sycl
