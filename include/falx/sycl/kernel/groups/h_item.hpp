/* Hierarchical kernels. All work-items run a group's own code; falx-cc's frontend/sycl/hierarchy.c
 * gives its variables to the group, and its effects to one of them. */
#pragma once

#include "../index/item.hpp"
#include "group.hpp"

namespace sycl
{

template <int Dimensions>
class h_item
{
    using plain_item = item<Dimensions, false>;

public:
    static constexpr int dimensions = Dimensions;

    h_item() = delete;

    /* Where the program has left the groups' size to falx, it can count only on the logical one. */
    plain_item get_global() const
    {
        const plain_item local = has_size_ ? get_physical_local() : logical_;
        id<Dimensions> at = local.get_id();
        range<Dimensions> extent = local.get_range();
        for (int d = 0; d < Dimensions; d++) {
            at[d] += own().get_group_id(d) * extent[d];
            extent[d] *= own().get_group_range(d);
        }
        return detail::internals::make<plain_item>(at, extent);
    }
    plain_item get_logical_local() const { return logical_; }
    plain_item get_physical_local() const
    {
        return detail::internals::make<plain_item>(own().get_local_id(), own().get_local_range());
    }
    plain_item get_local() const { return logical_; }

#define FALX_SYCL_QUERIES(part)                                                                    \
    range<Dimensions> get_##part##_range() const { return get_##part().get_range(); }              \
    size_t get_##part##_range(int dimension) const { return get_##part().get_range(dimension); }   \
    id<Dimensions> get_##part##_id() const { return get_##part().get_id(); }                       \
    size_t get_##part##_id(int dimension) const { return get_##part().get_id(dimension); }
    FALX_SYCL_QUERIES(global)
    FALX_SYCL_QUERIES(local)
    FALX_SYCL_QUERIES(logical_local)
    FALX_SYCL_QUERIES(physical_local)
#undef FALX_SYCL_QUERIES

    friend bool operator==(const h_item &a, const h_item &b)
    {
        bool are_equal = a.group_ == b.group_;
        for (int d = 0; d < Dimensions; d++)
            are_equal &= a.logical_[d] == b.logical_[d] &&
                         a.logical_.get_range(d) == b.logical_.get_range(d);
        return are_equal;
    }
    friend bool operator!=(const h_item &a, const h_item &b) { return !(a == b); }

private:
    friend detail::internals;
    h_item(const id<Dimensions> &at, const range<Dimensions> &extent, bool has_size)
        : logical_(detail::internals::make<plain_item>(at, extent)),
          group_(own().get_group_linear_id()), has_size_(has_size)
    {
    }

    static group<Dimensions> own() { return detail::internals::make<group<Dimensions>>(); }

    plain_item logical_;
    size_t group_;
    bool has_size_;
};

/* A variable of a group's code that each physical work-item has for itself. */
template <typename T, int Dimensions = 1>
class private_memory
{
public:
    private_memory(const group<Dimensions> &) { detail::builtin::keep_private(this); }

    T &operator()(const h_item<Dimensions> &) { return value_; }

private:
    T value_;
};

namespace detail
{

template <int Dimension, int D, typename Function>
void for_own_items(const range<D> &extent, id<D> &at, bool has_size, const Function &function)
{
    const auto own = internals::make<group<D>>();
    for (at[Dimension] = own.get_local_id(Dimension); at[Dimension] < extent[Dimension];
         at[Dimension] += own.get_local_range(Dimension)) {
        if constexpr (Dimension + 1 < D)
            for_own_items<Dimension + 1>(extent, at, has_size, function);
        else
            function(internals::make<h_item<D>>(at, extent, has_size));
    }
}

} // namespace detail

template <int Dimensions>
template <typename Function>
void group<Dimensions>::parallel_for_work_item(const Function &function) const
{
    detail::builtin::enter_work_items(__builtin_addressof(function));
    function(detail::internals::make<h_item<Dimensions>>(this->get_local_id(),
                                                         this->get_local_range(), true));
    detail::builtin::leave_work_items();
}

template <int Dimensions>
template <typename Function>
void group<Dimensions>::parallel_for_work_item(range_type logical, const Function &function) const
{
    const bool has_size = detail::builtin::enter_work_items(__builtin_addressof(function));
    id<Dimensions> at;
    detail::for_own_items<0>(logical, at, has_size, function);
    detail::builtin::leave_work_items();
}

} // namespace sycl
