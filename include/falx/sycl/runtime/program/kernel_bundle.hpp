/* Kernel bundles. A lambda kernel has the same code in every state. */
#pragma once

#include "device_image.hpp"

namespace sycl
{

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

template <bundle_state State>
class kernel_bundle : public detail::reference<kernel_bundle<State>>
{
    using images = detail::image_list<State>;

public:
    using device_image_iterator = const device_image<State> *;

    kernel_bundle() = delete;

    backend get_backend() const noexcept { return state_->get_context().get_backend(); }
    context get_context() const noexcept { return state_->get_context(); }
    std::vector<device> get_devices() const noexcept { return state_->get_devices(); }
    bool empty() const noexcept { return state_->is_embedded() && begin() == end(); }

    device_image_iterator begin() const
    {
        const auto *const list = static_cast<const images *>(state_->images.get());
        return list ? list->all.data() : nullptr;
    }
    device_image_iterator end() const { return begin() + state_->kernels().size(); }

    /* These concern lambda kernels. */
    bool has_kernel(const kernel_id &id) const noexcept
    {
        return state_->has(detail::internals::handle(id));
    }
    bool has_kernel(const kernel_id &id, const device &which) const noexcept
    {
        return has_kernel(id) && detail::can_run(id, which);
    }
    template <typename Name, typename... Device>
    bool has_kernel(const Device &...which) const noexcept
    {
        return detail::kernel_named<Name> && has_kernel(get_kernel_id<Name>(), which...);
    }

    std::vector<kernel_id> get_kernel_ids() const
    {
        std::vector<kernel_id> all;
        for (falx_embedded_kernel *each : state_->kernels())
            all.push_back(detail::internals::make<kernel_id>(each));
        return all;
    }

    kernel get_kernel(const kernel_id &id) const
    {
        static_assert(State == bundle_state::executable, "build the bundle first");
        if (!has_kernel(id))
            detail::fail(errc::invalid, "that kernel is not in this bundle; ask has_kernel first");
        falx_embedded_kernel *const embedded = detail::internals::handle(id);
        return detail::internals::make<kernel>(
            state_, state_->kernel_for(nullptr, embedded, get_devices()[0]), embedded);
    }
    template <typename Name>
    kernel get_kernel() const
    {
        return get_kernel(get_kernel_id<Name>());
    }

    bool contains_specialization_constants() const noexcept
    {
        for (const detail::known_kernel *each = detail::known_kernel::last; each; each = each->next)
            if (each->has_constants && state_->has(each->kernel))
                return true;
        return false;
    }
    bool native_specialization_constant() const noexcept { return false; }

    /* It does not tell which of the kernels that have a kernel_handler read the constant. */
    template <auto &Id>
    bool has_specialization_constant() const noexcept
    {
        return detail::is_constant_read<Id> && contains_specialization_constants();
    }
    template <auto &Id>
    void set_specialization_constant(detail::constant_type<Id> value)
    {
        static_assert(State == bundle_state::input, "only an input bundle takes constants");
        state_->constants.set(detail::key_of_constant<Id>(), __builtin_addressof(value),
                              sizeof value);
    }
    template <auto &Id>
    detail::constant_type<Id> get_specialization_constant() const
    {
        return detail::read_constant<Id>(state_->constants.table());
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
    explicit kernel_bundle(detail::shared<detail::program_set> state) : state_(std::move(state)) {}
    const void *identity() const noexcept { return state_.get(); }

    detail::shared<detail::program_set> state_;
};

namespace detail
{

using source_bundle = kernel_bundle<bundle_state::ext_oneapi_source>;
using executable_bundle = kernel_bundle<bundle_state::executable>;

template <typename... Input>
shared<program_set> make_programs(const context &where, const std::vector<device> &devices,
                                  Input... input)
{
    if (devices.empty())
        fail(errc::invalid, "a kernel bundle needs at least one device");
    shared<program_set> made(new program_set(where, std::move(input)...));
    for (const device &each : devices)
        made->add_device(each);
    return made;
}

/* Devices that the program names get their programs now. */
template <typename Bundle = executable_bundle>
Bundle bundle_for(const context &where, const std::vector<device> &devices, program_input input)
{
    const shared<program_set> made = make_programs(where, devices, std::move(input));
    for (const device &each : devices)
        made->program_for(each);
    return internals::make<Bundle>(made);
}

} // namespace detail
} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification): a specialisation for a type of its own.
template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>>
    : sycl::detail::reference_hash<sycl::kernel_bundle<State>> {
};
// NOLINTEND(bugprone-std-namespace-modification)
