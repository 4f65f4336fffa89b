/* Lists of events for a command to wait for. */
#pragma once

#include "event.hpp"

#include <initializer_list>

namespace sycl::detail
{

/* A parameter that takes an event, a vector of them or a braced list. It borrows their handles. */
class dependencies
{
public:
    dependencies() noexcept {}
    dependencies(const event &one) { add(&one, 1); }
    dependencies(const std::vector<event> &events) { add(events.data(), events.size()); }
    dependencies(std::initializer_list<event> events) { add(events.begin(), events.size()); }

    void add(const event *events, size_t count)
    {
        for (size_t i = 0; i < count; i++)
            if (falx_event *made = internals::state(events[i]).handle_if_made())
                handles_.push(made);
    }

    falx_order order(falx_event *signal) const
    {
        return {handles_.begin(), handles_.size(), signal, nullptr};
    }

private:
    small_array<falx_event *> handles_;
};

/* For a handler, which is given events that may be gone before its command is enqueued. */
class kept_dependencies
{
public:
    ~kept_dependencies()
    {
        for (counted *each : kept_)
            counted::release(each);
    }

    [[gnu::noinline]] void add(const event &before)
    {
        counted *const state = &internals::state(before);
        kept_.push(state);
        counted::retain(state);
        list_.add(&before, 1);
    }

    /* Once the command is enqueued. */
    void hand_to(event_state &done)
    {
        for (counted *each : kept_)
            done.add_awaited(static_cast<event_state *>(counted::retain(each)));
    }

    const dependencies &list() const { return list_; }

private:
    small_array<counted *> kept_;
    dependencies list_;
};

} // namespace sycl::detail
