/* sycl_ext_oneapi_reusable_events, and sycl_ext_oneapi_profiling_tag, which is a case of it. Queues
 * are passed by reference, which saves counting them. */
#pragma once

#include "../runtime/queue.hpp"
#include "event_mode.hpp"

namespace sycl::ext::oneapi::experimental
{

struct enable_profiling {
    constexpr enable_profiling(bool enable = true) : value(enable) {}

    bool value;
};
using enable_profiling_key = enable_profiling;

struct enable_ipc {
    constexpr enable_ipc(bool enable = true) : value(enable) {}

    bool value;
};
using enable_ipc_key = enable_ipc;

template <
    typename Properties = empty_properties_t,
    detail::when<detail::has_at_most<Properties, enable_profiling, enable_ipc, event_mode>> = 0>
event make_event(const context &where, Properties given = {})
{
    uint32_t flags = 0;
    if (detail::property_or(given, enable_profiling(false)).value)
        flags |= FALX_EVENT_PROFILING;
    if (detail::property_or(given, enable_ipc(false)).value)
        flags |= FALX_EVENT_IPC;
    if (detail::asks_for_low_power(given))
        flags |= FALX_EVENT_LOW_POWER;
    return detail::internals::make<event>(
        detail::create_event(detail::internals::handle(where), flags), flags);
}

template <
    typename Properties = empty_properties_t,
    detail::when<detail::has_at_most<Properties, enable_profiling, enable_ipc, event_mode>> = 0>
event make_event(Properties given = {})
{
    return make_event(platform().khr_get_default_context(), given);
}

/* The extension has no property for these three yet. */
inline void enqueue_wait_event(const queue &target, const event &before, empty_properties_t = {})
{
    detail::internals::state(target).wait_for(detail::internals::state(before));
}

inline void enqueue_wait_events(const queue &target, const std::vector<event> &before,
                                empty_properties_t = {})
{
    detail::internals::state(target).submit(detail::partial_barrier_command(), before);
}

inline void enqueue_signal_event(const queue &target, event &signalled, empty_properties_t = {})
{
    detail::internals::state(target).signal(detail::internals::state(signalled));
}

inline event submit_profiling_tag(const queue &target)
{
    const bool is_timed = target.has_property<property::queue::enable_profiling>();
    if (!is_timed && !target.get_device().has(aspect::ext_oneapi_queue_profiling_tag))
        detail::fail(errc::invalid, "the device lacks aspect::ext_oneapi_queue_profiling_tag; make "
                                    "the queue with property::queue::enable_profiling");
    event tag = make_event(target.get_context(), enable_profiling(!is_timed));
    enqueue_signal_event(target, tag);
    return tag;
}

} // namespace sycl::ext::oneapi::experimental
