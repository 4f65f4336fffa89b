/* Devices. They live as long as the process, so one is a plain pointer. */
#pragma once

#include "../../detail/reference.hpp"
#include "aspect.hpp"
#include "backend.hpp"
#include "exception.hpp"

#include <vector>

namespace sycl
{

class device;
class platform;

namespace info
{

enum class device_type {
    cpu = FALX_DEVICE_CPU,
    gpu = FALX_DEVICE_GPU,
    accelerator = FALX_DEVICE_ACCELERATOR,
    custom,
    automatic,
    host,
    all
};

enum class partition_property {
    no_partition,
    partition_equally,
    partition_by_counts,
    partition_by_affinity_domain
};

} // namespace info

namespace ext::oneapi::experimental
{
enum class source_language {
    opencl = FALX_LANGUAGE_OPENCL_C
};
} // namespace ext::oneapi::experimental

namespace detail
{

template <typename T>
inline constexpr bool is_selector = std::is_invocable_r_v<int, const T &, const device &>;

/* device_selector.hpp defines it. */
template <typename Selector>
device select(const Selector &selector);

inline falx_device *best_device(const char *selector)
{
    falx_device *best = nullptr;
    check(falx_device_select(selector, &best));
    return best;
}

} // namespace detail

/* platform.hpp defines the members that need a whole platform. */
class device : public detail::reference<device>
{
public:
    device() : handle_(detail::best_device(nullptr)) {}
    template <typename Selector, detail::when<detail::is_selector<Selector>> = 0>
    explicit device(const Selector &selector) : device(detail::select(selector))
    {
    }

    static std::vector<device> get_devices(info::device_type type = info::device_type::all);

    backend get_backend() const noexcept
    {
        return static_cast<backend>(falx_platform_get_info(facts().platform)->backend);
    }
    platform get_platform() const;
    bool is_cpu() const { return facts().type == FALX_DEVICE_CPU; }
    bool is_gpu() const { return facts().type == FALX_DEVICE_GPU; }
    bool is_accelerator() const { return facts().type == FALX_DEVICE_ACCELERATOR; }
    bool has(aspect wanted) const;

    template <typename Param>
    typename Param::return_type get_info() const
    {
        return Param::query(*this);
    }

    /* As many parts as there are whole shares of `units` compute units. */
    template <info::partition_property How,
              detail::when<How == info::partition_property::partition_equally> = 0>
    std::vector<device> create_sub_devices(size_t units) const
    {
        const size_t all = facts().num_compute_units;
        if (falx_device_has(handle_, FALX_ASPECT_PARTITION) && (units == 0 || units > all))
            detail::fail(errc::invalid,
                         "%s has no sub-devices of %zu compute units; ask for 1 to %zu",
                         facts().selector, units, all);
        std::vector<falx_device *> handles(units > 0 && units <= all ? all / units : 1);
        detail::check(falx_device_partition(handle_, handles.size(), handles.data()));
        std::vector<device> parts;
        parts.reserve(handles.size());
        for (falx_device *part : handles)
            parts.push_back(device(part));
        return parts;
    }

    size_t ext_oneapi_index_within_platform() const
    {
        size_t index = 0;
        detail::check(falx_device_index_within_platform(handle_, &index));
        return index;
    }

    bool ext_oneapi_can_build(ext::oneapi::experimental::source_language language) const
    {
        return language == ext::oneapi::experimental::source_language::opencl;
    }

private:
    friend detail::internals;
    explicit device(falx_device *handle) : handle_(handle) {}
    falx_device *handle() const { return handle_; }
    const void *identity() const noexcept { return handle_; }
    const falx_device_info &facts() const { return *falx_device_get_info(handle_); }

    falx_device *handle_;
};

inline bool device::has(aspect wanted) const
{
    switch (wanted) {
    case aspect::cpu: return is_cpu();
    case aspect::gpu: return is_gpu();
    case aspect::accelerator: return is_accelerator();
    case aspect::fp16: return falx_device_has(handle_, FALX_ASPECT_FP16);
    case aspect::fp64: return falx_device_has(handle_, FALX_ASPECT_FP64);
    case aspect::atomic64: return falx_device_has(handle_, FALX_ASPECT_ATOMIC64);
    case aspect::queue_profiling: return falx_device_has(handle_, FALX_ASPECT_QUEUE_PROFILING);
    case aspect::usm_device_allocations: return falx_device_has(handle_, FALX_ASPECT_USM_DEVICE);
    case aspect::usm_host_allocations: return falx_device_has(handle_, FALX_ASPECT_USM_HOST);
    case aspect::usm_shared_allocations: return falx_device_has(handle_, FALX_ASPECT_USM_SHARED);
    case aspect::ext_oneapi_per_event_profiling:
        return falx_device_has(handle_, FALX_ASPECT_PER_EVENT_PROFILING);
    /* These follow from running in the host's own threads. Other back ends do not tell. */
    case aspect::host_debuggable:
    case aspect::usm_atomic_host_allocations:
    case aspect::usm_atomic_shared_allocations:
    case aspect::usm_system_allocations: return get_backend() == backend::ext_oneapi_native_cpu;
    default: return false;
    }
}

namespace detail
{
inline const falx_device_info &facts_of(const device &which)
{
    return *falx_device_get_info(internals::handle(which));
}
} // namespace detail

} // namespace sycl

template <>
struct std::hash<sycl::device> : sycl::detail::reference_hash<sycl::device> {
};
