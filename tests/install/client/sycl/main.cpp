#include "squares.hpp"

int main()
{
    sycl::queue queue;
    int *out = sycl::malloc_shared<int>(2, queue);
    queue.single_task([=] {
        out[0] = square(1) + square(2) + square(3);
#ifdef __SYCL_DEVICE_ONLY__
        out[1] = 1;
#else
        out[1] = 0;
#endif
    });
    queue.wait_and_throw();
    report(out[0], out[1] == 1);
    sycl::free(out, queue);
}
