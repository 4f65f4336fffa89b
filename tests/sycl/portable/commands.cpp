/* Memory, ordering, host tasks and asynchronous errors. */
#include "../check.hpp"

#include <array>
#include <cstring>
#include <numeric>
#include <stdexcept>

using messages = std::vector<std::string>;

TEST(allocations_know_their_kind_and_device)
{
    const sycl::queue queue(device_with(sycl::aspect::usm_shared_allocations));
    const sycl::context context = queue.get_context();
    for (const auto kind :
         {sycl::usm::alloc::device, sycl::usm::alloc::host, sycl::usm::alloc::shared}) {
        auto *memory = sycl::malloc<double>(10, queue, kind);
        CHECK(sycl::get_pointer_type(memory + 9, context) == kind);
        CHECK(kind == sycl::usm::alloc::host ||
              sycl::get_pointer_device(memory, context) == queue.get_device());
        sycl::free(memory, context);
    }
    const int plain = 0;
    CHECK(sycl::get_pointer_type(&plain, context) == sycl::usm::alloc::unknown);
    THROWS(invalid, "no allocation", sycl::get_pointer_device(&plain, context));
    CHECK(!sycl::malloc_device(0, queue) && !sycl::malloc_device(size_t{1} << 60, queue));
    sycl::free(nullptr, queue);
}

TEST(a_container_can_use_shared_memory)
{
    sycl::queue queue(device_with(sycl::aspect::usm_shared_allocations));
    using allocator = sycl::usm_allocator<int, sycl::usm::alloc::shared>;
    std::vector<int, allocator> values(100, 1, allocator(queue));
    CHECK(sycl::get_pointer_type(values.data(), queue.get_context()) == sycl::usm::alloc::shared);
    CHECK(values.get_allocator() == allocator(queue));
    queue.fill(values.data(), 3, 50, queue.prefetch(values.data(), 200)).wait();
    CHECK(std::accumulate(values.begin(), values.end(), 0) == 200);
}

TEST(copies_and_fills_follow_their_events)
{
    sycl::queue queue(the_device());
    device_array<int> first(queue, 1000), second(queue, 1000);
    const gate closed(queue);
    const sycl::event low = queue.fill(first.data(), 0x01010101, 500, closed.passed());
    const sycl::event high = queue.memset(first.data() + 500, 0x101, 2000);
    const sycl::event copied = queue.memcpy(second.data(), first.data(), 4000, {low, high});
    CHECK(stays_pending(copied));
    closed.open();
    CHECK(second.is_all(0x01010101, copied));
}

template <size_t Bytes>
static void check_fill(sycl::queue &queue, size_t offset, size_t count)
{
    std::array<unsigned char, Bytes> pattern;
    std::iota(pattern.begin(), pattern.end(), 1);
    std::vector<unsigned char> expected(offset + Bytes * count + 1);
    for (size_t i = 0; i < count; i++)
        std::memcpy(&expected[offset + i * Bytes], pattern.data(), Bytes);
    device_array<unsigned char> bytes(queue, expected.size());
    CHECK(bytes.read(queue.fill(bytes.data() + offset, pattern, count)) == expected);
}

TEST(a_fill_takes_any_pattern)
{
    sycl::queue queue(the_device());
    check_fill<16>(queue, 0, 33);
    check_fill<16>(queue, 16, 1);
    check_fill<12>(queue, 0, 1001);
    check_fill<3>(queue, 5, 64);
    check_fill<200>(queue, 0, 1);
}

TEST(a_command_group_takes_effect_as_a_whole)
{
    sycl::queue queue(the_device());
    device_array<int> value(queue, 1);
    const gate closed(queue);
    const sycl::event filled = queue.submit([&](sycl::handler &group) {
        group.fill(value.data(), 1, 1);
        group.depends_on(closed.passed());
    });
    const sycl::event empty = queue.submit([&](sycl::handler &group) { group.depends_on(filled); });
    CHECK(stays_pending(filled));
    closed.open();
    CHECK(value.is_all(1, empty));

    THROWS(kernel, "abandoned", queue.submit([&](sycl::handler &group) {
        group.fill(value.data(), 2, 1);
        throw sycl::exception(sycl::make_error_code(sycl::errc::kernel), "abandoned");
    }));
    queue.wait();
    CHECK(value.is_all(1));
}

