/* Some of a sub-group's lanes, which work together while the others may be elsewhere. NVIDIA's
 * instructions must be told which they are. On other targets they are among the active lanes. */
#pragma once

#include "function_objects.hpp"
#include "shuffle.hpp"

#ifdef __SYCL_DEVICE_ONLY__
#define FALX_SYCL_IN_PTX(...) __asm__ volatile(__VA_ARGS__)
#else
#define FALX_SYCL_IN_PTX(...) static_cast<void>(0)
#endif

namespace sycl::detail
{

class lane_set
{
public:
    /* `is_run` says that the members are neighbours. */
    lane_set(std::uint64_t members, bool is_run) : members_(members), is_run_(is_run)
    {
        builtin::has_parts();
    }

    /* Those that make this call together. */
    static lane_set active()
    {
        unsigned members = 0;
        if (!__falx_is_ptx())
            return {builtin::ballot(1), false};
        FALX_SYCL_IN_PTX("activemask.b32 %0;" : "=r"(members));
        return {members, false};
    }

    std::uint64_t members() const { return members_; }
    unsigned size() const { return count(members_); }
    /* The caller's place among the members. */
    unsigned rank() const { return count(members_ & ((std::uint64_t{1} << lane()) - 1)); }

    void barrier() const
    {
        if (!__falx_is_ptx())
            return builtin::sub_group_barrier();
        FALX_SYCL_IN_PTX("bar.warp.sync %0;" ::"r"(warp()) : "memory");
    }

    std::uint64_t ballot(bool condition) const
    {
        unsigned votes = 0;
        if (!__falx_is_ptx())
            return builtin::ballot(condition) & members_;
        FALX_SYCL_IN_PTX(
            "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }" : "=r"(
                votes) : "r"(unsigned{condition}),
            "r"(warp()));
        return votes & members_;
    }

    /* The value of the member with that rank, or if there is none the caller's own. */
    template <typename T>
    T select(T value, size_t from) const
    {
        const unsigned source = from < size() ? lane_of(static_cast<unsigned>(from)) : lane();
        if (!__falx_is_ptx())
            return shuffle<builtin::shuffle_index>(value, source);
        unsigned words[(sizeof(T) + 3) / 4] = {};
        void *bytes = __builtin_addressof(value);
        __builtin_memcpy(words, bytes, sizeof(T));
        for ([[maybe_unused]] unsigned &word : words)
            FALX_SYCL_IN_PTX("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(word) : "r"(source),
                             "r"(warp()));
        __builtin_memcpy(bytes, words, sizeof(T));
        return value;
    }

    /* Inclusive. */
    template <typename T, typename Op>
    T scan(T value, Op &op) const
    {
        for (unsigned distance = 1; distance < size(); distance *= 2) {
            const T earlier = select(value, rank() - distance);
            if (rank() >= distance)
                value = combine(op, earlier, value);
        }
        return value;
    }

private:
    static unsigned count(std::uint64_t bits)
    {
        return static_cast<unsigned>(__builtin_popcountll(bits));
    }

    unsigned warp() const { return static_cast<unsigned>(members_); }

    unsigned lane_of(unsigned wanted) const
    {
        if (is_run_ || wanted == 0)
            return static_cast<unsigned>(__builtin_ctzll(members_)) + wanted;
        /* The last lane with no more than `wanted` members before it. */
        unsigned found = 0;
        for (unsigned step = 32; step > 0; step /= 2)
            if (count(members_ & ((std::uint64_t{1} << (found + step)) - 1)) <= wanted)
                found += step;
        return found;
    }

    std::uint64_t members_;
    bool is_run_;
};

/* The base of the groups that are such a set. Their handle is the set. */
struct part_of_sub_group {
};
template <typename Group>
inline constexpr bool is_part = std::is_base_of_v<part_of_sub_group, Group>;

} // namespace sycl::detail

#undef FALX_SYCL_IN_PTX
