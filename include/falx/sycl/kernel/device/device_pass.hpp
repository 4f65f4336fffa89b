/* What falx-c++ looks for in the device's preprocessed text, and what it puts there. */
#pragma once

#include "../../detail/common.hpp"

#undef SYCL_EXTERNAL
#ifndef __SYCL_DEVICE_ONLY__
#define SYCL_EXTERNAL
#else
/* clang makes invalid code of a file that has annotations both with arguments and without. */
#define SYCL_EXTERNAL __attribute__((annotate("falx.external", 0)))

namespace sycl::detail
{

struct falx_device_pass;
#if defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
struct falx_device_pass_with_avx512;
#endif

struct attribute_sizes {
    size_t x, y, z;
};

/* Of the arguments of an attribute such as reqd_work_group_size. */
constexpr attribute_sizes fastest_first(size_t x)
{
    return {x, 1, 1};
}

constexpr attribute_sizes fastest_first(size_t y, size_t x)
{
    return {x, y, 1};
}

constexpr attribute_sizes fastest_first(size_t z, size_t y, size_t x)
{
    return {x, y, z};
}

/* Of those of device_has. */
template <typename... Aspects>
constexpr attribute_sizes as_bits(Aspects... each)
{
    return {(size_t{0} | ... | (size_t{1} << static_cast<int>(each))), 1, 1};
}

} // namespace sycl::detail
#endif
