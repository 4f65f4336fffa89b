/* Reductions over a group's values, or over a sequence. */
#pragma once

#include "group_functions.hpp"

namespace sycl
{

namespace detail
{

template <typename Pointer>
using pointee = std::remove_cv_t<typename std::iterator_traits<Pointer>::value_type>;

/* Reduces the values of the group's first `count` work-items, which `IsWhole` says are all. */
template <bool IsWhole, typename Group, typename T, typename Op>
T reduce_work_items(Group g, const T &value, unsigned count, Op &op)
{
    [[maybe_unused]] const bool is_full =
        count == static_cast<unsigned>(g.get_local_linear_range()) && are_sub_groups_full();
    if constexpr (is_sub_group<Group>) {
        return reduce_lanes(value, count, is_full, op);
    } else if constexpr (is_part<Group>) {
        const lane_set lanes = internals::handle(g);
        return lanes.select(lanes.scan(value, op), count - 1);
    } else {
        unsigned lanes = lane_count(), wanted = sub_group_count();
        if constexpr (!IsWhole) {
            const auto own = static_cast<unsigned>(g.get_local_linear_id());
            lanes = count > own - lane() ? extreme<false>(count - (own - lane()), lanes) : 0;
            if (count != g.get_local_linear_range())
                wanted = broadcast_in_work_group(sub_group_id() + 1, own + 1 == count);
        }
        return reduce_sub_groups(reduce_to_first_lane(value, lanes, is_full, op), lane() == 0,
                                 wanted, op);
    }
}

/* The sequence is not empty. Work-items take its elements in turns, so `op` must commute. */
template <typename T, typename Group, typename Pointer, typename Op>
T reduce_sequence(Group g, Pointer first, std::ptrdiff_t length, Op &op)
{
    const auto step = static_cast<std::ptrdiff_t>(g.get_local_linear_range());
    const auto own = static_cast<std::ptrdiff_t>(g.get_local_linear_id());
    T part = static_cast<T>(first[own < length ? own : 0]);
    for (std::ptrdiff_t i = own + step; i < length; i += step)
        part = combine(op, part, static_cast<T>(first[i]));
    return reduce_work_items<false>(g, part, static_cast<unsigned>(extreme<false>(length, step)),
                                    op);
}

} // namespace detail

template <typename Group, typename T, typename Op, detail::if_group<Group> = 0>
T reduce_over_group(Group g, T value, Op op)
{
    return detail::reduce_work_items<true>(g, value,
                                           static_cast<unsigned>(g.get_local_linear_range()), op);
}

template <typename Group, typename V, typename T, typename Op, detail::if_group<Group> = 0>
T reduce_over_group(Group g, V value, T init, Op op)
{
    return detail::combine(op, init, sycl::reduce_over_group(g, static_cast<T>(value), op));
}

template <typename Group, typename Pointer, typename T, typename Op, detail::if_group<Group> = 0>
T joint_reduce(Group g, Pointer first, Pointer last, T init, Op op)
{
    if (first == last)
        return init;
    return detail::combine(op, init, detail::reduce_sequence<T>(g, first, last - first, op));
}

/* An empty sequence gives the identity, or where none is known, a value-initialised result. */
template <typename Group, typename Pointer, typename Op, detail::if_group<Group> = 0>
detail::pointee<Pointer> joint_reduce(Group g, Pointer first, Pointer last, Op op)
{
    using T = detail::pointee<Pointer>;
    if (first != last)
        return detail::reduce_sequence<T>(g, first, last - first, op);
    if constexpr (has_known_identity_v<Op, T>)
        return known_identity_v<Op, T>;
    else
        return T();
}

} // namespace sycl
