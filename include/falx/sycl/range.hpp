/* Index spaces. As everywhere in SYCL, the last dimension varies fastest. */
#ifndef FALX_SYCL_RANGE_HPP
#define FALX_SYCL_RANGE_HPP

#include "common.hpp"

namespace sycl
{

template <int Dimensions = 1, bool WithOffset = true>
class item;

namespace detail
{

template <int Dimensions>
class coordinates
{
    static_assert(Dimensions >= 1 && Dimensions <= 3, "an index space has 1, 2 or 3 dimensions");

public:
    static constexpr int dimensions = Dimensions;

    constexpr coordinates() = default;
    template <int D = Dimensions, when<D == 1> = 0>
    constexpr coordinates(size_t first) : values_{first}
    {
    }
    template <int D = Dimensions, when<D == 2> = 0>
    constexpr coordinates(size_t first, size_t second) : values_{first, second}
    {
    }
    template <int D = Dimensions, when<D == 3> = 0>
    constexpr coordinates(size_t first, size_t second, size_t third) : values_{first, second, third}
    {
    }

    constexpr size_t get(int dimension) const { return values_[dimension]; }
    constexpr size_t &operator[](int dimension) { return values_[dimension]; }
    constexpr size_t operator[](int dimension) const { return values_[dimension]; }

private:
    size_t values_[static_cast<size_t>(Dimensions)] = {};
};

/* Only one dimension converts to a number. A conversion template would not serve as a subscript. */
struct no_number {
    constexpr explicit no_number(size_t) {}
};
template <int Dimensions>
using number_if_flat = std::conditional_t<Dimensions == 1, size_t, no_number>;

} // namespace detail

template <int Dimensions = 1>
class range : public detail::coordinates<Dimensions>
{
public:
    using detail::coordinates<Dimensions>::coordinates;

    constexpr size_t size() const
    {
        size_t product = 1;
        for (int d = 0; d < Dimensions; d++)
            product *= this->get(d);
        return product;
    }
};

range(size_t) -> range<1>;
range(size_t, size_t) -> range<2>;
range(size_t, size_t, size_t) -> range<3>;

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

/* Offsets are deprecated and always zero, so the two kinds of item differ only in name. */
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

    constexpr size_t get_linear_id() const
    {
        size_t linear = at_[0];
        if constexpr (Dimensions > 1)
            linear = linear * extent_[1] + at_[1];
        if constexpr (Dimensions > 2)
            linear = linear * extent_[2] + at_[2];
        return linear;
    }

    constexpr operator detail::number_if_flat<Dimensions>() const
    {
        return detail::number_if_flat<Dimensions>(at_[0]);
    }

private:
    friend detail::access;
    constexpr item(const id<Dimensions> &at, const range<Dimensions> &extent)
        : at_(at), extent_(extent)
    {
    }

    id<Dimensions> at_;
    range<Dimensions> extent_;
};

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

#endif
