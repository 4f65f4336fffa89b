/* The descriptors of queues, events and kernels. */
#pragma once

#include "platform/device_info.hpp"
#include "queue.hpp"

namespace sycl
{
namespace detail
{

inline info::event_command_status status_of(const event &which)
{
    falx_event_state state = FALX_EVENT_COMPLETE;
    if (falx_event *made = internals::state(which).handle_if_made())
        check(falx_event_get_state(made, &state));
    return static_cast<info::event_command_status>(state);
}

template <typename Kernel>
uint32_t count_arguments(const Kernel &which)
{
    if (internals::state(which).is_embedded())
        fail(errc::invalid, "a C++ kernel has captures, and no arguments to count");
    return static_cast<uint32_t>(falx_kernel_get_info(internals::handle(which))->param_count);
}

/* Those that have an effect, in OpenCL C's words and order. */
template <typename Kernel, typename Text = std::string>
Text attributes_of(const Kernel &which)
{
    const falx_kernel_info &facts = *falx_kernel_get_info(internals::handle(which));
    const size_t *const local = facts.required_local;
    Text all;
    if (local[0] != 0)
        all = "reqd_work_group_size(" + std::to_string(local[0]) + "," + std::to_string(local[1]) +
              "," + std::to_string(local[2]) + ")";
    if (facts.required_sub_group_size != 0)
        all += Text(all.empty() ? "" : " ") + "intel_reqd_sub_group_size(" +
               std::to_string(facts.required_sub_group_size) + ")";
    return all;
}

/* 0 if the driver does not tell. */
inline size_t private_bytes_of(const kernel_facts &of)
{
    uint64_t bytes = 0;
    falx_kernel_query(of.handle, FALX_KERNEL_SPILL_BYTES, &bytes);
    return bytes;
}

template <uint64_t falx_times::*Field>
struct timestamp {
    using return_type = uint64_t;
    static constexpr auto field = Field;
};

} // namespace detail

namespace info::queue
{
FALX_SYCL_INFO(context, sycl::context, of.get_context());
FALX_SYCL_INFO(device, sycl::device, of.get_device());
} // namespace info::queue

namespace info::event
{
FALX_SYCL_INFO(command_execution_status, event_command_status, detail::status_of(of));
} // namespace info::event

namespace info::event_profiling
{
using command_submit = detail::timestamp<&falx_times::submit_ns>;
using command_start = detail::timestamp<&falx_times::start_ns>;
using command_end = detail::timestamp<&falx_times::end_ns>;
} // namespace info::event_profiling

namespace info::device
{
FALX_SYCL_INFO(built_in_kernel_ids, std::vector<kernel_id>, {});
}

namespace info::kernel
{
FALX_SYCL_INFO(num_args, uint32_t, detail::count_arguments(of));
FALX_SYCL_INFO(attributes, std::string, detail::attributes_of(of));
} // namespace info::kernel

/* A size of sub-groups is 0 where the driver does not tell it. */
namespace info::kernel_device_specific
{
FALX_SYCL_INFO(
    global_work_size, range<3>,
    (detail::fail(errc::invalid,
                  "only a built-in kernel has a global_work_size, and no device has one"),
     Answer(0, 0, 0)));
FALX_SYCL_INFO(private_mem_size, size_t, detail::private_bytes_of(of));
FALX_SYCL_INFO(work_group_size, size_t, of.max_work_group_size);
FALX_SYCL_INFO(compile_work_group_size, range<3>, detail::from_falx<3>(of.required_local));
FALX_SYCL_INFO(preferred_work_group_size_multiple, size_t,
               of.sub_group_size > 0 ? of.sub_group_size : 1);
FALX_SYCL_INFO(max_sub_group_size, uint32_t, static_cast<uint32_t>(of.sub_group_size));
FALX_SYCL_INFO(compile_sub_group_size, uint32_t, static_cast<uint32_t>(of.required_sub_group_size));
FALX_SYCL_INFO(max_num_sub_groups, uint32_t,
               static_cast<uint32_t>(of.sub_group_size > 0
                                         ? (of.max_work_group_size - 1) / of.sub_group_size + 1
                                         : 0));
FALX_SYCL_INFO(compile_num_sub_groups, uint32_t, 0); /* SYCL has no attribute for it */
} // namespace info::kernel_device_specific

} // namespace sycl
