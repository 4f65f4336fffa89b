/* How the host finds the kernels that falx-c++ has made of this file. */
#pragma once

#include "../../../falx.h"
#include "../../detail/common.hpp"
#include "../../kernel/device/device_pass.hpp"
#include "known_variable.hpp"

#if defined(FALX_SYCL_COMPILER) || defined(FALX_SYCL_SOURCE) || defined(__SYCL_DEVICE_ONLY__)
#define FALX_SYCL_HAS_DEVICE_PASS 1
#endif

#if defined(FALX_SYCL_COMPILER) && !defined(__SYCL_DEVICE_ONLY__)
namespace sycl::detail
{

static_assert(sizeof(falx_status) == sizeof(int) &&
                  alignof(falx_embedded_kernel) == alignof(void *),
              "libfalx has the usual layouts; compile without -fshort-enums and -fpack-struct");

/* this_file.hpp defines it, so that the rest can be in a precompiled header. */
namespace
{
extern falx_embedded_bundle this_bundle;
}

/* Where several files launch a kernel, the linker takes one's, and each has its code. */
template <typename KernelName>
__attribute__((visibility("hidden"))) inline falx_embedded_kernel embedded_kernel = {
    &this_bundle, __builtin_sycl_unique_stable_name(KernelName), 0};

} // namespace sycl::detail

#include "this_file.hpp"
#elif defined(FALX_SYCL_SOURCE) && !defined(__SYCL_DEVICE_ONLY__)
/* An editor or a linter reads a source that is meant for falx-c++. Compiled so, it cannot link. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunknown-attributes"
#endif

namespace sycl::detail
{

extern falx_embedded_bundle bundle_that_only_falx_cxx_makes;

template <typename KernelName>
inline falx_embedded_kernel embedded_kernel = {&bundle_that_only_falx_cxx_makes, "", 0};

} // namespace sycl::detail
#endif
