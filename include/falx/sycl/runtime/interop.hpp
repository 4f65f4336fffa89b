/* The way to the vendors' handles, and back. */
#pragma once

#include "queue.hpp"

/* The vendors' own names, so that none of their headers is needed. */
// NOLINTBEGIN(bugprone-reserved-identifier)
struct CUstream_st;
struct ihipStream_t;
struct _cl_command_queue;
struct _ze_command_list_handle_t;
// NOLINTEND(bugprone-reserved-identifier)

namespace sycl
{
namespace detail
{

template <typename T>
struct is_type {
    using type = T;
};

template <backend Backend, typename Object>
struct native;
template <>
struct native<backend::ext_oneapi_cuda, queue> : is_type<CUstream_st *> {
};
template <>
struct native<backend::ext_oneapi_hip, queue> : is_type<ihipStream_t *> {
};
template <>
struct native<backend::opencl, queue> : is_type<_cl_command_queue *> {
};
template <>
struct native<backend::ext_oneapi_level_zero, queue> : is_type<_ze_command_list_handle_t *> {
};
template <>
struct native<backend::ext_oneapi_cuda, device> : is_type<int> {
};
template <>
struct native<backend::ext_oneapi_hip, device> : is_type<int> {
};

inline void check_backend(backend own, backend wanted)
{
    if (own != wanted)
        fail(errc::backend_mismatch,
             "the object is of the back end %s, not %s; ask get_backend first",
             falx_backend_name(static_cast<falx_backend>(own)),
             falx_backend_name(static_cast<falx_backend>(wanted)));
}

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

template <backend Backend, typename Object>
using backend_return_t = typename detail::native<Backend, Object>::type;
template <backend Backend, typename Object>
using backend_input_t = backend_return_t<Backend, Object>;

template <backend Backend>
backend_return_t<Backend, device> get_native(const device &which)
{
    detail::check_backend(which.get_backend(), Backend);
    return static_cast<int>(detail::facts_of(which).native_index);
}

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
