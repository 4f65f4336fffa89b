/* The handler collects a command group. Nothing is enqueued until the group has returned, so its
 * calls may come in any order, and one that throws leaves the queue as it was. */
#pragma once

#include "commands/any_command.hpp"
#include "commands/lambda.hpp"
#include "commands/rectangles.hpp"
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

    /* A lambda has the same code in every bundle. */
    void use_kernel_bundle(const kernel_bundle<bundle_state::executable> &) {}

    template <typename T>
    void set_arg(int index, const T &value)
    {
        arguments_.set(index, detail::to_argument(value));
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
            set_command(detail::to_command<Name>(&local_bytes_, launched));
    }

#define FALX_SYCL_PARALLEL_FOR(Range)                                                              \
    template <typename Name = void, typename Kernel>                                               \
    void parallel_for(Range extent, const Kernel &launched)                                        \
    {                                                                                              \
        launch<Name>(extent, launched);                                                            \
    }
    FALX_SYCL_FOR_EACH_RANGE(FALX_SYCL_PARALLEL_FOR)
#undef FALX_SYCL_PARALLEL_FOR

    template <typename Name = void, int Dimensions, typename Kernel>
    void parallel_for(nd_range<Dimensions> extent, const Kernel &launched)
    {
        launch<Name>(extent, launched);
    }

    template <typename Name = void, int Dimensions, typename Kernel>
    void parallel_for(range<Dimensions> extent, id<Dimensions> offset, const Kernel &launched)
    {
        launch<Name>(extent, detail::with_offset<Kernel, Dimensions>{launched, offset});
    }

    template <typename Function>
    void host_task(Function &&function)
    {
        set_command(detail::host_task_command(std::in_place, std::forward<Function>(function)));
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
        const size_t offset = (local_bytes_ + alignment - 1) / alignment * alignment;
        const bool fits = offset <= most && count <= (most - offset) / sizeof(T);
        local_bytes_ = fits ? offset + count * sizeof(T) : most;
        return offset;
    }

    template <typename Command>
    void set_command(Command command)
    {
        command_.set(command);
    }

    template <typename Name, typename Range, typename Kernel>
    void launch(const Range &extent, const Kernel &launched)
    {
        if constexpr (std::is_same_v<Kernel, kernel>)
            set_launch(detail::to_falx(extent), launched);
        else
            set_command(detail::to_command<Name>(&local_bytes_, extent, launched));
    }

    void set_launch(const falx_range &extent, const kernel &launched)
    {
        set_command([this, extent, launched](detail::queue_state &target, const falx_order &order) {
            arguments_.launch(launched, extent)(target, order);
        });
    }

    detail::queue_state &queue_;
    size_t local_bytes_ = 0;
    detail::kept_dependencies after_;
    detail::argument_list arguments_;
    detail::any_command command_;
};

} // namespace sycl
