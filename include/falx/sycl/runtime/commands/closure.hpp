/* A lambda kernel as the closure that a device gets, and that closure's entry point. */
#pragma once

#include "../../kernel/device/builtins.hpp"
#include "../../kernel/groups/h_item.hpp"
#include "../../kernel/groups/nd_item.hpp"
#include "../program/specialization.hpp"

namespace sycl::detail
{

template <typename Kernel>
struct single_closure {
    static constexpr size_t dimensions = 1;
    Kernel kernel;

    void operator()() const { kernel(); }
};

/* SYCL lets a kernel take its index as any integer. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

/* Some programs take the argument as `auto &`. */
template <typename Kernel, typename Argument, typename... Reducers>
void call_kernel(const Kernel &kernel, Argument argument, Reducers &...reducers)
{
    if constexpr (std::is_invocable_v<const Kernel &, Argument, Reducers &...>)
        kernel(std::move(argument), reducers...);
    else
        kernel(argument, reducers...);
}

/* A kernel whose last parameter is a kernel_handler, as one without. */
template <typename Kernel>
struct with_constants {
    Kernel kernel;
    const uint64_t *table = nullptr;

    template <typename... Arguments>
    auto operator()(Arguments &&...arguments) const
        -> decltype(kernel(std::forward<Arguments>(arguments)..., std::declval<kernel_handler>()))
    {
        return kernel(std::forward<Arguments>(arguments)...,
                      internals::make<kernel_handler>(table));
    }
};

#pragma GCC diagnostic pop

template <typename Kernel, typename Argument, typename... More>
inline constexpr bool takes =
    std::disjunction_v<std::is_invocable<const Kernel &, Argument, More...>,
                       std::is_invocable<const Kernel &, Argument &, More...>>;

template <typename Kernel>
inline constexpr bool has_constants = false;
template <typename Kernel>
inline constexpr bool has_constants<with_constants<Kernel>> = true;

/* The kernel as a closure holds it. */
template <typename Kernel, typename... Arguments>
using runnable = std::conditional_t<
    std::conjunction_v<std::negation<std::is_invocable<const Kernel &, Arguments...>>,
                       std::is_invocable<const Kernel &, Arguments..., kernel_handler>>,
    with_constants<Kernel>, Kernel>;

/* A kernel without a name is known by its own type, and not by that of what holds it. */
template <typename Name, typename Runnable, typename Kernel>
using name_of = std::conditional_t<std::is_void_v<Name> && has_constants<Runnable>, Kernel, Name>;

/* The launch may have more work-items than the range. */
template <typename Kernel, int D>
struct range_closure {
    static constexpr size_t dimensions = D;
    Kernel kernel;
    range<D> extent;

    void operator()() const
    {
        id<D> at;
        bool is_inside = place(at, 0);
        if constexpr (D > 1)
            is_inside &= place(at, 1);
        if constexpr (D > 2)
            is_inside &= place(at, 2);
        if (is_inside)
            call_kernel(kernel, internals::make<item<D, takes<Kernel, item<D, true>>>>(at, extent));
    }

    bool place(id<D> &at, int d) const
    {
        at[d] = builtin::global_id(static_cast<unsigned>(D - 1 - d));
        return at[d] < extent[d];
    }
};

template <typename Kernel, int D>
struct group_closure {
    static constexpr size_t dimensions = D;
    Kernel kernel;

    void operator()() const { call_kernel(kernel, internals::make<nd_item<D>>()); }
};

template <typename Kernel, int D, bool HasSize>
struct hierarchical_closure {
    static constexpr size_t dimensions = D;
    Kernel kernel;

    void operator()() const
    {
        builtin::begin_group_code(HasSize);
        call_kernel(kernel, internals::make<group<D>>());
    }
};

/* A kernel over a range with an offset, as one without. */
template <typename Kernel, int D>
struct with_offset {
    Kernel kernel;
    id<D> offset;

    template <typename... Handler, when<takes<Kernel, item<D>, Handler &...>> = 0>
    void operator()(item<D> plain, Handler... constants) const
    {
        id<D> at = plain.get_id();
        for (int d = 0; d < D; d++)
            at[d] += offset[d];
        call_kernel(kernel, internals::make<item<D>>(at, plain.get_range(), offset), constants...);
    }
};

/* Tells kernels apart, whether or not `Name` is given or unique. */
template <typename Name, typename Closure>
struct kernel_name;

#ifdef __SYCL_DEVICE_ONLY__
/* As bytes, every closure is passed in the same way, and laid out alike on every target. */
template <typename Closure>
struct closure_bytes {
    alignas(Closure) unsigned char bytes[sizeof(Closure)];
};

template <typename T>
void name_after()
{
    builtin::name(__PRETTY_FUNCTION__);
}

template <typename Name, typename Closure>
[[clang::sycl_kernel_entry_point(kernel_name<Name, Closure>)]] void
entry_point(closure_bytes<Closure> closure)
{
    name_after<std::conditional_t<std::is_void_v<Name>, decltype(Closure::kernel), Name>>();
    builtin::require(builtin::required_dimensions, Closure::dimensions, 1, 1);
    reinterpret_cast<const Closure &>(closure)();
}
#endif

} // namespace sycl::detail
