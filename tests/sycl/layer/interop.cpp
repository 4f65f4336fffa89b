/* Native handles, the C interface, other libraries, and what falx checks beyond SYCL. */
#include "kernels.hpp"
#include "library.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "add_kernels.h"

#include <cmath>
#include <complex>
#include <cstring>

using sycl::backend;
using sycl::ext::falx::from_handle, sycl::ext::falx::get_handle;

template <backend Backend>
static void check_native_queue(const sycl::device &device)
{
    const sycl::queue owner(device, in_order);
    if (device.get_backend() != Backend) {
        THROWS(backend_mismatch, "get_backend", sycl::get_native<Backend>(owner));
        THROWS(backend_mismatch, "get_backend", sycl::make_queue<Backend>({}, owner.get_context()));
        return;
    }
    THROWS(invalid, "in_order", sycl::get_native<Backend>(sycl::queue(device)));
    const auto native = sycl::get_native<Backend>(owner);
    if constexpr (Backend == backend::opencl)
        CHECK(clReleaseCommandQueue(native) == CL_SUCCESS);
    const sycl::queue guest = sycl::make_queue<Backend>(native, owner.get_context());
    CHECK(guest.is_in_order() && guest.get_device() == device && guest != owner);

    device_array<int> values(owner, 1 << 16);
    syclex::fill(owner, values.data(), 1, 1 << 16);
    syclex::parallel_for(guest, 1 << 16, test_kernel(guest, "add"), values.data(), 2);
    CHECK(values.is_all(3));
}

TEST(a_native_queue_is_lent_and_adopted)
{
    const sycl::device device = the_device().get_platform().get_devices().back();
    check_native_queue<backend::ext_oneapi_cuda>(device);
    check_native_queue<backend::ext_oneapi_hip>(device);
    check_native_queue<backend::ext_oneapi_level_zero>(device);
    check_native_queue<backend::opencl>(device);
    if (device.get_backend() == backend::ext_oneapi_cuda)
        CHECK(static_cast<size_t>(sycl::get_native<backend::ext_oneapi_cuda>(device)) ==
              falx_device_get_info(get_handle(device))->native_index);
}

template <backend Backend>
static void check_interop_task(sycl::queue &queue)
{
    if (queue.get_backend() != Backend)
        return;
    std::vector<int> values(64, 1);
    {
        sycl::buffer shared(values);
        queue.submit([&](sycl::handler &group) {
            const sycl::accessor all(shared, group);
            group.host_task([=](const sycl::interop_handle &native) {
                const auto address = native.get_native_mem<Backend>(all);
                int *start = nullptr;
                std::memcpy(static_cast<void *>(&start), static_cast<const void *>(&address),
                            sizeof start);
                CHECK(native.get_native_device<Backend>() ==
                      sycl::get_native<Backend>(queue.get_device()));
                /* It stands for a library, and does not wait. */
                sycl::make_queue<Backend>(native.get_native_queue<Backend>(), queue.get_context())
                    .fill(start, 7, 32);
            });
        });
    }
    CHECK(values[31] == 7 && values[32] == 1);
}

TEST(a_host_task_gives_a_buffers_memory_to_native_work)
{
    sycl::queue queue(the_device());
    if (queue.get_backend() == backend::ext_oneapi_native_cpu)
        skip("native_cpu has no native queues");
    check_interop_task<backend::ext_oneapi_cuda>(queue);
    check_interop_task<backend::ext_oneapi_hip>(queue);
    check_interop_task<backend::ext_oneapi_level_zero>(queue);
    check_interop_task<backend::opencl>(queue);
}

