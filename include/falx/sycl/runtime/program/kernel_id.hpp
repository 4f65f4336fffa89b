/* Names for the lambda kernels that falx-c++ has compiled. */
#pragma once

#include "../../detail/reference.hpp"
#include "../platform/exception.hpp"

namespace sycl
{
namespace detail
{

/* Set before main by any file of this program or library that launches a kernel of that name. */
template <typename Name>
__attribute__((visibility("hidden"))) inline falx_embedded_kernel *kernel_named = nullptr;

/* A launch mentions this to have it done. */
template <typename Name, falx_embedded_kernel &Kernel>
__attribute__((visibility("hidden"))) inline const bool has_name = (kernel_named<Name> = &Kernel);

} // namespace detail

class kernel_id : public detail::reference<kernel_id>
{
public:
    kernel_id() = delete;

    const char *get_name() const noexcept { return handle_->name; }

private:
    friend detail::internals;
    explicit kernel_id(falx_embedded_kernel *handle) : handle_(handle) {}
    falx_embedded_kernel *handle() const { return handle_; }
    const void *identity() const noexcept { return handle_; }

    falx_embedded_kernel *handle_;
};

template <typename Name>
kernel_id get_kernel_id()
{
    if (!detail::kernel_named<Name>)
        detail::fail(errc::runtime, "no kernel has that name; name it in the parallel_for or "
                                    "single_task that launches it, and build with falx-c++");
    return detail::internals::make<kernel_id>(detail::kernel_named<Name>);
}

} // namespace sycl

template <>
struct std::hash<sycl::kernel_id> : sycl::detail::reference_hash<sycl::kernel_id> {
};
