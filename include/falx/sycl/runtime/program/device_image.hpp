/* Device images. Each lambda kernel counts as one. */
#pragma once

#include "kernel.hpp"
#include "kernel_id.hpp"

#include <cstdlib>

namespace sycl
{

namespace detail
{

static_assert(static_cast<int>(last_aspect) < 64, "device_has has a bit for each");

/* A kernel with device_has lists the aspects as the type of this parameter. */
inline bool lists_aspects(const falx_param_info &parameter)
{
    return parameter.name[0] == '#';
}

inline bool has_listed_aspects(const falx_device *which, const falx_param_info &parameter)
{
    for (auto left = std::strtoull(parameter.type, nullptr, 10); left != 0; left &= left - 1)
        if (!has_aspect(which, static_cast<aspect>(__builtin_ctzll(left))))
            return false;
    return true;
}

/* It loads the kernel, as only that tells. */
inline bool can_run(const kernel_id &id, const device &which) noexcept
{
    falx_kernel *loaded = nullptr;
    falx_range nothing = {3, 0, {}, {}, 0};
    if (falx_embedded_get_kernel(nullptr, internals::handle(which), internals::handle(id),
                                 &loaded) != FALX_OK ||
        falx_kernel_resolve_range(loaded, &nothing) == FALX_ERROR_KERNEL_NOT_SUPPORTED)
        return false;
    const falx_kernel_info &facts = *falx_kernel_get_info(loaded);
    for (size_t i = 0; i < facts.param_count; i++)
        if (lists_aspects(*facts.params[i]))
            return has_listed_aspects(internals::handle(which), *facts.params[i]);
    return true;
}

} // namespace detail

template <bundle_state State>
class device_image : public detail::reference<device_image<State>>
{
public:
    device_image() = delete;

    bool has_kernel(const kernel_id &id) const noexcept { return id == own_; }
    bool has_kernel(const kernel_id &id, const device &which) const noexcept
    {
        return has_kernel(id) && detail::can_run(id, which);
    }

private:
    friend detail::internals;
    explicit device_image(kernel_id own) : own_(own) {}
    const void *identity() const noexcept { return detail::internals::handle(own_); }

    kernel_id own_;
};

namespace detail
{
template <bundle_state State>
struct image_list final : counted {
    std::vector<device_image<State>> all;
};
} // namespace detail

} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification): a specialisation for a type of its own.
template <sycl::bundle_state State>
struct std::hash<sycl::device_image<State>>
    : sycl::detail::reference_hash<sycl::device_image<State>> {
};
// NOLINTEND(bugprone-std-namespace-modification)
