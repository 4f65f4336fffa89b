/* Kernel bundles, as source and as programs that can run. */
#pragma once

#include "kernel.hpp"
#include "kernel_id.hpp"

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

    /* A bundle from get_kernel_bundle has every lambda kernel, and any other has none. */
    bool has_kernel(const kernel_id &) const noexcept { return state_->is_embedded(); }
    template <typename Name>
    bool has_kernel() const noexcept
    {
        return state_->is_embedded() && detail::kernel_named<Name>;
    }

    kernel get_kernel(const kernel_id &id) const
    {
        if (!has_kernel(id))
            detail::fail(errc::invalid,
                         "a lambda kernel is only in a bundle from get_kernel_bundle");
        const std::vector<device> devices = get_devices();
        const kernel_bundle own(get_context(), devices, detail::internals::handle(id));
        return detail::internals::make<kernel>(own.state_,
                                               own.state_->kernel_for(nullptr, devices[0]));
    }
    template <typename Name>
    kernel get_kernel() const
    {
        return get_kernel(get_kernel_id<Name>());
    }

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
    template <typename Input>
    kernel_bundle(const context &where, const std::vector<device> &devices, Input input)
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

/* Kernels load at their first use, so the bundle costs nothing, and has more than are asked for. */
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &where, const std::vector<device> &devices,
                                       const std::vector<kernel_id> & = {})
{
    static_assert(State == bundle_state::executable, "falx-c++ makes only executable bundles");
    return detail::internals::make<kernel_bundle<State>>(where, devices, nullptr);
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &where, const std::vector<kernel_id> & = {})
{
    return get_kernel_bundle<State>(where, where.get_devices());
}

template <typename Name, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &where, const std::vector<device> &devices)
{
    return get_kernel_bundle<State>(where, devices, {get_kernel_id<Name>()});
}

template <typename Name, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &where)
{
    return get_kernel_bundle<Name, State>(where, where.get_devices());
}

} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification): a specialisation for a type of its own.
template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>>
    : sycl::detail::reference_hash<sycl::kernel_bundle<State>> {
};
// NOLINTEND(bugprone-std-namespace-modification)
