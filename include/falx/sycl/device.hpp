/* Platforms and devices. Both live as long as the process, so they are plain pointers. */
#ifndef FALX_SYCL_DEVICE_HPP
#define FALX_SYCL_DEVICE_HPP

#include "exception.hpp"

namespace sycl
{

enum class aspect {
    cpu,
    gpu,
    accelerator,
    custom,
    emulated,
    host_debuggable,
    fp16,
    fp64,
    atomic64,
    image,
    online_compiler,
    online_linker,
    queue_profiling,
    usm_device_allocations,
    usm_host_allocations,
    usm_atomic_host_allocations,
    usm_shared_allocations,
    usm_atomic_shared_allocations,
    usm_system_allocations,
    ext_oneapi_per_event_profiling
};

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

/* selectors.hpp defines it. */
template <typename Selector>
device select(const Selector &selector);

inline falx_device *best_device(const char *selector)
{
    falx_device *best = nullptr;
    check(falx_device_select(selector, &best));
    return best;
}

} // namespace detail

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
    friend detail::access;
    explicit device(falx_device *handle) : handle_(handle) {}
    falx_device *handle() const { return handle_; }
    const void *identity() const noexcept { return handle_; }
    const falx_device_info &facts() const { return *falx_device_get_info(handle_); }

    falx_device *handle_;
};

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
                falx_device_get_info(detail::access::handle(candidate))->type;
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

    template <typename Param>
    typename Param::return_type get_info() const
    {
        return Param::query(*this);
    }

    /* context.hpp defines it. */
    context khr_get_default_context() const;

    device ext_oneapi_device_at_index(size_t index) const
    {
        falx_device *found = nullptr;
        detail::check(falx_platform_device_at_index(handle_, index, &found));
        return detail::access::make<device>(found);
    }

private:
    friend detail::access;
    explicit platform(falx_platform *handle) : handle_(handle) {}
    falx_platform *handle() const { return handle_; }
    const void *identity() const noexcept { return handle_; }

    falx_platform *handle_;
};

inline platform device::get_platform() const
{
    return detail::access::make<platform>(facts().platform);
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
    return *falx_device_get_info(access::handle(which));
}
} // namespace detail

} // namespace sycl

template <>
struct std::hash<sycl::device> : sycl::detail::reference_hash<sycl::device> {
};
template <>
struct std::hash<sycl::platform> : sycl::detail::reference_hash<sycl::platform> {
};

#endif
