/* Prefix scans over a group's values, or over a sequence. They keep the operands in order. */
#pragma once

#include "reduce.hpp"

namespace sycl
{

namespace detail
{

template <typename T>
struct prefixes {
    T exclusive; /* has no meaning for the group's first work-item */
    T inclusive;
};

template <bool IsExclusive, typename Group, typename T, typename Op, when<is_part<Group>> = 0>
prefixes<T> scan_work_items(Group g, const T &value, Op &op)
{
    const lane_set lanes = internals::handle(g);
    const T inclusive = lanes.scan(value, op);
    return {IsExclusive ? lanes.select(inclusive, lanes.rank() - 1) : inclusive, inclusive};
}

template <bool IsExclusive, typename Group, typename T, typename Op, when<!is_part<Group>> = 0>
prefixes<T> scan_work_items(Group, const T &value, Op &op)
{
    const T inclusive = scan_lanes(value, op);
    /* A shuffle stays even if its result is not used. */
    const T exclusive = IsExclusive ? shuffle<builtin::shuffle_up>(inclusive, 1) : inclusive;
    if constexpr (!is_sub_group<Group>) {
        const T before =
            reduce_sub_groups(inclusive, lane() + 1 == lane_count(), sub_group_id(), op);
        if (sub_group_id() != 0)
            return {lane() == 0 ? before : combine(op, before, exclusive),
                    combine(op, before, inclusive)};
    }
    return {exclusive, inclusive};
}

template <typename Op, typename T>
T first_of_exclusive_scan()
{
    static_assert(has_known_identity_v<Op, T>,
                  "this operator has no known identity; give the exclusive scan an initial value");
    return known_identity_v<Op, T>;
}

/* Goes a group's worth at a time. The result may overwrite the input. */
template <bool IsExclusive, typename T, typename Group, typename In, typename Out, typename Op>
Out scan_sequence(Group g, In first, std::ptrdiff_t length, Out result, T carry, bool has_carry,
                  Op &op)
{
    const auto step = static_cast<std::ptrdiff_t>(g.get_local_linear_range());
    const auto own = static_cast<std::ptrdiff_t>(g.get_local_linear_id());
    for (std::ptrdiff_t base = 0; base < length; base += step, has_carry = true) {
        const bool has_element = base + own < length;
        T value = has_element ? static_cast<T>(first[base + own]) : carry;
        if (own == 0 && has_carry)
            value = combine(op, carry, value);
        const prefixes<T> scanned = scan_work_items<IsExclusive>(g, value, op);
        if (has_element)
            result[base + own] = static_cast<pointee<Out>>(!IsExclusive ? scanned.inclusive
                                                           : own == 0   ? carry
                                                                        : scanned.exclusive);
        /* A work-group's broadcast has a barrier, after which all see the results. */
        carry = sycl::group_broadcast(g, scanned.inclusive, g.get_local_linear_range() - 1);
    }
    if constexpr (is_sub_group<Group> || is_part<Group>)
        sycl::group_barrier(g);
    return result + length;
}

} // namespace detail

template <typename Group, typename T, typename Op, detail::if_group<Group> = 0>
T inclusive_scan_over_group(Group g, T value, Op op)
{
    return detail::scan_work_items<false>(g, value, op).inclusive;
}

template <typename Group, typename V, typename Op, typename T, detail::if_group<Group> = 0>
T inclusive_scan_over_group(Group g, V value, Op op, T init)
{
    return detail::combine(op, init, sycl::inclusive_scan_over_group(g, static_cast<T>(value), op));
}

template <typename Group, typename T, typename Op, detail::if_group<Group> = 0>
T exclusive_scan_over_group(Group g, T value, Op op)
{
    const T before = detail::scan_work_items<true>(g, value, op).exclusive;
    return g.leader() ? detail::first_of_exclusive_scan<Op, T>() : before;
}

template <typename Group, typename V, typename T, typename Op, detail::if_group<Group> = 0>
T exclusive_scan_over_group(Group g, V value, T init, Op op)
{
    const T before = detail::scan_work_items<true>(g, static_cast<T>(value), op).exclusive;
    return g.leader() ? init : detail::combine(op, init, before);
}

template <typename Group, typename In, typename Out, typename Op, detail::if_group<Group> = 0>
Out joint_inclusive_scan(Group g, In first, In last, Out result, Op op)
{
    using T = detail::pointee<Out>;
    if (first == last)
        return result;
    return detail::scan_sequence<false>(g, first, last - first, result, static_cast<T>(*first),
                                        false, op);
}

template <typename Group, typename In, typename Out, typename Op, typename T,
          detail::if_group<Group> = 0>
Out joint_inclusive_scan(Group g, In first, In last, Out result, Op op, T init)
{
    return detail::scan_sequence<false>(g, first, last - first, result, init, true, op);
}

template <typename Group, typename In, typename Out, typename T, typename Op,
          detail::if_group<Group> = 0>
Out joint_exclusive_scan(Group g, In first, In last, Out result, T init, Op op)
{
    return detail::scan_sequence<true>(g, first, last - first, result, init, true, op);
}

template <typename Group, typename In, typename Out, typename Op, detail::if_group<Group> = 0>
Out joint_exclusive_scan(Group g, In first, In last, Out result, Op op)
{
    return sycl::joint_exclusive_scan(
        g, first, last, result, detail::first_of_exclusive_scan<Op, detail::pointee<Out>>(), op);
}

} // namespace sycl
