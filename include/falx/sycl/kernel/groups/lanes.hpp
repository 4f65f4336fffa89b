/* Reductions and scans over a sub-group's lanes. They keep the operands in order, and need no
 * identity. */
#pragma once

#include "function_objects.hpp"
#include "shuffle.hpp"

namespace sycl::detail
{

/* The same for a whole work-group, so a branch on it is known not to diverge. A SPIR-V driver may
 * give a small work-group's own size as the width; that counts only if it is a power of two. It may
 * also start a sub-group with each row, so that not only the last is short. */
inline bool are_sub_groups_full()
{
    const size_t size = builtin::local_size(0) * builtin::local_size(1) * builtin::local_size(2);
    const unsigned width = sub_group_width();
    return static_cast<unsigned>(size) == sub_group_count() * width && (width & (width - 1)) == 0;
}

/* Takes a step for each power of two below `limit`. Written out, so that the shuffles' operands
 * are constant on every target. */
template <unsigned Distance = 1, typename Step>
void for_each_distance(unsigned limit, const Step &step)
{
    constexpr unsigned widest = 64;
    if (Distance >= sub_group_width() || Distance >= limit)
        return;
    step(Distance);
    if constexpr (2 * Distance < widest)
        for_each_distance<2 * Distance>(limit, step);
}

template <typename T>
T from_first_lane(const T &value)
{
    return shuffle<builtin::shuffle_index>(value, 0);
}

/* A step towards giving the first lane the result for the first `count` lanes. */
template <typename T, typename Op>
void absorb_later_lane(T &value, unsigned distance, unsigned count, Op &op)
{
    const T later = shuffle<builtin::shuffle_down>(value, distance);
    if (lane() + distance < count)
        value = combine(op, value, later);
}

/* Gives the first lane the result for the first `count` lanes. If `is_full` says that those are a
 * full sub-group, the other lanes get results in other orders. */
template <typename T, typename Op>
T reduce_to_first_lane(T value, unsigned count, bool is_full, Op &op)
{
    if (__builtin_expect(is_full, true))
        for_each_distance(sub_group_width(), [&](unsigned distance) {
            value = combine(op, value, shuffle<builtin::shuffle_xor>(value, distance));
        });
    else
        for (unsigned distance = 1; distance < count; distance *= 2)
            absorb_later_lane(value, distance, count, op);
    return value;
}

/* Gives it to all lanes. Even a sum of floats needs the broadcast: each lane might fuse the
 * product that made its own value with the first addition. */
template <typename T, typename Op>
T reduce_lanes(T value, unsigned count, bool is_full, Op &op)
{
    constexpr bool is_order_free =
        std::is_integral_v<element_t<T>> && has_identity<Op, element_t<T>>;
    value = reduce_to_first_lane(value, count, is_full, op);
    return is_order_free && is_full ? value : from_first_lane(value);
}

/* Inclusive. Lanes read only earlier ones, so a short sub-group needs no care. */
template <typename T, typename Op>
T scan_lanes(T value, Op &op)
{
    for_each_distance(sub_group_width(), [&](unsigned distance) {
        const T earlier = shuffle<builtin::shuffle_up>(value, distance);
        if (lane() >= distance)
            value = combine(op, earlier, value);
    });
    return value;
}

} // namespace sycl::detail
