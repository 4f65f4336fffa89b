/* falx under SYCL's names: SYCL 2020 without images, and the extensions below. docs/sycl.md lists
 * what is here and what is not. */
#ifndef FALX_SYCL_HPP
#define FALX_SYCL_HPP

#if !defined(__cplusplus) || __cplusplus < 201703L
#error "falx's SYCL layer needs C++17 or later; C programs include <falx/falx.h>"
#endif

#define SYCL_IMPLEMENTATION_FALX 1

#define SYCL_EXT_ONEAPI_REUSABLE_EVENTS 1
#define SYCL_EXT_ONEAPI_NUM_COMPUTE_UNITS 1
#define SYCL_EXT_ONEAPI_PLATFORM_DEVICE_INDEX 1

#define SYCL_EXT_CODEPLAY_MAX_REGISTERS_PER_WORK_GROUP_QUERY 1
#define SYCL_EXT_INTEL_EVENT_MODE 1
#define SYCL_EXT_INTEL_QUEUE_IMMEDIATE_COMMAND_LIST 1
#define SYCL_EXT_ONEAPI_ASYNC_MEMORY_ALLOC 1
#define SYCL_EXT_ONEAPI_BFLOAT16 1
#define SYCL_EXT_ONEAPI_BFLOAT16_MATH_FUNCTIONS 1
#define SYCL_EXT_ONEAPI_CLOCK 1
#define SYCL_EXT_ONEAPI_CUDA_TEX_CACHE_READ 1
#define SYCL_EXT_ONEAPI_DEFAULT_CONTEXT 1
#define SYCL_EXT_ONEAPI_DOT_ACCUMULATE 1
#define SYCL_EXT_ONEAPI_ENQUEUE_BARRIER 1
#define SYCL_EXT_ONEAPI_FREE_FUNCTION_QUERIES 1
#define SYCL_EXT_ONEAPI_GROUP_LOAD_STORE 1
#define SYCL_EXT_ONEAPI_IN_ORDER_QUEUE_EVENTS 1
#define SYCL_EXT_ONEAPI_INTER_PROCESS_COMMUNICATION 1
#define SYCL_EXT_ONEAPI_LOCAL_MEMORY 1
#define SYCL_EXT_ONEAPI_MAX_WORK_GROUP_QUERY 1
#define SYCL_EXT_ONEAPI_MEMCPY2D 1
#define SYCL_EXT_ONEAPI_NATIVE_MATH 1
#define SYCL_EXT_ONEAPI_NON_UNIFORM_GROUPS 1
#define SYCL_EXT_ONEAPI_PROFILING_TAG 1
#define SYCL_EXT_ONEAPI_QUEUE_EMPTY 1
#define SYCL_EXT_ONEAPI_QUEUE_PRIORITY 1
#define SYCL_EXT_ONEAPI_SUB_GROUP_MASK 2
#define SYCL_KHR_DEFAULT_CONTEXT 1
#define SYCL_KHR_QUEUE_EMPTY_QUERY 1
#define SYCL_KHR_QUEUE_FLUSH 1
#define SYCL_KHR_WORK_ITEM_QUERIES 1

/* These are here in part. */
#define SYCL_EXT_INTEL_DEVICE_INFO 6
#define SYCL_EXT_ONEAPI_DEVICE_GLOBAL 1
#define SYCL_EXT_ONEAPI_ENQUEUE_FUNCTIONS 1
#define SYCL_EXT_ONEAPI_GRAPH 1
#define SYCL_EXT_ONEAPI_KERNEL_COMPILER 1
#define SYCL_EXT_ONEAPI_KERNEL_COMPILER_OPENCL 1

#include "sycl/detail/hide_macros.hpp"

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

#include "sycl/kernel/numbers/aliases.hpp"
#include "sycl/kernel/numbers/device_copyable.hpp"
#include "sycl/kernel/numbers/span.hpp"

#include "sycl/kernel/builtins/common.hpp"
#include "sycl/kernel/builtins/geometric.hpp"
#include "sycl/kernel/builtins/integer.hpp"
#include "sycl/kernel/builtins/maths.hpp"
#include "sycl/kernel/builtins/native.hpp"
#include "sycl/kernel/builtins/relational.hpp"
#include "sycl/kernel/builtins/two_results.hpp"

#include "sycl/kernel/memory/access.hpp"
#include "sycl/kernel/memory/atomic.hpp"
#include "sycl/kernel/memory/atomic_ref.hpp"
#include "sycl/kernel/memory/memory_model.hpp"
#include "sycl/kernel/memory/multi_ptr.hpp"

#include "sycl/kernel/groups/function_objects.hpp"
#include "sycl/kernel/groups/group.hpp"
#include "sycl/kernel/groups/group_functions.hpp"
#include "sycl/kernel/groups/h_item.hpp"
#include "sycl/kernel/groups/nd_item.hpp"
#include "sycl/kernel/groups/reduce.hpp"
#include "sycl/kernel/groups/scan.hpp"
#include "sycl/kernel/groups/sub_group.hpp"
#include "sycl/kernel/groups/votes.hpp"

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
#include "sycl/runtime/program/bundle_functions.hpp"

#include "sycl/runtime/buffer/host_accessor.hpp"

#include "sycl/runtime/handler.hpp"
#include "sycl/runtime/info.hpp"
#include "sycl/runtime/interop.hpp"
#include "sycl/runtime/queue.hpp"
#include "sycl/runtime/reduction.hpp"
#include "sycl/runtime/stream.hpp"
#include "sycl/runtime/usm.hpp"
#include "sycl/runtime/usm_allocator.hpp"

#include "sycl/ext/async_alloc.hpp"
#include "sycl/ext/bfloat16.hpp"
#include "sycl/ext/clock.hpp"
#include "sycl/ext/device_global.hpp"
#include "sycl/ext/device_info.hpp"
#include "sycl/ext/dot_accumulate.hpp"
#include "sycl/ext/enqueue_functions.hpp"
#include "sycl/ext/falx.hpp"
#include "sycl/ext/graph.hpp"
#include "sycl/ext/group_load_store.hpp"
#include "sycl/ext/ipc.hpp"
#include "sycl/ext/kernel_compiler.hpp"
#include "sycl/ext/local_memory.hpp"
#include "sycl/ext/native_math.hpp"
#include "sycl/ext/non_uniform_groups.hpp"
#include "sycl/ext/num_compute_units.hpp"
#include "sycl/ext/printf.hpp"
#include "sycl/ext/properties.hpp"
#include "sycl/ext/reusable_events.hpp"
#include "sycl/ext/sub_group_mask.hpp"
#include "sycl/ext/tex_cache_read.hpp"
#include "sycl/ext/timing.hpp"
#include "sycl/ext/work_item_queries.hpp"

/* Last, so that the compiler does not try these templates for the layer's own operators. */
#include "sycl/kernel/index/operators.hpp"

FALX_SYCL_SHOW_MACROS

#endif
