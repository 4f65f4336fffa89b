/* Kernels as objects. */
#pragma once

#include "program_set.hpp"

namespace sycl
{

enum class bundle_state {
    executable,
    ext_oneapi_source,
    input,
    object
};

template <bundle_state State>
class kernel_bundle;

class kernel;

namespace detail
{
inline falx_kernel *kernel_on(const kernel &launched, const device &which);

struct kernel_facts : falx_kernel_info {
    explicit kernel_facts(const falx_kernel *of)
        : falx_kernel_info(*falx_kernel_get_info(of)), handle(of)
    {
    }

    const falx_kernel *handle;
};
} // namespace detail

class kernel : public detail::reference<kernel>
{
public:
    kernel() = delete;

    backend get_backend() const noexcept { return state_->get_context().get_backend(); }
    context get_context() const { return state_->get_context(); }

    template <bundle_state State = bundle_state::executable>
    kernel_bundle<State> get_kernel_bundle() const
    {
        return detail::internals::make<kernel_bundle<State>>(state_);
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

    template <typename Param>
    typename Param::return_type get_info(const device &which) const
    {
        return Param::query(detail::kernel_facts(detail::kernel_on(*this, which)));
    }

    /* For what depends on a queue and a launch. */
    template <typename Param, typename... Args>
    typename Param::return_type ext_oneapi_get_info(const Args &...args) const
    {
        return Param::query(*this, args...);
    }

private:
    friend detail::internals;
    friend falx_kernel *detail::kernel_on(const kernel &, const device &);
    kernel(detail::shared<detail::program_set> programs, falx_kernel *handle,
           falx_embedded_kernel *embedded = nullptr)
        : state_(std::move(programs)), handle_(handle), embedded_(embedded)
    {
    }
    falx_kernel *handle() const { return handle_; }
    const void *identity() const noexcept { return handle_; }

    detail::shared<detail::program_set> state_;
    falx_kernel *handle_;
    falx_embedded_kernel *embedded_;
};

namespace detail
{
inline falx_kernel *kernel_on(const kernel &launched, const device &which)
{
    return launched.state_->kernel_for(launched.handle_, launched.embedded_, which);
}
} // namespace detail

} // namespace sycl

template <>
struct std::hash<sycl::kernel> : sycl::detail::reference_hash<sycl::kernel> {
};
