/* Devices. They live as long as the process, so one is a plain pointer. */
#pragma once

#include "../../detail/reference.hpp"
#include "aspect.hpp"
#include "backend.hpp"
#include "exception.hpp"

#include <string_view>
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

enum class partition_affinity_domain {
    not_applicable,
    numa,
    L4_cache,
    L3_cache,
    L2_cache,
    L1_cache,
    next_partitionable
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

/* Advances `text` past the word. */
inline std::string_view next_word(const char *&text)
{
    const char *const start = text + __builtin_strspn(text, " ");
    const size_t length = __builtin_strcspn(start, " ");
    text = start + length;
    return {start, length};
}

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
    bool is_host() const { return false; } /* SYCL 2020 has no host device */
    bool has(aspect wanted) const { return detail::has_aspect(handle_, wanted); }
    bool has_extension(const std::string &name) const
    {
        const char *rest = facts().extensions;
        for (std::string_view each; !(each = detail::next_word(rest)).empty();)
            if (each == name)
                return true;
        return false;
    }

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

    /* No device lists these two in its partition_properties. */
    template <info::partition_property How,
              detail::when<How == info::partition_property::partition_by_counts> = 0>
    std::vector<device> create_sub_devices(const std::vector<size_t> &) const
    {
        refuse_partition();
    }
    template <info::partition_property How,
              detail::when<How == info::partition_property::partition_by_affinity_domain> = 0>
    std::vector<device> create_sub_devices(info::partition_affinity_domain) const
    {
        refuse_partition();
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

    [[noreturn]] void refuse_partition() const
    {
        detail::fail(errc::feature_not_supported,
                     "%s is split only by partition_equally, which follows its tiles or NUMA nodes",
                     facts().selector);
    }

    falx_device *handle_;
};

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
