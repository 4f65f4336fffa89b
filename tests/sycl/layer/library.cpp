#include "library.hpp"

void library_ask_for_no_device(const sycl::queue &queue)
{
    queue.get_device().get_platform().ext_oneapi_device_at_index(SIZE_MAX);
}

void *library_allocate_aligned(const sycl::queue &queue, size_t alignment)
{
    return sycl::aligned_alloc_device(alignment, 1, queue);
}
