/* Events. */
#pragma once

#include "../../detail/spin_lock.hpp"
#include "../platform/context.hpp"
#include "async_errors.hpp"

namespace sycl
{

namespace info
{
enum class event_command_status {
    submitted = FALX_EVENT_SUBMITTED,
    running = FALX_EVENT_RUNNING,
    complete = FALX_EVENT_COMPLETE
};
} // namespace info

namespace detail
{

using owned_event = owned<falx_event, falx_event_release>;

inline owned_event create_event(falx_context *where, uint32_t flags = 0)
{
    falx_event *created = nullptr;
    check(falx_event_create(where, flags, &created));
    return owned_event(created);
}

/* What the copies of an event share. */
class event_state final : public counted
{
public:
    event_state() = default;
    event_state(owned_event made, uint32_t flags) : handle_(made.release()), flags_(flags) {}
    ~event_state() override
    {
        falx_event_release(handle_if_made());
        for (counted *each : awaited_)
            release(each);
    }

    /* A default event gets its handle only when it needs one, so declaring it loads no driver.
     * Until then it is complete, and nothing has to wait for it. */
    falx_event *handle_if_made() const { return __atomic_load_n(&handle_, __ATOMIC_ACQUIRE); }

    falx_event *handle()
    {
        falx_event *made = handle_if_made();
        return made ? made : make_default_handle();
    }

    /* For the program, which may keep the handle beyond the event. */
    falx_event *lend_handle()
    {
        __atomic_store_n(&was_lent_, true, __ATOMIC_RELAXED);
        return handle();
    }

    bool was_lent() const { return __atomic_load_n(&was_lent_, __ATOMIC_RELAXED); }
    bool was_made_with(uint32_t flag) const { return flags_ & flag; }

    /* Notes whose errors wait_and_throw delivers: those of the queue that signalled it last. */
    void report_to(const shared<async_errors> &errors) noexcept
    {
        if (reports_to(errors))
            return;
        shared<async_errors> newer = errors;
        lock_.lock();
        const shared<async_errors> older = std::move(errors_);
        errors_ = std::move(newer);
        __atomic_store_n(&errors_seen_, errors.get(), __ATOMIC_RELAXED);
        lock_.unlock();
    }

    bool reports_to(const shared<async_errors> &errors) const noexcept
    {
        return __atomic_load_n(&errors_seen_, __ATOMIC_RELAXED) == errors.get();
    }

    shared<async_errors> errors() noexcept
    {
        lock_.lock();
        shared<async_errors> current = errors_;
        lock_.unlock();
        return current;
    }

    /* Before the program has the event. It is not used again afterwards. */
    void wait_also_for(owned_event later)
    {
        aftermath_ = std::move(later);
        was_lent_ = has_aftermath_ = true;
    }
    falx_event *aftermath() const
    {
        return __atomic_load_n(&has_aftermath_, __ATOMIC_RELAXED) ? aftermath_.get() : nullptr;
    }

    /* It has been signalled anew. */
    void leave_command() noexcept
    {
        __atomic_store_n(&has_aftermath_, false, __ATOMIC_RELAXED);
        forget_awaited();
    }

    /* For get_wait_list. Takes the reference, before the program has the event. The other forgets
     * its own list, or a chain of commands would keep all of their events. */
    void add_awaited(event_state *earlier)
    {
        earlier->forget_awaited();
        awaited_.push(earlier);
        __atomic_store_n(&has_awaited_, true, __ATOMIC_RELAXED);
    }

    void forget_awaited() noexcept
    {
        while (__atomic_load_n(&has_awaited_, __ATOMIC_RELAXED)) {
            lock_.lock();
            counted *const last = awaited_.size() > 0 ? awaited_.pop() : nullptr;
            __atomic_store_n(&has_awaited_, awaited_.size() > 0, __ATOMIC_RELAXED);
            lock_.unlock();
            release(last);
        }
    }

