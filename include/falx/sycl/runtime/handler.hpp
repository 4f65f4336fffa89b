/* The handler collects a command group. Nothing is enqueued until the group has returned, so its
 * calls may come in any order, and one that throws leaves the queue as it was. */
#pragma once

#include "commands/boxes.hpp"
#include "commands/rectangles.hpp"
#include "commands/reduction.hpp"
#include "interop_handle.hpp"
#include "program/kernel_bundle.hpp"

/* SYCL's ranges are overloads, not a template, so that a number or a braced list converts. */
#define FALX_SYCL_FOR_EACH_RANGE(X) X(range<1>) X(range<2>) X(range<3>)

namespace sycl
{

class queue;

namespace ext::oneapi::experimental
{
enum class graph_state {
    modifiable,
    executable
};
enum class queue_state {
    executing,
    recording
};
template <graph_state State = graph_state::modifiable>
class command_graph;
} // namespace ext::oneapi::experimental

namespace detail
{
class command_target;
struct graph_command;
using executable_graph =
    ext::oneapi::experimental::command_graph<ext::oneapi::experimental::graph_state::executable>;
} // namespace detail

class handler
{
public:
    handler(const handler &) = delete;
    handler &operator=(const handler &) = delete;
    [[gnu::noinline]] ~handler() = default;

    void depends_on(const event &before) { after_.add(before); }
    void depends_on(const std::vector<event> &before)
    {
        for (const event &each : before)
            after_.add(each);
    }

    template <typename T, int D, access_mode Mode, target Target, access::placeholder IsPlaceholder>
    void require(const accessor<T, D, Mode, Target, IsPlaceholder> &wanted)
    {
        const detail::requirement facts = detail::accessor_parts::describe(
            wanted, Target == target::host_task ? FALX_ACCESS_ON_HOST : 0);
        if (facts.buffer)
            group_.require(facts, queue_);
    }

    template <bundle_state State, detail::when<State == bundle_state::executable> = 0>
    void use_kernel_bundle(const kernel_bundle<State> &bundle)
    {
        if (bundle.get_context() != queue_.get_context())
            detail::fail(errc::invalid, "the bundle is of another context than the queue");
        if (group_.constants.table() && !group_.bundle)
            refuse_constants();
        group_.bundle = detail::internals::shared_state(bundle);
        group_.constants.add(group_.bundle->constants);
    }

    template <auto &Id>
    void set_specialization_constant(detail::constant_type<Id> value)
    {
        if (group_.bundle)
            refuse_constants();
        group_.constants.set(detail::key_of_constant<Id>(), __builtin_addressof(value),
                             sizeof value);
    }

    template <auto &Id>
    detail::constant_type<Id> get_specialization_constant() const
    {
        if (group_.bundle)
            refuse_constants();
        return detail::read_constant<Id>(group_.constants.table());
    }

    template <typename T>
    void set_arg(int index, const T &value)
    {
        arguments_.set(index, detail::to_argument(detail::captured(
                                  &group_, detail::capture_scope::kernel_with_groups, value)));
    }

    template <typename... Ts>
    void set_args(const Ts &...values)
    {
        [[maybe_unused]] int index = 0;
        (set_arg(index++, values), ...);
    }

    template <typename Name = void, typename Kernel>
    void single_task(const Kernel &launched)
    {
        if constexpr (std::is_same_v<Kernel, kernel>)
            launch<Name>(range<1>(1), launched);
        else
            set_command(detail::to_command<Name>(&group_, launched));
    }

#define FALX_SYCL_PARALLEL_FOR(Range)                                                              \
    template <typename Name = void, typename Kernel>                                               \
    void parallel_for(Range extent, const Kernel &launched)                                        \
    {                                                                                              \
        launch<Name>(extent, launched);                                                            \
    }                                                                                              \
    template <typename Name = void, typename First, typename... Rest,                              \
              detail::if_reduction<First> = 0>                                                     \
    void parallel_for(Range extent, const First &first, const Rest &...rest)                       \
    {                                                                                              \
        set_command(detail::to_command_with_last<Name>(&group_, extent, first, rest...));          \
    }
    FALX_SYCL_FOR_EACH_RANGE(FALX_SYCL_PARALLEL_FOR)
#undef FALX_SYCL_PARALLEL_FOR

    template <typename Name = void, int Dimensions, typename Kernel>
    void parallel_for(nd_range<Dimensions> extent, const Kernel &launched)
    {
        launch<Name>(extent, launched);
    }

    template <typename Name = void, int Dimensions, typename First, typename... Rest,
              detail::if_reduction<First> = 0>
    void parallel_for(nd_range<Dimensions> extent, const First &first, const Rest &...rest)
    {
        set_command(detail::to_command_with_last<Name>(&group_, extent, first, rest...));
    }

