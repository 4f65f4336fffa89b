/* Queues. As in SYCL, and unlike the C interface's, they are out of order by default. */
#pragma once

#include "handler.hpp"

#include <optional>

namespace sycl
{

class queue : public detail::reference<queue>
{
    template <typename Selector>
    using when_selector = detail::when<detail::is_selector<Selector>>;
    using dependencies = detail::dependencies;

public:
    explicit queue(const property_list &properties = {}) : queue(device(), properties) {}
    explicit queue(const async_handler &on_error, const property_list &properties = {})
        : queue(device(), on_error, properties)
    {
    }
    template <typename Selector, when_selector<Selector> = 0>
    explicit queue(const Selector &selector, const property_list &properties = {})
        : queue(device(selector), properties)
    {
    }
    template <typename Selector, when_selector<Selector> = 0>
    explicit queue(const Selector &selector, const async_handler &on_error,
                   const property_list &properties = {})
        : queue(device(selector), on_error, properties)
    {
    }
    explicit queue(const device &which, const property_list &properties = {})
        : queue(which, async_handler(), properties)
    {
    }
    explicit queue(const device &which, const async_handler &on_error,
                   const property_list &properties = {})
        : queue(which.get_platform().khr_get_default_context(), which, on_error, properties)
    {
    }
    template <typename Selector, when_selector<Selector> = 0>
    explicit queue(const context &where, const Selector &selector,
                   const property_list &properties = {})
        : queue(where, device(selector), properties)
    {
    }
    template <typename Selector, when_selector<Selector> = 0>
    explicit queue(const context &where, const Selector &selector, const async_handler &on_error,
                   const property_list &properties = {})
        : queue(where, device(selector), on_error, properties)
    {
    }
    queue(const context &where, const device &which, const property_list &properties = {})
        : queue(where, which, async_handler(), properties)
    {
    }
    FALX_SYCL_SELDOM queue(const context &where, const device &which, const async_handler &on_error,
                           const property_list &properties = {})
        : queue(detail::create_queue(where, which, properties), where, on_error, properties)
    {
    }

    backend get_backend() const noexcept { return state_->get_device().get_backend(); }
    context get_context() const { return state_->get_context(); }
    device get_device() const { return state_->get_device(); }
    bool is_host() const { return false; }
    bool is_in_order() const { return has_property<property::queue::in_order>(); }

    template <typename Property>
    bool has_property() const noexcept
    {
        return state_->properties().has_property<Property>();
    }

