/* DPC++ has its sycl/ folder on the include path too. */
#include "sycl/sycl.hpp"
