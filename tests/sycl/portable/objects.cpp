/* Platforms, devices, contexts, queues and exceptions. */
#include "../check.hpp"

#include <algorithm>
#include <unordered_set>

namespace info = sycl::info;

template <typename T>
static bool contains(const std::vector<T> &all, const T &one)
{
    return std::find(all.begin(), all.end(), one) != all.end();
}

template <typename T>
static void check_reference_semantics(const T &one, const T &other)
{
    T copy = other;
    CHECK(copy == other && copy != one && !(copy == one));
    copy = one;
    const T moved = std::move(copy);
    CHECK(moved == one && std::hash<T>()(moved) == std::hash<T>()(one));
    CHECK(std::unordered_set<T>{one, other, moved}.size() == 2);
}

TEST(copies_are_equal_and_hash_alike)
{
    const sycl::device device = the_device();
    check_reference_semantics(sycl::context(device), sycl::context(device));
    check_reference_semantics(sycl::queue(device), sycl::queue(device));
    check_reference_semantics(sycl::event(), sycl::event());
    CHECK(std::unordered_set<sycl::device>{device, the_device()}.size() == 1);
    CHECK(std::unordered_set<sycl::platform>{device.get_platform(), device.get_platform()}.size() ==
          1);
}

TEST(platforms_list_their_devices)
{
    size_t count = 0;
    for (const sycl::platform &platform : sycl::platform::get_platforms()) {
        CHECK(!platform.get_info<info::platform::name>().empty());
        for (const sycl::device &device : platform.get_devices()) {
            CHECK(device.get_info<info::device::platform>() == platform);
            CHECK(device.get_backend() == platform.get_backend());
            CHECK(contains(platform.get_devices(device.get_info<info::device::device_type>()),
                           device));
            CHECK(contains(platform.get_devices(info::device_type::gpu), device) ==
                  device.is_gpu());
            count++;
        }
    }
    CHECK(count > 0 && count == sycl::device::get_devices().size());
}

TEST(a_device_describes_itself)
{
    const sycl::device device = the_device();
    const auto sizes = device.get_info<info::device::max_work_item_sizes<3>>();
    CHECK(device.get_info<info::device::max_work_item_dimensions>() == 3);
    CHECK(device.get_info<info::device::max_work_item_sizes<1>>()[0] == sizes[2]);
    CHECK(sizes[2] >= sizes[0] && sizes[0] >= 1);
    CHECK(device.get_info<info::device::max_work_group_size>() >= 64);
    CHECK(device.get_info<info::device::global_mem_size>() >
          device.get_info<info::device::local_mem_size>());
    CHECK(!device.get_info<info::device::vendor>().empty());
    CHECK(device.has(sycl::aspect::cpu) == device.is_cpu() && !device.has(sycl::aspect::custom));
    for (const sycl::aspect aspect : {sycl::aspect::gpu, sycl::aspect::cpu, sycl::aspect::fp64})
        CHECK(contains(device.get_info<info::device::aspects>(), aspect) == device.has(aspect));
    THROWS(invalid, "no sub-device", device.get_info<info::device::parent_device>());
}

TEST(num_compute_units_is_a_size_of_at_least_one)
{
    using units = sycl::ext::oneapi::info::device::num_compute_units;
    static_assert(std::is_same_v<decltype(the_device().get_info<units>()), size_t>);
    for (const sycl::device &device : sycl::device::get_devices())
        CHECK(device.get_info<units>() >= 1);
}

TEST(selectors_choose_the_highest_score)
{
    CHECK(sycl::device(sycl::default_selector_v) == sycl::device());
    CHECK(sycl::platform() == sycl::device().get_platform());
    CHECK(sycl::device(sycl::cpu_selector_v).is_cpu());
    CHECK(sycl::device(sycl::aspect_selector(sycl::aspect::cpu)).is_cpu());
    CHECK(sycl::device(sycl::aspect_selector<sycl::aspect::cpu>()).is_cpu());
    CHECK(sycl::device([](const sycl::device &d) { return sycl::default_selector_v(d); }) ==
          sycl::device());
    CHECK(sycl::gpu_selector_v(sycl::device(sycl::cpu_selector_v)) < 0);
    for (const sycl::device &wanted : sycl::device::get_devices())
        CHECK(sycl::device([&](const sycl::device &d) { return d == wanted ? 1 : 0; }) == wanted);

    THROWS(runtime, "rejects every", sycl::queue{[](const sycl::device &) { return -1; }});
    THROWS(runtime, "rejects every",
           sycl::device{sycl::aspect_selector(std::vector{sycl::aspect::cpu},
                                              std::vector{sycl::aspect::cpu})});
    if (sycl::device::get_devices(info::device_type::accelerator).empty())
        THROWS(runtime, "no device matches", sycl::device{sycl::accelerator_selector_v});
}

