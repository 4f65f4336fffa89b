#pragma once

#include <sycl/sycl.hpp>

SYCL_EXTERNAL int square(int x);
void report(int sum, bool is_device);
