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

    const small_array<falx_event *> &handles() const { return handles_; }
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
        for (falx_event *each : list_.handles())
            falx_event_release(each);
    }

    void add(const event &before)
    {
        const size_t count = list_.handles().size();
        list_.add(&before, 1);
        if (list_.handles().size() > count)
            falx_event_retain(list_.handles()[count]);
    }

    const dependencies &list() const { return list_; }

private:
    dependencies list_;
};

} // namespace sycl::detail
