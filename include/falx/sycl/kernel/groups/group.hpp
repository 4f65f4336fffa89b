/* The calling work-item's work-group. */
#pragma once

#include "work_group.hpp"

namespace sycl
{

template <int Dimensions = 1>
class group : public detail::work_group<Dimensions>
{
    using base = detail::work_group<Dimensions>;

public:
    using id_type = id<Dimensions>;
    using range_type = range<Dimensions>;
    using linear_id_type = size_t;
    static constexpr memory_scope fence_scope = memory_scope::work_group;

    id_type get_group_id() const { return base::template ask<id, detail::builtin::group_id>(); }
    size_t get_group_id(int dimension) const
    {
        return detail::builtin::group_id(base::axis(dimension));
    }
    size_t operator[](int dimension) const { return get_group_id(dimension); }

    range_type get_max_local_range() const { return base::get_local_range(); }
    size_t get_group_linear_range() const { return base::get_group_range().size(); }
    size_t get_local_linear_range() const { return base::get_local_range().size(); }
    bool leader() const { return base::get_local_linear_id() == 0; }

    /* h_item.hpp defines these. */
    template <typename Function>
    void parallel_for_work_item(const Function &function) const;
    template <typename Function>
    void parallel_for_work_item(range_type logical, const Function &function) const;

    /* SYCL 1.2.1's names. */
    id_type get_id() const { return get_group_id(); }
    size_t get_id(int dimension) const { return get_group_id(dimension); }
    size_t get_linear_id() const { return base::get_group_linear_id(); }

    friend bool operator==(group, group) { return true; }
    friend bool operator!=(group, group) { return false; }

private:
    friend detail::internals;
    explicit group() = default;
};

} // namespace sycl
