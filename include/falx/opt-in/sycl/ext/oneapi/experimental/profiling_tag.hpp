/* Programs include the extension by this path. */
#include "../../../sycl.hpp"
