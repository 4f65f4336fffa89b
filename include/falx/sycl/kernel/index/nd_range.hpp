/* A range that is divided into work-groups. */
#pragma once

#include "range.hpp"

namespace sycl
{

template <int Dimensions = 1>
class nd_range
{
public:
    static constexpr int dimensions = Dimensions;

    constexpr nd_range(range<Dimensions> global, range<Dimensions> local)
        : global_(global), local_(local)
    {
    }

    constexpr range<Dimensions> get_global_range() const { return global_; }
    constexpr range<Dimensions> get_local_range() const { return local_; }

    constexpr range<Dimensions> get_group_range() const
    {
        range<Dimensions> groups;
        for (int d = 0; d < Dimensions; d++)
            groups[d] = local_[d] ? global_[d] / local_[d] : 0;
        return groups;
    }

private:
    range<Dimensions> global_, local_;
};

} // namespace sycl
