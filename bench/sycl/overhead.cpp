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

/* The C side launches the lambda's own code, so that the device does the same for both. */
static void compare_launches(const std::vector<sycl::queue> &queues, const sycl::event &event)
{
    const sycl::queue &queue = queues[0];
    int *out = sycl::malloc_device<int>(32, queue);
    const auto body = [=](sycl::nd_item<1> item) { out[item.get_global_id(0)] = 1; };
    using closure = sycl::detail::group_closure<std::decay_t<decltype(body)>, 1>;
    falx_kernel *kernel = nullptr;
#ifndef __SYCL_DEVICE_ONLY__
    check(falx_embedded_get_kernel(
        nullptr, get_handle(queue.get_device()),
        &sycl::detail::embedded_kernel<sycl::detail::kernel_name<void, closure>>, &kernel));
#endif
    falx_queue *const c_queue = get_handle(queue);
    const sycl::nd_range<1> groups(32, 32);
    const auto in_c = [&](falx_event *signal) {
        const falx_range range = {1, 0, {32}, {32}, 0};
        const falx_arg argument = falx_arg_bytes(&body, sizeof(closure));
        const falx_order order = {nullptr, 0, signal, nullptr};
        check(falx_enqueue_kernel(c_queue, kernel, &range, &argument, 1, &order));
    };
    falx_event *const c_event = get_handle(event);
    compare(
        "nd_launch of a lambda", queues, [&](int) { in_c(nullptr); },
        [&](int) { syclex::nd_launch(queue, groups, body); });
    compare(
        "queue::parallel_for, against a reused event", queues, [&](int) { in_c(c_event); },
        [&](int) { queue.parallel_for(groups, body); });
    compare(
        "queue::submit, against a reused event", queues, [&](int) { in_c(c_event); },
        [&](int) {
            queue.submit([&](sycl::handler &group) { group.parallel_for(groups, body); });
        });
    std::vector<sycl::event> kept(calls);
    std::vector<falx_event *> c_kept(calls);
    falx_context *const c_context = get_handle(queue.get_context());
    compare(
        "queue::parallel_for, keeping every event", queues,
        [&](int i) {
            falx_event_release(c_kept[i]);
            check(falx_event_create(c_context, 0, &c_kept[i]));
            in_c(c_kept[i]);
        },
        [&](int i) { kept[i] = queue.parallel_for(groups, body); });
    for (falx_event *each : c_kept)
        falx_event_release(each);
    sycl::free(out, queue);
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
    compare_launches(queues, event);
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
