/* An index within a range. */
#pragma once

#include "range.hpp"

namespace sycl
{

template <int Dimensions = 1, bool WithOffset = true>
class item;

template <int Dimensions = 1>
class id : public detail::coordinates<Dimensions>
{
    using base = detail::coordinates<Dimensions>;

public:
    using base::base;
    constexpr id() = default;
    constexpr id(const range<Dimensions> &extent) : base(extent) {}
    template <bool WithOffset>
    constexpr id(const item<Dimensions, WithOffset> &work_item) : base(work_item.get_id())
    {
    }

    constexpr operator detail::number_if_flat<Dimensions>() const
    {
        return detail::number_if_flat<Dimensions>(this->get(0));
    }
};

id(size_t) -> id<1>;
id(size_t, size_t) -> id<2>;
id(size_t, size_t, size_t) -> id<3>;

} // namespace sycl
