/* sycl_ext_oneapi_group_load_store. Each work-item moves its own elements. */
#pragma once

#include "../kernel/groups/reduce.hpp"
#include "../kernel/numbers/span.hpp"
#include "properties.hpp"

namespace sycl
{
namespace ext::oneapi::experimental
{

enum class data_placement_enum {
    blocked,
    striped
};

struct data_placement_key {
    template <data_placement_enum Placement>
    using value_t =
        property_value<data_placement_key, std::integral_constant<data_placement_enum, Placement>>;
};
template <data_placement_enum Placement>
inline constexpr data_placement_key::value_t<Placement> data_placement;
inline constexpr data_placement_key::value_t<data_placement_enum::blocked> data_placement_blocked;
inline constexpr data_placement_key::value_t<data_placement_enum::striped> data_placement_striped;

/* The caller's promises. Only the alignment is made use of. */
struct contiguous_memory_key {
    using value_t = property_value<contiguous_memory_key>;
};
struct full_group_key {
    using value_t = property_value<full_group_key>;
};
struct alignment_key {
    template <int Bytes>
    using value_t = property_value<alignment_key, std::integral_constant<int, Bytes>>;
};
inline constexpr contiguous_memory_key::value_t contiguous_memory;
inline constexpr full_group_key::value_t full_group;
template <int Bytes>
inline constexpr alignment_key::value_t<Bytes> alignment;

} // namespace ext::oneapi::experimental

namespace detail
{

/* Calls `move` with each of the work-item's N places in the sequence, and its number. The barriers
 * order it with the group's other accesses, as a group function must. */
template <size_t N, typename Properties, typename Group, typename Iterator, typename Move>
void for_own_places(Group g, Iterator first, const Move &move)
{
    namespace names = ext::oneapi::experimental;
    static_assert(N != dynamic_extent, "a group loads and stores spans of a fixed size");
    bool is_striped = false;
    if constexpr (Properties::template has_property<names::data_placement_key>())
        is_striped = Properties::template get_property<names::data_placement_key>().value ==
                     names::data_placement_enum::striped;
    if constexpr (Properties::template has_property<names::alignment_key>())
        first = static_cast<Iterator>(__builtin_assume_aligned(
            first, Properties::template get_property<names::alignment_key>().value));
    const size_t own = g.get_local_linear_id(), size = g.get_local_linear_range();
    sycl::group_barrier(g);
    for (size_t i = 0; i < N; i++)
        move(first[static_cast<std::ptrdiff_t>(is_striped ? i * size + own : own * N + i)], i);
    sycl::group_barrier(g);
}

} // namespace detail

namespace ext::oneapi::experimental
{

template <typename Group, typename Iterator, typename T, size_t N,
          typename Properties = empty_properties_t, detail::if_group<Group> = 0>
void group_load(Group g, Iterator from, span<T, N> values, Properties = {})
{
    detail::for_own_places<N, Properties>(
        g, from, [&](const auto &place, size_t i) { values[i] = static_cast<T>(place); });
}

template <typename Group, typename Iterator, typename T, int N,
          typename Properties = empty_properties_t, detail::if_group<Group> = 0>
void group_load(Group g, Iterator from, vec<T, N> &values, Properties given = {})
{
    experimental::group_load(g, from, span<T, size_t{N}>(&values[0], size_t{N}), given);
}

template <typename Group, typename Iterator, typename T, typename Properties = empty_properties_t,
          detail::if_group<Group> = 0>
void group_load(Group g, Iterator from, T &value, Properties given = {})
{
    experimental::group_load(g, from, span<T, 1>(&value, 1), given);
}

template <typename Group, typename T, size_t N, typename Iterator,
          typename Properties = empty_properties_t, detail::if_group<Group> = 0>
void group_store(Group g, span<T, N> values, Iterator to, Properties = {})
{
    detail::for_own_places<N, Properties>(g, to, [&](auto &&place, size_t i) {
        place = static_cast<detail::pointee<Iterator>>(values[i]);
    });
}

template <typename Group, typename T, int N, typename Iterator,
          typename Properties = empty_properties_t, detail::if_group<Group> = 0>
void group_store(Group g, const vec<T, N> &values, Iterator to, Properties given = {})
{
    experimental::group_store(g, span<const T, size_t{N}>(&values[0], size_t{N}), to, given);
}

template <typename Group, typename T, typename Iterator, typename Properties = empty_properties_t,
          detail::if_group<Group> = 0>
void group_store(Group g, const T &value, Iterator to, Properties given = {})
{
    experimental::group_store(g, span<const T, 1>(&value, 1), to, given);
}

} // namespace ext::oneapi::experimental
} // namespace sycl
