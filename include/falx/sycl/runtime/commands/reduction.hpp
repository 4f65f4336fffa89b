/* Kernels with reductions as commands. */
#pragma once

#include "../../kernel/reduction/combine.hpp"
#include "lambda.hpp"

namespace sycl::detail
{

template <typename... Variables>
struct variable_list {
    static constexpr size_t part_bytes = 0;

    /* Calls `run` with each variable's reduction_in_progress. */
    template <typename Run, typename... Begun>
    void begin(const Run &run, const Begun &...begun) const
    {
        run(begun...);
    }
    void place(void *, size_t) {}
};

template <typename First, typename... Rest>
struct variable_list<First, Rest...> {
    /* Room for one group's parts. */
    static constexpr size_t own_bytes = sizeof(typename First::part_type) * First::extent;
    static constexpr size_t part_bytes = own_bytes + variable_list<Rest...>::part_bytes;

    First first;
    variable_list<Rest...> rest;

    explicit variable_list(const First &one, const Rest &...others) : first(one), rest{others...} {}

    template <typename Run, typename... Begun>
    void begin(const Run &run, const Begun &...begun) const
    {
        auto own = internals::make<typename First::reducer_type>(first.rule);
        rest.begin(run, begun..., reduction_in_progress<First>{first, own});
    }

    /* `slots` is a multiple of every alignment. */
    void place(void *memory, size_t slots)
    {
        first.parts = static_cast<typename First::part_type *>(memory);
        rest.place(static_cast<char *>(memory) + slots * own_bytes, slots);
    }
};

/* Each work-item takes several of the range's items: so many of each row, and so many rows. */
template <typename Kernel, int D, typename Variables>
struct folding_closure {
    static constexpr size_t dimensions = D == 1 ? 1 : 2;
    Kernel kernel;
    Variables variables;
    range<D> extent;
    unsigned *tickets = nullptr;
    size_t steps[2] = {};

    void operator()() const
    {
        variables.begin([this](const auto &...all) {
            if constexpr (D == 1)
                run_row(id<1>(), all.reducer...);
            else
                run_rows(all.reducer...);
            combine_reductions(internals::make<group<dimensions>>(), tickets, all...);
        });
    }

    template <typename... Reducers>
    void run_rows(Reducers &...reducers) const
    {
        const size_t step = builtin::local_size(1),
                     rows = D == 2 ? extent[0] : extent[0] * extent[1];
        const size_t first = builtin::group_id(1) * steps[1] * step;
        const size_t end = extreme<false>(first + steps[1] * step, rows);
        for (size_t base = first; base < end; base += step) {
            const size_t row = base + builtin::local_id(1);
            id<D> at;
            at[0] = D == 2 ? row : row / extent[1];
            at[1] = D == 2 ? 0 : row % extent[1];
            if (row < end)
                run_row(at, reducers...);
        }
    }

    /* The loops are the same for the whole group, so its loads can be vectors. A short kernel's
     * inner loop is unrolled, and a GPU then has all of those loads under way at once. */
    template <typename... Reducers>
    void run_row(id<D> at, Reducers &...reducers) const
    {
        const size_t step = builtin::local_size(0);
        size_t base = builtin::group_id(0) * steps[0] * step;
        const size_t end = extreme<false>(base + steps[0] * step, extent[D - 1]);
        const auto run = [&] {
            at[D - 1] = base + builtin::local_id(0);
            constexpr bool has_offset = takes<Kernel, item<D, true>, Reducers &...>;
            call_kernel(kernel, internals::make<item<D, has_offset>>(at, extent), reducers...);
        };
        while (base + FALX_FOLD_BATCH * step <= end)
            for (int i = 0; i < FALX_FOLD_BATCH; i++, base += step)
                run();
        for (; base < end; base += step)
            if (base + builtin::local_id(0) < end)
                run();
    }

    launch_geometry fit(falx_kernel *launched)
    {
        const size_t items = count_items(extent), width = items > 0 ? extent[D - 1] : 0;
        launch_geometry where = {{dimensions, 0, {width, items > 0 ? items / width : 0}, {}, 0},
                                 {}};
        check(falx_kernel_fold_range(launched, &where.extent, Variables::part_bytes, steps));
        return where;
    }
};

template <typename Kernel, int D, typename Variables>
struct reducing_group_closure {
    static constexpr size_t dimensions = D;
    Kernel kernel;
    Variables variables;
    nd_range<D> extent;
    unsigned *tickets = nullptr;
    bool has_items = true;

    void operator()() const
    {
        variables.begin([this](const auto &...all) {
            if (has_items)
                call_kernel(kernel, internals::make<nd_item<D>>(), all.reducer...);
            combine_reductions(internals::make<group<D>>(), tickets, all...);
        });
    }

