/* What the copies of a queue share. */
#pragma once

#include "../event/dependencies.hpp"
#include "../event/last_command.hpp"
#include "../event/recent_events.hpp"
#include "loop_keeper.hpp"

namespace sycl::detail
{

using owned_queue = owned<falx_queue, falx_queue_release>;
using owned_graph = owned<falx_graph, falx_graph_release>;

/* The graph owns it from then on, as every replay needs it. */
template <typename T>
T &hand_over(const owned_graph &graph, owned<T> object)
{
    check(falx_graph_attach(
        graph.get(), [](void *own) { delete static_cast<T *>(own); }, object.get()));
    return *object.release();
}

FALX_SYCL_SELDOM inline owned_queue create_queue(const context &where, const device &which,
                                                 const property_list &properties)
{
    check_has_device(where, which);
    uint32_t flags = 0;
    if (!properties.has_property<property::queue::in_order>())
        flags |= FALX_QUEUE_OUT_OF_ORDER;
    if (properties.has_property<property::queue::enable_profiling>())
        flags |= FALX_QUEUE_PROFILING;
    falx_queue *created = nullptr;
    check(falx_queue_create(internals::handle(where), internals::handle(which), flags, &created));
    return owned_queue(created);
}

class queue_state final : public counted
{
public:
    FALX_SYCL_SELDOM queue_state(owned_queue queue, context where, const async_handler &on_error,
                                 const property_list &properties)
        : handle_(std::move(queue)), context_(std::move(where)),
          device_(internals::make<device>(falx_queue_device(handle()))), properties_(properties),
          profiles_events_(device_.has(aspect::ext_oneapi_per_event_profiling)),
          barrier_(create_event(internals::handle(context_))),
          errors_(new async_errors(on_error ? on_error : internals::state(context_).on_error)),
          loops_(new loop_keeper(errors_))
    {
    }

    FALX_SYCL_SELDOM ~queue_state() override
    {
        if (__atomic_load_n(&waits_at_end_, __ATOMIC_RELAXED))
            falx_queue_wait(handle());
        loop_keeper::retire(std::move(loops_), handle(), barrier_.get());
        try {
            errors_->deliver();
        } catch (...) { // NOLINT(bugprone-empty-catch): a destructor cannot throw.
        }
    }

    falx_queue *handle() const { return handle_.get(); }
    const context &get_context() const { return context_; }
    const device &get_device() const { return device_; }
    const property_list &properties() const { return properties_; }
    const shared<async_errors> &errors() const { return errors_; }

    /* For the program, which may enqueue through it. */
    falx_queue *lend_handle()
    {
        last_.note_lent();
        return handle();
    }

    [[gnu::noinline]] void wait()
    {
        follow_external();
        loops_->wait(handle());
    }

    /* For the output of streams, which exit would otherwise abandon. */
    void wait_at_end() { __atomic_store_n(&waits_at_end_, true, __ATOMIC_RELAXED); }

    void run(owned<loop> kernel, const falx_order *order)
    {
        if (device_.get_backend() != backend::ext_oneapi_native_cpu)
            refuse(errc::kernel_not_supported,
                   "runs no lambda kernels of this compiler. Either compile the file with "
                   "falx-c++, use a native_cpu queue (sycl::cpu_selector_v, "
                   "or ONEAPI_DEVICE_SELECTOR=native_cpu:*), or write the kernel in OpenCL C and "
                   "build it with create_kernel_bundle_from_source");
        const owned_graph graph = recorder(order);
        if (graph.get())
            record(graph, std::move(kernel), order);
        else
            loops_->enqueue(handle(), std::move(kernel), order);
    }

    /* The graph that would take a command with that order, or null. */
    [[gnu::noinline]] owned_graph recorder(const falx_order *order) const
    {
        falx_queue_state unused{};
        falx_graph *graph = nullptr;
        const falx_order plain =
            order ? falx_order{order->after, order->after_count, nullptr, nullptr} : falx_order{};
        check(falx_queue_get_state(handle(), &plain, &unused, &graph));
        return owned_graph(graph);
    }

