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

/* The two ways round differently, so `are_full` must hold for all sub-groups or for none. */
template <typename T, typename Op>
T reduce_slots(const T *slots, unsigned count, bool are_full, Op &op)
{
    if (are_full && count <= sub_group_width())
        return from_first_lane(reduce_some_lanes(slots[lane() < count ? lane() : 0], count, op));
    T result = slots[0];
    for (unsigned i = 1; i < count; i++)
        result = combine(op, result, slots[i]);
    return result;
}

/* One lane of each sub-group `holds` a part. Reduces the parts of the first `wanted` sub-groups,
 * which is the same for a sub-group's lanes; with none wanted, gives back `part`. */
template <typename Group, typename T, typename Op>
T reduce_sub_groups(Group g, const T &part, bool holds, unsigned wanted, Op &op)
{
    /* Enough for a GPU's largest work-group. More sub-groups take turns. */
    constexpr unsigned slot_count = 32;
    T *slots = scratch<T, slot_count>();
    const bool are_full = g.get_local_linear_range() % sub_group_width() == 0;
    T result = part;
    for (unsigned first = 0;; first += slot_count) {
        if (holds && sub_group_id() - first < slot_count)
            slots[sub_group_id() - first] = part;
        builtin::barrier();
        if (first < wanted) {
            const T turn =
                reduce_slots(slots, extreme<false>(wanted - first, slot_count), are_full, op);
            result = first == 0 ? turn : combine(op, result, turn);
        }
        if (__builtin_expect(first + slot_count >= sub_group_count(), true))
            break;
        builtin::barrier();
    }
    builtin::barrier_if_repeated();
    return result;
}

} // namespace sycl::detail