    template <typename Name = void, int Dimensions, typename Kernel>
    void parallel_for_work_group(range<Dimensions> groups, const Kernel &launched)
    {
        set_command(detail::to_hierarchical_command<Name, false>(&group_, groups, {}, launched));
    }

    template <typename Name = void, int Dimensions, typename Kernel>
    void parallel_for_work_group(range<Dimensions> groups, detail::given<range<Dimensions>> size,
                                 const Kernel &launched)
    {
        set_command(detail::to_hierarchical_command<Name, true>(&group_, groups, size, launched));
    }

    template <typename Name = void, int Dimensions, typename Kernel>
    void parallel_for(range<Dimensions> extent, id<Dimensions> offset, const Kernel &launched)
    {
        if constexpr (std::is_same_v<Kernel, kernel>)
            launch<Name>(nd_range<Dimensions>(extent, {}, offset), launched);
        else
            launch<Name>(extent, detail::with_offset<Kernel, Dimensions>{launched, offset});
    }

    template <typename Function>
    void host_task(Function &&function)
    {
        using plain = std::decay_t<Function>;
        using kind = detail::capture_scope;
        if constexpr (std::disjunction_v<std::is_invocable<plain &>,
                                         std::negation<std::is_invocable<plain &, interop_handle>>>)
            set_command(detail::host_task_command(
                std::in_place,
                detail::captured(&group_, kind::host_task, std::forward<Function>(function))));
        else
            set_command(detail::host_task_command(
                std::in_place,
                detail::interop_task<plain>{
                    detail::captured(&group_, kind::interop_task, std::forward<Function>(function)),
                    queue_.get_context(), queue_.get_device()}));
    }

    /* `Pointer` is plain, or a std::shared_ptr. */
    template <typename T, int D, access_mode Mode, typename Pointer,
              detail::when<detail::is_host_pointer<Pointer>> = 0>
    void copy(const detail::elements<T, D, Mode> &from, Pointer to)
    {
        const detail::byte_box source = detail::box_of(group_.required, from, false);
        copy_with(to, {detail::row_at(detail::address_in(to), source.bytes()), source});
    }

    template <typename Pointer, typename T, int D, access_mode Mode,
              detail::when<detail::is_host_pointer<Pointer>> = 0>
    void copy(Pointer from, const detail::elements<T, D, Mode> &to)
    {
        static_assert(Mode != access_mode::read, "the target of a copy must be writable");
        const detail::byte_box target = detail::box_of(group_.required, to, true);
        copy_with(from, {target, detail::row_at(detail::address_in(from), target.bytes())});
    }

    template <typename T, int D, access_mode Mode, typename U, int E, access_mode ToMode>
    void copy(const detail::elements<T, D, Mode> &from, const detail::elements<U, E, ToMode> &to)
    {
        static_assert(ToMode != access_mode::read, "the target of a copy must be writable");
        if (to.byte_size() < from.byte_size())
            detail::fail(errc::invalid, "the copy has %zu bytes, but its target only %zu",
                         from.byte_size(), to.byte_size());
        set_command(detail::box_copy_command{
            detail::box_of(group_.required, to, to.byte_size() == from.byte_size()),
            detail::box_of(group_.required, from, false)});
    }

    template <typename T, int D, access_mode Mode>
    void fill(const detail::elements<T, D, Mode> &to, const detail::given<T> &pattern)
    {
        static_assert(Mode != access_mode::read, "the target of a fill must be writable");
        set_command(
            detail::box_fill_command<T>{detail::box_of(group_.required, to, true), pattern});
    }

    template <typename T, int D, access_mode Mode>
    void update_host(const detail::elements<T, D, Mode> &part)
    {
        const detail::accessor_origin &origin = detail::accessor_parts::origin(part);
        if (origin.buffer)
            group_.required.use_range(origin.serial, false, detail::capture_scope::host_task);
        set_command(detail::empty_command());
    }

    void memcpy(void *to, const void *from, size_t bytes)
    {
        set_command(detail::copy_command{to, from, bytes});
    }

    template <typename T>
    void copy(const T *from, T *to, size_t count)
    {
        memcpy(to, from, detail::bytes_of<T>(count));
    }

    void memset(void *to, int value, size_t bytes)
    {
        set_command(detail::memset_command(to, value, bytes));
    }

    template <typename T>
    void fill(void *to, const T &pattern, size_t count)
    {
        set_command(detail::fill_command<T>(to, pattern, count));
    }

    template <typename T, typename P>
    void memcpy(detail::global_of<T, P> &to, const void *from, size_t bytes = sizeof(T),
                size_t offset = 0)
    {
        set_command(detail::variable_copy_command{detail::internals::handle(to), false, from, bytes,
                                                  offset});
    }

