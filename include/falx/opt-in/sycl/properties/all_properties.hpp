/* DPC++ has a part of SYCL by this path. */
#include "../detail/core.hpp"
