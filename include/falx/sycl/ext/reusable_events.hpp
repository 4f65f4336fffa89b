/* sycl_ext_oneapi_reusable_events. Queues are passed by reference, which saves counting them. */
#pragma once

#include "../runtime/queue.hpp"
#include "properties.hpp"

namespace sycl::ext::oneapi::experimental
{

struct enable_profiling {
    constexpr enable_profiling(bool enable = true) : value(enable) {}

    bool value;
};
using enable_profiling_key = enable_profiling;

template <typename Properties = empty_properties_t,
          detail::when<detail::has_at_most<Properties, enable_profiling>> = 0>
event make_event(const context &where, Properties given = {})
{
    const bool profiling = detail::property_or(given, enable_profiling(false)).value;
    return detail::internals::make<event>(detail::internals::handle(where), profiling);
}

template <typename Properties = empty_properties_t,
          detail::when<detail::has_at_most<Properties, enable_profiling>> = 0>
event make_event(Properties given = {})
{
    return make_event(platform().khr_get_default_context(), given);
}

inline void enqueue_wait_event(const queue &target, const event &before)
{
    if (falx_event *made = detail::internals::state(before).handle_if_made())
        detail::check(falx_enqueue_wait_event(detail::internals::handle(target), made));
}

inline void enqueue_wait_events(const queue &target, const std::vector<event> &before)
{
    detail::internals::state(target).submit(detail::partial_barrier_command(), before);
}

inline void enqueue_signal_event(const queue &target, event &signalled)
{
    detail::internals::state(target).signal(detail::internals::state(signalled));
}

} // namespace sycl::ext::oneapi::experimental
