/* Programs include the extension by this path. */
#include "../../../detail/core.hpp"
