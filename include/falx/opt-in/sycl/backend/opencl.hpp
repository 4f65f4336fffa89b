/* As in DPC++, it brings OpenCL's own header. */
#include "../detail/core.hpp"

#include <CL/cl.h>
