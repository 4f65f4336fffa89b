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

/* Layer by layer, which keeps the paths in a compiler's messages short. These headers use
 * `#pragma once`, as GCC scans a guarded one again for each relative path that leads to it. */
#include "sycl/detail/common.hpp"
#include "sycl/detail/internals.hpp"
#include "sycl/detail/reference.hpp"
#include "sycl/detail/storage.hpp"

#include "sycl/kernel/device/builtins.hpp"
#include "sycl/kernel/index/id.hpp"
#include "sycl/kernel/index/item.hpp"
#include "sycl/kernel/index/nd_range.hpp"
#include "sycl/kernel/index/range.hpp"

#include "sycl/list_numbers.hpp"

#include "sycl/list_groups.hpp"

#include "sycl/runtime/platform/aspect.hpp"
#include "sycl/runtime/platform/backend.hpp"
#include "sycl/runtime/platform/context.hpp"
#include "sycl/runtime/platform/device.hpp"
#include "sycl/runtime/platform/device_selector.hpp"
#include "sycl/runtime/platform/exception.hpp"
#include "sycl/runtime/platform/exception_list.hpp"
#include "sycl/runtime/platform/platform.hpp"
#include "sycl/runtime/platform/property_list.hpp"

#include "sycl/runtime/event/event.hpp"
#include "sycl/runtime/memory/local_accessor.hpp"
#include "sycl/runtime/program/kernel.hpp"
#include "sycl/runtime/program/kernel_bundle.hpp"

#include "sycl/runtime/handler.hpp"
#include "sycl/runtime/info.hpp"
#include "sycl/runtime/interop.hpp"
#include "sycl/runtime/queue.hpp"
#include "sycl/runtime/usm.hpp"
#include "sycl/runtime/usm_allocator.hpp"

#include "sycl/ext/enqueue_functions.hpp"
#include "sycl/ext/falx.hpp"
#include "sycl/ext/kernel_compiler.hpp"
#include "sycl/ext/num_compute_units.hpp"
#include "sycl/ext/properties.hpp"
#include "sycl/ext/reusable_events.hpp"

#include "sycl/list_numbers_ext.hpp"

#include "sycl/list_groups_ext.hpp"

#include "sycl/list_queries.hpp"

/* Last, so that the compiler does not try these templates for the layer's own operators. */
#include "sycl/kernel/index/operators.hpp"

#endif
