/* The way to falx's C interface, and back. */
#pragma once

#include "../runtime/interop.hpp"
#include "../runtime/program/kernel_bundle.hpp"

namespace sycl::ext::falx
{

/* The C object of a platform, device, context, queue, event or kernel. It is lent. */
template <typename Object>
auto get_handle(const Object &object) -> decltype(detail::internals::handle(object))
{
    return detail::internals::handle(object);
}

inline device from_handle(falx_device *handle)
{
    if (!handle)
        detail::fail(errc::invalid, "from_handle: the device is null");
    return detail::internals::make<device>(handle);
}

/* Takes a reference. `properties` say how the queue was made, which the C interface cannot tell. */
inline queue from_handle(falx_queue *handle, const property_list &properties,
                         const async_handler &on_error = {})
{
    if (!handle)
        detail::fail(errc::invalid, "from_handle: the queue is null");
    const auto where = detail::internals::make<context>(falx_queue_context(handle));
    falx_queue_retain(handle);
    return detail::wrap(detail::owned_queue(handle), where, on_error, properties);
}

/* falx_program_load, for kernels that falx_add_kernels has embedded. The image is copied. */
inline kernel_bundle<bundle_state::executable>
load_kernel_bundle(const context &where, const std::vector<device> &devices, const void *image,
                   size_t size)
{
    if (!image)
        detail::fail(errc::invalid, "load_kernel_bundle: the image is null");
    return detail::bundle_for(where, devices,
                              {false, {}, std::string(static_cast<const char *>(image), size), {}});
}

} // namespace sycl::ext::falx
