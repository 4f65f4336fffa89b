/* The rules of the three extensions. interposed.cpp has those for devices without the aspect. */
#include "kernels.hpp"

#include <cstdlib>
#include <ctime>
#include <thread>

static_assert(SYCL_EXT_ONEAPI_REUSABLE_EVENTS == 1 && SYCL_EXT_ONEAPI_NUM_COMPUTE_UNITS == 1 &&
              SYCL_EXT_ONEAPI_PLATFORM_DEVICE_INDEX == 1);

namespace stamp = sycl::info::event_profiling;
using syclex::enable_profiling, syclex::make_event, syclex::properties;
using syclex::enqueue_signal_event, syclex::enqueue_wait_event, syclex::enqueue_wait_events;

template <typename T, typename = void>
constexpr bool makes_event = false;
template <typename T>
constexpr bool makes_event<T, std::void_t<decltype(make_event(std::declval<T>()))>> = true;

static_assert(makes_event<enable_profiling> && makes_event<properties<enable_profiling>> &&
              makes_event<syclex::empty_properties_t> && !makes_event<bool> &&
              !makes_event<properties<enable_profiling, syclex::build_options>>);
static_assert(syclex::is_property_list_v<properties<enable_profiling>> &&
              !syclex::is_property_list_v<enable_profiling>);
static_assert(properties<enable_profiling>::has_property<syclex::enable_profiling_key>());
static_assert(
    !properties{enable_profiling{false}}.get_property<syclex::enable_profiling_key>().value);

static uint64_t host_ns()
{
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<uint64_t>(now.tv_sec) * 1000000000 + static_cast<uint64_t>(now.tv_nsec);
}

static uint64_t time_of_tag(const sycl::event &tag)
{
    const uint64_t end = tag.get_profiling_info<stamp::command_end>();
    CHECK(end > 0 && tag.get_profiling_info<stamp::command_submit>() == end);
    CHECK(tag.get_profiling_info<stamp::command_start>() == end);
    return end;
}

TEST(a_new_event_is_complete)
{
    const sycl::queue queue(the_device());
    const sycl::context context = queue.get_context();
    for (const sycl::event &event : {make_event(context), make_event(context, enable_profiling{}),
                                     make_event(), sycl::event()}) {
        CHECK(is_complete(event));
        enqueue_wait_event(queue, event);
        event.wait_and_throw();
        THROWS(invalid, "never signalled", event.get_profiling_info<stamp::command_end>());
    }
    queue.wait();
    CHECK(make_event(context).get_backend() == queue.get_backend());
}

TEST(a_default_event_is_of_the_default_context)
{
    const sycl::queue queue, elsewhere{sycl::context(), sycl::device()};
    for (sycl::event event : {sycl::event(), make_event(), make_event(enable_profiling{})}) {
        THROWS(invalid, "another context", enqueue_signal_event(elsewhere, event));
        enqueue_signal_event(queue, event);
        event.wait();
    }
}

TEST(a_tag_has_timestamps_if_the_event_or_the_queue_asks)
{
    const sycl::queue plain(the_device()), profiling(the_device(), profiled);
    const sycl::context context = plain.get_context();
    for (sycl::event event : {make_event(context, enable_profiling{}),
                              make_event(context, properties{enable_profiling{true}})}) {
        enqueue_signal_event(plain, event);
        time_of_tag(event);
    }
    for (sycl::event event : {make_event(context, {}), make_event(context, enable_profiling{false}),
                              make_event(context, properties{enable_profiling{false}})}) {
        enqueue_signal_event(profiling, event);
        time_of_tag(event);
        enqueue_signal_event(plain, event);
        THROWS(invalid, "enable_profiling", event.get_profiling_info<stamp::command_end>());
    }
}

TEST(tags_share_the_time_base_of_commands_and_of_the_host)
{
    const sycl::queue queue(the_device(), profiled);
    const sycl::kernel add = test_kernel(queue, "add");
    const device_array<int> values(queue, 4096);
    sycl::event start = make_event(queue.get_context()), end = make_event(queue.get_context());
    const uint64_t before = host_ns(), leeway = 50000000;
    enqueue_signal_event(queue, start);
    const sycl::event kernel = queue.submit(
        [&](sycl::handler &group) { syclex::parallel_for(group, 4096, add, values.data(), 1); });
    enqueue_signal_event(queue, end);
    CHECK(time_of_tag(start) <= kernel.get_profiling_info<stamp::command_start>());
    CHECK(time_of_tag(end) >= kernel.get_profiling_info<stamp::command_end>());
    CHECK(time_of_tag(start) < time_of_tag(end));
    CHECK(before < time_of_tag(start) + leeway && time_of_tag(end) < host_ns() + leeway);
}

TEST(every_device_and_platform_has_the_aspect)
{
    for (const sycl::device &device : sycl::device::get_devices())
        CHECK(device.has(sycl::aspect::ext_oneapi_per_event_profiling) &&
              device.get_platform().has(sycl::aspect::ext_oneapi_per_event_profiling));
}

TEST(one_event_passes_work_between_two_queues)
{
    const sycl::queue queues[] = {sycl::queue(the_device(), in_order), sycl::queue(the_device())};
    const sycl::kernel add = test_kernel(queues[0], "add");
    device_array<int> values(queues[0], 1024);
    sycl::event baton = make_event(queues[0].get_context());
    for (int round = 1; round <= 100; round++) {
        const sycl::queue &queue = queues[round % 2];
        enqueue_wait_event(queue, baton);
        syclex::nd_launch(queue, sycl::nd_range<1>(1024, 64), add, values.data(), round);
        enqueue_signal_event(queue, baton);
    }
    baton.wait();
    CHECK(values.is_all(5050));
}

