/* Contexts. */
#pragma once

#include "device_selector.hpp"
#include "exception_list.hpp"
#include "property_list.hpp"

namespace sycl
{

namespace usm
{
enum class alloc;
}
namespace ext::oneapi::experimental
{
class memory_pool;
}

namespace detail
{

struct context_state final : counted {
    owned<falx_context, falx_context_release> handle;
    async_handler on_error;
};

} // namespace detail

class context : public detail::reference<context>, public detail::bases::without_properties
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
        : context(&only, 1, std::move(on_error))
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
        : context(devices.data(), devices.size(), std::move(on_error))
    {
    }

    backend get_backend() const noexcept { return first_device().get_backend(); }
    platform get_platform() const { return first_device().get_platform(); }

    std::vector<device> get_devices() const
    {
        std::vector<device> devices;
        while (falx_device *next = falx_context_device_at(handle(), devices.size()))
            devices.push_back(detail::internals::make<device>(next));
        return devices;
    }

    bool is_host() const { return false; }

    ext::oneapi::experimental::memory_pool
    ext_oneapi_get_default_memory_pool(const device &which, usm::alloc kind) const;
    ext::oneapi::experimental::memory_pool
    ext_oneapi_get_default_memory_pool(usm::alloc kind) const;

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

private:
    friend detail::internals;
    friend exception;

    explicit context(detail::shared<detail::context_state> state) : state_(std::move(state)) {}

    FALX_SYCL_SELDOM explicit context(falx_context *lent) : state_(new detail::context_state)
    {
        falx_context_retain(lent);
        state_->handle = decltype(state_->handle)(lent);
    }

    FALX_SYCL_SELDOM context(const device *devices, size_t count, async_handler on_error)
        : state_(new detail::context_state)
    {
        detail::small_array<falx_device *> handles;
        for (size_t i = 0; i < count; i++)
            handles.push(detail::internals::handle(devices[i]));
        falx_context *created = nullptr;
        detail::check(falx_context_create(handles.begin(), count, &created));
        state_->handle = decltype(state_->handle)(created);
        state_->on_error = std::move(on_error);
    }

    falx_context *handle() const { return state_->handle.get(); }
    const void *identity() const noexcept { return state_ ? handle() : nullptr; }
    device first_device() const
    {
        return detail::internals::make<device>(falx_context_device_at(handle(), 0));
    }

    detail::shared<detail::context_state> state_;
};

namespace detail
{

inline falx_context *default_context_of(const platform &whole)
{
    falx_context *lent = nullptr;
    check(falx_platform_default_context(internals::handle(whole), &lent));
    return lent;
}

/* True also for the parts of its parts. */
inline bool is_or_is_part_of(const falx_device *part, const falx_device *whole)
{
    while (part && part != whole)
        part = falx_device_get_info(part)->parent;
    return part != nullptr;
}

FALX_SYCL_SELDOM inline void check_has_device(const context &where, const device &which)
{
    for (size_t i = 0; falx_device *each = falx_context_device_at(internals::handle(where), i); i++)
        if (is_or_is_part_of(internals::handle(which), each))
            return;
    fail(errc::invalid,
         "%s is not a device of this context; use a context that has it, such as its platform's "
         "khr_get_default_context()",
         facts_of(which).selector);
}

} // namespace detail

inline context platform::khr_get_default_context() const
{
    return detail::internals::make<context>(detail::default_context_of(*this));
}

inline context platform::ext_oneapi_get_default_context() const
{
    return khr_get_default_context();
}

inline exception::exception(const context &where, std::error_code code, const char *message)
    : exception(code, message)
{
    state_->where = where.state_;
}

inline context exception::get_context() const
{
    if (!has_context())
        detail::fail(errc::invalid, "this exception has no context; ask has_context first");
    return context(state_->where);
}

} // namespace sycl

template <>
struct std::hash<sycl::context> : sycl::detail::reference_hash<sycl::context> {
};
