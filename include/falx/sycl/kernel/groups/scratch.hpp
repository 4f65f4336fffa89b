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

/* Enough for the sub-groups of a GPU's largest work-group. */
inline constexpr unsigned slot_count = 32;

/* Serves any work-group: the sub-groups take turns at the slots, which each work-item reads. */
template <typename T, typename Op>
T reduce_in_turns(T *slots, const T &part, bool holds, unsigned wanted, Op &op)
{
    T result = part;
    for (unsigned first = 0; first < sub_group_count(); first += slot_count) {
        if (holds && sub_group_id() - first < slot_count)
            slots[sub_group_id() - first] = part;
        builtin::barrier();
#pragma GCC unroll 1
        for (unsigned i = first; i < wanted && i < first + slot_count; i++)
            result = i == 0 ? slots[0] : combine(op, result, slots[i - first]);
        builtin::barrier();
    }
    return result;
}

/* One lane of each sub-group `holds` a part. Reduces the parts of the first `wanted` sub-groups,
 * which is the same for a sub-group's lanes. With none wanted, the result has no meaning. */
template <typename T, typename Op>
T reduce_sub_groups(const T &part, bool holds, unsigned wanted, Op &op)
{
    T *slots = scratch<T, slot_count>();
    const bool has_lane_for_each =
        are_sub_groups_full() && sub_group_count() <= extreme<false>(sub_group_width(), slot_count);
    if (__builtin_expect(!has_lane_for_each, false))
        return reduce_in_turns(slots, part, holds, wanted, op);
    if (holds)
        slots[sub_group_id()] = part;
    builtin::barrier();
    T result = slots[lane() < wanted ? lane() : 0];
    for_each_distance(wanted,
                      [&](unsigned distance) { absorb_later_lane(result, distance, wanted, op); });
    result = from_first_lane(result);
    builtin::barrier_if_repeated();
    return result;
}

} // namespace sycl::detail
