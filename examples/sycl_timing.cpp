/* Two profiling events time two kernels on a queue that has no profiling. */
#include <sycl/sycl.hpp>

#include <cstdio>

namespace syclex = sycl::ext::oneapi::experimental;

int main()
try {
    const size_t count = 1 << 20;
    sycl::queue queue;
    const sycl::context context = queue.get_context();
    if (!context.get_platform().has(sycl::aspect::ext_oneapi_per_event_profiling)) {
        std::fputs("this platform cannot profile single events\n", stderr);
        return 1;
    }
    auto *halves = sycl::malloc_shared<float>(count, queue);
    auto *roots = sycl::malloc_shared<float>(count, queue);
    sycl::event start = syclex::make_event(context, syclex::enable_profiling{});
    sycl::event end = syclex::make_event(context, syclex::enable_profiling{});

    /* The queue is out of order: the kernels may overlap, but both lie between the signals. */
    syclex::enqueue_signal_event(queue, start);
    syclex::parallel_for(queue, sycl::range{count},
                         [=](auto i) { halves[i] = static_cast<float>(i) / 2; });
    syclex::parallel_for(queue, sycl::range{count},
                         [=](auto i) { roots[i] = sycl::sqrt(static_cast<float>(i)); });
    syclex::enqueue_signal_event(queue, end);
    queue.wait();

    const uint64_t from = start.get_profiling_info<sycl::info::event_profiling::command_end>();
    const uint64_t to = end.get_profiling_info<sycl::info::event_profiling::command_start>();
    std::printf("two kernels took %.1f us\n", static_cast<double>(to - from) / 1e3);
    const bool is_right = to > from && halves[49] == 24.5F && roots[49] == 7;
    sycl::free(halves, context);
    sycl::free(roots, context);
    return is_right ? 0 : 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
