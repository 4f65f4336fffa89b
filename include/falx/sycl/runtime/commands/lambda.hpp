/* Lambda kernels as commands: launches of the device code that falx-c++ has made, or with another
 * compiler loops on the host. */
#pragma once

#include "../../kernel/numbers/device_copyable.hpp"
#include "../program/device_image.hpp"
#include "../program/embedded.hpp"
#include "closure.hpp"
#include "command_group.hpp"
#include "launch.hpp"
#include "variable.hpp"

namespace sycl::detail
{

/* With the fastest dimension first. */
struct launch_geometry {
    falx_range extent;
    size_t offset[3];

    bool has_offset() const { return (offset[0] | offset[1] | offset[2]) != 0; }
};

template <int D>
launch_geometry geometry_of(const nd_range<D> &extent)
{
    launch_geometry where = {to_falx(extent.get_global_range(), extent.get_local_range()), {}};
    for (int d = 0; d < D; d++)
        where.offset[D - 1 - d] = extent.get_offset()[d];
    return where;
}

#ifdef FALX_SYCL_HAS_DEVICE_PASS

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
        if (lists_aspects(wanted) && !has_listed_aspects(falx_queue_device(queue.handle()), wanted))
            fail(errc::kernel_not_supported,
                 "%s lacks an aspect that kernel '%s' names in device_has",
                 facts_of(queue.get_device()).selector, facts.name);
        arguments.push(wanted.kind == FALX_PARAM_LOCAL ? usual[1]
                       : lists_aspects(wanted)         ? falx_arg_pointer(nullptr)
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

[[gnu::noinline]] inline falx_kernel *find_kernel(const command_group *group, queue_state &queue,
                                                  falx_embedded_kernel &embedded)
{
    if (group && group->bundle && !group->bundle->has(&embedded))
        fail(errc::kernel_not_supported,
             "the kernel is not in the bundle that was given to use_kernel_bundle");
    falx_kernel *kernel = nullptr;
    check(falx_embedded_get_kernel(internals::handle(queue.get_context()),
                                   internals::handle(queue.get_device()), &embedded, &kernel));
    return kernel;
}

[[gnu::noinline]] inline void launch_closure(queue_state &queue, const falx_order &order,
                                             falx_kernel *kernel, const launch_geometry &where,
                                             const void *closure, size_t size, size_t local_bytes,
                                             const known_variable *variables)
{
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

/* In the device pass, mentioning this is what compiles the kernel. */
template <typename Name, typename Closure>
falx_kernel *kernel_of([[maybe_unused]] const command_group *group,
                       [[maybe_unused]] queue_state &queue, [[maybe_unused]] const Closure &closure)
{
#ifdef __SYCL_DEVICE_ONLY__
    if constexpr (!member_check::is_copied_as_bytes<decltype(closure.kernel)>())
        __builtin_dump_struct(&closure.kernel, member_check());
    entry_point<Name, Closure>({});
    return nullptr;
#else
    constexpr auto &embedded = embedded_kernel<kernel_name<Name, Closure>>;
    using own = decltype(Closure::kernel);
    static_cast<void>(&has_name<std::conditional_t<std::is_void_v<Name>, own, Name>, embedded,
                                has_constants<own>>);
    return find_kernel(group, queue, embedded);
#endif
}

/* `group` is the handler's, or null. */
template <typename Closure>
void launch_in(const command_group *group, queue_state &queue, const falx_order &order,
               falx_kernel *kernel, const launch_geometry &where, Closure &closure)
{
    const auto launch = [&](const falx_order &whole) {
        launch_closure(queue, whole, kernel, where, &closure, sizeof closure,
                       group ? group->local_bytes : 0, known_variable::all());
    };
    if constexpr (has_constants<decltype(closure.kernel)>) {
        if (group && group->constants.table()) {
            const size_t bytes = group->constants.bytes();
            const buffer_state table(nullptr, bytes, 0, {}, {});
            std::memcpy(table.address(nullptr, FALX_ACCESS_WRITE), group->constants.table(), bytes);
            table.map(0, bytes, FALX_ACCESS_WRITE);
            closure.kernel.table =
                static_cast<const uint64_t *>(table.address(queue.handle(), FALX_ACCESS_READ));
            return with_access(order, {table.handle, 0, bytes, FALX_ACCESS_READ}, launch);
        }
    }
    launch(order);
}

template <typename Name, typename Closure>
struct lambda_command {
    Closure closure;
    launch_geometry where;
    const command_group *group;

    void operator()(queue_state &queue, const falx_order &order)
    {
        launch_in(group, queue, order, kernel_of<Name>(group, queue, closure), where, closure);
    }
};

template <typename Runnable, typename Kernel>
Runnable make_runnable(command_group *group, capture_scope::command_kind kind, const Kernel &kernel)
{
    if constexpr (has_constants<Runnable>)
        return {captured(group, kind, kernel)};
    else
        return captured(group, kind, kernel);
}

template <typename Name, typename Kernel, typename Run = runnable<Kernel>>
lambda_command<name_of<Name, Run, Kernel>, single_closure<Run>> to_command(command_group *group,
                                                                           const Kernel &kernel)
{
    static_assert(std::is_invocable_v<const Run &>,
                  "the kernel of a single_task is not mutable, and takes no arguments");
    return {{make_runnable<Run>(group, capture_scope::kernel_without_groups, kernel)},
            {{1, 0, {1}, {1}, 0}, {}},
            group};
}

template <typename Name, int D, typename Kernel, typename Run = runnable<Kernel, item<D>>>
lambda_command<name_of<Name, Run, Kernel>, range_closure<Run, D>>
to_command(command_group *group, const range<D> &extent, const Kernel &kernel)
{
    static_assert(std::disjunction_v<std::is_invocable<const Run &, item<D, true>>,
                                     std::is_invocable<const Run &, item<D, false>>,
                                     std::is_invocable<const Run &, item<D, true> &>>,
                  "a kernel over a range is not mutable, and takes an item or id with the range's "
                  "dimensions, auto, or in one dimension an integer");
    falx_range guarded = to_falx(extent);
    guarded.flags = FALX_RANGE_GUARDED;
    return {{make_runnable<Run>(group, capture_scope::kernel_without_groups, kernel), extent},
            {guarded, {}},
            group};
}

template <typename Name, int D, typename Kernel, typename Run = runnable<Kernel, nd_item<D>>>
lambda_command<name_of<Name, Run, Kernel>, group_closure<Run, D>>
to_command(command_group *group, const nd_range<D> &extent, const Kernel &kernel)
{
    static_assert(takes<Run, nd_item<D>>, "a kernel over an nd_range is not mutable, and takes "
                                          "an nd_item with the range's dimensions");
    return {{make_runnable<Run>(group, capture_scope::kernel_with_groups, kernel)},
            geometry_of(extent),
            group};
}

template <typename Name, bool HasSize, int D, typename Kernel,
          typename Run = runnable<Kernel, group<D>>>
lambda_command<name_of<Name, Run, Kernel>, hierarchical_closure<Run, D, HasSize>>
to_hierarchical_command(command_group *of, const range<D> &groups, const range<D> &size,
                        const Kernel &kernel)
{
    static_assert(takes<Run, group<D>>, "a hierarchical kernel is not mutable, and takes a group "
                                        "with the range's dimensions");
    falx_range counted = to_falx(groups, size);
    counted.flags = FALX_RANGE_OF_GROUPS;
    return {{make_runnable<Run>(of, capture_scope::kernel_with_groups, kernel)}, {counted, {}}, of};
}

#else

template <typename Name, typename Kernel>
loop_command to_command(command_group *group, const Kernel &kernel)
{
    return loop_command(captured(group, capture_scope::kernel_without_groups, kernel));
}

template <typename Name, typename Range, typename Kernel>
loop_command to_command(command_group *group, const Range &extent, const Kernel &kernel)
{
    return loop_command(extent, captured(group, capture_scope::kernel_without_groups, kernel));
}

template <typename Name, bool, int D, typename Kernel>
empty_command to_hierarchical_command(command_group *, const range<D> &, const range<D> &,
                                      const Kernel &)
{
    static_assert(never<Kernel>,
                  "a hierarchical kernel needs device code; compile this file with falx-c++");
    return {};
}

#endif

} // namespace sycl::detail
