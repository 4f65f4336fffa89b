/* The neighbours of the reusable events: tags, a queue's last event, and whether it is empty. */
#include "../check.hpp"

#include <thread>

namespace stamp = sycl::info::event_profiling;

TEST(a_profiling_tag_follows_all_earlier_commands_and_has_one_time)
{
    const sycl::queue queue(the_device());
    const gate closed(queue);
    const sycl::event tag = syclex::submit_profiling_tag(queue);
    CHECK(stays_pending(tag));
    closed.open();
    CHECK(tag.get_profiling_info<stamp::command_start>() ==
          tag.get_profiling_info<stamp::command_end>());
}

TEST(the_last_event_is_the_one_that_the_program_got_or_else_a_new_one)
{
    const sycl::queue queue(the_device(), in_order);
    CHECK(!queue.ext_oneapi_get_last_event());
    const gate closed(queue);
    CHECK(queue.ext_oneapi_get_last_event() == closed.passed());
    THROWS(invalid, "NULL", queue.memset(nullptr, 0, 1));
    CHECK(stays_pending(*queue.ext_oneapi_get_last_event()));
    closed.open();
    queue.wait();

    std::atomic<bool> may_end = false;
    syclex::host_task(queue, [&] {
        while (!may_end)
            std::this_thread::yield();
    });
    CHECK(stays_pending(*queue.ext_oneapi_get_last_event()));
    may_end = true;
    queue.wait();
    THROWS(invalid, "in_order", sycl::queue(the_device()).ext_oneapi_get_last_event());
}

TEST(the_next_command_or_wait_follows_the_latest_external_event)
{
    const sycl::queue queue(the_device(), in_order), other(the_device());
    const gate replaced(other), kept(other);
    queue.ext_oneapi_set_external_event(replaced.passed());
    queue.ext_oneapi_set_external_event(kept.passed());
    CHECK(queue.ext_oneapi_get_last_event() == kept.passed());
    const sycl::event next = queue.ext_oneapi_submit_barrier();
    CHECK(stays_pending(next));
    kept.open();
    next.wait();

    queue.ext_oneapi_set_external_event(replaced.passed());
    std::thread opener([&] {
        CHECK(stays_pending(replaced.passed()));
        replaced.open();
    });
    queue.wait();
    CHECK(is_complete(replaced.passed()));
    opener.join();
    THROWS(invalid, "in_order", other.ext_oneapi_set_external_event(next));
}

TEST(a_queue_is_empty_as_soon_as_its_last_event_is_complete)
{
    const sycl::queue queue(the_device());
    CHECK(queue.ext_oneapi_empty());
    for (int round = 0; round < 100; round++) {
        const gate closed(queue);
        CHECK(!queue.khr_empty());
        closed.open();
        closed.passed().wait();
        CHECK(queue.khr_empty());
    }
}

TEST(a_low_power_event_is_an_event_like_any_other)
{
    const syclex::event_mode sleeps{syclex::event_mode_enum::low_power};
    sycl::queue queue(the_device(), in_order);
    device_array<int> values(queue, 4);
    sycl::event timed = syclex::make_event(queue.get_context(),
                                           syclex::properties{sleeps, syclex::enable_profiling{}});
    const sycl::event filled =
        syclex::submit_with_event(queue, syclex::properties{sleeps},
                                  [&](sycl::handler &group) { group.fill(values.data(), 3, 4); });
    syclex::enqueue_wait_event(queue, filled, {});
    syclex::enqueue_signal_event(queue, timed, syclex::properties{});
    CHECK(timed.get_profiling_info<stamp::command_end>() > 0 && is_complete(filled) &&
          values.is_all(3));
}