    /* Empty past the last. */
    shared<event_state> awaited_at(size_t index) noexcept
    {
        lock_.lock();
        counted *const found = index < awaited_.size() ? retain(awaited_[index]) : nullptr;
        lock_.unlock();
        return shared<event_state>(static_cast<event_state *>(found));
    }

private:
    FALX_SYCL_SELDOM falx_event *make_default_handle()
    {
        owned_event mine = create_event(default_context_of(platform()));
        falx_event *theirs = nullptr;
        const bool is_first = __atomic_compare_exchange_n(&handle_, &theirs, mine.get(), false,
                                                          __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
        return is_first ? mine.release() : theirs;
    }

    /* The compiler's atomic functions take less time to compile than std::atomic. */
    falx_event *handle_ = nullptr;
    const uint32_t flags_ = 0;
    bool was_lent_ = false, has_aftermath_ = false;
    /* Guards errors_ and awaited_, and writes to what tells of them. Nothing is destroyed under it.
     */
    spin_lock lock_;
    bool has_awaited_ = false;
    small_array<counted *, 2> awaited_;
    owned_event aftermath_; /* the printing of its command's streams */
    shared<async_errors> errors_;
    const async_errors *errors_seen_ = nullptr; /* errors_, to read without the lock */
};

} // namespace detail

class event : public detail::reference<event>
{
public:
    event() : state_(new detail::event_state) {}

    backend get_backend() const noexcept
    try {
        falx_device *first = falx_context_device_at(falx_event_context(state_->handle()), 0);
        return detail::internals::make<device>(first).get_backend();
    } catch (const exception &) {
        return backend::ext_oneapi_native_cpu; /* a default event, and no device is visible */
    }

    bool is_host() const { return false; }
    bool ext_oneapi_ipc_enabled() const noexcept { return state_->was_made_with(FALX_EVENT_IPC); }

    [[gnu::noinline]] void wait() const
    {
        if (falx_event *made = state_->handle_if_made())
            detail::check(falx_event_wait(made));
        if (falx_event *later = state_->aftermath())
            detail::check(falx_event_wait(later));
    }

    template <typename List = std::vector<event>>
    List get_wait_list() const
    {
        List all;
        while (auto next = state_->awaited_at(all.size()))
            all.push_back(event(std::move(next)));
        return all;
    }

    void wait_and_throw() const
    {
        if (const auto errors = state_->errors())
            errors->wait_and_deliver([this] { wait(); });
        else
            wait();
    }

    static void wait(const std::vector<event> &events)
    {
        for (const event &each : events)
            each.wait();
    }

    static void wait_and_throw(const std::vector<event> &events)
    {
        /* A handler may throw, and must not leave the caller with some commands still running. A
         * failure that is ignored here shows again below. */
        for (const event &each : events)
            if (falx_event *made = each.state_->handle_if_made())
                falx_event_wait(made);
        for (const event &each : events)
            each.wait_and_throw();
    }

    template <typename Param>
    typename Param::return_type get_info() const
    {
        return Param::query(*this);
    }
    template <typename Param>
    typename Param::return_type get_backend_info() const
    {
        return Param::query(*this);
    }

    template <typename Param>
    typename Param::return_type get_profiling_info() const
    {
        return times().*Param::field;
    }

private:
    friend detail::internals;
    event(detail::owned_event made, uint32_t flags)
        : state_(new detail::event_state(std::move(made), flags))
    {
    }
    explicit event(detail::shared<detail::event_state> state) noexcept : state_(std::move(state)) {}
    falx_event *handle() const { return state_->lend_handle(); }
    const void *identity() const noexcept { return state_.get(); }

    falx_times times() const
    {
        falx_times read{};
        const falx_status status = falx_event_get_times(state_->handle(), &read);
        if (status == FALX_ERROR_INVALID)
            detail::fail(errc::invalid,
                         "%s (in SYCL, timestamps come from a queue or a make_event with the "
                         "property enable_profiling)",
                         falx_last_error());
        detail::check(status);
        return read;
    }

    detail::shared<detail::event_state> state_;
};

} // namespace sycl

template <>
struct std::hash<sycl::event> : sycl::detail::reference_hash<sycl::event> {
};
