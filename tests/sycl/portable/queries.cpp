/* What devices tell about themselves. */
#include "../check.hpp"

#include <algorithm>

namespace about = sycl::info::device;

template <typename T>
static bool lists(const std::vector<T> &all, const T &one)
{
    return std::find(all.begin(), all.end(), one) != all.end();
}

TEST(a_device_keeps_sycls_least_limits)
{
    const sycl::device device = the_device();
    const uint64_t largest = device.get_info<about::max_mem_alloc_size>();
    CHECK(largest >= 1 << 20 && largest <= device.get_info<about::global_mem_size>());
    CHECK(device.get_info<about::is_available>() && device.get_info<about::address_bits>() == 64);
    CHECK(device.get_info<about::max_parameter_size>() >= 1024);
    CHECK(device.get_info<about::mem_base_addr_align>() >= 8 * sizeof(double) * 16);
#ifdef SYCL_IMPLEMENTATION_FALX /* DPC++ gives 0 for some processors. */
    CHECK(device.get_info<about::max_clock_frequency>() > 100);
#endif
    CHECK(device.get_info<about::global_mem_cache_line_size>() % 16 == 0);
    CHECK(
        device.get_info<about::local_mem_type>() ==
        (device.is_cpu() ? sycl::info::local_mem_type::global : sycl::info::local_mem_type::local));
    CHECK(!device.get_info<about::backend_version>().empty());
}

TEST(a_type_has_widths_and_a_configuration_only_with_its_aspect)
{
    const sycl::device device = the_device();
    const bool has_half = device.has(sycl::aspect::fp16);
    CHECK((device.get_info<about::native_vector_width_half>() > 0) == has_half);
    CHECK(device.get_info<about::half_fp_config>().empty() != has_half);
    CHECK(device.get_info<about::preferred_vector_width_float>() > 0);
    CHECK(lists(device.get_info<about::single_fp_config>(), sycl::info::fp_config::inf_nan));
    CHECK(lists(device.get_info<about::double_fp_config>(), sycl::info::fp_config::fma) ==
          device.has(sycl::aspect::fp64));
}

TEST(a_context_has_the_atomics_of_its_device)
{
    const sycl::device device = the_device();
    const sycl::context context(device);
    const auto orders = device.get_info<about::atomic_memory_order_capabilities>();
    const auto scopes = device.get_info<about::atomic_fence_scope_capabilities>();
    CHECK(lists(orders, sycl::memory_order::relaxed) &&
          lists(scopes, sycl::memory_scope::work_group));
    CHECK(lists(device.get_info<about::atomic_fence_order_capabilities>(),
                sycl::memory_order::acq_rel));
    CHECK(context.get_info<sycl::info::context::atomic_memory_order_capabilities>().size() ==
          orders.size());
    CHECK(context.get_info<sycl::info::context::atomic_fence_scope_capabilities>().size() ==
          scopes.size());
}

TEST(a_queue_keeps_its_hints)
{
    using high = sycl::ext::oneapi::property::queue::priority_high;
    using batched = sycl::ext::intel::property::queue::no_immediate_command_list;
    const sycl::queue queue(the_device(), {in_order, batched()});
    CHECK(queue.is_in_order() && queue.has_property<batched>() && !queue.has_property<high>());
    CHECK(!queue.has_property<sycl::property::queue::enable_profiling>());
}
