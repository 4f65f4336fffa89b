/* A box of elements within an array whose last dimension varies fastest. */
#pragma once

#include "id.hpp"

namespace sycl::detail
{

template <int D>
constexpr size_t linear(const id<D> &at, const range<D> &whole)
{
    size_t index = at[0];
    if constexpr (D > 1)
        index = index * whole[1] + at[1];
    if constexpr (D > 2)
        index = index * whole[2] + at[2];
    return index;
}

template <int D>
constexpr id<D> unravel(size_t index, const range<D> &whole)
{
    id<D> at;
    for (int d = D - 1; d > 0; index /= whole[d--])
        at[d] = index % whole[d];
    at[0] = index;
    return at;
}

template <int D>
constexpr bool is_contiguous(const range<D> &part, const range<D> &whole)
{
    bool has_rows = false;
    for (int d = 0; d < D; d++) {
        if (has_rows && part[d] != whole[d])
            return part.size() == 0;
        has_rows |= part[d] > 1;
    }
    return true;
}

/* The elements from a box's first to its last. */
template <int D>
constexpr size_t elements_spanned(const range<D> &part, const range<D> &whole)
{
    id<D> last;
    for (int d = 0; d < D; d++)
        last[d] = part[d] - 1;
    return part.size() == 0 ? 0 : linear(last, whole) + 1;
}

} // namespace sycl::detail