    void signal(event_state &signalled)
    {
        falx_event *const event = signalled.handle();
        if (signalled.was_made_with(FALX_EVENT_PROFILING) && !profiles_events_ && is_own(event))
            refuse(errc::feature_not_supported,
                   "lacks aspect::ext_oneapi_per_event_profiling; signal an event without "
                   "enable_profiling");
        follow_external();
        const falx_status status = falx_enqueue_signal_event(handle(), event);
        last_.note_unnamed();
        if (status != FALX_OK && !is_own(event))
            refuse(errc::invalid, "has this queue in another context than the event to signal; "
                                  "use make_event(queue.get_context())");
        check(status);
        signalled.leave_command();
        signalled.report_to(errors_);
    }

    void wait_for(const event_state &before)
    {
        follow_external();
        enqueue_wait(before);
    }

    void set_external(event_state &next) { last_.exchange_external(&next); }

    /* Of an in-order queue. Empty before the first command. */
    FALX_SYCL_SELDOM shared<event_state> last_event()
    {
        if (shared<event_state> external = last_.external())
            return external;
        if (!last_.was_lent()) {
            if (!last_.identity())
                return {};
            shared<event_state> found = events_.find(last_.identity());
            if (found && found->reports_to(errors_))
                return found;
        }
        const auto tag = [](queue_state &queue, const falx_order &order) {
            queue.barrier(order.signal);
        };
        return internals::shared_state(submit_with_event(tag, {}));
    }

    /* Later commands wait for all earlier ones. `signalled` may be null. */
    void barrier(falx_event *signalled)
    {
        check(falx_enqueue_signal_event(handle(), signalled ? signalled : barrier_.get()));
    }

    /* These two take any of the commands in commands.hpp. */
    template <typename Command>
    void submit(Command &&command, const dependencies &after)
    {
        follow_external();
        const falx_order order = after.order(nullptr);
        command(*this, order);
        last_.note_unnamed();
    }

    template <typename Command>
    [[gnu::noinline]] event submit_with_event(Command &&command, const dependencies &after,
                                              uint32_t event_flags = 0)
    {
        event done = new_event(event_flags);
        const falx_order order = after.order(internals::state(done).handle_if_made());
        last_command::named last(last_, internals::state(done));
        command(*this, order);
        last.accept();
        return done;
    }

private:
    void follow_external()
    {
        if (last_.has_external())
            enqueue_external();
    }

    FALX_SYCL_SELDOM void enqueue_external()
    {
        if (const shared<event_state> before = last_.exchange_external(nullptr))
            enqueue_wait(*before.get());
    }

    void enqueue_wait(const event_state &before)
    {
        if (falx_event *made = before.handle_if_made())
            check(falx_enqueue_wait_event(handle(), made));
        last_.note_unnamed();
    }

    FALX_SYCL_SELDOM void record(const owned_graph &graph, owned<loop> kernel,
                                 const falx_order *order)
    {
        struct recorded {
            owned<loop> kernel;
            shared<async_errors> errors;
        };
        recorded &kept =
            hand_over(graph, owned<recorded>(new recorded{std::move(kernel), errors_}));
        check(kept.kernel->enqueue(handle(), *errors_.get(), order));
    }

    [[gnu::noinline]] event new_event(uint32_t flags)
    {
        follow_external();
        falx_context *const where = internals::handle(context_);
        shared<event_state> state =
            flags ? shared<event_state>(new event_state(create_event(where, flags), flags))
                  : events_.take(where);
        state->report_to(errors_);
        return internals::make<event>(std::move(state));
    }

    bool is_own(const falx_event *event) const
    {
        return falx_event_context(event) == internals::handle(context_);
    }

    [[noreturn]] FALX_SYCL_SELDOM void refuse(errc code, const char *reason) const
    {
        fail(code, "%s %s", facts_of(device_).selector, reason);
    }

    const owned_queue handle_;
    const context context_;
    const device device_;
    const property_list properties_;
    const bool profiles_events_;
    bool waits_at_end_ = false;
    const owned_event barrier_; /* reused by every barrier that returns no event */
    const shared<async_errors> errors_;
    recent_events events_;
    last_command last_;
    owned<loop_keeper> loops_;
};

} // namespace sycl::detail
