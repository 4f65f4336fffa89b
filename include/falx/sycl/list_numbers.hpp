/* Part of the list in sycl.hpp. */
#pragma once

#include "kernel/builtins/maths.hpp"
