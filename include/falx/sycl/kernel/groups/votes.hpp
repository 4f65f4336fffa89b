/* Whether a condition holds for any, all or none of a group's work-items, or of a sequence. */
#pragma once

#include "group_functions.hpp"

namespace sycl
{

template <typename Group, detail::if_group<Group> = 0>
bool any_of_group([[maybe_unused]] Group g, bool condition)
{
    if constexpr (detail::is_sub_group<Group>) {
        return detail::builtin::ballot(condition) != 0;
    } else if constexpr (detail::is_part<Group>) {
        return detail::internals::handle(g).ballot(condition) != 0;
    } else {
        const bool in_sub_group = detail::builtin::ballot(condition) != 0;
        bit_or<unsigned> op;
        return detail::reduce_sub_groups(static_cast<unsigned>(in_sub_group), detail::lane() == 0,
                                         detail::sub_group_count(), op) != 0;
    }
}

template <typename Group, detail::if_group<Group> = 0>
bool all_of_group(Group g, bool condition)
{
    return !sycl::any_of_group(g, !condition);
}

template <typename Group, detail::if_group<Group> = 0>
bool none_of_group(Group g, bool condition)
{
    return !sycl::any_of_group(g, condition);
}

template <typename Group, typename T, typename Predicate, detail::if_group<Group> = 0>
bool any_of_group(Group g, T value, Predicate holds)
{
    return sycl::any_of_group(g, static_cast<bool>(holds(value)));
}

template <typename Group, typename T, typename Predicate, detail::if_group<Group> = 0>
bool all_of_group(Group g, T value, Predicate holds)
{
    return !sycl::any_of_group(g, !holds(value));
}

template <typename Group, typename T, typename Predicate, detail::if_group<Group> = 0>
bool none_of_group(Group g, T value, Predicate holds)
{
    return !sycl::any_of_group(g, value, holds);
}

template <typename Group, typename Pointer, typename Predicate, detail::if_group<Group> = 0>
bool joint_any_of(Group g, Pointer first, Pointer last, Predicate holds)
{
    const std::ptrdiff_t step = static_cast<std::ptrdiff_t>(g.get_local_linear_range());
    bool is_found = false;
    for (auto i = static_cast<std::ptrdiff_t>(g.get_local_linear_id());
         i < last - first && !is_found; i += step)
        is_found = static_cast<bool>(holds(first[i]));
    return sycl::any_of_group(g, is_found);
}

template <typename Group, typename Pointer, typename Predicate, detail::if_group<Group> = 0>
bool joint_all_of(Group g, Pointer first, Pointer last, Predicate holds)
{
    return !sycl::joint_any_of(g, first, last, [&](auto &&value) { return !holds(value); });
}

template <typename Group, typename Pointer, typename Predicate, detail::if_group<Group> = 0>
bool joint_none_of(Group g, Pointer first, Pointer last, Predicate holds)
{
    return !sycl::joint_any_of(g, first, last, holds);
}

} // namespace sycl
