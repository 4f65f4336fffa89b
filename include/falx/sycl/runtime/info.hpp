/* The descriptors for get_info. Each knows how to answer itself. */
#pragma once

#include "queue.hpp"

/* `answer` is an expression of `of`. As a template, it is compiled only where it is asked for. */
#define FALX_SYCL_INFO(Object, descriptor, Type, answer)                                           \
    struct descriptor {                                                                            \
        using return_type = Type;                                                                  \
        template <typename = void>                                                                 \
        static return_type query(const Object &of)                                                 \
        {                                                                                          \
            return answer;                                                                         \
        }                                                                                          \
    }
#define FALX_SYCL_DEVICE_FACT(descriptor, Type, field)                                             \
    FALX_SYCL_INFO(sycl::device, descriptor, Type, static_cast<Type>(detail::facts_of(of).field))
#define FALX_SYCL_PLATFORM_FACT(field)                                                             \
    FALX_SYCL_INFO(sycl::platform, field, std::string,                                             \
                   falx_platform_get_info(detail::internals::handle(of))->field)

namespace sycl
{
namespace detail
{

/* The first D sizes of the C interface, in SYCL's order. */
template <int D>
range<D> from_falx(const size_t (&sizes)[3])
{
    range<D> reversed;
    for (int d = 0; d < D; d++)
        reversed[d] = sizes[D - 1 - d];
    return reversed;
}

template <typename Device>
std::vector<aspect> aspects_of(const Device &which)
{
    std::vector<aspect> found;
    for (int i = 0; i <= static_cast<int>(aspect::ext_oneapi_per_event_profiling); i++)
        if (which.has(static_cast<aspect>(i)))
            found.push_back(static_cast<aspect>(i));
    return found;
}

inline bool can_be_split(const device &which)
{
    return falx_device_has(internals::handle(which), FALX_ASPECT_PARTITION);
}

inline device parent_of(const device &which)
{
    const falx_device_info &facts = facts_of(which);
    if (!facts.parent)
        fail(errc::invalid, "%s is no sub-device, so it has no parent", facts.selector);
    return internals::make<device>(facts.parent);
}

inline info::event_command_status status_of(const event &which)
{
    falx_event_state state = FALX_EVENT_COMPLETE;
    if (falx_event *made = internals::state(which).handle_if_made())
        check(falx_event_get_state(made, &state));
    return static_cast<info::event_command_status>(state);
}

template <uint64_t falx_times::*Field>
struct timestamp {
    using return_type = uint64_t;
    static constexpr auto field = Field;
};

} // namespace detail

namespace info::platform
{
FALX_SYCL_PLATFORM_FACT(name);
FALX_SYCL_PLATFORM_FACT(vendor);
FALX_SYCL_PLATFORM_FACT(version);
} // namespace info::platform

namespace info::device
{
FALX_SYCL_DEVICE_FACT(device_type, info::device_type, type);
FALX_SYCL_DEVICE_FACT(name, std::string, name);
FALX_SYCL_DEVICE_FACT(vendor, std::string, vendor);
FALX_SYCL_DEVICE_FACT(driver_version, std::string, driver_version);
FALX_SYCL_DEVICE_FACT(version, std::string, architecture);
FALX_SYCL_DEVICE_FACT(max_compute_units, uint32_t, num_compute_units);
FALX_SYCL_DEVICE_FACT(max_work_group_size, size_t, max_work_group_size);
FALX_SYCL_DEVICE_FACT(global_mem_size, uint64_t, global_mem_size);
FALX_SYCL_DEVICE_FACT(local_mem_size, uint64_t, local_mem_size);
FALX_SYCL_INFO(sycl::device, max_work_item_dimensions, uint32_t,
               static_cast<uint32_t>(std::size(detail::facts_of(of).max_work_item_sizes)));
template <int Dimensions = 3>
FALX_SYCL_INFO(sycl::device, max_work_item_sizes, range<Dimensions>,
               detail::from_falx<Dimensions>(detail::facts_of(of).max_work_item_sizes));
FALX_SYCL_INFO(sycl::device, profiling_timer_resolution, size_t,
               static_cast<size_t>(__builtin_ceil(detail::facts_of(of).timer_resolution_ns)));
FALX_SYCL_INFO(sycl::device, platform, sycl::platform, of.get_platform());
FALX_SYCL_INFO(sycl::device, aspects, std::vector<aspect>, detail::aspects_of(of));
FALX_SYCL_INFO(sycl::device, parent_device, sycl::device, detail::parent_of(of));
FALX_SYCL_INFO(sycl::device, partition_max_sub_devices, uint32_t,
               detail::can_be_split(of) ? max_compute_units::query(of) : 0);
FALX_SYCL_INFO(sycl::device, partition_properties, std::vector<partition_property>,
               return_type(detail::can_be_split(of) ? 1 : 0,
                           partition_property::partition_equally));
FALX_SYCL_INFO(sycl::device, partition_type_property, partition_property,
               detail::facts_of(of).parent ? partition_property::partition_equally
                                           : partition_property::no_partition);
} // namespace info::device

namespace info::context
{
FALX_SYCL_INFO(sycl::context, platform, sycl::platform, of.get_platform());
FALX_SYCL_INFO(sycl::context, devices, std::vector<sycl::device>, of.get_devices());
} // namespace info::context

namespace info::queue
{
FALX_SYCL_INFO(sycl::queue, context, sycl::context, of.get_context());
FALX_SYCL_INFO(sycl::queue, device, sycl::device, of.get_device());
} // namespace info::queue

namespace info::event
{
FALX_SYCL_INFO(sycl::event, command_execution_status, event_command_status, detail::status_of(of));
} // namespace info::event

namespace info::event_profiling
{
using command_submit = detail::timestamp<&falx_times::submit_ns>;
using command_start = detail::timestamp<&falx_times::start_ns>;
using command_end = detail::timestamp<&falx_times::end_ns>;
} // namespace info::event_profiling

namespace info::kernel
{
FALX_SYCL_INFO(
    sycl::kernel, num_args, uint32_t,
    static_cast<uint32_t>(falx_kernel_get_info(detail::internals::handle(of))->param_count));
} // namespace info::kernel

namespace info::kernel_device_specific
{
FALX_SYCL_INFO(falx_kernel_info, work_group_size, size_t, of.max_work_group_size);
FALX_SYCL_INFO(falx_kernel_info, compile_work_group_size, range<3>,
               detail::from_falx<3>(of.required_local));
} // namespace info::kernel_device_specific

} // namespace sycl

#undef FALX_SYCL_PLATFORM_FACT
#undef FALX_SYCL_DEVICE_FACT
#undef FALX_SYCL_INFO
