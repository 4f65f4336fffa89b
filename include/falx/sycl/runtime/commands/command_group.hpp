/* What a handler collects. It is a command itself. */
#pragma once

#include "../buffer/requirements.hpp"
#include "../program/program_set.hpp"
#include "any_command.hpp"

namespace sycl::detail
{

class command_group
{
public:
    /* What follows the command. */
    using epilogue = void(command_group &, queue_state &);

    /* Only a file that has accessors compiles the path that this opens. */
    void *require(const requirement &wanted, queue_state &queue)
    {
        enqueue_ = enqueue_with_buffers;
        return required.add(wanted, queue.handle(), queue.errors());
    }

    void operator()(queue_state &queue, const falx_order &order)
    {
        if (enqueue_)
            enqueue_(*this, queue, order);
        else
            command(queue, order);
    }

    any_command command;
    size_t local_bytes = 0;
    requirements required;
    constant_values constants;
    shared<program_set> bundle;
    /* Set by a stream: its logs, what prints them, and the event of that. */
    small_array<buffer_state *, 2> logs;
    epilogue *print = nullptr;
    owned_event printed;

private:
    static void enqueue_with_buffers(command_group &self, queue_state &queue,
                                     const falx_order &order)
    {
        access_array list;
        self.required.list_accesses(list);
        const falx_accesses accesses = {FALX_ORDER_ACCESSES, list.begin(), list.size()};
        self.command(queue, {order.after, order.after_count, order.signal, &accesses});
        if (self.print)
            self.print(self, queue);
    }

    void (*enqueue_)(command_group &, queue_state &, const falx_order &) = nullptr;
};

/* A copy of a kernel or task whose accessors are those of its command. `group` may be null. */
template <typename Function>
decltype(auto) captured([[maybe_unused]] command_group *group,
                        [[maybe_unused]] capture_scope::command_kind kind, Function &&function)
{
    using plain = std::decay_t<Function>;
    if (group)
        group->required.set_kind(kind);
    if constexpr (std::is_trivially_copyable_v<plain>) {
        return std::forward<Function>(function);
    } else {
        const capture_scope scope(group ? &group->required : nullptr, kind);
        return plain(std::forward<Function>(function));
    }
}

} // namespace sycl::detail
