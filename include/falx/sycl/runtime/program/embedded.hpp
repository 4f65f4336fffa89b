/* The bundle that falx-c++ has made of this file's kernels. */
#pragma once

#include "../../detail/common.hpp"

#include <falx/falx.h>

#if defined(FALX_SYCL_BUNDLE) || defined(__SYCL_DEVICE_ONLY__)
#define FALX_SYCL_HAS_DEVICE_PASS 1
#endif

#if defined(FALX_SYCL_BUNDLE) && !defined(__SYCL_DEVICE_ONLY__)
namespace sycl::detail
{

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
static const unsigned char bundle_bytes[] = {
#embed FALX_SYCL_BUNDLE
};
#pragma clang diagnostic pop

[[maybe_unused]] static falx_embedded_bundle this_bundle = {bundle_bytes, sizeof bundle_bytes, 0};

/* Where several files launch a kernel, the linker takes one's, and each has its code. */
template <typename KernelName>
__attribute__((visibility("hidden"))) inline falx_embedded_kernel embedded_kernel = {
    &this_bundle, __builtin_sycl_unique_stable_name(KernelName), 0};

} // namespace sycl::detail
#endif
