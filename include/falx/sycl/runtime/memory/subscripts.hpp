/* What an accessor's subscripts give. */
#pragma once

#include "../../kernel/index/region.hpp"
#include "../../kernel/memory/atomic.hpp"

namespace sycl::detail
{

template <typename T, access_mode Mode, access::address_space Space>
struct subscripted {
    using pointer = T *;
    using type = T &;
    static type at(pointer address) { return *address; }
};
template <typename T, access::address_space Space>
struct subscripted<T, access_mode::atomic, Space> {
    using pointer = T *;
    using type = atomic<T, Space>;
    static type at(pointer address) { return multi_ptr<T, Space>(address); }
};

/* What is left of an array after a subscript. */
template <typename Subscripted, int Dimensions>
struct subarray {
    typename Subscripted::pointer first;
    size_t row_length; /* used by two dimensions */

    decltype(auto) operator[](size_t index) const
    {
        if constexpr (Dimensions == 1)
            return Subscripted::at(first + index);
        else
            return subarray<Subscripted, 1>{first + index * row_length, 0};
    }
};

template <typename Subscripted, int D>
decltype(auto) subscript(typename Subscripted::pointer first, const range<D> &whole, size_t index)
{
    if constexpr (D == 1)
        return Subscripted::at(first + index);
    else if constexpr (D == 2)
        return subarray<Subscripted, 1>{first + index * whole[1], 0};
    else
        return subarray<Subscripted, 2>{first + index * whole[1] * whole[2], whole[2]};
}

} // namespace sycl::detail
