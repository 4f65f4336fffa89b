/* What group and nd_item share. Neither has a state: they ask the built-ins. */
#pragma once

#include "../../detail/internals.hpp"
#include "../index/id.hpp"
#include "../memory/memory_model.hpp"
#include "../memory/multi_ptr.hpp"

namespace sycl
{

/* Each work-item does its part of a copy at once, so to wait is to meet the others. */
class device_event
{
public:
    void wait() { detail::builtin::barrier(); }

private:
    friend detail::internals;
    explicit device_event() = default;
};

namespace detail
{

template <int Dimensions>
class work_group
{
    static_assert(Dimensions >= 1 && Dimensions <= 3, "an index space has 1, 2 or 3 dimensions");

public:
    static constexpr int dimensions = Dimensions;

    id<Dimensions> get_local_id() const { return ask<id, builtin::local_id>(); }
    range<Dimensions> get_local_range() const { return ask<range, builtin::local_size>(); }
    range<Dimensions> get_group_range() const { return ask<range, builtin::group_count>(); }
    range<Dimensions> get_global_range() const { return ask<range, builtin::global_size>(); }

    size_t get_local_id(int dimension) const { return builtin::local_id(axis(dimension)); }
    size_t get_local_range(int dimension) const { return builtin::local_size(axis(dimension)); }
    size_t get_group_range(int dimension) const { return builtin::group_count(axis(dimension)); }
    size_t get_global_range(int dimension) const { return builtin::global_size(axis(dimension)); }

    size_t get_local_linear_id() const { return linear<builtin::local_id, builtin::local_size>(); }
    size_t get_group_linear_id() const { return linear<builtin::group_id, builtin::group_count>(); }

    template <access_mode = access_mode::read_write>
    void mem_fence(access::fence_space = access::fence_space::global_and_local) const
    {
        atomic_fence(memory_order::acq_rel, memory_scope::work_group);
    }

    /* The stride is that of the global memory. */
    template <typename To, typename From, access::decorated A, access::decorated B>
    device_event async_work_group_copy(local_ptr<To, A> to, global_ptr<From, B> from, size_t count,
                                       size_t stride = 1) const
    {
        return copy<To>(to.get(), 1, from.get(), stride, count);
    }
    template <typename To, typename From, access::decorated A, access::decorated B>
    device_event async_work_group_copy(global_ptr<To, A> to, local_ptr<From, B> from, size_t count,
                                       size_t stride = 1) const
    {
        return copy<To>(to.get(), stride, from.get(), 1, count);
    }

    template <typename... Events>
    void wait_for(Events...) const
    {
        static_assert((std::is_same_v<Events, device_event> && ...),
                      "wait_for takes device_events");
        builtin::barrier();
    }

protected:
    using query = size_t(unsigned);

    /* SYCL's last dimension is the built-ins' first. */
    static unsigned axis(int dimension)
    {
        return static_cast<unsigned>(Dimensions - 1 - dimension);
    }

    template <template <int> class Coordinates, query Query>
    static Coordinates<Dimensions> ask()
    {
        if constexpr (Dimensions == 1)
            return {Query(0)};
        else if constexpr (Dimensions == 2)
            return {Query(1), Query(0)};
        else
            return {Query(2), Query(1), Query(0)};
    }

    template <query Id, query Size>
    static size_t linear()
    {
        if constexpr (Dimensions == 1)
            return Id(0);
        else if constexpr (Dimensions == 2)
            return Id(1) * Size(0) + Id(0);
        else
            return (Id(2) * Size(1) + Id(1)) * Size(0) + Id(0);
    }

private:
    template <typename T>
    device_event copy(T *to, size_t to_stride, const T *from, size_t from_stride,
                      size_t count) const
    {
        for (size_t i = get_local_linear_id(); i < count; i += get_local_range().size())
            to[i * to_stride] = from[i * from_stride];
        return internals::make<device_event>();
    }
};

} // namespace detail
} // namespace sycl
