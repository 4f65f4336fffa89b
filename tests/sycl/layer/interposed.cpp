/* The linker puts these between the layer and the library, to show what no device would. */
#include "kernels.hpp"

static const falx_device *without_aspect;
static int events_made, devices_selected;
static size_t bytes_prefetched;
static bool refuses;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
#define WRAP(function, Result, parameters)                                                         \
    extern "C" Result __real_##function parameters;                                                \
    extern "C" Result __wrap_##function parameters

WRAP(falx_device_has, bool, (const falx_device *device, falx_aspect aspect))
{
    return !(device == without_aspect && aspect == FALX_ASPECT_PER_EVENT_PROFILING) &&
           __real_falx_device_has(device, aspect);
}

WRAP(falx_device_select, falx_status, (const char *selector, falx_device **device))
{
    devices_selected++;
    return __real_falx_device_select(selector, device);
}

WRAP(falx_event_create, falx_status, (falx_context * context, uint32_t flags, falx_event **event))
{
    events_made++;
    return __real_falx_event_create(context, flags, event);
}

WRAP(falx_enqueue_host_task, falx_status,
     (falx_queue * queue, int (*task)(void *, falx_status), void *data, const falx_order *order))
{
    return refuses ? FALX_ERROR_OUT_OF_MEMORY
                   : __real_falx_enqueue_host_task(queue, task, data, order);
}

WRAP(falx_enqueue_parallel_for, falx_status,
     (falx_queue * queue, size_t count, void (*body)(void *, size_t, size_t), void *data,
      const falx_order *order))
{
    return refuses ? FALX_ERROR_OUT_OF_MEMORY
                   : __real_falx_enqueue_parallel_for(queue, count, body, data, order);
}

WRAP(falx_enqueue_prefetch, falx_status,
     (falx_queue * queue, const void *memory, size_t bytes, const falx_order *order))
{
    bytes_prefetched += bytes;
    return __real_falx_enqueue_prefetch(queue, memory, bytes, order);
}
// NOLINTEND(bugprone-reserved-identifier)

constexpr auto per_event_profiling = sycl::aspect::ext_oneapi_per_event_profiling;

TEST(a_profiling_event_needs_the_aspect_on_all_devices)
{
    const sycl::platform platform = the_device().get_platform();
    const std::vector<sycl::device> devices = platform.get_devices();
    const sycl::context context = platform.khr_get_default_context();
    without_aspect = sycl::ext::falx::get_handle(devices.back());
    CHECK(!devices.back().has(per_event_profiling) && !platform.has(per_event_profiling));
    THROWS(feature_not_supported, "cannot profile",
           syclex::make_event(context, syclex::enable_profiling{}));
    CHECK(is_complete(syclex::make_event(context, syclex::enable_profiling{false})));
    if (devices.size() > 1)
        CHECK(
            is_complete(syclex::make_event(sycl::context(devices[0]), syclex::enable_profiling{})));
    without_aspect = nullptr;
}

TEST(a_profiling_signal_needs_the_aspect_on_the_queues_device)
{
    const sycl::device part =
        host_device().create_sub_devices<sycl::info::partition_property::partition_equally>(1)[0];
    without_aspect = sycl::ext::falx::get_handle(part);
    const sycl::queue queue(part);
    sycl::event timed = syclex::make_event(queue.get_context(), syclex::enable_profiling{});
    sycl::event plain = syclex::make_event(queue.get_context());
    THROWS(feature_not_supported, "per_event_profiling",
           syclex::enqueue_signal_event(queue, timed));
    syclex::enqueue_signal_event(queue, plain);
    plain.wait();
    without_aspect = nullptr;
}

TEST(the_free_functions_make_no_event)
{
    const sycl::queue queue(host_device());
    const sycl::kernel add = test_kernel(queue, "add");
    sycl::event reused = syclex::make_event(queue.get_context());
    int values[6] = {};
    const int before = events_made;
    syclex::single_task(queue, [&] { values[0] = 1; });
    syclex::parallel_for(queue, 1, [&](size_t) { values[1] = 1; });
    syclex::host_task(queue, [&] { values[2] = 1; });
    syclex::nd_launch(queue, sycl::nd_range<1>(1, 1), add, &values[3], 1);
    syclex::submit(queue, [&](sycl::handler &group) { syclex::fill(group, &values[4], 1, 1); });
    syclex::barrier(queue);
    syclex::copy(queue, &values[4], &values[5], 1);
    syclex::enqueue_signal_event(queue, reused);
    syclex::enqueue_wait_events(queue, {reused});
    syclex::partial_barrier(queue, {reused});
    queue.wait();
    CHECK(events_made == before && std::vector<int>(values, values + 6) == std::vector<int>(6, 1));
    queue.ext_oneapi_submit_barrier().wait();
    CHECK(events_made == before + 1);
}

TEST(an_unused_default_event_loads_no_driver)
{
    const sycl::queue queue(host_device());
    const int before = devices_selected;
    const sycl::event event;
    syclex::enqueue_wait_event(queue, event);
    queue.prefetch(nullptr, 0, event).wait();
    event.wait_and_throw();
    CHECK(is_complete(event) && devices_selected == before);
}

TEST(a_command_that_the_library_refuses_keeps_nothing)
{
    const sycl::queue queue(host_device());
    const auto token = std::make_shared<int>(0);
    refuses = true;
    THROWS(memory_allocation, "", queue.single_task([token] { ++*token; }));
    THROWS(memory_allocation, "", syclex::host_task(queue, [token] { ++*token; }));
    refuses = false;
    CHECK(token.use_count() == 1);
}

TEST(every_form_of_prefetch_reaches_the_library)
{
    const sycl::queue queue(host_device());
    const char memory[100] = {};
    const size_t before = bytes_prefetched;
    queue.prefetch(memory, 1);
    queue.submit([&](sycl::handler &group) { group.prefetch(memory, 10); });
    syclex::prefetch(queue, memory, 100);
    queue.mem_advise(memory, 50, 0);
    queue.wait();
    CHECK(bytes_prefetched == before + 111);
}

TEST(commands_share_the_events_that_the_program_drops)
{
    const sycl::queue queue(the_device());
    const auto before = events_made;
    sycl::event last;
    for (int i = 0; i < 20; i++)
        last = queue.ext_oneapi_submit_barrier();
    CHECK(events_made == before + 2);
    last.wait();
}
