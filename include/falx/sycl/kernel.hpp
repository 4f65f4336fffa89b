/* Kernels that were built from source or loaded. */
#ifndef FALX_SYCL_KERNEL_HPP
#define FALX_SYCL_KERNEL_HPP

#include "context.hpp"

#include <algorithm>
#include <mutex>

namespace sycl
{
namespace detail
{

using owned_program = owned<falx_program, falx_program_release>;

/* A falx program is for one device, so a bundle has one for each device that has needed it. */
class program_set
{
public:
    using maker = std::function<falx_status(falx_context *, falx_device *, falx_program **)>;

    /* Makes the program of the first device, which tells what kernels there are. */
    program_set(context where, const std::vector<device> &devices, maker make)
        : context_(std::move(where)), make_(std::move(make))
    {
        if (devices.empty())
            fail(errc::invalid, "a kernel bundle needs at least one device");
        for (const device &each : devices) {
            check_has_device(context_, each);
            if (std::find(devices_.begin(), devices_.end(), each) == devices_.end())
                devices_.push_back(each);
        }
        first_ = program_for(devices_.front());
    }

    const context &get_context() const { return context_; }
    const std::vector<device> &get_devices() const { return devices_; }
    falx_program *first() const { return first_; }

    falx_program *program_for(const device &which)
    {
        const std::lock_guard<std::mutex> guard(lock_);
        for (const auto &[owner, program] : programs_)
            if (owner == which)
                return program.get();
        if (!is_among(which, devices_))
            throw exception(context_, errc::invalid,
                            std::string("the kernel's bundle was not built for ") +
                                facts_of(which).selector + "; name that device in build()");
        falx_program *made = nullptr;
        const falx_status status = make_(access::handle(context_), access::handle(which), &made);
        /* What was not found is a compiler, or an image for the device. */
        if (status != FALX_OK)
            throw exception(context_,
                            status == FALX_ERROR_NOT_FOUND ? errc::build : errc_of(status),
                            falx_last_error());
        programs_.emplace_back(which, owned_program(made));
        return made;
    }

    /* The device's own instance of a kernel of the first program. */
    falx_kernel *kernel_for(falx_kernel *of_first, const device &which)
    {
        if (which == devices_.front())
            return of_first;
        falx_kernel *found = nullptr;
        check(falx_program_get_kernel(program_for(which), falx_kernel_get_info(of_first)->name,
                                      &found));
        return found;
    }

private:
    const context context_;
    const maker make_;
    std::vector<device> devices_;
    falx_program *first_ = nullptr;
    std::mutex lock_;
    std::vector<std::pair<device, owned_program>> programs_;
};

} // namespace detail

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

private:
    friend detail::access;
    kernel(std::shared_ptr<detail::program_set> programs, falx_kernel *handle)
        : state_(std::move(programs)), handle_(handle)
    {
    }
    falx_kernel *handle() const { return handle_; }
    const void *identity() const noexcept { return handle_; }

    std::shared_ptr<detail::program_set> state_;
    falx_kernel *handle_;
};

} // namespace sycl

template <>
struct std::hash<sycl::kernel> : sycl::detail::reference_hash<sycl::kernel> {
};

#endif
