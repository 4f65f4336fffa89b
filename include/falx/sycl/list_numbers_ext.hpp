/* Part of the list in sycl.hpp. */
#pragma once

#define SYCL_EXT_ONEAPI_BFLOAT16 1
#define SYCL_EXT_ONEAPI_BFLOAT16_MATH_FUNCTIONS 1
#define SYCL_EXT_ONEAPI_DOT_ACCUMULATE 1
#define SYCL_EXT_ONEAPI_NATIVE_MATH 1

#include "ext/bfloat16.hpp"
#include "ext/dot_accumulate.hpp"
#include "ext/native_math.hpp"
