/* sycl_ext_intel_device_info, sycl_ext_oneapi_max_work_group_query, Codeplay's query of registers,
 * and how many of a kernel's groups run at once. */
#pragma once

#include "../runtime/platform/descriptor.hpp"
#include "../runtime/queue.hpp"

#include <array>
#include <cstdlib>

namespace sycl
{
namespace detail
{

/* Unlike SYCL's own queries, these throw without their aspect. */
inline uint32_t required_fact_of(const device &which, falx_fact fact)
{
    uint64_t value = 0;
    check(falx_device_query(internals::handle(which), fact, &value));
    return static_cast<uint32_t>(value);
}

inline const char *required_text_of(const device &which, const char *text, const char *name)
{
    if (*text == '\0')
        fail(errc::feature_not_supported, "the driver of %s does not tell its %s",
             facts_of(which).selector, name);
    return text;
}

template <typename Bytes>
Bytes uuid_of(const device &which)
{
    Bytes bytes{};
    const char *text = required_text_of(which, facts_of(which).uuid, "uuid");
    for (unsigned char &each : bytes) {
        text += *text == '-';
        const char digits[] = {text[0], text[1], '\0'};
        each = static_cast<unsigned char>(std::strtoul(digits, nullptr, 16));
        text += 2;
    }
    return bytes;
}

inline uint64_t free_memory_of(const device &which)
{
    uint64_t bytes = 0;
    check(falx_device_free_memory(internals::handle(which), &bytes));
    return bytes;
}

template <int D>
id<D> max_groups_of(const device &which)
{
    return from_falx<D>({fact_of(which, FALX_FACT_MAX_GROUPS_0),
                         fact_of(which, FALX_FACT_MAX_GROUPS_1),
                         fact_of(which, FALX_FACT_MAX_GROUPS_2)});
}

} // namespace detail

#define FALX_SYCL_REQUIRED_FACT(descriptor, fact)                                                  \
    FALX_SYCL_INFO(descriptor, uint32_t, sycl::detail::required_fact_of(of, FALX_FACT_##fact))

namespace ext::intel::info::device
{
using uuid_type = std::array<unsigned char, 16>;
FALX_SYCL_INFO(uuid, uuid_type, sycl::detail::uuid_of<return_type>(of));
FALX_SYCL_INFO(pci_address, std::string,
               sycl::detail::required_text_of(of, sycl::detail::facts_of(of).pci_address,
                                              "pci_address"));
FALX_SYCL_INFO(free_memory, uint64_t, sycl::detail::free_memory_of(of));
FALX_SYCL_REQUIRED_FACT(device_id, DEVICE_ID);
FALX_SYCL_REQUIRED_FACT(memory_clock_rate, MEMORY_CLOCK_MHZ);
FALX_SYCL_REQUIRED_FACT(memory_bus_width, MEMORY_BUS_BITS);
FALX_SYCL_REQUIRED_FACT(gpu_eu_count, EUS);
FALX_SYCL_REQUIRED_FACT(gpu_eu_simd_width, EU_SIMD_WIDTH);
FALX_SYCL_REQUIRED_FACT(gpu_hw_threads_per_eu, THREADS_PER_EU);
FALX_SYCL_REQUIRED_FACT(gpu_eu_count_per_subslice, EUS_PER_SUBSLICE);
FALX_SYCL_REQUIRED_FACT(gpu_subslices_per_slice, SUBSLICES_PER_SLICE);
FALX_SYCL_REQUIRED_FACT(gpu_slices, SLICES);
} // namespace ext::intel::info::device

namespace ext::codeplay::experimental::info::device
{
FALX_SYCL_REQUIRED_FACT(max_registers_per_work_group, MAX_GROUP_REGISTERS);
} // namespace ext::codeplay::experimental::info::device

#undef FALX_SYCL_REQUIRED_FACT

namespace ext::oneapi::experimental::info
{

namespace device
{
template <int Dimensions>
FALX_SYCL_INFO(max_work_groups, id<Dimensions>, sycl::detail::max_groups_of<Dimensions>(of));
/* Any one dimension may have its most while the others have one group. */
FALX_SYCL_DEVICE_FACT(max_global_work_groups, size_t, MAX_GROUPS_0);
} // namespace device

namespace kernel_queue_specific
{
struct max_num_work_groups {
    using return_type = size_t;

    static size_t query(const kernel &launched, const queue &target, size_t group_size,
                        size_t local_bytes)
    {
        using sycl::detail::internals;
        size_t groups = 0;
        sycl::detail::check(falx_kernel_max_resident_groups(
            kernel_on(launched, target.get_device()), internals::handle(target), group_size,
            local_bytes, &groups));
        return groups;
    }

    template <int D>
    static size_t query(const kernel &launched, const queue &target, const range<D> &group,
                        size_t local_bytes)
    {
        return query(launched, target, group.size(), local_bytes);
    }
};
} // namespace kernel_queue_specific

} // namespace ext::oneapi::experimental::info
} // namespace sycl
