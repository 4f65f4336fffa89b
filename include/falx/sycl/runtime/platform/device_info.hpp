/* The descriptors of devices, platforms and contexts. */
#pragma once

#include "../../kernel/memory/memory_model.hpp"
#include "context.hpp"
#include "descriptor.hpp"

namespace sycl
{
namespace info
{

enum class fp_config {
    denorm = FALX_FP_DENORM,
    inf_nan = FALX_FP_INF_NAN,
    round_to_nearest = FALX_FP_ROUND_TO_NEAREST,
    round_to_zero = FALX_FP_ROUND_TO_ZERO,
    round_to_inf = FALX_FP_ROUND_TO_INF,
    fma = FALX_FP_FMA,
    soft_float = FALX_FP_SOFT_FLOAT,
    correctly_rounded_divide_sqrt = FALX_FP_ROUNDED_DIVIDE_SQRT
};

enum class local_mem_type {
    none,
    local,
    global
};
enum class global_mem_cache_type {
    none,
    read_only,
    read_write
};
enum class execution_capability {
    exec_kernel,
    exec_native_kernel
};

} // namespace info

/* These are templates, so that only a file that asks compiles their vectors. */
namespace detail
{

template <typename Device>
std::vector<aspect> aspects_of(const Device &which)
{
    std::vector<aspect> found;
    for (int i = 0; i <= static_cast<int>(last_aspect); i++)
        if (which.has(static_cast<aspect>(i)))
            found.push_back(static_cast<aspect>(i));
    return found;
}

/* Of a device or a platform. */
template <typename Object, typename List = std::vector<std::string>>
List extensions_of(const Object &which, const device &first)
{
    List found;
    const char *rest = facts_of(first).extensions;
    for (std::string_view each; !(each = next_word(rest)).empty();)
        if (which.has_extension(std::string(each)))
            found.emplace_back(each);
    return found;
}

template <typename Flag>
std::vector<Flag> flags_of(uint64_t bits)
{
    std::vector<Flag> found;
    for (; bits != 0; bits &= bits - 1)
        found.push_back(static_cast<Flag>(bits & -bits));
    return found;
}

/* The orders or scopes that all of the devices have. Each level of the fact adds the next. */
template <typename T, typename Devices>
std::vector<T> capabilities_of(const Devices &devices, falx_fact fact)
{
    size_t level = 2;
    for (const device &each : devices) {
        const size_t own = fact_of(each, fact);
        level = own < level ? own : level;
    }
    if constexpr (std::is_same_v<T, memory_order>) {
        const T all[] = {T::relaxed, T::acquire, T::release, T::acq_rel, T::seq_cst};
        return {all, all + (level == 0 ? 1 : 3 + level)};
    } else {
        const T all[] = {T::work_item, T::sub_group, T::work_group, T::device, T::system};
        return {all, all + 3 + level};
    }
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

template <typename T>
T only_on_opencl(const device &which, T answer)
{
    if (which.get_backend() != backend::opencl)
        fail(errc::invalid, "%s cannot answer a query that SYCL defines only for OpenCL",
             facts_of(which).selector);
    return answer;
}

} // namespace detail

#define FALX_SYCL_PLATFORM_FIELD(field)                                                            \
    FALX_SYCL_INFO(field, std::string, falx_platform_get_info(detail::internals::handle(of))->field)
#define FALX_SYCL_CAPABILITIES(devices, descriptor, Type, fact)                                    \
    FALX_SYCL_INFO(descriptor, std::vector<Type>,                                                  \
                   detail::capabilities_of<Type>(devices, FALX_FACT_##fact))
#define FALX_SYCL_ATOMIC_CAPABILITIES(devices)                                                     \
    FALX_SYCL_CAPABILITIES(devices, atomic_memory_order_capabilities, memory_order, ATOMIC_ORDER); \
    FALX_SYCL_CAPABILITIES(devices, atomic_fence_order_capabilities, memory_order, FENCE_ORDER);   \
    FALX_SYCL_CAPABILITIES(devices, atomic_memory_scope_capabilities, memory_scope, ATOMIC_SCOPE); \
    FALX_SYCL_CAPABILITIES(devices, atomic_fence_scope_capabilities, memory_scope, FENCE_SCOPE)
#define FALX_SYCL_FP_CONFIG(descriptor, fact)                                                      \
    FALX_SYCL_INFO(descriptor, std::vector<fp_config>,                                             \
                   detail::flags_of<fp_config>(detail::fact_of(of, FALX_FACT_##fact)))
#define FALX_SYCL_VECTOR_WIDTHS(type, TYPE)                                                        \
    FALX_SYCL_DEVICE_FACT(preferred_vector_width_##type, uint32_t, PREFERRED_WIDTH_##TYPE);        \
    FALX_SYCL_DEVICE_FACT(native_vector_width_##type, uint32_t, NATIVE_WIDTH_##TYPE)

namespace info::platform
{
FALX_SYCL_PLATFORM_FIELD(name);
FALX_SYCL_PLATFORM_FIELD(vendor);
FALX_SYCL_PLATFORM_FIELD(version);
FALX_SYCL_INFO(profile, std::string,
               of.get_backend() == backend::opencl
                   ? detail::facts_of(of.ext_oneapi_device_at_index(0)).profile
                   : "FULL_PROFILE");
FALX_SYCL_INFO(extensions, std::vector<std::string>,
               detail::extensions_of(of, of.ext_oneapi_device_at_index(0)));
} // namespace info::platform

namespace info::device
{
FALX_SYCL_DEVICE_FIELD(device_type, info::device_type, type);
FALX_SYCL_DEVICE_FIELD(name, std::string, name);
FALX_SYCL_DEVICE_FIELD(vendor, std::string, vendor);
FALX_SYCL_DEVICE_FIELD(driver_version, std::string, driver_version);
FALX_SYCL_DEVICE_FIELD(version, std::string, architecture);
FALX_SYCL_INFO(backend_version, std::string, info::platform::version::query(of.get_platform()));
FALX_SYCL_INFO(platform, sycl::platform, of.get_platform());
FALX_SYCL_INFO(aspects, std::vector<aspect>, detail::aspects_of(of));
FALX_SYCL_DEVICE_FACT(vendor_id, uint32_t, VENDOR_ID);
FALX_SYCL_DEVICE_FACT(is_available, bool, AVAILABLE);
FALX_SYCL_DEVICE_FACT(max_clock_frequency, uint32_t, CLOCK_MHZ);
FALX_SYCL_INFO(profiling_timer_resolution, size_t,
               static_cast<size_t>(__builtin_ceil(detail::facts_of(of).timer_resolution_ns)));

FALX_SYCL_DEVICE_FIELD(max_compute_units, uint32_t, num_compute_units);
FALX_SYCL_DEVICE_FIELD(max_work_group_size, size_t, max_work_group_size);
FALX_SYCL_INFO(max_work_item_dimensions, uint32_t, 3);
template <int Dimensions = 3>
FALX_SYCL_INFO(max_work_item_sizes, range<Dimensions>,
               detail::from_falx<Dimensions>(detail::facts_of(of).max_work_item_sizes));
FALX_SYCL_INFO(sub_group_sizes, std::vector<size_t>,
               Answer(detail::facts_of(of).sub_group_sizes,
                      detail::facts_of(of).sub_group_sizes +
                          detail::facts_of(of).sub_group_size_count));
FALX_SYCL_DEVICE_FACT(max_num_sub_groups, uint32_t, MAX_SUB_GROUPS);
FALX_SYCL_DEVICE_FACT(max_parameter_size, size_t, MAX_PARAMETER_BYTES);

FALX_SYCL_DEVICE_FIELD(global_mem_size, uint64_t, global_mem_size);
FALX_SYCL_DEVICE_FIELD(local_mem_size, uint64_t, local_mem_size);
FALX_SYCL_DEVICE_FACT(address_bits, uint32_t, ADDRESS_BITS);
FALX_SYCL_DEVICE_FACT(max_mem_alloc_size, uint64_t, MAX_ALLOCATION_BYTES);
FALX_SYCL_DEVICE_FACT(global_mem_cache_size, uint64_t, CACHE_BYTES);
FALX_SYCL_DEVICE_FACT(global_mem_cache_line_size, uint32_t, CACHE_LINE_BYTES);
FALX_SYCL_DEVICE_FACT(error_correction_support, bool, ERROR_CORRECTION);
FALX_SYCL_INFO(mem_base_addr_align, uint32_t,
               static_cast<uint32_t>(8 * detail::fact_of(of, FALX_FACT_ALIGNMENT_BYTES)));
FALX_SYCL_INFO(global_mem_cache_type, info::global_mem_cache_type,
               global_mem_cache_size::query(of) > 0 ? return_type::read_write : return_type::none);
FALX_SYCL_INFO(local_mem_type, info::local_mem_type,
               detail::fact_of(of, FALX_FACT_DEDICATED_LOCAL_MEMORY) ? return_type::local
                                                                     : return_type::global);
FALX_SYCL_ATOMIC_CAPABILITIES(std::initializer_list<Of>{of});

FALX_SYCL_VECTOR_WIDTHS(char, CHAR);
FALX_SYCL_VECTOR_WIDTHS(short, SHORT);
FALX_SYCL_VECTOR_WIDTHS(int, INT);
FALX_SYCL_VECTOR_WIDTHS(long, LONG);
FALX_SYCL_VECTOR_WIDTHS(float, FLOAT);
FALX_SYCL_VECTOR_WIDTHS(double, DOUBLE);
FALX_SYCL_VECTOR_WIDTHS(long_long, LONG);
FALX_SYCL_VECTOR_WIDTHS(half, HALF);
FALX_SYCL_FP_CONFIG(half_fp_config, HALF_CONFIG);
FALX_SYCL_FP_CONFIG(single_fp_config, FLOAT_CONFIG);
FALX_SYCL_FP_CONFIG(double_fp_config, DOUBLE_CONFIG);

FALX_SYCL_INFO(parent_device, sycl::device, detail::parent_of(of));
FALX_SYCL_INFO(partition_max_sub_devices, uint32_t,
               detail::can_be_split(of) ? max_compute_units::query(of) : 0);
FALX_SYCL_INFO(partition_properties, std::vector<partition_property>,
               Answer(detail::can_be_split(of) ? 1 : 0, partition_property::partition_equally));
FALX_SYCL_INFO(partition_type_property, partition_property,
               detail::facts_of(of).parent ? partition_property::partition_equally
                                           : partition_property::no_partition);
FALX_SYCL_INFO(partition_affinity_domains, std::vector<partition_affinity_domain>, {});
FALX_SYCL_INFO(partition_type_affinity_domain, partition_affinity_domain,
               partition_affinity_domain::not_applicable);

/* No device has aspect::image. */
FALX_SYCL_INFO(max_read_image_args, uint32_t, 0);
FALX_SYCL_INFO(max_write_image_args, uint32_t, 0);
FALX_SYCL_INFO(max_samplers, uint32_t, 0);
FALX_SYCL_INFO(image2d_max_width, size_t, 0);
FALX_SYCL_INFO(image2d_max_height, size_t, 0);
FALX_SYCL_INFO(image3d_max_width, size_t, 0);
FALX_SYCL_INFO(image3d_max_height, size_t, 0);
FALX_SYCL_INFO(image3d_max_depth, size_t, 0);
FALX_SYCL_INFO(image_max_buffer_size, size_t, 0);

/* SYCL 2020 deprecates the rest. */
FALX_SYCL_DEVICE_FACT(max_constant_buffer_size, uint64_t, MAX_CONSTANT_BYTES);
FALX_SYCL_DEVICE_FACT(max_constant_args, uint32_t, MAX_CONSTANT_PARAMETERS);
FALX_SYCL_DEVICE_FACT(printf_buffer_size, size_t, PRINTF_BUFFER_BYTES);
FALX_SYCL_DEVICE_FACT(host_unified_memory, bool, UNIFIED_MEMORY);
FALX_SYCL_INFO(image_support, bool, of.has(aspect::image));
FALX_SYCL_INFO(is_compiler_available, bool, of.has(aspect::online_compiler));
FALX_SYCL_INFO(is_linker_available, bool, of.has(aspect::online_linker));
FALX_SYCL_INFO(queue_profiling, bool, of.has(aspect::queue_profiling));
FALX_SYCL_INFO(usm_device_allocations, bool, of.has(aspect::usm_device_allocations));
FALX_SYCL_INFO(usm_host_allocations, bool, of.has(aspect::usm_host_allocations));
FALX_SYCL_INFO(usm_shared_allocations, bool, of.has(aspect::usm_shared_allocations));
FALX_SYCL_INFO(usm_system_allocations, bool, of.has(aspect::usm_system_allocations));
FALX_SYCL_INFO(is_endian_little, bool, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
FALX_SYCL_INFO(extensions, std::vector<std::string>, detail::extensions_of(of, of));
FALX_SYCL_INFO(built_in_kernels, std::vector<std::string>, {});
FALX_SYCL_INFO(profile, std::string, detail::only_on_opencl(of, detail::facts_of(of).profile));
FALX_SYCL_INFO(preferred_interop_user_sync, bool, detail::only_on_opencl(of, true));
FALX_SYCL_INFO(execution_capabilities, std::vector<execution_capability>,
               {detail::only_on_opencl(of, execution_capability::exec_kernel)});
} // namespace info::device

namespace info::context
{
FALX_SYCL_INFO(platform, sycl::platform, of.get_platform());
FALX_SYCL_INFO(devices, std::vector<sycl::device>, of.get_devices());
FALX_SYCL_ATOMIC_CAPABILITIES(of.get_devices());
} // namespace info::context

#undef FALX_SYCL_VECTOR_WIDTHS
#undef FALX_SYCL_FP_CONFIG
#undef FALX_SYCL_ATOMIC_CAPABILITIES
#undef FALX_SYCL_CAPABILITIES
#undef FALX_SYCL_PLATFORM_FIELD

} // namespace sycl
