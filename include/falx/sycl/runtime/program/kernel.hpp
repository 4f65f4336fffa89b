/* Kernels that were built from source or loaded. */
#pragma once

#include "program_set.hpp"

namespace sycl
{

class kernel : public detail::reference<kernel>
{
public:
    kernel() = delete;

    backend get_backend() const noexcept { return state_->get_context().get_backend(); }
    context get_context() const { return state_->get_context(); }

    template <typename Param>
    typename Param::return_type get_info() const
    {
        return Param::query(*this);
    }

    template <typename Param>
    typename Param::return_type get_info(const device &which) const
    {
        return Param::query(*falx_kernel_get_info(state_->kernel_for(handle_, which)));
    }

    /* For what depends on a queue and a launch. */
    template <typename Param, typename... Args>
    typename Param::return_type ext_oneapi_get_info(const Args &...args) const
    {
        return Param::query(*this, args...);
    }

private:
    friend detail::internals;
    kernel(detail::shared<detail::program_set> programs, falx_kernel *handle)
        : state_(std::move(programs)), handle_(handle)
    {
    }
    falx_kernel *handle() const { return handle_; }
    const void *identity() const noexcept { return handle_; }

    detail::shared<detail::program_set> state_;
    falx_kernel *handle_;
};

} // namespace sycl

template <>
struct std::hash<sycl::kernel> : sycl::detail::reference_hash<sycl::kernel> {
};
