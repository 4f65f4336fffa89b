/* The functions that make bundles of lambda kernels, and take them from state to state. */
#pragma once

#include "kernel_bundle.hpp"

namespace sycl
{

namespace detail
{

template <typename Devices>
bool can_any_run(const kernel_id &id, const Devices &devices)
{
    for (const device &each : devices)
        if (can_run(id, each))
            return true;
    return false;
}

template <bundle_state State>
kernel_bundle<State> seal(const shared<program_set> &made)
{
    auto *const images = new image_list<State>;
    made->images = shared<counted>(images);
    for (falx_embedded_kernel *each : made->kernels())
        images->all.push_back(
            internals::make<device_image<State>>(internals::make<kernel_id>(each)));
    return internals::make<kernel_bundle<State>>(made);
}

template <typename Bundle>
bool has_device(const Bundle &bundle, const device &which)
{
    for (const device &each : bundle.get_devices())
        if (each == which)
            return true;
    return false;
}

/* Has the kernels and the constants of all. */
template <bundle_state To, bundle_state From>
kernel_bundle<To> unite(const std::vector<kernel_bundle<From>> &bundles,
                        const std::vector<device> &devices)
{
    if (bundles.empty())
        fail(errc::invalid, "the list of bundles is empty");
    const shared<program_set> made = make_programs(bundles[0].get_context(), devices);
    for (const kernel_bundle<From> &each : bundles) {
        const program_set &part = internals::state(each);
        if (part.get_context() != made->get_context())
            fail(errc::invalid, "the bundles are of different contexts");
        if (!part.is_embedded())
            fail(errc::feature_not_supported, "only bundles of lambda kernels can be joined");
        for (const device &wanted : devices)
            if (!has_device(each, wanted))
                fail(errc::invalid, "%s is not a device of the bundle", facts_of(wanted).selector);
        for (falx_embedded_kernel *kernel : part.kernels())
            made->add_kernel(kernel);
        made->constants.add(part.constants);
    }
    return seal<To>(made);
}

template <typename Selector, bundle_state State>
using if_image_selector = when<std::is_invocable_v<Selector &, const device_image<State> &>>;

} // namespace detail

template <typename Ids = std::vector<kernel_id>>
bool is_compatible(const detail::given<Ids> &ids, const device &which)
{
    for (const kernel_id &each : ids)
        if (!detail::can_run(each, which))
            return false;
    return true;
}

template <typename Name>
bool is_compatible(const device &which)
{
    return detail::can_run(get_kernel_id<Name>(), which);
}

/* Kernels load at their first use, so this one has all of them, whatever the devices can run. */
template <bundle_state State, typename Selector, detail::if_image_selector<Selector, State> = 0>
kernel_bundle<State> get_kernel_bundle(const context &where, const std::vector<device> &devices,
                                       Selector is_wanted)
{
    const auto made = detail::make_programs(where, devices);
    for (const kernel_id &each : get_kernel_ids())
        if (is_wanted(detail::internals::make<device_image<State>>(each)))
            made->add_kernel(detail::internals::handle(each));
    return detail::seal<State>(made);
}

template <bundle_state State, typename Selector, detail::if_image_selector<Selector, State> = 0>
kernel_bundle<State> get_kernel_bundle(const context &where, Selector is_wanted)
{
    return get_kernel_bundle<State>(where, where.get_devices(), is_wanted);
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &where, const std::vector<device> &devices)
{
    return get_kernel_bundle<State>(where, devices, [](const auto &) { return true; });
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &where)
{
    return get_kernel_bundle<State>(where, where.get_devices());
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &where, const std::vector<device> &devices,
                                       const std::vector<kernel_id> &ids)
{
    const auto made = detail::make_programs(where, devices);
    for (const kernel_id &each : ids) {
        if (!detail::can_any_run(each, devices))
            detail::fail_as(errc::invalid);
        made->add_kernel(detail::internals::handle(each));
    }
    return detail::seal<State>(made);
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &where, const std::vector<kernel_id> &ids)
{
    return get_kernel_bundle<State>(where, where.get_devices(), ids);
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

template <bundle_state State>
bool has_kernel_bundle(const context &where, const std::vector<device> &devices,
                       const std::vector<kernel_id> &ids)
{
    detail::make_programs(where, devices);
    for (const kernel_id &each : ids)
        if (!detail::can_any_run(each, devices))
            return false;
    return true;
}

template <bundle_state State>
bool has_kernel_bundle(const context &where, const std::vector<kernel_id> &ids)
{
    return has_kernel_bundle<State>(where, where.get_devices(), ids);
}

template <bundle_state State>
bool has_kernel_bundle(const context &where, const std::vector<device> &devices)
{
    for (const kernel_id &each : get_kernel_bundle<State>(where, devices).get_kernel_ids())
        if (detail::can_any_run(each, devices))
            return true;
    return false;
}

template <bundle_state State>
bool has_kernel_bundle(const context &where)
{
    return has_kernel_bundle<State>(where, where.get_devices());
}

template <typename Name, bundle_state State>
bool has_kernel_bundle(const context &where, const std::vector<device> &devices)
{
    return has_kernel_bundle<State>(where, devices, {get_kernel_id<Name>()});
}

template <typename Name, bundle_state State>
bool has_kernel_bundle(const context &where)
{
    return has_kernel_bundle<Name, State>(where, where.get_devices());
}

template <bundle_state State>
kernel_bundle<State> join(const std::vector<kernel_bundle<State>> &bundles)
{
    if (bundles.empty())
        return get_kernel_bundle<State>(platform().khr_get_default_context(),
                                        std::vector<kernel_id>());
    const auto devices = bundles[0].get_devices();
    for (const kernel_bundle<State> &each : bundles)
        if (each.get_devices().size() != devices.size())
            detail::fail(errc::invalid, "the bundles are for different devices");
    return detail::unite<State>(bundles, devices);
}

/* The rest are templates, so that only a file that calls them compiles them. */

template <bundle_state From = bundle_state::input, bundle_state To = bundle_state::object>
kernel_bundle<To> compile(const kernel_bundle<From> &input, const std::vector<device> &devices,
                          const property_list & = {})
{
    static_assert(From == bundle_state::input, "only an input bundle is compiled");
    return detail::unite<To, From>({input}, devices);
}

template <bundle_state From>
auto compile(const kernel_bundle<From> &input, const property_list & = {})
{
    return sycl::compile(input, input.get_devices());
}

template <bundle_state From = bundle_state::object, bundle_state To = bundle_state::executable>
kernel_bundle<To> link(const std::vector<kernel_bundle<From>> &objects,
                       const std::vector<device> &devices, const property_list & = {})
{
    static_assert(From == bundle_state::object, "only object bundles are linked");
    return detail::unite<To>(objects, devices);
}

/* For the devices that all of them have. */
template <bundle_state From = bundle_state::object>
auto link(const std::vector<kernel_bundle<From>> &objects, const property_list & = {})
{
    std::vector<device> common;
    for (const device &each : objects.empty() ? std::vector<device>() : objects[0].get_devices()) {
        bool is_common = true;
        for (const kernel_bundle<From> &object : objects)
            is_common &= detail::has_device(object, each);
        if (is_common)
            common.push_back(each);
    }
    return sycl::link(objects, common);
}

template <bundle_state From>
auto link(const kernel_bundle<From> &object, const std::vector<device> &devices,
          const property_list & = {})
{
    return sycl::link(std::vector<kernel_bundle<From>>{object}, devices);
}

template <bundle_state From>
auto link(const kernel_bundle<From> &object, const property_list & = {})
{
    return sycl::link(object, object.get_devices());
}

template <bundle_state From, detail::when<From == bundle_state::input> = 0>
auto build(const kernel_bundle<From> &input, const std::vector<device> &devices,
           const property_list & = {})
{
    return sycl::link(sycl::compile(input, devices));
}

template <bundle_state From, detail::when<From == bundle_state::input> = 0>
auto build(const kernel_bundle<From> &input, const property_list & = {})
{
    return sycl::build(input, input.get_devices());
}

} // namespace sycl
