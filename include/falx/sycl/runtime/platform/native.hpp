/* The vendors' handles for platforms, devices and contexts, and the types of all others. */
#pragma once

#include "context.hpp"

/* The vendors' own names, so that none of their headers is needed. */
// NOLINTBEGIN(bugprone-reserved-identifier)
struct CUctx_st;
struct CUstream_st;
struct ihipStream_t;
struct _cl_platform_id;
struct _cl_device_id;
struct _cl_context;
struct _cl_command_queue;
struct _ze_driver_handle_t;
struct _ze_device_handle_t;
struct _ze_context_handle_t;
struct _ze_command_list_handle_t;
// NOLINTEND(bugprone-reserved-identifier)

namespace sycl
{

class queue;
template <typename T, int Dimensions, typename Allocator>
class buffer;

namespace detail
{

template <backend Backend, typename Object>
struct native;

#define FALX_SYCL_NATIVE(name, Object, Type)                                                       \
    template <>                                                                                    \
    struct native<backend::name, Object> : is_type<Type> {                                         \
    };
FALX_SYCL_NATIVE(ext_oneapi_cuda, device, int)
FALX_SYCL_NATIVE(ext_oneapi_cuda, context, CUctx_st *)
FALX_SYCL_NATIVE(ext_oneapi_cuda, queue, CUstream_st *)
FALX_SYCL_NATIVE(ext_oneapi_hip, device, int)
FALX_SYCL_NATIVE(ext_oneapi_hip, queue, ihipStream_t *)
FALX_SYCL_NATIVE(opencl, platform, _cl_platform_id *)
FALX_SYCL_NATIVE(opencl, device, _cl_device_id *)
FALX_SYCL_NATIVE(opencl, context, _cl_context *)
FALX_SYCL_NATIVE(opencl, queue, _cl_command_queue *)
FALX_SYCL_NATIVE(ext_oneapi_level_zero, platform, _ze_driver_handle_t *)
FALX_SYCL_NATIVE(ext_oneapi_level_zero, device, _ze_device_handle_t *)
FALX_SYCL_NATIVE(ext_oneapi_level_zero, context, _ze_context_handle_t *)
FALX_SYCL_NATIVE(ext_oneapi_level_zero, queue, _ze_command_list_handle_t *)
#undef FALX_SYCL_NATIVE

/* On OpenCL too a buffer is an address, and no cl_mem. */
template <backend Backend, typename T, int Dimensions, typename Allocator>
struct native<Backend, buffer<T, Dimensions, Allocator>>
    : is_type<std::conditional_t<Backend == backend::ext_oneapi_cuda, unsigned long long, void *>> {
};

inline void check_backend(backend own, backend wanted)
{
    if (own != wanted)
        fail(errc::backend_mismatch,
             "the object is of the back end %s, not %s; ask get_backend first",
             falx_backend_name(static_cast<falx_backend>(own)),
             falx_backend_name(static_cast<falx_backend>(wanted)));
}

template <backend Backend, typename Object>
auto native_handle(falx_context *where, const device &which, falx_native_kind kind)
{
    check_backend(which.get_backend(), Backend);
    void *handle = nullptr;
    check(falx_device_get_native(where, internals::handle(which), kind, &handle));
    return static_cast<typename native<Backend, Object>::type>(handle);
}

template <backend Backend>
auto native_context(const context &where, const device &which)
{
    return native_handle<Backend, context>(internals::handle(where), which, FALX_NATIVE_CONTEXT);
}

} // namespace detail

template <backend Backend, typename Object>
using backend_return_t = typename detail::native<Backend, Object>::type;
template <backend Backend, typename Object>
using backend_input_t = backend_return_t<Backend, Object>;

template <backend Backend>
struct backend_traits {
    template <typename Object>
    using return_type = backend_return_t<Backend, Object>;
    template <typename Object>
    using input_type = backend_input_t<Backend, Object>;
};

template <backend Backend>
backend_return_t<Backend, platform> get_native(const platform &which)
{
    return detail::native_handle<Backend, platform>(nullptr, which.ext_oneapi_device_at_index(0),
                                                    FALX_NATIVE_PLATFORM);
}

template <backend Backend>
backend_return_t<Backend, device> get_native(const device &which)
{
    if constexpr (std::is_pointer_v<backend_return_t<Backend, device>>) {
        return detail::native_handle<Backend, device>(nullptr, which, FALX_NATIVE_DEVICE);
    } else {
        detail::check_backend(which.get_backend(), Backend);
        return static_cast<int>(detail::facts_of(which).native_index);
    }
}

/* That of its first device: each device has a native context of its own. */
template <backend Backend>
backend_return_t<Backend, context> get_native(const context &where)
{
    const auto handle = detail::native_context<Backend>(where, where.get_devices().front());
    /* SYCL gives the caller a reference to release. The program's <CL/cl.h> declares this. */
    if constexpr (Backend == backend::opencl)
        clRetainContext(handle);
    return handle;
}

} // namespace sycl