TEST(opencl_knows_the_native_handles)
{
    const sycl::device device = the_device();
    if (device.get_backend() != backend::opencl) {
        THROWS(backend_mismatch, "get_backend", sycl::get_native<backend::opencl>(device));
        return;
    }
    cl_platform_id platform = nullptr;
    cl_device_id first = nullptr;
    cl_context native = sycl::get_native<backend::opencl>(sycl::context(device));
    CHECK(clGetContextInfo(native, CL_CONTEXT_DEVICES, sizeof(void *), static_cast<void *>(&first),
                           nullptr) == CL_SUCCESS);
    CHECK(clGetDeviceInfo(first, CL_DEVICE_PLATFORM, sizeof(void *), static_cast<void *>(&platform),
                          nullptr) == CL_SUCCESS);
    CHECK(first == sycl::get_native<backend::opencl>(device) &&
          platform == sycl::get_native<backend::opencl>(device.get_platform()));
    CHECK(clReleaseContext(native) == CL_SUCCESS);
}

TEST(c_and_cpp_share_their_objects)
{
    const sycl::context context(the_device());
    CHECK(from_handle(get_handle(the_device())) == the_device());
    falx_queue *handle = nullptr;
    CHECK(falx_queue_create(get_handle(context), get_handle(the_device()), 0, &handle) == FALX_OK);
    const sycl::queue queue = from_handle(handle, in_order);
    falx_queue_release(handle);
    CHECK(queue == from_handle(handle, in_order) && queue.get_context() == context);

    const sycl::event event = syclex::make_event(context);
    const gate closed(queue);
    CHECK(falx_enqueue_signal_event(get_handle(queue), get_handle(event)) == FALX_OK);
    CHECK(stays_pending(event));
    closed.open();
    event.wait();
    THROWS(invalid, "null", from_handle(nullptr, in_order));
}

TEST(embedded_kernels_load_as_a_bundle)
{
    const sycl::queue queue(the_device(), in_order);
    device_array<int> values(queue, 8, 1);
    const auto bundle = sycl::ext::falx::load_kernel_bundle(
        queue.get_context(), {the_device(), the_device()}, add_kernels, sizeof add_kernels);
    CHECK(bundle.get_devices().size() == 1);
    THROWS(invalid, "no kernel 'ad'", bundle.ext_oneapi_get_kernel("ad"));
    syclex::parallel_for(queue, 8, bundle.ext_oneapi_get_kernel("add"), values.data(), 4);
    CHECK(values.is_all(5));
}

TEST(a_kernel_runs_on_all_devices_of_its_bundle_and_on_their_parts)
{
    const sycl::context context(the_device().get_platform());
    std::vector<sycl::device> devices = context.get_devices();
    if (context.get_backend() == backend::ext_oneapi_native_cpu)
        devices.push_back(
            devices[0].create_sub_devices<sycl::info::partition_property::partition_equally>(1)[0]);
    const auto bundle = syclex::build(test_source(context));
    const sycl::kernel add = bundle.ext_oneapi_get_kernel("add");
    CHECK(add == bundle.ext_oneapi_get_kernel("add"));
    CHECK(std::hash<sycl::kernel>()(add) ==
          std::hash<sycl::kernel>()(bundle.ext_oneapi_get_kernel("add")));
    for (const sycl::device &device : devices) {
        CHECK(device.ext_oneapi_can_build(syclex::source_language::opencl));
        const sycl::queue queue(context, device, in_order);
        device_array<int> values(queue, 8, 1);
        syclex::parallel_for(queue, 8, add, values.data(), 4);
        CHECK(values.is_all(5));
    }
    if (devices.size() > 1) {
        const sycl::kernel narrow = test_kernel(sycl::queue(context, devices.back()), "add");
        THROWS(invalid, "not built for",
               syclex::single_task(sycl::queue(context, devices[0]), narrow, nullptr, 1));
    }
    THROWS(invalid, "another context",
           syclex::single_task(sycl::queue(the_device()), add, nullptr, 1));
    THROWS(invalid, "at least one device",
           syclex::build(test_source(context), std::vector<sycl::device>()));
}

