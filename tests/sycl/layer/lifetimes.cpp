/* How long captures live, and where errors go. */
#include "kernels.hpp"

#include <cstdlib>
#include <stdexcept>
#include <thread>

using messages = std::vector<std::string>;

static bool is_soon_unique(const std::shared_ptr<int> &token)
{
    for (int i = 0; i < 10000 && token.use_count() > 1; i++)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return token.use_count() == 1;
}

TEST(captures_live_until_their_commands_end)
{
    const sycl::queue queue(lambda_device(), in_order);
    const auto token = std::make_shared<int>(0);
    const gate closed(queue);
    for (int i = 0; i < 50; i++) {
        syclex::single_task(queue, [token] { ++*token; });
        syclex::host_task(queue, [token, one = std::make_unique<int>(1)] { *token += *one; });
    }
    CHECK(token.use_count() == 101);
    syclex::parallel_for(queue, 0, [token](size_t) { *token = -1; });
    closed.open();
    queue.wait();
    CHECK(*token == 100 && token.use_count() == 1);
}

TEST(kernels_do_not_pile_up_on_a_queue_that_is_never_waited_for)
{
    const sycl::queue queue(lambda_device());
    const auto token = std::make_shared<int>(0);
    const gate closed(queue);
    queue.single_task(closed.passed(), [token] { ++*token; });
    for (int i = 0; i < 1000; i++)
        queue.single_task([token] { ++*token; }).wait();
    CHECK(token.use_count() < 20);
    closed.open();
    queue.wait();
    CHECK(*token == 1001);
}

TEST(a_queue_may_go_before_its_commands)
{
    const auto token = std::make_shared<int>(0);
    const gate closed{sycl::queue(lambda_device())};
    const sycl::event done =
        sycl::queue(lambda_device()).single_task(closed.passed(), [token] { *token = 1; });
    CHECK(stays_pending(done) && token.use_count() == 2);
    closed.open();
    done.wait();
    CHECK(*token == 1 && is_soon_unique(token));
}

TEST(a_refused_command_keeps_nothing)
{
    const sycl::queue queue(the_device());
    const auto token = std::make_shared<int>(0);
    THROWS(invalid, "one command", queue.submit([&](sycl::handler &group) {
        group.host_task([token] { ++*token; });
        group.single_task([token] { ++*token; });
    }));
    THROWS(nd_range, "negative",
           queue.parallel_for({size_t{1} << 40, size_t{1} << 40}, [token](sycl::id<2>) {}));
    THROWS(invalid, "negative", queue.fill(token.get(), 1, SIZE_MAX));
    if (queue.get_backend() != sycl::backend::ext_oneapi_native_cpu) {
        THROWS(kernel_not_supported, "native_cpu", queue.single_task([token] { ++*token; }));
        THROWS(kernel_not_supported, "OpenCL C",
               syclex::parallel_for(queue, 0, [token](size_t) {}));
    }
    queue.wait();
    CHECK(*token == 0 && token.use_count() == 1);
}

TEST(a_refused_wait_frees_no_kernel)
{
    const sycl::queue queue(lambda_device(), in_order);
    const auto token = std::make_shared<int>(0);
    const gate closed(queue);
    syclex::host_task(queue, [&] {
        THROWS(invalid, "its own queue", queue.wait_and_throw());
        CHECK(token.use_count() == 2);
    });
    syclex::single_task(queue, [token] { *token = 1; });
    closed.open();
    /* Another wait for the queue would have taken the kernel into its own care. */
    queue.ext_oneapi_submit_barrier().wait();
    queue.wait();
    CHECK(*token == 1 && token.use_count() == 1);
}

TEST(a_row_may_be_longer_than_an_int_counts)
{
    const sycl::queue queue(lambda_device());
    constexpr size_t count = (size_t{1} << 31) + 5;
    size_t seen = 0;
    queue
        .parallel_for(count,
                      [&seen](size_t i) {
                          if (i == count - 1)
                              seen = i;
                      })
        .wait();
    CHECK(seen == count - 1);
}