    template <typename Property>
    Property get_property() const
    {
        return state_->properties().get_property<Property>();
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

    void wait() const { state_->wait(); }
    void throw_asynchronous() const { state_->errors()->deliver(); }
    void wait_and_throw() const
    {
        state_->errors()->wait_and_deliver([this] { wait(); });
    }

    template <typename CommandGroup>
    event submit(CommandGroup &&fill_in) const
    {
        return submit_group(fill_in, 0);
    }

    /* The second queue gets the command group if this one refuses it. */
    template <typename CommandGroup>
    event submit(CommandGroup &&fill_in, const queue &secondary) const
    {
        try {
            return submit(fill_in);
        } catch (const exception &) {
            return secondary.submit(fill_in);
        }
    }

    template <typename Name = void, typename Kernel>
    event single_task(const dependencies &after, const Kernel &launched) const
    {
        return state_->submit_with_event(detail::to_command<Name>(nullptr, launched), after);
    }

    template <typename Name = void, typename Kernel>
    event single_task(const Kernel &launched) const
    {
        return single_task<Name>(dependencies(), launched);
    }

#define FALX_SYCL_PARALLEL_FOR(Range)                                                              \
    template <typename Name = void, typename Kernel>                                               \
    event parallel_for(Range extent, const dependencies &after, const Kernel &launched) const      \
    {                                                                                              \
        return state_->submit_with_event(detail::to_command<Name>(nullptr, extent, launched),      \
                                         after);                                                   \
    }                                                                                              \
    template <typename Name = void, typename Kernel>                                               \
    event parallel_for(Range extent, const Kernel &launched) const                                 \
    {                                                                                              \
        return parallel_for<Name>(extent, dependencies(), launched);                               \
    }                                                                                              \
    template <typename Name = void, typename First, typename... Rest,                              \
              detail::if_reduction<First> = 0>                                                     \
    event parallel_for(Range extent, const dependencies &after, const First &first,                \
                       const Rest &...rest) const                                                  \
    {                                                                                              \
        return state_->submit_with_event(                                                          \
            detail::to_command_with_last<Name>(nullptr, extent, first, rest...), after);           \
    }                                                                                              \
    template <typename Name = void, typename First, typename... Rest,                              \
              detail::if_reduction<First> = 0>                                                     \
    event parallel_for(Range extent, const First &first, const Rest &...rest) const                \
    {                                                                                              \
        return parallel_for<Name>(extent, dependencies(), first, rest...);                         \
    }
    FALX_SYCL_FOR_EACH_RANGE(FALX_SYCL_PARALLEL_FOR)
#undef FALX_SYCL_PARALLEL_FOR

    template <typename Name = void, int Dimensions, typename Kernel>
    event parallel_for(nd_range<Dimensions> extent, const dependencies &after,
                       const Kernel &launched) const
    {
        return state_->submit_with_event(detail::to_command<Name>(nullptr, extent, launched),
                                         after);
    }

    template <typename Name = void, int Dimensions, typename Kernel>
    event parallel_for(nd_range<Dimensions> extent, const Kernel &launched) const
    {
        return parallel_for<Name>(extent, dependencies(), launched);
    }

    template <typename Name = void, int Dimensions, typename First, typename... Rest,
              detail::if_reduction<First> = 0>
    event parallel_for(nd_range<Dimensions> extent, const dependencies &after, const First &first,
                       const Rest &...rest) const
    {
        return state_->submit_with_event(
            detail::to_command_with_last<Name>(nullptr, extent, first, rest...), after);
    }

    template <typename Name = void, int Dimensions, typename First, typename... Rest,
              detail::if_reduction<First> = 0>
    event parallel_for(nd_range<Dimensions> extent, const First &first, const Rest &...rest) const
    {
        return parallel_for<Name>(extent, dependencies(), first, rest...);
    }

    template <typename Name = void, int Dimensions, typename Kernel>
    event parallel_for(range<Dimensions> extent, id<Dimensions> offset, const dependencies &after,
                       const Kernel &launched) const
    {
        return parallel_for<Name>(extent, after,
                                  detail::with_offset<Kernel, Dimensions>{launched, offset});
    }

    template <typename Name = void, int Dimensions, typename Kernel>
    event parallel_for(range<Dimensions> extent, id<Dimensions> offset,
                       const Kernel &launched) const
    {
        return parallel_for<Name>(extent, offset, dependencies(), launched);
    }

    /* These three take placeholder accessors, and for a copy one side may be a pointer. */
    template <typename From, typename To,
              detail::when<detail::is_accessor<From> || detail::is_accessor<To>> = 0>
    event copy(From from, To to) const
    {
        return submit([&](auto &command_group) {
            if constexpr (detail::is_accessor<From>)
                command_group.require(from);
            if constexpr (detail::is_accessor<To>)
                command_group.require(to);
            command_group.copy(from, to);
        });
    }

    template <typename Accessor, detail::when<detail::is_accessor<Accessor>> = 0>
    event fill(const Accessor &to, const typename Accessor::value_type &pattern) const
    {
        return submit([&](auto &command_group) {
            command_group.require(to);
            command_group.fill(to, pattern);
        });
    }

    template <typename Accessor, detail::when<detail::is_accessor<Accessor>> = 0>
    event update_host(const Accessor &part) const
    {
        return submit([&](auto &command_group) {
            command_group.require(part);
            command_group.update_host(part);
        });
    }

    event memcpy(void *to, const void *from, size_t bytes, const dependencies &after = {}) const
    {
        return state_->submit_with_event(detail::copy_command{to, from, bytes}, after);
    }

    template <typename T>
    event copy(const T *from, T *to, size_t count, const dependencies &after = {}) const
    {
        return memcpy(to, from, detail::bytes_of<T>(count), after);
    }

    event memset(void *to, int value, size_t bytes, const dependencies &after = {}) const
    {
        return state_->submit_with_event(detail::memset_command(to, value, bytes), after);
    }

    template <typename T>
    event fill(void *to, const T &pattern, size_t count, const dependencies &after = {}) const
    {
        return state_->submit_with_event(detail::fill_command<T>(to, pattern, count), after);
    }

    template <typename T, typename P>
    event memcpy(detail::global_of<T, P> &to, const void *from, size_t bytes = sizeof(T),
                 size_t offset = 0, const dependencies &after = {}) const
    {
        return state_->submit_with_event(
            detail::variable_copy_command{detail::internals::handle(to), false, from, bytes,
                                          offset},
            after);
    }

    template <typename T, typename P>
    event memcpy(void *to, const detail::global_of<T, P> &from, size_t bytes = sizeof(T),
                 size_t offset = 0, const dependencies &after = {}) const
    {
        return state_->submit_with_event(
            detail::variable_copy_command{detail::internals::handle(from), true, to, bytes, offset},
            after);
    }

    template <typename T, typename P, typename E = detail::element_of_array<T>>
    event copy(const detail::element_of_array<T> *from, detail::global_of<T, P> &to,
               size_t count = detail::elements_in<T>, size_t first = 0,
               const dependencies &after = {}) const
    {
        return memcpy(to, from, detail::bytes_of<E>(count), detail::bytes_of<E>(first), after);
    }

    template <typename T, typename P, typename E = detail::element_of_array<T>>
    event copy(const detail::global_of<T, P> &from, detail::element_of_array<T> *to,
               size_t count = detail::elements_in<T>, size_t first = 0,
               const dependencies &after = {}) const
    {
        return memcpy(to, from, detail::bytes_of<E>(count), detail::bytes_of<E>(first), after);
    }

    event prefetch(const void *memory, size_t bytes, const dependencies &after = {}) const
    {
        return state_->submit_with_event(detail::prefetch_command{memory, bytes}, after);
    }

    event mem_advise(const void *, size_t, int, const dependencies &after = {}) const
    {
        return state_->submit_with_event(detail::empty_command(), after);
    }

    template <typename T = unsigned char>
    event ext_oneapi_memcpy2d(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, const dependencies &after = {}) const
    {
        return state_->submit_with_event(
            detail::copy2d_command(to, to_pitch, from, from_pitch, width, height), after);
    }

    template <typename T>
    event ext_oneapi_copy2d(const T *from, size_t from_pitch, T *to, size_t to_pitch, size_t width,
                            size_t height, const dependencies &after = {}) const
    {
        return state_->submit_with_event(detail::copy2d_command(to, detail::bytes_of<T>(to_pitch),
                                                                from,
                                                                detail::bytes_of<T>(from_pitch),
                                                                detail::bytes_of<T>(width), height),
                                         after);
    }

    template <typename T = unsigned char>
    event ext_oneapi_memset2d(void *to, size_t pitch, int value, size_t width, size_t height,
                              const dependencies &after = {}) const
    {
        return state_->submit_with_event(
            detail::fill2d_command<T>(to, pitch, static_cast<T>(value), width, height), after);
    }

    template <typename T>
    event ext_oneapi_fill2d(void *to, size_t pitch, const T &pattern, size_t width, size_t height,
                            const dependencies &after = {}) const
    {
        return state_->submit_with_event(
            detail::fill2d_command<T>(to, pitch, pattern, width, height), after);
    }

    template <typename Command = detail::graph_command>
    event ext_oneapi_graph(const detail::executable_graph &replayed,
                           const dependencies &after = {}) const
    {
        return state_->submit_with_event(Command{replayed}, after);
    }

    ext::oneapi::experimental::queue_state ext_oneapi_get_state() const
    {
        using state = ext::oneapi::experimental::queue_state;
        return state_->recorder(nullptr).get() ? state::recording : state::executing;
    }

    ext::oneapi::experimental::command_graph<> ext_oneapi_get_graph() const;

    bool khr_empty() const
    {
        bool is_empty = false;
        detail::check(falx_queue_is_empty(state_->handle(), &is_empty));
        return is_empty;
    }
    bool ext_oneapi_empty() const { return khr_empty(); }
    /* Commands start without it. */
    void khr_flush() const {}

    template <typename Event = event>
    std::optional<Event> ext_oneapi_get_last_event() const
    {
        check_in_order("ext_oneapi_get_last_event");
        if (auto last = state_->last_event())
            return detail::internals::make<Event>(std::move(last));
        return {};
    }

    void ext_oneapi_set_external_event(const event &before) const
    {
        check_in_order("ext_oneapi_set_external_event");
        state_->set_external(detail::internals::state(before));
    }

    event ext_oneapi_submit_barrier() const
    {
        return state_->submit_with_event(detail::barrier_command(), {});
    }

    event ext_oneapi_submit_barrier(const std::vector<event> &before) const
    {
        return state_->submit_with_event(detail::partial_barrier_command(), before);
    }

private:
    friend detail::internals;
    queue(detail::owned_queue handle, const context &where, const async_handler &on_error,
          const property_list &properties)
        : state_(new detail::queue_state(std::move(handle), where, on_error, properties))
    {
    }
    template <typename CommandGroup>
    event submit_group(CommandGroup &fill_in, uint32_t event_flags) const
    {
        handler command_group(*state_.get());
        fill_in(command_group);
        return finish(command_group, event_flags);
    }
    void check_in_order(const char *function) const
    {
        if (!is_in_order())
            detail::fail(errc::invalid, "%s needs a queue with property::queue::in_order",
                         function);
    }
    [[gnu::noinline]] event finish(handler &filled, uint32_t event_flags) const
    {
        event done = state_->submit_with_event(filled.group_, filled.after_.list(), event_flags);
        filled.after_.hand_to(detail::internals::state(done));
        if (filled.group_.printed.get())
            detail::internals::state(done).wait_also_for(std::move(filled.group_.printed));
        return done;
    }
    falx_queue *handle() const { return state_->lend_handle(); }
    const void *identity() const noexcept { return state_ ? state_->handle() : nullptr; }

    detail::shared<detail::queue_state> state_;
};

template <typename Property>
struct is_property_of<Property, queue>
    : std::bool_constant<detail::is_property_of_queue<Property>> {
};

} // namespace sycl

template <>
struct std::hash<sycl::queue> : sycl::detail::reference_hash<sycl::queue> {
};