TEST(a_wrong_argument_is_named_and_nothing_runs)
{
    const sycl::queue queue(the_device(), in_order);
    const sycl::kernel add = test_kernel(queue, "add");
    device_array<int> values(queue, 8);
    THROWS(kernel_argument, "argument 1", syclex::parallel_for(queue, 8, add, values.data()));
    THROWS(kernel_argument, "argument 1", syclex::parallel_for(queue, 8, add, values.data(), 1.0F));
    THROWS(kernel_argument, "argument 1",
           syclex::parallel_for(queue, 8, add, values.data(), UINT64_MAX));
    THROWS(kernel_argument, "argument 0: missing", queue.submit([&](sycl::handler &group) {
        group.set_arg(1, 1);
        group.parallel_for(8, add);
    }));
    THROWS(kernel_argument, "from 0",
           queue.submit([](sycl::handler &group) { group.set_arg(-1, 1); }));
    THROWS(nd_range, "add",
           syclex::nd_launch(queue, sycl::nd_range<1>(8, 3), add, values.data(), 1));
    syclex::parallel_for(queue, 8, add, values.data(), size_t{6});
    CHECK(values.is_all(6));
}

TEST(allocations_take_any_alignment)
{
    const sycl::queue queue(the_device(), in_order);
    for (const size_t alignment : {0, 8, 256, 4096, 1 << 21}) {
        auto *memory = sycl::aligned_alloc_device<char>(alignment, 1000, queue);
        CHECK(memory && reinterpret_cast<uintptr_t>(memory) % (alignment ? alignment : 1) == 0);
        queue.memset(memory, 1, 1000).wait();
        THROWS(invalid, "cannot free", sycl::free(memory + 1, queue));
        THROWS(invalid, "another context", sycl::free(memory, sycl::context(the_device())));
        sycl::free(memory, queue);
        THROWS(invalid, "already freed", sycl::free(memory, queue));
    }
    CHECK(!sycl::aligned_alloc_device(48, 1, queue) &&
          !sycl::malloc_device<int>(SIZE_MAX / 2, queue));
    if (!the_device().has(sycl::aspect::usm_shared_allocations))
        THROWS(feature_not_supported, "aspect", sycl::malloc_shared(1, queue));
}

TEST(a_fill_needs_only_its_types_alignment)
{
    const sycl::queue queue(the_device(), in_order);
    device_array<float> parts(queue, 8);
    queue.fill(parts.data() + 1, std::complex<float>(1, 2), 3);
    CHECK(parts.read() == std::vector<float>{0, 1, 2, 1, 2, 1, 2, 0});
    queue.fill(parts.data() + 1, std::complex<float>(3, 3), 2);
    queue.fill(parts.data() + 1, std::complex<float>(4, 5), 0);
    CHECK(parts.read() == std::vector<float>{0, 3, 3, 3, 3, 1, 2, 0});
}

TEST(a_library_with_hidden_symbols_shares_errors_and_memory)
{
    const sycl::queue queue(the_device());
    THROWS(invalid, "index", library_ask_for_no_device(queue));
    void *pages = library_allocate_aligned(queue, 1 << 21);
    sycl::free(pages, queue);
    CHECK(sycl::get_pointer_type(pages, queue.get_context()) == sycl::usm::alloc::unknown);
}

TEST(the_maths_functions_keep_their_types_and_meet_the_standards)
{
    using namespace sycl;
    static_assert(std::is_same_v<decltype(sycl::pow(1.0F, 2.0F)), float>);
    CHECK(sycl::atan2(1.0, 2.0) == std::atan2(1.0, 2.0) && sycl::exp(0.5F) == std::exp(0.5F));
    CHECK(sycl::abs(-3) == 3 && sycl::abs(3U) == 3 && clamp(7, 1, 5) == 5 && sycl::isnan(NAN));
    /* This is the C library's, and not ambiguous. */
    CHECK(sqrt(4.0) == 2);
}

TEST(a_flat_id_leaves_reals_and_truth_values_to_the_language)
{
    const sycl::id<1> i = 3;
    int evaluations = 0;
    CHECK(i * 0.5 == 1.5 && !(i < 3 && ++evaluations > 0) && evaluations == 0);
}
