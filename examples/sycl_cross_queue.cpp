/* One reusable event hands an array from one queue to another, and then tells the host. */
#include <sycl/sycl.hpp>

#include <cstdio>

namespace syclex = sycl::ext::oneapi::experimental;

int main()
try {
    const size_t count = 1 << 16;
    const sycl::device device;
    const sycl::context context = device.get_platform().khr_get_default_context();
    sycl::queue producer(context, device, sycl::property::queue::in_order());
    sycl::queue consumer(context, device, sycl::property::queue::in_order());
    auto *squares = sycl::malloc_shared<size_t>(count + 1, producer);
    auto *steps = sycl::malloc_shared<size_t>(count, consumer);
    sycl::event baton = syclex::make_event(context);

    syclex::parallel_for(producer, sycl::range{count + 1},
                         [=](sycl::item<> item) { squares[item] = item[0] * item[0]; });
    syclex::enqueue_signal_event(producer, baton);

    syclex::enqueue_wait_event(consumer, baton);
    syclex::parallel_for(consumer, sycl::range{count},
                         [=](sycl::id<> i) { steps[i] = squares[i + 1] - squares[i]; });
    /* The wait above keeps the producer's signal. */
    syclex::enqueue_signal_event(consumer, baton);
    baton.wait();

    size_t right = 0;
    for (size_t i = 0; i < count; i++)
        right += steps[i] == 2 * i + 1 ? 1 : 0;
    std::printf("%zu of %zu steps between squares are the odd numbers\n", right, count);
    sycl::free(squares, context);
    sycl::free(steps, context);
    return right == count ? 0 : 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
