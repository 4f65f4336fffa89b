/* sycl_ext_oneapi_non_uniform_groups: parts of a sub-group, also under their earlier names. */
#pragma once

#include "../kernel/groups/group_functions.hpp"

namespace sycl
{
namespace detail
{

/* One of `count` parts. With a `Size`, it is a run of that many lanes. */
template <size_t Size>
class part : public part_of_sub_group
{
public:
    using id_type = id<1>;
    using range_type = range<1>;
    using linear_id_type = std::uint32_t;
    static constexpr int dimensions = 1;
    static constexpr memory_scope fence_scope = memory_scope::sub_group;

    id_type get_group_id() const { return get_group_linear_id(); }
    id_type get_local_id() const { return get_local_linear_id(); }
    range_type get_group_range() const { return get_group_linear_range(); }
    range_type get_local_range() const { return get_local_linear_range(); }

    linear_id_type get_group_linear_id() const { return number_; }
    linear_id_type get_group_linear_range() const { return count_; }
    linear_id_type get_local_linear_id() const
    {
        return Size > 0 ? lane() & linear_id_type{Size - (Size > 0)} : handle().rank();
    }
    linear_id_type get_local_linear_range() const
    {
        return Size > 0 ? linear_id_type{Size} : handle().size();
    }
    bool leader() const { return get_local_linear_id() == 0; }

protected:
    friend internals;
    part(std::uint64_t members, unsigned number, unsigned count)
        : members_(members), number_(number), count_(count)
    {
    }
    lane_set handle() const { return {members_, Size > 0}; }

    std::uint64_t members_;
    unsigned number_, count_;
};

} // namespace detail

namespace ext::oneapi::experimental
{

template <typename Parent>
class fragment : public detail::part<0>
{
    friend detail::internals;
    using part::part;
};

template <size_t Size, typename Parent>
class chunk : public detail::part<Size>
{
    static_assert(Size > 0 && Size <= 64 && (Size & (Size - 1)) == 0,
                  "a chunk's size is a power of two that divides the sub-group's");

public:
    operator fragment<Parent>() const
    {
        return detail::internals::make<fragment<Parent>>(this->members_, this->number_,
                                                         this->count_);
    }

private:
    friend detail::internals;
    using detail::part<Size>::part;
};

template <typename Parent, detail::if_lanes<Parent> = 0>
fragment<Parent> binary_partition(Parent parent, bool side)
{
    sycl::group_barrier(parent);
    std::uint64_t all = 0, chosen = 0;
    if constexpr (detail::is_part<Parent>) {
        all = detail::internals::handle(parent).members();
        chosen = detail::internals::handle(parent).ballot(side);
    } else {
        all = detail::builtin::ballot(1);
        chosen = detail::builtin::ballot(side);
    }
    return detail::internals::make<fragment<Parent>>(side ? chosen : all & ~chosen, side, 2U);
}

/* The parent is a sub-group or a chunk. */
template <
    size_t Size, typename Parent,
    detail::when<detail::is_sub_group<Parent> ||
                 (detail::is_part<Parent> && !std::is_base_of_v<detail::part<0>, Parent>)> = 0>
chunk<Size, Parent> chunked_partition(Parent parent)
{
    constexpr auto size = static_cast<unsigned>(Size);
    sycl::group_barrier(parent);
    return detail::internals::make<chunk<Size, Parent>>(
        ~std::uint64_t{0} >> (64 - size) << (detail::lane() / size * size),
        parent.get_local_linear_id() / size, parent.get_local_linear_range() / size);
}

namespace this_kernel
{

inline fragment<sub_group> get_opportunistic_group()
{
    return detail::internals::make<fragment<sub_group>>(detail::lane_set::active().members(), 0U,
                                                        1U);
}

} // namespace this_kernel

template <typename T>
struct is_user_constructed_group : std::bool_constant<detail::is_part<T>> {
};
template <typename T>
struct is_fixed_topology_group : std::bool_constant<is_group_v<T> && !detail::is_part<T>> {
};
template <typename T>
inline constexpr bool is_user_constructed_group_v = is_user_constructed_group<T>::value;
template <typename T>
inline constexpr bool is_fixed_topology_group_v = is_fixed_topology_group<T>::value;

using opportunistic_group = fragment<sub_group>;
template <typename Parent>
using ballot_group = fragment<Parent>;
template <size_t Size, typename Parent>
using fixed_size_group = chunk<Size, Parent>;

template <typename Parent>
fragment<Parent> get_ballot_group(Parent parent, bool side)
{
    return experimental::binary_partition(parent, side);
}

template <size_t Size, typename Parent>
chunk<Size, Parent> get_fixed_size_group(Parent parent)
{
    return experimental::chunked_partition<Size>(parent);
}

} // namespace ext::oneapi::experimental
} // namespace sycl