TEST(a_signal_behind_a_host_task_is_submitted_in_all_copies)
{
    for (const sycl::queue &queue :
         {sycl::queue(the_device(), in_order), sycl::queue(the_device())}) {
        sycl::event event = make_event(queue.get_context());
        const sycl::event copy = event;
        const gate closed(queue);
        enqueue_signal_event(queue, event);
        const sycl::event later = queue.prefetch(nullptr, 0);
        CHECK(stays_pending(later) && copy == event);
        CHECK(copy.get_info<sycl::info::event::command_execution_status>() ==
              sycl::info::event_command_status::submitted);
        closed.open();
        sycl::event::wait({copy, later});
        CHECK(is_complete(closed.passed()));
    }
}

TEST(a_wait_holds_back_later_commands_for_events_of_any_context)
{
    const sycl::queue queue(the_device());
    const gate neighbour(sycl::queue(sycl::context(the_device()), the_device()));
    const gate host{sycl::queue(host_device())}, last{sycl::queue(host_device())};
    enqueue_wait_events(queue, {});
    enqueue_wait_events(queue, {neighbour.passed(), sycl::event(), host.passed()});
    const sycl::event after_two = queue.prefetch(nullptr, 0);
    enqueue_wait_event(queue, last.passed());
    const sycl::event after_all = queue.prefetch(nullptr, 0);
    neighbour.open();
    CHECK(stays_pending(after_two));
    host.open();
    after_two.wait();
    CHECK(stays_pending(after_all));
    last.open();
    after_all.wait();
}

TEST(a_signal_needs_the_queues_context)
{
    const sycl::queue queue(the_device());
    sycl::event event = make_event(sycl::context(the_device()));
    THROWS(invalid, "make_event(queue.get_context())", enqueue_signal_event(queue, event));
    CHECK(is_complete(event));
}

TEST(a_dependency_is_captured_when_it_is_submitted)
{
    const sycl::queue first(the_device()), second(the_device()), user(the_device());
    sycl::event event = make_event(first.get_context());
    const gate older(first), newer(second);
    enqueue_signal_event(first, event);
    const sycl::event on_older =
        user.submit([&](sycl::handler &group) { group.depends_on(event); });
    enqueue_signal_event(user, event);
    enqueue_signal_event(second, event);
    const sycl::event on_newer =
        first.submit([&](sycl::handler &group) { group.depends_on(event); });
    CHECK(stays_pending(on_older));
    older.open();
    on_older.wait();
    CHECK(stays_pending(on_newer) && !is_complete(event));
    newer.open();
    on_newer.wait();
}

TEST(a_returned_event_leaves_its_command_when_it_is_signalled)
{
    const sycl::context context(the_device());
    const sycl::queue blocked(context, the_device()), idle(context, the_device());
    const gate closed(blocked);
    sycl::event event = blocked.ext_oneapi_submit_barrier();
    THROWS(invalid, "another context", enqueue_signal_event(sycl::queue(the_device()), event));
    CHECK(stays_pending(event));
    enqueue_signal_event(idle, event);
    event.wait();
    CHECK(!is_complete(closed.passed()));
    closed.open();
    blocked.wait();
}

TEST(a_waiting_thread_keeps_the_older_signal)
{
    const sycl::queue first(the_device()), second(the_device());
    /* No thread can tell that another has begun to wait, so a late one makes this try again. */
    for (auto patience = std::chrono::milliseconds(20);; patience *= 4) {
        CHECK(patience < std::chrono::seconds(10));
        sycl::event event = make_event(first.get_context());
        const gate older(first);
        enqueue_signal_event(first, event);
        std::atomic<bool> has_returned{false};
        std::thread waiter([&] {
            event.wait();
            has_returned = true;
        });
        std::this_thread::sleep_for(patience);
        enqueue_signal_event(second, event);
        event.wait();
        std::this_thread::sleep_for(patience);
        const bool has_kept_waiting = !has_returned;
        older.open();
        waiter.join();
        if (has_kept_waiting)
            break;
    }
}

TEST(the_index_is_the_position_in_the_platform)
{
    for (const sycl::platform &platform : sycl::platform::get_platforms()) {
        const std::vector<sycl::device> devices = platform.get_devices();
        for (size_t i = 0; i < devices.size(); i++) {
            const falx_device_info &facts =
                *falx_device_get_info(sycl::ext::falx::get_handle(devices[i]));
            CHECK(devices[i].ext_oneapi_index_within_platform() == i);
            CHECK(platform.ext_oneapi_device_at_index(i) == devices[i]);
            CHECK(facts.native_index == i || std::getenv("ONEAPI_DEVICE_SELECTOR"));
            CHECK(devices[i].get_info<sycl::ext::oneapi::info::device::num_compute_units>() ==
                  facts.num_compute_units);
        }
        THROWS(invalid, "index", platform.ext_oneapi_device_at_index(devices.size()));
    }
}

TEST(a_sub_device_has_no_index)
{
    const auto parts =
        host_device().create_sub_devices<sycl::info::partition_property::partition_equally>(1);
    THROWS(invalid, "sub-device", parts[0].ext_oneapi_index_within_platform());
}
