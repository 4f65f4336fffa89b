/* The calling work-item's sub-group. */
#pragma once

#include "../../detail/internals.hpp"
#include "../index/id.hpp"
#include "../memory/memory_model.hpp"
#include "../memory/multi_ptr.hpp"
#include "../numbers/vec.hpp"
#include "shuffle.hpp"

namespace sycl
{

class sub_group
{
    template <typename Pointer>
    using element = std::remove_cv_t<std::remove_reference_t<decltype(*std::declval<Pointer>())>>;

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
    range_type get_max_local_range() const { return detail::sub_group_width(); }

    linear_id_type get_group_linear_id() const { return detail::sub_group_id(); }
    linear_id_type get_local_linear_id() const { return detail::lane(); }
    linear_id_type get_group_linear_range() const { return detail::sub_group_count(); }
    linear_id_type get_local_linear_range() const { return detail::lane_count(); }
    bool leader() const { return detail::lane() == 0; }

    friend bool operator==(sub_group, sub_group) { return true; }
    friend bool operator!=(sub_group, sub_group) { return false; }

    /* The rest is from oneAPI's sub-groups, which came before SYCL's. */

    void barrier(access::fence_space = access::fence_space::global_and_local) const
    {
        detail::builtin::sub_group_barrier();
    }

    template <typename T>
    T shuffle(T value, id_type from) const
    {
        return detail::shuffle<detail::builtin::shuffle_index>(value, from[0]);
    }
    template <typename T>
    T shuffle_down(T value, std::uint32_t delta) const
    {
        return detail::shuffle<detail::builtin::shuffle_down>(value, delta);
    }
    template <typename T>
    T shuffle_up(T value, std::uint32_t delta) const
    {
        return detail::shuffle<detail::builtin::shuffle_up>(value, delta);
    }
    template <typename T>
    T shuffle_xor(T value, id_type mask) const
    {
        return detail::shuffle<detail::builtin::shuffle_xor>(value, mask[0]);
    }

    /* A work-item's elements lie a full sub-group apart. */
    template <typename Pointer>
    element<Pointer> load(Pointer from) const
    {
        return from[detail::lane()];
    }
    template <int N, typename Pointer>
    vec<element<Pointer>, N> load(Pointer from) const
    {
        vec<element<Pointer>, N> values;
        for (int i = 0; i < N; i++)
            values[i] = from[place_of(i)];
        return values;
    }
    template <typename Pointer>
    void store(Pointer to, const element<Pointer> &value) const
    {
        to[detail::lane()] = value;
    }
    template <int N, typename Pointer>
    void store(Pointer to, const vec<element<Pointer>, N> &values) const
    {
        for (int i = 0; i < N; i++)
            to[place_of(i)] = values[i];
    }

private:
    friend detail::internals;
    explicit sub_group() = default;

    static unsigned place_of(int index)
    {
        return static_cast<unsigned>(index) * detail::sub_group_width() + detail::lane();
    }
};

namespace ext::oneapi
{
using sycl::sub_group;
}

} // namespace sycl