    /* Without work-items one group still writes the results. */
    launch_geometry fit(falx_kernel *launched)
    {
        launch_geometry where = geometry_of(extent);
        check(falx_kernel_resolve_range(launched, &where.extent));
        has_items = extent.get_global_range().size() > 0;
        for (int d = 0; !has_items && d < D; d++)
            where.extent.global[d] = where.extent.local[d] =
                extreme<true>(where.extent.local[d], size_t{1});
        return where;
    }
};

#ifdef FALX_SYCL_HAS_DEVICE_PASS

static_assert((cluster_limit + 1) * sizeof(unsigned) <= FALX_SCRATCH_ZEROS);

/* A graph takes no buffers, and so gets memory of its own. */
FALX_SYCL_SELDOM inline char *allocate_for_graph(queue_state &queue, const owned_graph &graph,
                                                 size_t bytes)
{
    struct memory {
        ~memory() { falx_free(internals::handle(where), start); }
        context where;
        void *start;
    };
    memory &kept = hand_over(graph, owned<memory>(new memory{queue.get_context(), nullptr}));
    check(falx_malloc(internals::handle(kept.where), internals::handle(queue.get_device()),
                      FALX_MEMORY_DEVICE, bytes, &kept.start));
    const owned_queue own = create_queue(kept.where, queue.get_device(), {});
    check(falx_enqueue_fill(own.get(), kept.start, "", 1, FALX_SCRATCH_ZEROS, nullptr));
    check(falx_queue_wait(own.get()));
    return static_cast<char *>(kept.start);
}

template <typename Name, typename Closure>
struct reduction_command {
    Closure closure;
    const command_group *group;

    void operator()(queue_state &queue, const falx_order &order)
    {
        falx_kernel *const kernel = kernel_of<Name>(group, queue, closure);
        const launch_geometry where = closure.fit(kernel);
        size_t groups = 1;
        for (size_t d = 0; d < Closure::dimensions; d++)
            groups *= where.extent.global[d] / where.extent.local[d];
        constexpr size_t alignment = 128;
        const size_t slots = (groups + groups / cluster_limit + alignment) / alignment * alignment;
        const size_t bytes = FALX_SCRATCH_ZEROS + slots * closure.variables.part_bytes;
        const auto launch = [&](void *memory, const falx_order &whole) {
            closure.tickets = static_cast<unsigned *>(memory);
            closure.variables.place(static_cast<char *>(memory) + FALX_SCRATCH_ZEROS, slots);
            launch_in(group, queue, whole, kernel, where, closure);
        };
        if (const owned_graph graph = queue.recorder(&order); graph.get())
            return launch(allocate_for_graph(queue, graph, bytes), order);

        constexpr uint32_t mode = FALX_ACCESS_READ | FALX_ACCESS_WRITE;
        falx_buffer *scratch = nullptr;
        void *memory = nullptr;
        check(falx_queue_get_scratch(queue.handle(), bytes, &scratch));
        const owned_buffer kept(scratch);
        check(falx_buffer_address(scratch, queue.handle(), mode, &memory));
        with_access(order, {scratch, 0, FALX_SCRATCH_ZEROS, mode},
                    [&](const falx_order &whole) { launch(memory, whole); });
    }
};

template <typename Name, int D, typename Kernel, typename... Variables>
auto to_reduction_command(command_group *group, const range<D> &extent, const Kernel &kernel,
                          const Variables &...variables)
{
    using list = variable_list<Variables...>;
    using run = runnable<Kernel, item<D>, typename Variables::reducer_type &...>;
    return reduction_command<name_of<Name, run, Kernel>, folding_closure<run, D, list>>{
        {make_runnable<run>(group, capture_scope::kernel_without_groups, kernel),
         list(variables...), extent},
        group};
}

template <typename Name, int D, typename Kernel, typename... Variables>
auto to_reduction_command(command_group *group, const nd_range<D> &extent, const Kernel &kernel,
                          const Variables &...variables)
{
    using list = variable_list<Variables...>;
    using run = runnable<Kernel, nd_item<D>, typename Variables::reducer_type &...>;
    return reduction_command<name_of<Name, run, Kernel>, reducing_group_closure<run, D, list>>{
        {make_runnable<run>(group, capture_scope::kernel_with_groups, kernel), list(variables...),
         extent},
        group};
}

#else

template <typename Name, typename Range, typename... KernelAndVariables>
empty_command to_reduction_command(command_group *, const Range &, const KernelAndVariables &...)
{
    static_assert(never<Range>, "a reduction needs device code; compile this file with falx-c++");
    return {};
}

#endif

/* As handler::parallel_for has them, with the kernel after the variables. */
template <typename Name, typename Range, typename First, typename... Rest>
auto to_command_with_last(command_group *group, const Range &extent, const First &first,
                          const Rest &...rest)
{
    if constexpr (is_reduction<First>)
        return to_command_with_last<Name>(group, extent, rest..., first);
    else
        return to_reduction_command<Name>(group, extent, first, rest...);
}

} // namespace sycl::detail