TEST(barriers_hold_back_later_commands)
{
    sycl::queue queue(the_device()), other(queue.get_context(), queue.get_device());
    device_array<int> values(queue, 2);
    const gate closed(queue);
    const sycl::event barrier = queue.ext_oneapi_submit_barrier();
    const sycl::event own = queue.fill(values.data(), 1, 1);
    const sycl::event partial = other.ext_oneapi_submit_barrier({closed.passed()});
    CHECK(stays_pending(barrier) && !is_complete(partial));
    closed.open();
    const sycl::event others = other.fill(values.data() + 1, 1, 1);
    sycl::event::wait({own, others, barrier, partial});
    CHECK(is_complete(closed.passed()) && values.is_all(1));
}

TEST(the_free_functions_move_memory)
{
    sycl::queue queue(the_device());
    device_array<short> values(queue, 4);
    const short given[] = {7, 8};
    std::vector<short> result(4);
    syclex::fill(queue, values.data(), short{5}, 4);
    syclex::barrier(queue);
    syclex::memset(queue, values.data(), 0, sizeof(short));
    syclex::submit(queue,
                   [&](sycl::handler &group) { syclex::copy(group, given, values.data() + 2, 2); });
    const sycl::event barrier =
        syclex::submit_with_event(queue, [](sycl::handler &group) { syclex::barrier(group); });
    syclex::partial_barrier(queue, {barrier});
    syclex::memcpy(queue, result.data(), values.data(), sizeof(short) * 4);
    queue.wait();
    CHECK(result == std::vector<short>{0, 5, 7, 8});
}

TEST(a_profiling_queue_stamps_its_commands)
{
    namespace stamp = sycl::info::event_profiling;
    sycl::queue queue(the_device(), {in_order, profiled}), plain(the_device());
    const device_array<int> values(queue, 1 << 16);
    const sycl::event first = queue.fill(values.data(), 1, 1 << 16);
    const sycl::event second = queue.fill(values.data(), 2, 1 << 16);
    const uint64_t end = first.get_profiling_info<stamp::command_end>();
    CHECK(first.get_profiling_info<stamp::command_submit>() <=
          first.get_profiling_info<stamp::command_start>());
    CHECK(first.get_profiling_info<stamp::command_start>() < end);
    CHECK(end <= second.get_profiling_info<stamp::command_start>());
    queue.wait();

    THROWS(invalid, "enable_profiling",
           plain.fill(values.data(), 3, 1).get_profiling_info<stamp::command_end>());
    plain.wait();
}

TEST(host_tasks_run_in_their_turn)
{
    sycl::queue queue(the_device(), in_order);
    const device_array<int> value(queue, 1);
    int copied = 0;
    std::vector<int> seen;
    for (int round = 1; round <= 3; round++) {
        queue.fill(value.data(), round, 1);
        queue.copy(value.data(), &copied, 1);
        queue.submit(
            [&](sycl::handler &group) { group.host_task([&] { seen.push_back(copied); }); });
    }
    queue.wait();
    CHECK(seen == std::vector<int>{1, 2, 3});
}

TEST(a_host_tasks_exception_reaches_the_handler_once)
{
    messages seen;
    sycl::queue queue(the_device(), note_errors(seen), in_order);
    throw_in_host_task(queue, "first");
    throw_in_host_task(queue, "second");
    queue.wait();
    CHECK(seen.empty());
    queue.throw_asynchronous();
    queue.wait_and_throw();
    CHECK(seen == messages{"first", "second"});
    throw_in_host_task(queue, "third").wait_and_throw();
    CHECK(seen.size() == 3 && seen.back() == "third");
}

TEST(the_queues_handler_comes_before_the_contexts)
{
    messages of_context, of_queue;
    const sycl::context context(the_device(), note_errors(of_context));
    sycl::queue plain(context, the_device()), own(context, the_device(), note_errors(of_queue));
    sycl::event::wait_and_throw(
        {throw_in_host_task(plain, "plain"), throw_in_host_task(own, "own")});
    CHECK(of_context == messages{"plain"} && of_queue == messages{"own"});
}

TEST(a_handler_may_rethrow)
{
    sycl::queue queue(the_device(), [](const sycl::exception_list &errors) {
        std::rethrow_exception(*errors.begin());
    });
    queue.submit([](sycl::handler &group) {
        group.host_task(
            [] { throw sycl::exception(sycl::make_error_code(sycl::errc::event), "mine"); });
    });
    THROWS(event, "mine", queue.wait_and_throw());
}
