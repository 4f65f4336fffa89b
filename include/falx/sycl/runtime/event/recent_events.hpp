/* The events of a queue's last commands. Most programs drop them at once or at the next command,
 * and one that is signalled again costs far less than a new one. */
#pragma once

#include "event.hpp"

namespace sycl::detail
{

class recent_events
{
public:
    /* One that the program cannot tell from a new one, once it is signalled. */
    shared<event_state> take(falx_context *where)
    {
        shared<event_state> found(find_dropped());
        if (!found || found->was_lent())
            return make(where);
        found->forget_awaited();
        return found;
    }

    /* Empty if none has that address, or if another thread is at work here. */
    shared<event_state> find(const void *identity) noexcept
    {
        event_state *found = nullptr;
        if (lock_.try_lock()) {
            for (const shared<event_state> &each : kept_)
                if (each.get() == identity)
                    found = each.get();
            counted::retain(found);
            lock_.unlock();
        }
        return shared<event_state>(found);
    }

private:
    /* With a reference for the caller, or null. */
    event_state *find_dropped() noexcept
    {
        if (!lock_.try_lock())
            return nullptr;
        event_state *found = nullptr;
        for (const shared<event_state> &each : kept_)
            if (!found && each && each->retain_if_sole())
                found = each.get();
        lock_.unlock();
        return found;
    }

    [[gnu::noinline]] shared<event_state> make(falx_context *where)
    {
        shared<event_state> made(new event_state(create_event(where), 0));
        if (lock_.try_lock()) {
            const shared<event_state> oldest = std::move(kept_[2]);
            kept_[2] = std::move(kept_[1]);
            kept_[1] = std::move(kept_[0]);
            kept_[0] = made;
            lock_.unlock();
        }
        return made;
    }

    /* Guards kept_. Nobody waits for it, and nothing is destroyed under it. */
    spin_lock lock_;
    shared<event_state> kept_[3];
};

} // namespace sycl::detail
