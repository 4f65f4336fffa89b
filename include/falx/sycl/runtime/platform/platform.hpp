/* Platforms. They live as long as the process, so one is a plain pointer. */
#pragma once

#include "device.hpp"

namespace sycl
{

class platform : public detail::reference<platform>
{
public:
    platform() : platform(device().get_platform()) {}
    template <typename Selector, detail::when<detail::is_selector<Selector>> = 0>
    explicit platform(const Selector &selector) : platform(device(selector).get_platform())
    {
    }

    static std::vector<platform> get_platforms()
    {
        size_t count = 0;
        detail::check(falx_platform_count(&count));
        std::vector<platform> all(count, platform(nullptr));
        for (size_t i = 0; i < count; i++)
            detail::check(falx_platform_at(i, &all[i].handle_));
        return all;
    }

    backend get_backend() const noexcept
    {
        return static_cast<backend>(falx_platform_get_info(handle_)->backend);
    }

    std::vector<device> get_devices(info::device_type type = info::device_type::all) const
    {
        std::vector<device> found;
        for (size_t i = 0; i < falx_platform_get_info(handle_)->device_count; i++) {
            const device candidate = ext_oneapi_device_at_index(i);
            const falx_device_type own =
                falx_device_get_info(detail::internals::handle(candidate))->type;
            if (type == info::device_type::all || type == static_cast<info::device_type>(own) ||
                (type == info::device_type::automatic && i == 0))
                found.push_back(candidate);
        }
        return found;
    }

    bool has(aspect wanted) const
    {
        for (const device &each : get_devices())
            if (!each.has(wanted))
                return false;
        return true;
    }

    bool has_extension(const std::string &name) const
    {
        for (const device &each : get_devices())
            if (!each.has_extension(name))
                return false;
        return true;
    }
    bool is_host() const { return false; }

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

    /* context.hpp defines these. */
    context khr_get_default_context() const;
    context ext_oneapi_get_default_context() const;

    device ext_oneapi_device_at_index(size_t index) const
    {
        falx_device *found = nullptr;
        detail::check(falx_platform_device_at_index(handle_, index, &found));
        return detail::internals::make<device>(found);
    }

private:
    friend detail::internals;
    explicit platform(falx_platform *handle) : handle_(handle) {}
    falx_platform *handle() const { return handle_; }
    const void *identity() const noexcept { return handle_; }

    falx_platform *handle_;
};

inline platform device::get_platform() const
{
    return detail::internals::make<platform>(facts().platform);
}

inline std::vector<device> device::get_devices(info::device_type type)
{
    if (type == info::device_type::automatic)
        return {device()};
    std::vector<device> found;
    for (const platform &each : platform::get_platforms())
        for (const device &match : each.get_devices(type))
            found.push_back(match);
    return found;
}

} // namespace sycl

template <>
struct std::hash<sycl::platform> : sycl::detail::reference_hash<sycl::platform> {
};