    template <typename T, typename P>
    void memcpy(void *to, const detail::global_of<T, P> &from, size_t bytes = sizeof(T),
                size_t offset = 0)
    {
        set_command(detail::variable_copy_command{detail::internals::handle(from), true, to, bytes,
                                                  offset});
    }

    template <typename T, typename P, typename E = detail::element_of_array<T>>
    void copy(const detail::element_of_array<T> *from, detail::global_of<T, P> &to,
              size_t count = detail::elements_in<T>, size_t first = 0)
    {
        memcpy(to, from, detail::bytes_of<E>(count), detail::bytes_of<E>(first));
    }

    template <typename T, typename P, typename E = detail::element_of_array<T>>
    void copy(const detail::global_of<T, P> &from, detail::element_of_array<T> *to,
              size_t count = detail::elements_in<T>, size_t first = 0)
    {
        memcpy(to, from, detail::bytes_of<E>(count), detail::bytes_of<E>(first));
    }

    void prefetch(const void *memory, size_t bytes)
    {
        set_command(detail::prefetch_command{memory, bytes});
    }

    /* SYCL lets an implementation ignore it. It keeps its turn in the order. */
    void mem_advise(const void *, size_t, int) { set_command(detail::empty_command()); }

    template <typename T = unsigned char>
    void ext_oneapi_memcpy2d(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                             size_t width, size_t height)
    {
        set_command(detail::copy2d_command(to, to_pitch, from, from_pitch, width, height));
    }

    template <typename T>
    void ext_oneapi_copy2d(const T *from, size_t from_pitch, T *to, size_t to_pitch, size_t width,
                           size_t height)
    {
        set_command(detail::copy2d_command(to, detail::bytes_of<T>(to_pitch), from,
                                           detail::bytes_of<T>(from_pitch),
                                           detail::bytes_of<T>(width), height));
    }

    template <typename T = unsigned char>
    void ext_oneapi_memset2d(void *to, size_t pitch, int value, size_t width, size_t height)
    {
        set_command(detail::fill2d_command<T>(to, pitch, static_cast<T>(value), width, height));
    }

    template <typename T>
    void ext_oneapi_fill2d(void *to, size_t pitch, const T &pattern, size_t width, size_t height)
    {
        set_command(detail::fill2d_command<T>(to, pitch, pattern, width, height));
    }

    template <typename Command = detail::graph_command>
    void ext_oneapi_graph(const detail::executable_graph &replayed)
    {
        set_command(Command{replayed});
    }

    void ext_oneapi_barrier() { set_command(detail::barrier_command()); }
    void ext_oneapi_barrier(const std::vector<event> &before)
    {
        set_command(detail::partial_barrier_command());
        depends_on(before);
    }

private:
    friend queue;
    friend detail::internals;
    friend detail::command_target;

    [[gnu::noinline]] explicit handler(detail::queue_state &target) noexcept : queue_(target) {}

    /* Arrays start where the widest vector may, and the library refuses a total that saturates. */
    template <typename T>
    size_t reserve_local(size_t count)
    {
        constexpr size_t alignment = alignof(T) > 16 ? alignof(T) : 16, most = PTRDIFF_MAX;
        const size_t offset = (group_.local_bytes + alignment - 1) / alignment * alignment;
        const bool fits = offset <= most && count <= (most - offset) / sizeof(T);
        group_.local_bytes = fits ? offset + count * sizeof(T) : most;
        return offset;
    }

    template <typename Command>
    void set_command(Command command)
    {
        group_.command.set(command);
    }

    template <typename Pointer>
    void copy_with([[maybe_unused]] const Pointer &host, const detail::box_copy_command &command)
    {
        if constexpr (std::is_pointer_v<Pointer>)
            set_command(command);
        else
            set_command(detail::keeping_copy_command<Pointer>{command, host});
    }

    [[noreturn]] static void refuse_constants()
    {
        detail::fail(errc::invalid, "a command group has specialization constants or a bundle, but "
                                    "not both; set them in the bundle before it is built");
    }

    template <typename Name, typename Range, typename Kernel>
    void launch(const Range &extent, const Kernel &launched)
    {
        if constexpr (std::is_same_v<Kernel, kernel>)
            set_launch(detail::to_falx(extent), launched);
        else
            set_command(detail::to_command<Name>(&group_, extent, launched));
    }

    void set_launch(const falx_range &extent, const kernel &launched)
    {
        set_command([this, extent, launched](detail::queue_state &target, const falx_order &order) {
            arguments_.launch(launched, extent)(target, order);
        });
    }

    detail::queue_state &queue_;
    detail::kept_dependencies after_;
    detail::argument_list arguments_;
    detail::command_group group_;
};

} // namespace sycl
