/* Names for the lambda kernels that falx-c++ has compiled. */
#pragma once

#include "../../detail/reference.hpp"
#include "../platform/exception.hpp"

#include <vector>

namespace sycl
{
namespace detail
{

/* Set before main by any file of this program or library that launches a kernel of that name. */
template <typename Name>
__attribute__((visibility("hidden"))) inline falx_embedded_kernel *kernel_named = nullptr;

/* Each program and shared library has its own list, made before main or by dlopen. */
struct known_kernel {
    falx_embedded_kernel *kernel;
    bool has_constants;
    const known_kernel *next;

    __attribute__((visibility("hidden"))) static inline const known_kernel *last = nullptr;

    __attribute__((visibility("hidden"))) known_kernel(falx_embedded_kernel *&named,
                                                       falx_embedded_kernel *own,
                                                       bool takes_handler) noexcept
        : kernel(named = own), has_constants(takes_handler), next(last)
    {
        last = this;
    }
};

/* A launch mentions this to have it done. */
template <typename Name, falx_embedded_kernel &Kernel, bool HasConstants>
__attribute__((visibility("hidden"))) inline const known_kernel has_name(kernel_named<Name>,
                                                                         &Kernel, HasConstants);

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

template <typename List = std::vector<kernel_id>>
__attribute__((visibility("hidden"))) List get_kernel_ids()
{
    List all;
    for (const detail::known_kernel *each = detail::known_kernel::last; each; each = each->next)
        all.push_back(detail::internals::make<kernel_id>(each->kernel));
    return all;
}

} // namespace sycl

template <>
struct std::hash<sycl::kernel_id> : sycl::detail::reference_hash<sycl::kernel_id> {
};
