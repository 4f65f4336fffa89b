/* Kernel bundles, as source and as programs that can run. */
#pragma once

#include "kernel.hpp"

namespace sycl
{

enum class bundle_state {
    executable,
    ext_oneapi_source
};

template <bundle_state State>
class kernel_bundle;

template <>
class kernel_bundle<bundle_state::ext_oneapi_source>
    : public detail::reference<kernel_bundle<bundle_state::ext_oneapi_source>>
{
public:
    kernel_bundle() = delete;

    backend get_backend() const noexcept { return state_->where.get_backend(); }
    context get_context() const { return state_->where; }
    std::vector<device> get_devices() const { return state_->where.get_devices(); }

private:
    friend detail::internals;
    struct source final : detail::counted {
        source(context in, detail::program_input given)
            : where(std::move(in)), input(std::move(given))
        {
        }

        const context where;
        const detail::program_input input;
    };

    kernel_bundle(const context &where, detail::program_input input)
        : state_(new source(where, std::move(input)))
    {
    }
    const void *identity() const noexcept { return state_.get(); }

    detail::shared<source> state_;
};

template <>
class kernel_bundle<bundle_state::executable>
    : public detail::reference<kernel_bundle<bundle_state::executable>>
{
public:
    kernel_bundle() = delete;

    backend get_backend() const noexcept { return state_->get_context().get_backend(); }
    context get_context() const { return state_->get_context(); }
    std::vector<device> get_devices() const { return state_->get_devices(); }

    bool ext_oneapi_has_kernel(const std::string &name) const
    {
        falx_kernel *found = nullptr;
        return falx_program_get_kernel(state_->first(), name.c_str(), &found) == FALX_OK;
    }

    kernel ext_oneapi_get_kernel(const std::string &name) const
    {
        falx_kernel *found = nullptr;
        if (falx_program_get_kernel(state_->first(), name.c_str(), &found) != FALX_OK)
            detail::fail_as(errc::invalid);
        return detail::internals::make<kernel>(state_, found);
    }

private:
    friend detail::internals;
    kernel_bundle(const context &where, const std::vector<device> &devices,
                  detail::program_input input)
        : state_(new detail::program_set(where, std::move(input)))
    {
        if (devices.empty())
            detail::fail(errc::invalid, "a kernel bundle needs at least one device");
        for (const device &each : devices)
            state_->add_device(each);
    }
    const void *identity() const noexcept { return state_.get(); }

    detail::shared<detail::program_set> state_;
};

namespace detail
{

using source_bundle = kernel_bundle<bundle_state::ext_oneapi_source>;
using executable_bundle = kernel_bundle<bundle_state::executable>;

/* Devices that the program names get their programs now. */
inline executable_bundle bundle_for(const context &where, const std::vector<device> &devices,
                                    program_input input)
{
    auto made = internals::make<executable_bundle>(where, devices, std::move(input));
    for (const device &each : devices)
        internals::state(made).program_for(each);
    return made;
}

} // namespace detail

} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification): a specialisation for a type of its own.
template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>>
    : sycl::detail::reference_hash<sycl::kernel_bundle<State>> {
};
// NOLINTEND(bugprone-std-namespace-modification)
