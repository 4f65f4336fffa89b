/* Device images. Each lambda kernel counts as one. */
#pragma once

#include "kernel.hpp"
#include "kernel_id.hpp"

namespace sycl
{

namespace detail
{

/* It loads the kernel, as only that tells. */
inline bool can_run(const kernel_id &id, const device &which) noexcept
{
    falx_kernel *unused = nullptr;
    return falx_embedded_get_kernel(nullptr, internals::handle(which), internals::handle(id),
                                    &unused) == FALX_OK;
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
