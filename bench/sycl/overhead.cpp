/* What the layer adds to the C calls, on the default device. Batches of the two alternate, and the
 * figures are medians over the batches. */
#include <falx/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>

namespace syclex = sycl::ext::oneapi::experimental;
using sycl::ext::falx::get_handle;

constexpr int batches = 501, calls = 1000;

static void check(falx_status status)
{
    if (status != FALX_OK)
        throw std::runtime_error(falx_last_error());
}

template <typename Call>
static double time_batch(const std::vector<sycl::queue> &queues, const Call &call)
{
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; i++)
        call(i);
    const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
    for (const sycl::queue &queue : queues)
        queue.wait();
    return taken.count() / calls;
}

static double median(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

template <typename InC, typename InSycl>
static void compare(const char *name, const std::vector<sycl::queue> &queues, const InC &in_c,
                    const InSycl &in_sycl)
{
    std::vector<double> c(batches), layer(batches), added(batches);
    for (int i = 0; i < batches; i++) {
        c[i] = time_batch(queues, in_c);
        layer[i] = time_batch(queues, in_sycl);
        added[i] = layer[i] - c[i];
    }
    std::printf("%-44s %7.1f %7.1f %+7.1f\n", name, median(c), median(layer), median(added));
}

int main()
try {
    const sycl::property::queue::in_order in_order;
    const std::vector<sycl::queue> queues = {sycl::queue(in_order), sycl::queue(in_order)};
    sycl::event event = syclex::make_event(queues[0].get_context());
    falx_queue *const c_queues[] = {get_handle(queues[0]), get_handle(queues[1])};
    falx_event *const c_event = get_handle(event);

    std::printf("%-44s %7s %7s %7s\n", falx_device_get_info(get_handle(sycl::device()))->selector,
                "C, ns", "layer", "added");
    compare(
        "enqueue_signal_event", queues,
        [&](int) { check(falx_enqueue_signal_event(c_queues[0], c_event)); },
        [&](int) { syclex::enqueue_signal_event(queues[0], event); });
    compare(
        "enqueue_signal_event, on two queues in turn", queues,
        [&](int i) { check(falx_enqueue_signal_event(c_queues[i % 2], c_event)); },
        [&](int i) { syclex::enqueue_signal_event(queues[i % 2], event); });
    compare(
        "enqueue_wait_event", queues,
        [&](int) { check(falx_enqueue_wait_event(c_queues[0], c_event)); },
        [&](int) { syclex::enqueue_wait_event(queues[0], event); });
    const std::vector<sycl::event> events = {event, event};
    falx_event *const c_events[] = {c_event, c_event};
    compare(
        "enqueue_wait_events, of two", queues,
        [&](int) { check(falx_enqueue_wait_events(c_queues[0], c_events, 2)); },
        [&](int) { syclex::enqueue_wait_events(queues[0], events); });
    compare(
        "event::wait", queues, [&](int) { check(falx_event_wait(c_event)); },
        [&](int) { event.wait(); });
    compare(
        "queue::wait", queues, [&](int) { check(falx_queue_wait(c_queues[0])); },
        [&](int) { queues[0].wait(); });
    if (queues[0].get_backend() == sycl::backend::ext_oneapi_native_cpu)
        compare(
            "single_task without an event", queues,
            [&](int) {
                check(falx_enqueue_parallel_for(
                    c_queues[0], 1, [](void *, size_t, size_t) {}, nullptr, nullptr));
            },
            [&](int) { syclex::single_task(queues[0], [] {}); });
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