TEST(threads_share_a_queue_and_a_default_event)
{
    const sycl::queue shared, host(host_device());
    sycl::event event;
    std::atomic<int> runs{0};
    std::vector<std::thread> threads(4);
    for (std::thread &thread : threads)
        thread = std::thread([&] {
            const sycl::queue own;
            for (int i = 0; i < 200; i++) {
                syclex::enqueue_signal_event(i % 2 ? own : shared, event);
                host.parallel_for(3, event, [&](size_t) { runs++; });
                event.wait_and_throw();
                if (i % 50 == 0)
                    host.wait();
            }
        });
    for (std::thread &thread : threads)
        thread.join();
    host.wait();
    CHECK(runs == 2400);
}

TEST(a_kernels_exception_reaches_the_handler)
{
    messages seen;
    const sycl::queue queue(lambda_device(), note_errors(seen));
    queue
        .parallel_for(1000,
                      [](size_t i) {
                          if (i == 500)
                              throw std::runtime_error("half way");
                      })
        .wait_and_throw();
    CHECK(seen == messages{"half way"});
}

TEST(an_event_delivers_the_errors_of_the_queue_that_signalled_it_last)
{
    messages of_first, of_second;
    const sycl::queue first(the_device(), note_errors(of_first)),
        second(the_device(), note_errors(of_second));
    sycl::event event = throw_in_host_task(first, "first");
    event.wait();
    throw_in_host_task(second, "second");
    syclex::enqueue_signal_event(second, event);
    event.wait_and_throw();
    CHECK(of_first.empty() && of_second == messages{"second"});
}

TEST(errors_outlive_their_queue)
{
    messages seen;
    sycl::event late;
    const gate closed{sycl::queue(the_device())};
    {
        const sycl::queue queue(the_device(), note_errors(seen));
        throw_in_host_task(queue, "early").wait();
        syclex::enqueue_wait_event(queue, closed.passed());
        late = throw_in_host_task(queue, "late");
    }
    CHECK(seen == messages{"early"});
    closed.open();
    late.wait_and_throw();
    CHECK(seen == messages{"early", "late"});
}

TEST_ALONE(without_a_handler_an_error_terminates)
{
    std::set_terminate([] {
        std::fputs("terminated\n", stderr);
        std::_Exit(0);
    });
    throw_in_host_task(sycl::queue(the_device()), "unhandled").wait_and_throw();
    CHECK(false);
}

TEST_ALONE(a_lost_device_is_reported_and_leaks_nothing)
{
    messages seen;
    const sycl::queue gpu(device_with(sycl::aspect::gpu), note_errors(seen), in_order);
    const sycl::queue host(host_device(), in_order);
    const auto token = std::make_shared<int>(0);
    int *memory = sycl::malloc_device<int>(1, gpu);
    const sycl::kernel fault = test_kernel(gpu, "fault");
    const gate closed(gpu);
    syclex::single_task(gpu, fault, nullptr);
    const sycl::event faulted = gpu.ext_oneapi_submit_barrier();
    host.single_task(faulted, [token] { ++*token; });
    syclex::host_task(host, [token] { ++*token; });
    sycl::queue(host_device()).single_task(faulted, [token] { ++*token; });
    closed.open();

    THROWS(runtime, "device is lost", faulted.wait());
    THROWS(runtime, "device is lost", host.wait_and_throw());
    gpu.wait_and_throw();
    CHECK(seen.size() == 1 && seen[0].find("device is lost") != std::string::npos);
    CHECK(is_soon_unique(token) && *token == 0);
    sycl::free(memory, gpu);
}

TEST(an_event_that_is_still_needed_serves_no_later_command)
{
    const sycl::queue queue(lambda_device()), other(lambda_device());
    const gate closed(other);
    const auto held = [&] { return queue.single_task(closed.passed(), [] {}); };
    const auto run_others = [&] {
        for (int i = 0; i < 4; i++)
            queue.single_task([] {}).wait();
    };
    const sycl::event kept = held();
    run_others();
    falx_event *const lent = [&](const sycl::event &dropped) {
        falx_event_retain(sycl::ext::falx::get_handle(dropped));
        return sycl::ext::falx::get_handle(dropped);
    }(held());
    run_others();
    const sycl::event dependent = other.submit([&](sycl::handler &group) {
        group.depends_on(held());
        run_others();
    });
    CHECK(stays_pending(dependent) && !is_complete(kept));
    CHECK(falx_event_wait_for(lent, 0) == FALX_ERROR_TIMEOUT);
    closed.open();
    queue.wait();
    falx_event_release(lent);
}
