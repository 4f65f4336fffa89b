/* What sycl_ext_oneapi_in_order_queue_events needs to know of a queue, at the cost of plain loads
 * and stores for each command. */
#pragma once

#include "event.hpp"

namespace sycl::detail
{

class last_command
{
public:
    ~last_command() { counted::release(external_); }

    /* Null before the first command. Otherwise it is the last one's event_state, which may be gone,
     * or no event's address. */
    const void *identity() const { return __atomic_load_n(&identity_, __ATOMIC_RELAXED); }

    /* After a command without an event. */
    void note_unnamed() { set(this); }
    /* From now on others may add commands unseen. */
    void note_lent() { __atomic_store_n(&was_lent_, true, __ATOMIC_RELAXED); }
    bool was_lent() const { return __atomic_load_n(&was_lent_, __ATOMIC_RELAXED); }

    /* Around a submission. If two overlap, or one fails, the last command's event is not known. */
    class named
    {
    public:
        named(last_command &of, const event_state &done) : of_(of), done_(&done) { of.set(done_); }
        named(const named &) = delete;
        named &operator=(const named &) = delete;
        ~named()
        {
            if (!is_accepted_ || of_.identity() != done_)
                of_.note_unnamed();
        }
        void accept() { is_accepted_ = true; }

    private:
        last_command &of_;
        const void *const done_;
        bool is_accepted_ = false;
    };

    bool has_external() const { return __atomic_load_n(&external_, __ATOMIC_RELAXED); }

    /* Accepts null. Gives the one before. */
    shared<event_state> exchange_external(event_state *next)
    {
        counted::retain(next);
        lock_.lock();
        shared<event_state> before(__atomic_exchange_n(&external_, next, __ATOMIC_RELAXED));
        lock_.unlock();
        return before;
    }

    shared<event_state> external()
    {
        lock_.lock();
        shared<event_state> now(static_cast<event_state *>(counted::retain(external_)));
        lock_.unlock();
        return now;
    }

private:
    void set(const void *next) { __atomic_store_n(&identity_, next, __ATOMIC_RELAXED); }

    const void *identity_ = nullptr;
    event_state *external_ = nullptr; /* a reference; the next command waits for it */
    spin_lock lock_;                  /* guards its changes */
    bool was_lent_ = false;
};

} // namespace sycl::detail
