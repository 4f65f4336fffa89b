/* Contexts. */
#ifndef FALX_SYCL_CONTEXT_HPP
#define FALX_SYCL_CONTEXT_HPP

#include "properties.hpp"
#include "selectors.hpp"

namespace sycl
{

class context : public detail::reference<context>
{
public:
    explicit context(const property_list & = {}) : context(device()) {}
    explicit context(async_handler on_error, const property_list & = {})
        : context(device(), std::move(on_error))
    {
    }
    explicit context(const device &only, const property_list & = {})
        : context(only, async_handler())
    {
    }
    explicit context(const device &only, async_handler on_error, const property_list & = {})
        : context(std::vector<device>{only}, std::move(on_error))
    {
    }
    explicit context(const platform &whole, const property_list & = {})
        : context(whole.get_devices())
    {
    }
    explicit context(const platform &whole, async_handler on_error, const property_list & = {})
        : context(whole.get_devices(), std::move(on_error))
    {
    }
    explicit context(const std::vector<device> &devices, const property_list & = {})
        : context(devices, async_handler())
    {
    }
    explicit context(const std::vector<device> &devices, async_handler on_error,
                     const property_list & = {})
        : context(create(devices), std::move(on_error))
    {
    }

    backend get_backend() const noexcept { return first_device().get_backend(); }
    platform get_platform() const { return first_device().get_platform(); }

    std::vector<device> get_devices() const
    {
        std::vector<device> devices;
        while (falx_device *next = falx_context_device_at(handle(), devices.size()))
            devices.push_back(detail::access::make<device>(next));
        return devices;
    }

    template <typename Param>
    typename Param::return_type get_info() const
    {
        return Param::query(*this);
    }

private:
    friend detail::access;
    using owned_handle = detail::owned<falx_context, falx_context_release>;
    struct shared {
        owned_handle handle;
        async_handler on_error;
    };

    context(owned_handle handle, async_handler on_error)
        : state_(std::make_shared<const shared>(shared{std::move(handle), std::move(on_error)}))
    {
    }
    explicit context(falx_context *lent) : context(retain(lent), async_handler()) {}

    static owned_handle retain(falx_context *lent)
    {
        falx_context_retain(lent);
        return owned_handle(lent);
    }

    static owned_handle create(const std::vector<device> &devices)
    {
        if (devices.empty())
            detail::fail(errc::invalid, "a context needs at least one device");
        std::vector<falx_device *> handles;
        handles.reserve(devices.size());
        for (const device &each : devices)
            handles.push_back(detail::access::handle(each));
        falx_context *created = nullptr;
        detail::check(falx_context_create(handles.data(), handles.size(), &created));
        return owned_handle(created);
    }

    falx_context *handle() const { return state_->handle.get(); }
    const void *identity() const noexcept { return state_ ? handle() : nullptr; }
    device first_device() const
    {
        return detail::access::make<device>(falx_context_device_at(handle(), 0));
    }

    std::shared_ptr<const shared> state_;
};

namespace detail
{

inline falx_context *default_context_of(const platform &whole)
{
    falx_context *lent = nullptr;
    check(falx_platform_default_context(access::handle(whole), &lent));
    return lent;
}

/* A sub-device is among its parent's. */
inline bool is_among(const device &which, const std::vector<device> &devices)
{
    for (falx_device *at = access::handle(which); at; at = falx_device_get_info(at)->parent)
        for (const device &each : devices)
            if (access::handle(each) == at)
                return true;
    return false;
}

inline void check_has_device(const context &where, const device &which)
{
    if (!is_among(which, where.get_devices()))
        throw exception(where, errc::invalid,
                        std::string(facts_of(which).selector) +
                            " is not a device of this context; use a context that has it, such as "
                            "its platform's khr_get_default_context()");
}

} // namespace detail

inline context platform::khr_get_default_context() const
{
    return detail::access::make<context>(detail::default_context_of(*this));
}

inline exception::exception(const context &where, std::error_code code, const std::string &message)
    : exception(code, message)
{
    context_ = std::make_shared<const context>(where);
}

inline context exception::get_context() const
{
    if (!context_)
        detail::fail(errc::invalid, "this exception has no context; ask has_context first");
    return *context_;
}

} // namespace sycl

template <>
struct std::hash<sycl::context> : sycl::detail::reference_hash<sycl::context> {
};

#endif
