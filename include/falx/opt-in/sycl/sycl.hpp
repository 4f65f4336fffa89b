/* Only the CMake target falx::sycl and the pkg-config name falx-sycl put this folder on the include
 * path, so it hides no other implementation's header. */
#include "../../sycl.hpp"
