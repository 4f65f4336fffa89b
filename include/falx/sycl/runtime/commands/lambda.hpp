/* Lambda kernels as commands: launches of the device code that falx-c++ has made, or with another
 * compiler loops on the host. */
#pragma once

#include "../../kernel/numbers/device_copyable.hpp"
#include "../program/embedded.hpp"
#include "../program/kernel_id.hpp"
#include "closure.hpp"
#include "commands.hpp"
#include "launch.hpp"
#include "variable.hpp"

namespace sycl::detail
{

#ifdef FALX_SYCL_HAS_DEVICE_PASS

/* With the fastest dimension first. */
struct launch_geometry {
    falx_range extent;
    size_t offset[3];

    bool has_offset() const { return (offset[0] | offset[1] | offset[2]) != 0; }
};

/* After the closure a kernel takes only what it uses; falx-cc's frontend/sycl/parameters.c has the
 * list. */
FALX_SYCL_SELDOM inline void launch_with_more(queue_state &queue, const falx_order &order,
                                              falx_kernel *kernel, const launch_geometry &where,
                                              const falx_arg (&usual)[2],
                                              const known_variable *variables)
{
    const falx_kernel_info &facts = *falx_kernel_get_info(kernel);
    size_t given[2][3];
    std::memcpy(given[0], where.offset, sizeof given[0]);
    std::memcpy(given[1], where.extent.global, sizeof given[1]);
    bool lacks_offset = where.has_offset();
    argument_array arguments;
    arguments.push(usual[0]);
    for (size_t i = 1; i < facts.param_count; i++) {
        const falx_param_info &wanted = *facts.params[i];
        lacks_offset &= std::strcmp(wanted.name, "offset_and_range") != 0;
        arguments.push(wanted.kind == FALX_PARAM_LOCAL ? usual[1]
                       : wanted.kind == FALX_PARAM_VALUE
                           ? falx_arg_bytes(given, sizeof given)
                           : falx_arg_pointer(find_variable(variables, wanted.name).on(queue)));
    }
    if (lacks_offset)
        fail(errc::feature_not_supported,
             "kernel '%s' was compiled without an offset; make the nd_range that has one in the "
             "file that launches it",
             facts.name);
    check(falx_enqueue_kernel(queue.handle(), kernel, &where.extent, arguments.begin(),
                              arguments.size(), &order));
}

[[gnu::noinline]] inline void launch_closure(queue_state &queue, const falx_order &order,
                                             falx_embedded_kernel &embedded,
                                             const launch_geometry &where, const void *closure,
                                             size_t size, size_t local_bytes,
                                             const known_variable *variables)
{
    falx_kernel *kernel = nullptr;
    check(falx_embedded_get_kernel(internals::handle(queue.get_context()),
                                   internals::handle(queue.get_device()), &embedded, &kernel));
    const falx_arg arguments[] = {falx_arg_bytes(closure, size),
                                  falx_arg_local(local_bytes > 0 ? local_bytes : 1)};
    const falx_kernel_info &facts = *falx_kernel_get_info(kernel);
    const size_t count = facts.param_count;
    if (where.has_offset() || (count > 1 && facts.params[count - 1]->kind != FALX_PARAM_LOCAL))
        return launch_with_more(queue, order, kernel, where, arguments, variables);
    check(falx_enqueue_kernel(queue.handle(), kernel, &where.extent, arguments, count, &order));
}

/* Gets a kernel's members from __builtin_dump_struct, those of class type by their addresses. */
struct member_check {
    template <typename... Parts>
    void operator()(const Parts &...) const
    {
        static_assert(
            (is_copied_as_bytes<std::remove_pointer_t<Parts>>() && ...),
            "a kernel is copied to the device as bytes, so it cannot hold a std::vector or "
            "the like; capture a pointer from sycl::malloc_device, or specialise "
            "sycl::is_device_copyable");
    }

    template <typename T>
    static constexpr bool is_copied_as_bytes()
    {
        if constexpr (std::is_class_v<T>)
            return std::is_trivially_destructible_v<T> || is_device_copyable_v<std::remove_cv_t<T>>;
        return true;
    }
};

template <typename Name, typename Closure>
struct lambda_command {
    Closure closure;
    launch_geometry where;
    const size_t *local_bytes; /* the handler's, which may still grow; or null */

    void operator()([[maybe_unused]] queue_state &queue,
                    [[maybe_unused]] const falx_order &order) const
    {
#ifdef __SYCL_DEVICE_ONLY__
        if constexpr (!member_check::is_copied_as_bytes<decltype(closure.kernel)>())
            __builtin_dump_struct(&closure.kernel, member_check());
        entry_point<Name, Closure>({});
#else
        constexpr auto &embedded = embedded_kernel<kernel_name<Name, Closure>>;
        using given = std::conditional_t<std::is_void_v<Name>, decltype(Closure::kernel), Name>;
        static_cast<void>(&has_name<given, embedded>);
        launch_closure(queue, order, embedded, where, &closure, sizeof closure,
                       local_bytes ? *local_bytes : 0, known_variable::all());
#endif
    }
};

template <typename Name, typename Kernel>
lambda_command<Name, single_closure<Kernel>> to_command(const size_t *local_bytes,
                                                        const Kernel &kernel)
{
    static_assert(std::is_invocable_v<const Kernel &>,
                  "the kernel of a single_task is not mutable, and takes no arguments");
    return {{kernel}, {{1, 0, {1}, {1}, 0}, {}}, local_bytes};
}

template <typename Name, int D, typename Kernel>
lambda_command<Name, range_closure<Kernel, D>>
to_command(const size_t *local_bytes, const range<D> &extent, const Kernel &kernel)
{
    static_assert(std::disjunction_v<std::is_invocable<const Kernel &, item<D, true>>,
                                     std::is_invocable<const Kernel &, item<D, false>>,
                                     std::is_invocable<const Kernel &, item<D, true> &>>,
                  "a kernel over a range is not mutable, and takes an item or id with the range's "
                  "dimensions, auto, or in one dimension an integer");
    falx_range guarded = to_falx(extent);
    guarded.flags = FALX_RANGE_GUARDED;
    return {{kernel, extent}, {guarded, {}}, local_bytes};
}

template <typename Name, int D, typename Kernel>
lambda_command<Name, group_closure<Kernel, D>>
to_command(const size_t *local_bytes, const nd_range<D> &extent, const Kernel &kernel)
{
    static_assert(takes<Kernel, nd_item<D>>, "a kernel over an nd_range is not mutable, and takes "
                                             "an nd_item with the range's dimensions");
    launch_geometry where = {to_falx(extent.get_global_range(), extent.get_local_range()), {}};
    for (int d = 0; d < D; d++)
        where.offset[D - 1 - d] = extent.get_offset()[d];
    return {{kernel}, where, local_bytes};
}

#else

template <typename Name, typename... RangeAndKernel>
loop_command to_command(const size_t *, const RangeAndKernel &...given)
{
    return loop_command(given...);
}

#endif

} // namespace sycl::detail
