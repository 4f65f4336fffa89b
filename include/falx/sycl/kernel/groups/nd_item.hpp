/* The calling work-item, in a kernel that has work-groups. */
#pragma once

#include "../index/nd_range.hpp"
#include "group.hpp"
#include "sub_group.hpp"

namespace sycl
{

template <int Dimensions = 1>
class nd_item : public detail::work_group<Dimensions>
{
    using base = detail::work_group<Dimensions>;

public:
    id<Dimensions> get_global_id() const
    {
        return base::template ask<id, detail::builtin::global_id>();
    }
    size_t get_global_id(int dimension) const
    {
        return detail::builtin::global_id(base::axis(dimension));
    }
    size_t get_global_linear_id() const
    {
        return base::template linear<without_offset, detail::builtin::global_size>();
    }

    group<Dimensions> get_group() const { return detail::internals::make<group<Dimensions>>(); }
    size_t get_group(int dimension) const { return get_group()[dimension]; }
    sub_group get_sub_group() const { return detail::internals::make<sub_group>(); }

    nd_range<Dimensions> get_nd_range() const
    {
        const nd_range<Dimensions> extent(base::get_global_range(), base::get_local_range());
        return detail::internals::make<nd_range<Dimensions>>(extent, get_offset());
    }
    id<Dimensions> get_offset() const
    {
        return base::template ask<id, detail::builtin::given_offset>();
    }

    void barrier(access::fence_space = access::fence_space::global_and_local) const
    {
        detail::builtin::barrier();
    }

    friend bool operator==(nd_item, nd_item) { return true; }
    friend bool operator!=(nd_item, nd_item) { return false; }

private:
    friend detail::internals;
    explicit nd_item() = default;

    static size_t without_offset(unsigned axis)
    {
        return detail::builtin::global_id(axis) - detail::builtin::given_offset(axis);
    }
};

} // namespace sycl
