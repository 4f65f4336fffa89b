/* Gives a command to a queue, without an event, or to a handler. */
#pragma once

#include "queue.hpp"

namespace sycl::detail
{

/* The first parameter of the enqueue functions, which either converts to. */
class command_target
{
public:
    command_target(const queue &target) : queue_(&internals::state(target)) {}
    command_target(handler &command_group) : handler_(&command_group) {}

    template <typename Command>
    void add(Command command) const
    {
        if (handler_)
            handler_->set_command(std::move(command));
        else
            queue_->submit(command, {});
    }

    /* For a command whose result the caller needs now. A handler's event then comes from an empty
     * one. */
    template <typename Command>
    void add_at_once(Command command) const
    {
        if (!handler_)
            return queue_->submit(command, {});
        handler_->set_command(empty_command());
        handler_->queue_.submit(command, handler_->after_.list());
    }

    queue_state &state() const { return handler_ ? handler_->queue_ : *queue_; }

    void add_partial_barrier(const std::vector<event> &before) const
    {
        if (handler_)
            handler_->ext_oneapi_barrier(before);
        else
            queue_->submit(partial_barrier_command(), before);
    }

    /* `given` is a kernel, after its range if it has one. */
    template <typename Name, typename... RangeAndKernel>
    void add_lambda(const RangeAndKernel &...given) const
    {
        add(to_command<Name>(group(), given...));
    }

    template <typename Name, typename Range, typename Kernel, typename... Args>
    void launch(const Range &extent, const Kernel &launched, const Args &...args) const
    {
        if constexpr (!std::is_same_v<Kernel, kernel>) {
            if constexpr (sizeof...(Args) == 0)
                add_lambda<Name>(extent, launched);
            else
                add(to_command_with_last<Name>(group(), extent, launched, args...));
        } else if (handler_) {
            handler_->set_args(args...);
            handler_->launch<Name>(extent, launched);
        } else {
            const falx_arg arguments[] = {to_argument(args)..., falx_arg{}};
            queue_->submit(launch_command{launched, to_falx(extent), arguments, sizeof...(Args)},
                           {});
        }
    }

    template <typename CommandGroup>
    static void submit(const queue &target, CommandGroup &fill_in)
    {
        handler filled(internals::state(target));
        fill_in(filled);
        internals::state(target).submit(filled.group_, filled.after_.list());
    }

    template <typename Function>
    void add_host_task(Function &&function) const
    {
        if (handler_)
            return handler_->host_task(std::forward<Function>(function));
        handler own(*queue_);
        own.host_task(std::forward<Function>(function));
        queue_->submit(own.group_, {});
    }

private:
    command_group *group() const { return handler_ ? &handler_->group_ : nullptr; }

    queue_state *queue_ = nullptr;
    handler *handler_ = nullptr;
};

} // namespace sycl::detail
