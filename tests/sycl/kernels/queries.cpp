/* What the host is told about kernels and sub-groups, against what kernels see. */
#include "../check.hpp"

namespace specific = sycl::info::kernel_device_specific;

class widths;

struct sets_one {
    int *out;
    void operator()() const { *out = 1; }
};

TEST(a_kernel_is_found_by_its_name_before_its_launch)
{
    const sycl::device device = the_device();
    const sycl::queue queue(device, in_order);
    const auto bundle =
        sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context());
    const sycl::kernel kernel = bundle.get_kernel(sycl::get_kernel_id<widths>());
    CHECK(bundle.has_kernel<sets_one>() && kernel != bundle.get_kernel<sets_one>());
    CHECK(kernel.get_info<specific::compile_sub_group_size>(device) == 0);
    const size_t most = kernel.get_info<specific::work_group_size>(device);
    CHECK(most >= 64 && most <= device.get_info<sycl::info::device::max_work_group_size>());

    device_array<int> seen(queue, 1);
    int *const out = seen.data();
    queue.parallel_for<widths>(sycl::nd_range<1>(most, most), [=](sycl::nd_item<1> item) {
        if (item.get_global_id(0) == 0)
            *out = static_cast<int>(item.get_sub_group().get_max_local_range()[0]);
    });
    const auto width = static_cast<size_t>(seen.read()[0]);
    CHECK(kernel.get_info<specific::max_sub_group_size>(device) == width);
    CHECK(kernel.get_info<specific::max_num_sub_groups>(device) == most / width);
    if (falx_device_get_info(sycl::ext::falx::get_handle(device))->default_sub_group_size > 0)
        CHECK(device.get_info<sycl::info::device::sub_group_sizes>().back() == width);
    if (device.get_backend() != sycl::backend::opencl)
        CHECK(kernel.ext_oneapi_get_info<syclex::info::kernel_queue_specific::max_num_work_groups>(
                  queue, sycl::range<1>(64), size_t{0}) >=
              device.get_info<sycl::info::device::max_compute_units>());
    queue.single_task(sets_one{out});
    CHECK(seen.is_all(1));
}

TEST(a_name_that_no_launch_gives_is_refused)
{
    THROWS(runtime, "no kernel has that name", sycl::get_kernel_id<class nobody>());
}
