/* sycl_ext_oneapi_local_memory: variables in local memory, declared inside a kernel. */
#pragma once

#include "../kernel/groups/group.hpp"
#include "../kernel/groups/scratch.hpp"

#include <new>

namespace sycl
{

namespace detail
{

/* The work-items share out the elements of an array. Any other object is one element. */
template <typename T, int Dimensions, typename Construct>
local_ptr<T> construct_in_local_memory(group<Dimensions> g, const Construct &construct)
{
    static_assert(std::is_trivially_destructible_v<T>, "local memory runs no destructors");
    using element = std::remove_all_extents_t<T>;
    constexpr size_t element_size = sizeof(element);
    T *object = scratch<T>();
    builtin::barrier_if_repeated();
    for (size_t i = g.get_local_linear_id(); i < sizeof(T) / element_size;
         i += g.get_local_linear_range())
        construct(static_cast<void *>(reinterpret_cast<element *>(object) + i));
    builtin::barrier();
    return object;
}

} // namespace detail

namespace ext::oneapi
{

template <typename T, int Dimensions, typename... Arguments>
local_ptr<T> group_local_memory(group<Dimensions> g, Arguments &&...arguments)
{
    if constexpr (std::is_array_v<T> && sizeof...(Arguments) != 0) {
        struct whole {
            T array;
        };
        const auto construct = [&](void *at) { new (at) whole{{arguments...}}; };
        return &detail::construct_in_local_memory<whole>(g, construct)->array;
    } else {
        using element = std::remove_all_extents_t<T>;
        return detail::construct_in_local_memory<T>(g, [&](void *at) {
            if constexpr (std::is_constructible_v<element, Arguments...>)
                new (at) element(std::forward<Arguments>(arguments)...);
            else
                new (at) element{std::forward<Arguments>(arguments)...};
        });
    }
}

template <typename T, int Dimensions>
local_ptr<T> group_local_memory_for_overwrite([[maybe_unused]] group<Dimensions> g)
{
    if constexpr (std::is_trivially_default_constructible_v<T>)
        return detail::scratch<T>();
    else
        return detail::construct_in_local_memory<T>(
            g, [](void *at) { new (at) std::remove_all_extents_t<T>; });
}

} // namespace ext::oneapi
} // namespace sycl
