/* The queries of vendors' extensions, and the spellings from before SYCL 2020. */
#include "../check.hpp"

#include <CL/sycl.hpp>
#include <algorithm>
#include <climits>
#include <sstream>
#include <sycl/ext/oneapi/experimental/cuda/builtins.hpp>

namespace about = sycl::info::device;
namespace intel = sycl::ext::intel::info::device;

static const falx_device_info &described(const sycl::device &device)
{
    return *falx_device_get_info(sycl::ext::falx::get_handle(device));
}

template <typename Param>
static void check_needs(sycl::aspect aspect, const char *name)
{
    const sycl::device device = the_device();
    if (device.has(aspect))
        CHECK(device.get_info<Param>() != typename Param::return_type());
    else
        THROWS(feature_not_supported, name, device.get_info<Param>());
}

TEST(intels_queries_need_their_aspects)
{
    using sycl::aspect;
    check_needs<intel::memory_clock_rate>(aspect::ext_intel_memory_clock_rate, "memory_clock");
    check_needs<intel::memory_bus_width>(aspect::ext_intel_memory_bus_width, "memory_bus");
    check_needs<intel::free_memory>(aspect::ext_intel_free_memory, "free_memory");
    check_needs<intel::pci_address>(aspect::ext_intel_pci_address, "pci_address");
    check_needs<intel::uuid>(aspect::ext_intel_device_info_uuid, "uuid");
    check_needs<intel::gpu_eu_count>(aspect::ext_intel_gpu_eu_count, "eus");
}

TEST(a_uuid_has_the_bytes_of_its_text)
{
    const sycl::device device = device_with(sycl::aspect::ext_intel_device_info_uuid);
    std::ostringstream printed;
    for (const unsigned byte : device.get_info<intel::uuid>())
        printed << std::hex << byte / 16 << byte % 16;
    std::string text = described(device).uuid;
    text.erase(std::remove(text.begin(), text.end(), '-'), text.end());
    CHECK(printed.str() == text);
}

TEST(the_most_groups_are_in_sycls_order)
{
    const sycl::device device = the_device();
    const sycl::id<3> most = device.get_info<syclex::info::device::max_work_groups<3>>();
    CHECK(device.get_info<syclex::info::device::max_work_groups<1>>()[0] == most[2]);
    if (device.get_backend() == sycl::backend::ext_oneapi_cuda)
        CHECK(most == sycl::id<3>(65535, 65535, INT_MAX));
}

TEST(extensions_are_whole_words)
{
    const sycl::device device = the_device();
    const bool is_opencl = device.get_backend() == sycl::backend::opencl;
    const std::vector<std::string> names = device.get_info<about::extensions>();
    CHECK(names.empty() != is_opencl);
    for (const std::string &name : names)
        CHECK(device.has_extension(name) && name.find(' ') == std::string::npos);
    CHECK(!device.has_extension("cl_khr") && !device.has_extension(""));
    CHECK(device.get_platform().get_info<sycl::info::platform::extensions>().size() <=
          names.size());
    if (is_opencl)
        CHECK(device.get_info<about::profile>() == "FULL_PROFILE");
    else
        THROWS(invalid, "OpenCL", device.get_info<about::execution_capabilities>());
}

TEST(only_equal_partitions_are_offered)
{
    constexpr auto by_domain = sycl::info::partition_property::partition_by_affinity_domain;
    CHECK(the_device().get_info<about::partition_affinity_domains>().empty());
    THROWS(feature_not_supported, "partition_equally",
           the_device().create_sub_devices<by_domain>(sycl::info::partition_affinity_domain::numa));
}

TEST(selector_classes_choose_as_the_objects_do)
{
    struct only_mine : cl::sycl::device_selector {
        int operator()(const cl::sycl::device &one) const override
        {
            return one == the_device() ? 1 : -1;
        }
    };
    const cl::sycl::device_selector &mine = only_mine();
    CHECK(mine.select_device() == the_device() &&
          cl::sycl::queue(mine).get_device() == the_device());
    CHECK(cl::sycl::device(cl::sycl::cpu_selector()) == sycl::device(sycl::cpu_selector_v));
    CHECK(cl::sycl::default_selector().select_device() == sycl::device());
}

TEST(a_handler_gets_every_error_in_order)
{
    std::vector<std::string> seen, thrown;
    const sycl::queue queue(the_device(), note_errors(seen), in_order);
    for (const char *message : {"a", "b", "c", "d", "e", "f", "g", "h", "i"}) {
        throw_in_host_task(queue, message);
        thrown.emplace_back(message);
    }
    queue.wait_and_throw();
    CHECK(seen == thrown);
}
