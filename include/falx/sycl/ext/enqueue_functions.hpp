/* sycl_ext_oneapi_enqueue_functions: commands that make no event. */
#pragma once

#include "../runtime/command_target.hpp"
#include "event_mode.hpp"

namespace sycl::ext::oneapi::experimental
{

/* A range with the properties of its launch, of which falx has none. */
template <typename Range, typename Properties = empty_properties_t>
class launch_config
{
    static_assert(std::is_same_v<Properties, empty_properties_t>,
                  "falx has no properties of a launch");

public:
    launch_config(Range extent, Properties = {}) : extent_(extent) {}

private:
    friend detail::internals;
    const Range &handle() const { return extent_; }

    Range extent_;
};

template <typename Properties = empty_properties_t, typename CommandGroup,
          detail::when<detail::has_at_most<Properties, event_mode>> = 0>
void submit(const queue &target, Properties, CommandGroup &&fill_in)
{
    detail::command_target::submit(target, fill_in);
}

template <typename Properties = empty_properties_t, typename CommandGroup,
          detail::when<detail::has_at_most<Properties, event_mode>> = 0>
event submit_with_event(const queue &target, Properties given, CommandGroup &&fill_in)
{
    return detail::internals::submit(
        target, fill_in, detail::asks_for_low_power(given) ? uint32_t{FALX_EVENT_LOW_POWER} : 0);
}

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
        target.launch<Name>(range<1>(1), launched, args...);
    else
        target.add_lambda<Name>(launched, args...);
}

#define FALX_SYCL_PARALLEL_FOR(Range)                                                              \
    template <typename Name = void, typename Kernel, typename... Args>                             \
    void parallel_for(detail::command_target target, Range extent, const Kernel &launched,         \
                      const Args &...args)                                                         \
    {                                                                                              \
        target.launch<Name>(extent, launched, args...);                                            \
    }
FALX_SYCL_FOR_EACH_RANGE(FALX_SYCL_PARALLEL_FOR)
#undef FALX_SYCL_PARALLEL_FOR

template <typename Name = void, int Dimensions, typename Kernel, typename... Args>
void nd_launch(detail::command_target target, nd_range<Dimensions> extent, const Kernel &launched,
               const Args &...args)
{
    target.launch<Name>(extent, launched, args...);
}

template <typename Name = void, int Dimensions, typename Properties, typename Kernel,
          typename... Args>
void parallel_for(detail::command_target target,
                  launch_config<range<Dimensions>, Properties> config, const Kernel &launched,
                  const Args &...args)
{
    target.launch<Name>(detail::internals::handle(config), launched, args...);
}

template <typename Name = void, int Dimensions, typename Properties, typename Kernel,
          typename... Args>
void nd_launch(detail::command_target target,
               launch_config<nd_range<Dimensions>, Properties> config, const Kernel &launched,
               const Args &...args)
{
    target.launch<Name>(detail::internals::handle(config), launched, args...);
}

template <typename Function>
void host_task(detail::command_target target, Function &&function)
{
    target.add_host_task(std::forward<Function>(function));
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

inline void prefetch(detail::command_target target, const void *memory, size_t bytes)
{
    target.add(detail::prefetch_command{memory, bytes});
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

} // namespace sycl::ext::oneapi::experimental
