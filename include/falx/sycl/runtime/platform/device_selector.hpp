/* Device selectors: functions that score a device, and reject it with a negative score. */
#pragma once

#include "platform.hpp"

namespace sycl
{
namespace detail
{

/* One of SYCL's four. The library chooses for it, and loads only the drivers that it must. */
struct standard_selector {
    const char *pattern; /* for falx_device_select */
    info::device_type type;

    int operator()(const device &candidate) const
    {
        if (type != info::device_type::all &&
            type != static_cast<info::device_type>(facts_of(candidate).type))
            return -1;
        if (internals::handle(candidate) == best_device(pattern))
            return 4;
        const bool is_native = candidate.get_backend() != backend::opencl;
        return (is_native ? 2 : 0) + (candidate.is_gpu() ? 1 : 0);
    }
};

} // namespace detail

inline constexpr detail::standard_selector default_selector_v{nullptr, info::device_type::all};
inline constexpr detail::standard_selector cpu_selector_v{"cpu", info::device_type::cpu};
inline constexpr detail::standard_selector gpu_selector_v{"gpu", info::device_type::gpu};
inline constexpr detail::standard_selector accelerator_selector_v{"fpga",
                                                                  info::device_type::accelerator};

namespace detail
{

struct selector_by_aspects {
    std::vector<aspect> needed, denied;

    int operator()(const device &candidate) const
    {
        for (const aspect each : needed)
            if (!candidate.has(each))
                return -1;
        for (const aspect each : denied)
            if (candidate.has(each))
                return -1;
        return default_selector_v(candidate);
    }
};

template <typename Selector>
device select(const Selector &selector)
{
    if constexpr (std::is_same_v<Selector, standard_selector>) {
        return internals::make<device>(best_device(selector.pattern));
    } else {
        const std::vector<device> all = device::get_devices();
        const device *best = nullptr;
        int best_score = -1;
        for (const device &candidate : all) {
            const int score = selector(candidate);
            if (score > best_score) {
                best = &candidate;
                best_score = score;
            }
        }
        if (!best)
            fail(errc::runtime, "the selector rejects every device; `falx ls` lists the devices");
        return *best;
    }
}

} // namespace detail

/* The selectors of SYCL 1.2.1. */
class device_selector
{
public:
    virtual ~device_selector() = default;
    virtual int operator()(const device &candidate) const = 0;
    virtual device select_device() const { return detail::select(*this); }
};

namespace detail
{

template <const standard_selector &Standard>
class selector_class : public device_selector
{
public:
    int operator()(const device &candidate) const override { return Standard(candidate); }
};

} // namespace detail

using default_selector = detail::selector_class<default_selector_v>;
using cpu_selector = detail::selector_class<cpu_selector_v>;
using gpu_selector = detail::selector_class<gpu_selector_v>;
using accelerator_selector = detail::selector_class<accelerator_selector_v>;

inline detail::selector_by_aspects aspect_selector(const std::vector<aspect> &needed,
                                                   const std::vector<aspect> &denied = {})
{
    return {needed, denied};
}

template <aspect... Needed, typename... Aspects,
          detail::when<(std::is_same_v<Aspects, aspect> && ...)> = 0>
detail::selector_by_aspects aspect_selector(Aspects... needed)
{
    return {{Needed..., needed...}, {}};
}

} // namespace sycl
