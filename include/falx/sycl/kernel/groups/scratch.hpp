/* How a work-group's sub-groups exchange values. Each call has local memory of its own, so only a
 * call in a loop must wait at its end for those that still read. */
#pragma once

#include "lanes.hpp"

namespace sycl::detail
{

template <typename T, size_t Count = 1>
T *scratch()
{
    return static_cast<T *>(builtin::local_variable(Count * sizeof(T), alignof(T)));
}

template <typename T>
T broadcast_in_work_group(const T &value, bool is_source)
{
    T *slot = scratch<T>();
    if (is_source)
        *slot = value;
    builtin::barrier();
    T result = *slot;
    builtin::barrier_if_repeated();
    return result;
}

/* Gives `result` combined with the first `count` slots. */
template <typename T, typename Op>
T absorb_slots(T result, const T *slots, unsigned count, Op &op)
{
#pragma GCC unroll 1
    for (unsigned i = 0; i < count; i++)
        result = combine(op, result, slots[i]);
    return result;
}

/* All of a sub-group's lanes get the same result, and so do all sub-groups that give one `count`.
 */
template <typename T, typename Op>
T reduce_slots(const T *slots, unsigned count, Op &op)
{
    if (__builtin_expect(!are_sub_groups_full() || count > sub_group_width(), false))
        return absorb_slots(slots[0], slots + 1, count == 0 ? 0 : count - 1, op);
    T result = slots[lane() < count ? lane() : 0];
    for_each_distance(count,
                      [&](unsigned distance) { absorb_later_lane(result, distance, count, op); });
    return from_first_lane(result);
}

/* One lane of each sub-group `holds` a part. Reduces the parts of the first `wanted` sub-groups,
 * which is the same for a sub-group's lanes. With none wanted, the result has no meaning. */
template <typename T, typename Op>
T reduce_sub_groups(const T &part, bool holds, unsigned wanted, Op &op)
{
    /* Enough for 1024 work-items at the usual width, where the compiler drops the loop below. */
    constexpr unsigned slot_count = 32;
    T *slots = scratch<T, slot_count>();
    /* Gives the number of wanted parts among those from `first` on that the slots now hold. */
    const auto publish = [&](unsigned first) {
        if (holds && sub_group_id() - first < slot_count)
            slots[sub_group_id() - first] = part;
        builtin::barrier();
        return wanted > first ? extreme<false>(wanted - first, slot_count) : 0;
    };
    T result = reduce_slots(slots, publish(0), op);
#pragma GCC unroll 1
    for (unsigned first = slot_count; first < sub_group_count(); first += slot_count) {
        builtin::barrier();
        result = absorb_slots(result, slots, publish(first), op);
    }
    builtin::barrier_if_repeated();
    return result;
}

} // namespace sycl::detail
