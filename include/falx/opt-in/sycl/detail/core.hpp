/* All of <sycl/sycl.hpp> but <cmath>, whose names those who include DPC++'s parts may take. */
#pragma once

#include "../../../sycl.hpp"

/* Programs that were written with DPC++ use these without including them. They double the text to
 * parse, so a program for a plain C++ compiler is spared them. */
#ifdef SYCL_LANGUAGE_VERSION
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <limits>
#include <numeric>
#include <stdexcept>

/* As in <CL/cl.h>. OpenCL's other scalars are in the namespace sycl. */
using cl_bool = uint32_t;

/* falx-c++ first tries without these, which take long, or with the one that it expects. */
#ifndef FALX_SYCL_FEWER_HEADERS
#include <bitset>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <memory>
#include <mutex>
#include <optional>
#include <sstream>
#include <tuple>
#include <unordered_map>
#include <variant>
#elif defined(FALX_SYCL_LACKED_HEADER)
#include FALX_SYCL_LACKED_HEADER
#endif
#endif
