/* A work-item's index, with the range that it lies in. */
#pragma once

#include "../../detail/internals.hpp"
#include "id.hpp"

namespace sycl
{

template <int Dimensions, bool WithOffset>
class item
{
public:
    static constexpr int dimensions = Dimensions;

    item() = delete;
    template <bool Other, detail::when<WithOffset && !Other> = 0>
    constexpr item(const item<Dimensions, Other> &other) : item(other.get_id(), other.get_range())
    {
    }

    constexpr id<Dimensions> get_id() const { return at_; }
    constexpr size_t get_id(int dimension) const { return at_[dimension]; }
    constexpr size_t operator[](int dimension) const { return at_[dimension]; }
    constexpr range<Dimensions> get_range() const { return extent_; }
    constexpr size_t get_range(int dimension) const { return extent_[dimension]; }

    constexpr id<Dimensions> get_offset() const { return offset_; }

    constexpr size_t get_linear_id() const
    {
        size_t linear = at_[0] - offset_[0];
        if constexpr (Dimensions > 1)
            linear = linear * extent_[1] + (at_[1] - offset_[1]);
        if constexpr (Dimensions > 2)
            linear = linear * extent_[2] + (at_[2] - offset_[2]);
        return linear;
    }

    constexpr operator detail::number_if_flat<Dimensions>() const
    {
        return detail::number_if_flat<Dimensions>(at_[0]);
    }

private:
    friend detail::internals;
    constexpr item(const id<Dimensions> &at, const range<Dimensions> &extent,
                   const id<Dimensions> &offset = {})
        : at_(at), offset_(offset), extent_(extent)
    {
    }

    id<Dimensions> at_, offset_;
    range<Dimensions> extent_;
};

} // namespace sycl
