/* What a host task gets in order to call the vendor's libraries. */
#pragma once

#include "buffer/accessor.hpp"
#include "commands/queue_state.hpp"
#include "platform/native.hpp"

namespace sycl
{

class interop_handle
{
public:
    interop_handle() = delete;

    backend get_backend() const noexcept { return device_.get_backend(); }

    /* The memory of the accessor's buffer, or sub-buffer, on the queue's device. */
    template <backend Backend, typename T, int D, access_mode Mode, target Target,
              access::placeholder IsPlaceholder>
    backend_return_t<Backend, buffer<T, D == 0 ? 1 : D>>
    get_native_mem(const accessor<T, D, Mode, Target, IsPlaceholder> &part) const
    {
        static_assert(Target != target::host_task, "the accessor's target must be the device");
        detail::check_backend(get_backend(), Backend);
        const void *const address = part.get_pointer().get();
        if (!address && !part.empty())
            detail::fail(errc::invalid, "the accessor is not of this host task; give a "
                                        "placeholder to handler::require first");
        using native = backend_return_t<Backend, buffer<T, D == 0 ? 1 : D>>;
        if constexpr (std::is_pointer_v<native>)
            return const_cast<void *>(address);
        else
            return reinterpret_cast<native>(address);
    }

    /* A stream of the task's own. The task's event completes after the work that it gets. */
    template <backend Backend>
    backend_return_t<Backend, queue> get_native_queue() const
    {
        detail::check_backend(get_backend(), Backend);
        if (!queue_->get())
            *queue_ = detail::create_queue(context_, device_, property::queue::in_order());
        void *handle = nullptr;
        detail::check(falx_queue_get_native(queue_->get(), &handle));
        return static_cast<backend_return_t<Backend, queue>>(handle);
    }

    template <backend Backend>
    backend_return_t<Backend, device> get_native_device() const
    {
        return sycl::get_native<Backend>(device_);
    }

    template <backend Backend>
    backend_return_t<Backend, context> get_native_context() const
    {
        detail::check_backend(get_backend(), Backend);
        return detail::native_context<Backend>(context_, device_);
    }

private:
    friend detail::internals;
    interop_handle(context where, device which, detail::owned_queue *own)
        : context_(std::move(where)), device_(which), queue_(own)
    {
    }

    context context_;
    device device_;
    detail::owned_queue *queue_;
};

namespace detail
{

template <typename Function>
struct interop_task {
    Function function;
    context where;
    device which;

    void operator()()
    {
        owned_queue own;
        function(internals::make<interop_handle>(where, which, &own));
        if (own.get())
            check(falx_queue_wait(own.get()));
    }
};

} // namespace detail
} // namespace sycl
