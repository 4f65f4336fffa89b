/* How the layer reaches into its public classes. */
#pragma once

#include "common.hpp"

#include <utility>

namespace sycl::detail
{

/* The one friend of the public classes, which so show only SYCL's members. */
struct internals {
    template <typename T, typename... Args>
    static T make(Args &&...args)
    {
        return T(std::forward<Args>(args)...);
    }

    template <typename T>
    static constexpr auto handle(const T &object) -> decltype(object.handle())
    {
        return object.handle();
    }

    template <typename T>
    static auto &state(const T &object)
    {
        return *object.state_.get();
    }

    template <typename T>
    static const auto &shared_state(const T &object)
    {
        return object.state_;
    }

    template <typename Reducer>
    static auto &part(Reducer &reducer, size_t index)
    {
        return reducer.part(index);
    }

    /* These two give an address on the handler's device. */
    template <typename Handler, typename Requirement>
    static void *require(Handler &command_group, const Requirement &wanted)
    {
        return command_group.group_.require(wanted, command_group.queue_);
    }
    template <typename Handler>
    static auto open_log(Handler &command_group, size_t bytes)
    {
        return open_stream_log(command_group.group_, command_group.queue_, bytes);
    }

    /* Gives the offset of an array in the local memory of the handler's launch. */
    template <typename T, typename Handler>
    static size_t reserve_local(Handler &command_group, size_t count)
    {
        return command_group.template reserve_local<T>(count);
    }

    template <typename Queue, typename CommandGroup>
    static auto submit(const Queue &target, CommandGroup &fill_in, uint32_t event_flags)
    {
        return target.submit_group(fill_in, event_flags);
    }

    template <typename Handle>
    static void let_go(Handle &returned)
    {
        returned.let_go();
    }

    template <typename T>
    static const void *identity(const T &object) noexcept
    {
        return object.identity();
    }
};

} // namespace sycl::detail
