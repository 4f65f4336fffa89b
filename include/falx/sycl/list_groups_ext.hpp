/* Part of the list in sycl.hpp. */
#pragma once