TEST(a_device_splits_equally)
{
    constexpr auto equally = info::partition_property::partition_equally;
    const sycl::device device = the_device();
    if (!contains(device.get_info<info::device::partition_properties>(), equally)) {
        THROWS(feature_not_supported, "partition", device.create_sub_devices<equally>(1));
        return;
    }
    const size_t units = device.get_info<info::device::max_compute_units>();
    const std::vector<sycl::device> parts = device.create_sub_devices<equally>(1);
    CHECK(parts.size() == units);
    for (const sycl::device &part : parts) {
        CHECK(part != device && part.get_info<info::device::parent_device>() == device);
        CHECK(part.get_info<info::device::max_compute_units>() == 1);
        CHECK(part.get_info<info::device::partition_type_property>() == equally);
    }
    CHECK(sycl::queue(parts.back()).get_device() == parts.back());
    THROWS(invalid, "ask for 1 to", device.create_sub_devices<equally>(units + 1));
}

TEST(a_queue_is_out_of_order_and_in_the_default_context)
{
    const sycl::device device = the_device();
    const sycl::queue queue(device);
    CHECK(!queue.is_in_order() && !queue.has_property<sycl::property::queue::enable_profiling>());
    CHECK(queue.get_context() == device.get_platform().khr_get_default_context());
    CHECK(queue.get_context().get_devices() == device.get_platform().get_devices());
    CHECK(queue.get_backend() == device.get_backend());
    THROWS(invalid, "has_property", queue.get_property<sycl::property::queue::in_order>());

    const sycl::context own(device);
    const sycl::queue ordered(own, device, {in_order, profiled});
    CHECK(ordered.is_in_order() && ordered.has_property<sycl::property::queue::enable_profiling>());
    CHECK(ordered.get_info<info::queue::context>() == own && own != queue.get_context());
    CHECK(own.get_info<info::context::devices>() == std::vector<sycl::device>{device});
    for (const sycl::device &other : sycl::device::get_devices())
        if (other != device)
            THROWS(invalid, "not a device of this context", sycl::queue(own, other));
}

TEST(an_exception_has_a_code_and_may_have_a_context)
{
    const sycl::exception plain(sycl::make_error_code(sycl::errc::build), "the reason");
    CHECK(plain.code() == sycl::errc::build && plain.code() != sycl::errc::invalid);
    CHECK(plain.category() == sycl::sycl_category());
    CHECK(std::string(plain.category().name()) == "sycl");
    CHECK(std::string(plain.what()) == "the reason" && !plain.has_context());
    THROWS(invalid, "has_context", plain.get_context());

    const sycl::context context(the_device());
    const sycl::exception with_context(context, EDOM, std::generic_category());
    CHECK(with_context.get_context() == context &&
          with_context.code() == std::errc::argument_out_of_domain);
}

TEST(ranges_and_ids_do_arithmetic)
{
    const sycl::range extent{2, 3, 4};
    CHECK(extent.size() == 24 && extent.get(2) == 4 && extent * 2 == sycl::range(4, 6, 8));
    CHECK(12 / extent == sycl::range(6, 4, 3) && extent - extent != extent);
    sycl::id<2> at(5, 7);
    CHECK(at % sycl::id(2, 4) == sycl::id(1, 3) && (at < 6) == sycl::id(1, 0));
    CHECK(at + sycl::range(1, 2) == sycl::id(6, 9) && sycl::id<2>() == sycl::id(0, 0));
    at <<= 1;
    CHECK(at++ == sycl::id(10, 14) && --at == sycl::id(10, 14) && -at + at == sycl::id(0, 0));

    const sycl::id<1> flat = 2;
    const int squares[] = {0, 1, 4, 9};
    CHECK(squares[flat] == 4 && squares[flat + 1] == 9 && flat == 2 && 3 != flat && flat < 3);

    const sycl::nd_range<2> grid({8, 6}, {4, 2});
    CHECK(grid.get_group_range() == sycl::range(2, 3) && grid != sycl::nd_range<2>({8, 6}, {4, 3}));
}
