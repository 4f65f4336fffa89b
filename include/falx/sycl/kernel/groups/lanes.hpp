/* Reductions and scans over a sub-group's lanes. They keep the operands in order, and need no
 * identity. */
#pragma once

#include "function_objects.hpp"
#include "shuffle.hpp"

namespace sycl::detail
{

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

/* Gives the first lane the result for the first `count` lanes. */
template <typename T, typename Op>
T reduce_some_lanes(T value, unsigned count, Op &op)
{
    for_each_distance(count, [&](unsigned distance) {
        const T later = shuffle<builtin::shuffle_down>(value, distance);
        if (lane() + distance < count)
            value = combine(op, value, later);
    });
    return value;
}

/* The same, but if `count` is the width, the other lanes get results in other orders. */
template <typename T, typename Op>
T reduce_to_first_lane(T value, unsigned count, Op &op)
{
    if (__builtin_expect(count != sub_group_width(), false))
        return reduce_some_lanes(value, count, op);
    for_each_distance(sub_group_width(), [&](unsigned distance) {
        value = combine(op, value, shuffle<builtin::shuffle_xor>(value, distance));
    });
    return value;
}

/* Gives it to all lanes. Even a sum of floats needs the broadcast: each lane might fuse the
 * product that made its own value with the first addition. */
template <typename T, typename Op>
T reduce_lanes(T value, unsigned count, Op &op)
{
    constexpr bool is_order_free =
        std::is_integral_v<element_of<T>> && has_identity<Op, element_of<T>>;
    value = reduce_to_first_lane(value, count, op);
    return is_order_free && count == sub_group_width() ? value : from_first_lane(value);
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
