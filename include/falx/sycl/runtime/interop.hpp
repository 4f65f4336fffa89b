/* The way to the vendors' handles, and back. */
#pragma once

#include "platform/native.hpp"
#include "queue.hpp"

namespace sycl
{
namespace detail
{

/* `given` lends its handler, and is kept if the queue is in it. */
inline queue wrap(owned_queue handle, const context &given, const async_handler &on_error,
                  const property_list &properties)
{
    falx_context *own = falx_queue_context(handle.get());
    return internals::make<queue>(
        std::move(handle), own == internals::handle(given) ? given : internals::make<context>(own),
        on_error ? on_error : internals::state(given).on_error, properties);
}

} // namespace detail

template <backend Backend>
backend_return_t<Backend, queue> get_native(const queue &which)
{
    detail::check_backend(which.get_backend(), Backend);
    if (!which.is_in_order())
        detail::fail(errc::invalid, "an out-of-order queue is several streams, so it has no native "
                                    "handle; make it with property::queue::in_order");
    void *handle = nullptr;
    detail::check(falx_queue_get_native(detail::internals::handle(which), &handle));
    const auto typed = static_cast<backend_return_t<Backend, queue>>(handle);
    /* SYCL gives the caller a reference to release. The program's <CL/cl.h> declares this. */
    if constexpr (Backend == backend::opencl)
        clRetainCommandQueue(typed);
    return typed;
}

/* falx_queue_adopt, on whichever of the context's devices the native queue is. */
template <backend Backend>
queue make_queue(const backend_input_t<Backend, queue> &native, const context &where,
                 const async_handler &on_error = {})
{
    detail::check_backend(where.get_backend(), Backend);
    falx_status status = FALX_ERROR_INVALID;
    falx_queue *adopted = nullptr;
    for (const device &each : where.get_devices())
        if (status == FALX_ERROR_INVALID)
            status = falx_queue_adopt(detail::internals::handle(each), native, 0, &adopted);
    detail::check(status);
    return detail::wrap(detail::owned_queue(adopted), where, on_error, property::queue::in_order());
}

} // namespace sycl
