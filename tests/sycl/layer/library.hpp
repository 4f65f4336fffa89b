/* A shared library that uses the layer, and is built with -fvisibility=hidden. */
#ifndef LIBRARY_HPP
#define LIBRARY_HPP

#include <falx/sycl.hpp>

[[gnu::visibility("default")]] void library_ask_for_no_device(const sycl::queue &queue);
[[gnu::visibility("default")]] void *library_allocate_aligned(const sycl::queue &queue,
                                                              size_t alignment);

#endif
