// Has the bug that its argument names, and prints what it is told of it.
#include <cstdio>
#include <string>
#include <sycl/sycl.hpp>

static float scale(float value, float by)
{
    const float result = value * by;
    return result;
}

static void run(const std::string &bug)
{
    sycl::queue queue([](const sycl::exception_list &) {});
    auto *data = sycl::malloc_shared<float>(64, queue);
    const bool of_local = bug == "local", of_usm = bug == "usm", of_buffer = bug == "buffer";
    const bool of_private = bug == "private", races = bug == "race", parts = bug == "group";
    if (bug == "freed")
        sycl::free(data, queue);
    sycl::buffer<float> buffer(64);
    queue.submit([&](sycl::handler &group) {
        const sycl::local_accessor<float> tile(16, group), other(16, group);
        const sycl::accessor out(buffer, group);
        group.parallel_for<class planted>(sycl::nd_range<2>({2, 32}, {1, 16}), [=](auto item) {
            const size_t lane = item.get_local_id(1), i = item.get_global_linear_id();
            float few[4] = {1, 2, 3, float(i)};
            other[lane] = 0;
            tile[lane + of_local] = scale(float(i), 2); // local
            if (!races)
                sycl::group_barrier(item.get_group());
            float sum = tile[15 - lane];       // race
            sum += few[lane % 4 + of_private]; // private
            if (!parts || lane > 0)
                sycl::group_barrier(item.get_group()); // group
            data[i + of_usm] = sum + other[15 - lane]; // usm freed
            out[i + of_buffer] = sum;                  // buffer
        });
    });
    queue.wait();
    std::printf("%g\n", data[17]);
    sycl::free(data, queue);
}

int main(int, char **argv)
{
    try {
        run(argv[1]);
    } catch (const std::exception &error) {
        std::puts(error.what());
        return 1;
    }
}
