/* Only the CMake target falx::sycl and the pkg-config name falx-sycl put this folder on the include
 * path, so it hides no other implementation's header. */
#pragma once

#include "detail/core.hpp"

#ifdef SYCL_LANGUAGE_VERSION
#include <cmath>
#endif
