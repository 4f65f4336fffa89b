/* Barriers, broadcasts and shuffles. */
#pragma once

#include "group.hpp"
#include "lane_set.hpp"
#include "scratch.hpp"
#include "sub_group.hpp"

namespace sycl
{

template <typename T>
struct is_group : std::bool_constant<std::is_same_v<T, sub_group> || detail::is_part<T>> {
};
template <int Dimensions>
struct is_group<group<Dimensions>> : std::true_type {
};
template <typename T>
inline constexpr bool is_group_v = is_group<T>::value;

namespace detail
{

template <typename Group>
inline constexpr bool is_sub_group = std::is_same_v<Group, sub_group>;
template <typename Group>
using if_group = when<is_group_v<Group>>;
template <typename Group>
using if_lanes = when<is_sub_group<Group> || is_part<Group>>;

} // namespace detail

template <typename Group, detail::if_group<Group> = 0>
void group_barrier([[maybe_unused]] Group g, memory_scope fence_scope = Group::fence_scope)
{
    if (fence_scope > Group::fence_scope)
        atomic_fence(memory_order::release, fence_scope);
    if constexpr (detail::is_sub_group<Group>)
        detail::builtin::sub_group_barrier();
    else if constexpr (detail::is_part<Group>)
        detail::internals::handle(g).barrier();
    else
        detail::builtin::barrier();
    if (fence_scope > Group::fence_scope)
        atomic_fence(memory_order::acquire, fence_scope);
}

template <typename Group, typename T, detail::if_group<Group> = 0>
T group_broadcast([[maybe_unused]] Group g, T value, typename Group::linear_id_type from = 0)
{
    if constexpr (detail::is_sub_group<Group>)
        return detail::shuffle<detail::builtin::shuffle_index>(value, from);
    else if constexpr (detail::is_part<Group>)
        return detail::internals::handle(g).select(value, from);
    else
        return detail::broadcast_in_work_group(value, g.get_local_linear_id() == from);
}

template <typename Group, typename T, detail::if_group<Group> = 0>
T group_broadcast(Group g, T value, typename Group::id_type from)
{
    size_t linear = from[0];
    for (int d = 1; d < Group::dimensions; d++)
        linear = linear * g.get_local_range()[d] + from[d];
    return sycl::group_broadcast(g, value, static_cast<typename Group::linear_id_type>(linear));
}

template <typename Group, typename T, detail::if_lanes<Group> = 0>
T shift_group_left(Group g, T value, typename Group::linear_id_type delta = 1)
{
    if constexpr (detail::is_part<Group>)
        return detail::internals::handle(g).select(value, size_t{g.get_local_linear_id()} + delta);
    else
        return g.shuffle_down(value, delta);
}

template <typename Group, typename T, detail::if_lanes<Group> = 0>
T shift_group_right(Group g, T value, typename Group::linear_id_type delta = 1)
{
    if constexpr (detail::is_part<Group>)
        return detail::internals::handle(g).select(value, size_t{g.get_local_linear_id()} - delta);
    else
        return g.shuffle_up(value, delta);
}

template <typename Group, typename T, detail::if_lanes<Group> = 0>
T permute_group_by_xor(Group g, T value, typename Group::linear_id_type mask)
{
    if constexpr (detail::is_part<Group>)
        return detail::internals::handle(g).select(value, g.get_local_linear_id() ^ mask);
    else
        return g.shuffle_xor(value, mask);
}

template <typename Group, typename T, detail::if_lanes<Group> = 0>
T select_from_group(Group g, T value, typename Group::id_type from)
{
    if constexpr (detail::is_part<Group>)
        return detail::internals::handle(g).select(value, from[0]);
    else
        return g.shuffle(value, from);
}

} // namespace sycl
