/* sycl_ext_oneapi_enqueue_functions: commands that make no event. */
#ifndef FALX_SYCL_ENQUEUE_FUNCTIONS_HPP
#define FALX_SYCL_ENQUEUE_FUNCTIONS_HPP

#include "queue.hpp"

namespace sycl
{
namespace detail
{

/* The first parameter of these functions, which is a queue or a handler. */
class command_target
{
public:
    command_target(const queue &target) : queue_(&access::state(target)) {}
    command_target(handler &group) : group_(&group) {}

    template <typename Command>
    void add(Command command) const
    {
        if (group_)
            group_->record(std::move(command));
        else
            queue_->submit(command, {});
    }

    void add_partial_barrier(const std::vector<event> &before) const
    {
        if (group_)
            group_->ext_oneapi_barrier(before);
        else
            queue_->submit(partial_barrier_command(), before);
    }

    template <typename Range, typename Kernel, typename... Args>
    void launch(const Range &extent, const Kernel &launched, const Args &...args) const
    {
        if constexpr (!std::is_same_v<Kernel, kernel>) {
            static_assert(sizeof...(Args) == 0, "falx has no reductions");
            add(loop_command(extent, launched));
        } else if (group_) {
            group_->set_args(args...);
            group_->launch(extent, launched);
        } else {
            const falx_arg arguments[] = {to_argument(args)..., falx_arg{}};
            queue_->submit(launch_command{launched, to_falx(extent), arguments, sizeof...(Args)},
                           {});
        }
    }

    template <typename CommandGroup>
    static void submit(const queue &target, CommandGroup &fill_in)
    {
        handler group;
        fill_in(group);
        access::state(target).submit(group.as_command(), group.after_.list());
    }

private:
    queue_state *queue_ = nullptr;
    handler *group_ = nullptr;
};

} // namespace detail

namespace ext::oneapi::experimental
{

template <typename CommandGroup>
void submit(const queue &target, CommandGroup &&fill_in)
{
    detail::command_target::submit(target, fill_in);
}

template <typename CommandGroup>
event submit_with_event(const queue &target, CommandGroup &&fill_in)
{
    return target.submit(std::forward<CommandGroup>(fill_in));
}

template <typename Name = void, typename Kernel, typename... Args>
void single_task(detail::command_target target, const Kernel &launched, const Args &...args)
{
    if constexpr (std::is_same_v<Kernel, kernel>)
        target.launch(range<1>(1), launched, args...);
    else
        target.add(detail::loop_command(launched, args...));
}

#define FALX_SYCL_PARALLEL_FOR(Range)                                                              \
    template <typename Name = void, typename Kernel, typename... Args>                             \
    void parallel_for(detail::command_target target, Range extent, const Kernel &launched,         \
                      const Args &...args)                                                         \
    {                                                                                              \
        target.launch(extent, launched, args...);                                                  \
    }
FALX_SYCL_FOR_EACH_RANGE(FALX_SYCL_PARALLEL_FOR)
#undef FALX_SYCL_PARALLEL_FOR

template <typename Name = void, int Dimensions, typename Kernel, typename... Args>
void nd_launch(detail::command_target target, nd_range<Dimensions> extent, const Kernel &launched,
               const Args &...args)
{
    target.launch(extent, launched, args...);
}

template <typename Function>
void host_task(detail::command_target target, Function &&function)
{
    target.add(detail::host_task_command(std::in_place, std::forward<Function>(function)));
}

inline void memcpy(detail::command_target target, void *to, const void *from, size_t bytes)
{
    target.add(detail::copy_command{to, from, bytes});
}

template <typename T>
void copy(detail::command_target target, const T *from, T *to, size_t count)
{
    target.add(detail::copy_command{to, from, detail::bytes_of<T>(count)});
}

inline void memset(detail::command_target target, void *to, int value, size_t bytes)
{
    target.add(detail::memset_command(to, value, bytes));
}

template <typename T>
void fill(detail::command_target target, T *to, const T &pattern, size_t count)
{
    target.add(detail::fill_command<T>(to, pattern, count));
}

inline void prefetch(detail::command_target target, const void *, size_t)
{
    target.add(detail::empty_command());
}

inline void mem_advise(detail::command_target target, const void *, size_t, int)
{
    target.add(detail::empty_command());
}

inline void barrier(detail::command_target target)
{
    target.add(detail::barrier_command());
}

inline void partial_barrier(detail::command_target target, const std::vector<event> &before)
{
    target.add_partial_barrier(before);
}

} // namespace ext::oneapi::experimental
} // namespace sycl

#endif
