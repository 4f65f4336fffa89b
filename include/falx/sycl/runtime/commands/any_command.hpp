/* Holds any one of the commands in commands.hpp, or none. */
#pragma once

#include "commands.hpp"

namespace sycl::detail
{

/* A class with virtual functions for each kernel would take longer to compile, and the heap
 * longer to run. */
class any_command
{
public:
    any_command() noexcept {} /* not `= default`, which can make callers clear room_ */
    any_command(const any_command &) = delete;
    any_command &operator=(const any_command &) = delete;
    ~any_command()
    {
        if (destroy_)
            destroy_(command_);
    }

    template <typename Command>
    void set(Command &command)
    {
        if (command_)
            fail(errc::invalid,
                 "a command group has one command; submit another group for the second");
        if constexpr (std::is_trivially_destructible_v<Command> && sizeof command <= sizeof room_ &&
                      alignof(Command) <= alignof(std::max_align_t)) {
            command_ = new (room_) Command(std::move(command));
        } else {
            command_ = new Command(std::move(command));
            destroy_ = destroy<Command>;
        }
        enqueue_ = enqueue<Command>;
    }

    /* Without a command it still waits for its dependencies. */
    void operator()(queue_state &queue, const falx_order &order) const
    {
        if (command_)
            enqueue_(command_, queue, order);
        else
            empty_command()(queue, order);
    }

private:
    template <typename Command>
    static void enqueue(void *command, queue_state &queue, const falx_order &order)
    {
        (*static_cast<Command *>(command))(queue, order);
    }

    template <typename Command>
    static void destroy(void *command)
    {
        delete static_cast<Command *>(command);
    }

    void *command_ = nullptr;
    void (*enqueue_)(void *, queue_state &, const falx_order &) = nullptr;
    void (*destroy_)(void *) = nullptr;
    alignas(std::max_align_t) unsigned char room_[384];
};

} // namespace sycl::detail
