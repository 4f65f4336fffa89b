/* sycl_khr_work_item_queries and sycl_ext_oneapi_free_function_queries: the calling work-item,
 * without a parameter. They are for kernels that have work-groups. */
#pragma once

#include "../kernel/groups/nd_item.hpp"
#include "../kernel/index/item.hpp"

namespace sycl
{

namespace khr
{

template <int Dimensions>
nd_item<Dimensions> this_nd_item() noexcept
{
    return detail::internals::make<nd_item<Dimensions>>();
}

template <int Dimensions>
group<Dimensions> this_group() noexcept
{
    return detail::internals::make<group<Dimensions>>();
}

inline sub_group this_sub_group() noexcept
{
    return detail::internals::make<sub_group>();
}

} // namespace khr

namespace ext::oneapi::this_work_item
{

template <int Dimensions>
nd_item<Dimensions> get_nd_item()
{
    return khr::this_nd_item<Dimensions>();
}

template <int Dimensions>
group<Dimensions> get_work_group()
{
    return khr::this_group<Dimensions>();
}

inline sub_group get_sub_group()
{
    return khr::this_sub_group();
}

} // namespace ext::oneapi::this_work_item

namespace ext::oneapi::experimental
{
using khr::this_group;
using khr::this_nd_item;
using khr::this_sub_group;

/* These two are for kernels over a range too. */
template <int Dimensions>
id<Dimensions> this_id()
{
    return this_nd_item<Dimensions>().get_global_id();
}

template <int Dimensions>
item<Dimensions> this_item()
{
    range<Dimensions> extent;
    for (int d = 0; d < Dimensions; d++)
        extent[d] = detail::builtin::given_range(static_cast<unsigned>(Dimensions - 1 - d));
    return detail::internals::make<item<Dimensions>>(this_id<Dimensions>(), extent,
                                                     this_nd_item<Dimensions>().get_offset());
}
} // namespace ext::oneapi::experimental

} // namespace sycl
