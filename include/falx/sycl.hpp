/* falx under SYCL's names: three extensions, and the part of SYCL 2020 that programs need around
 * them. docs/sycl.md lists what is here and what is not. */
#ifndef FALX_SYCL_HPP
#define FALX_SYCL_HPP

#if !defined(__cplusplus) || __cplusplus < 201703L
#error "falx's SYCL layer needs C++17 or later; C programs include <falx/falx.h>"
#endif

#define SYCL_IMPLEMENTATION_FALX 1

#define SYCL_EXT_ONEAPI_REUSABLE_EVENTS 1
#define SYCL_EXT_ONEAPI_NUM_COMPUTE_UNITS 1
#define SYCL_EXT_ONEAPI_PLATFORM_DEVICE_INDEX 1
#define SYCL_EXT_ONEAPI_ENQUEUE_BARRIER 1
#define SYCL_KHR_DEFAULT_CONTEXT 1

/* These three are here in part. */
#define SYCL_EXT_ONEAPI_ENQUEUE_FUNCTIONS 1
#define SYCL_EXT_ONEAPI_KERNEL_COMPILER 1
#define SYCL_EXT_ONEAPI_KERNEL_COMPILER_OPENCL 1

/* A lambda kernel is host code, so it can call any function. */
#define SYCL_EXTERNAL

#include "sycl/enqueue_functions.hpp"
#include "sycl/info.hpp"
#include "sycl/interop.hpp"
#include "sycl/kernel_bundle.hpp"
#include "sycl/maths.hpp"
#include "sycl/range_operators.hpp"
#include "sycl/reusable_events.hpp"
#include "sycl/usm.hpp"

#endif
