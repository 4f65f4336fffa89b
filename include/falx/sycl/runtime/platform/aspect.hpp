/* What a device may have. */
#pragma once

#include "../../../falx.h"
#include "../../detail/common.hpp"

namespace sycl
{

enum class aspect {
    cpu,
    gpu,
    accelerator,
    custom,
    emulated,
    host_debuggable,
    fp16,
    fp64,
    atomic64,
    image,
    online_compiler,
    online_linker,
    queue_profiling,
    usm_device_allocations,
    usm_host_allocations,
    usm_atomic_host_allocations,
    usm_shared_allocations,
    usm_atomic_shared_allocations,
    usm_system_allocations,
    ext_oneapi_per_event_profiling,
    ext_intel_pci_address,
    ext_intel_device_info_uuid,
    ext_intel_free_memory,
    ext_intel_device_id,
    ext_intel_memory_clock_rate,
    ext_intel_memory_bus_width,
    ext_intel_gpu_eu_count,
    ext_intel_gpu_eu_simd_width,
    ext_intel_gpu_hw_threads_per_eu,
    ext_intel_gpu_eu_count_per_subslice,
    ext_intel_gpu_subslices_per_slice,
    ext_intel_gpu_slices,
    ext_oneapi_clock_sub_group,
    ext_oneapi_clock_work_group,
    ext_oneapi_clock_device,
    ext_oneapi_chunk,
    ext_oneapi_fragment,
    ext_oneapi_graph, /* all of that extension, which no device has */
    ext_oneapi_limited_graph,
    ext_oneapi_async_memory_alloc,
    ext_oneapi_queue_profiling_tag,
    ext_oneapi_ipc_event,
    ext_oneapi_ipc_memory,
    /* Earlier names. */
    ext_oneapi_fixed_size_group = ext_oneapi_chunk,
    ext_oneapi_ballot_group = ext_oneapi_fragment,
    ext_oneapi_opportunistic_group = ext_oneapi_fragment,
    int64_base_atomics = atomic64,
    int64_extended_atomics = atomic64,
    usm_system_allocator = usm_system_allocations
};

/* An OpenCL driver may bring any device, so nothing is certain when compiling. */
template <aspect Aspect>
struct any_device_has : std::bool_constant<Aspect != aspect::custom && Aspect != aspect::image> {
};
template <aspect>
struct all_devices_have : std::false_type {
};
template <aspect Aspect>
inline constexpr bool any_device_has_v = any_device_has<Aspect>::value;
template <aspect Aspect>
inline constexpr bool all_devices_have_v = all_devices_have<Aspect>::value;

namespace detail
{

inline constexpr aspect last_aspect = aspect::ext_oneapi_ipc_memory;

/* False if the driver does not tell. */
inline bool tells(const falx_device *which, falx_fact fact)
{
    uint64_t unused = 0;
    return falx_device_query(which, fact, &unused) == FALX_OK;
}

inline bool has_aspect(const falx_device *which, aspect wanted)
{
    const falx_device_info &info = *falx_device_get_info(which);
    const falx_backend backend = falx_platform_get_info(info.platform)->backend;
    switch (wanted) {
    case aspect::cpu: return info.type == FALX_DEVICE_CPU;
    case aspect::gpu: return info.type == FALX_DEVICE_GPU;
    case aspect::accelerator: return info.type == FALX_DEVICE_ACCELERATOR;
    case aspect::host_debuggable: return backend == FALX_BACKEND_NATIVE_CPU;
    case aspect::fp16: return falx_device_has(which, FALX_ASPECT_FP16);
    case aspect::fp64: return falx_device_has(which, FALX_ASPECT_FP64);
    case aspect::atomic64: return falx_device_has(which, FALX_ASPECT_ATOMIC64);
    case aspect::queue_profiling: return falx_device_has(which, FALX_ASPECT_QUEUE_PROFILING);
    case aspect::usm_device_allocations: return falx_device_has(which, FALX_ASPECT_USM_DEVICE);
    case aspect::usm_host_allocations: return falx_device_has(which, FALX_ASPECT_USM_HOST);
    case aspect::usm_shared_allocations: return falx_device_has(which, FALX_ASPECT_USM_SHARED);
    case aspect::usm_atomic_host_allocations:
        return falx_device_has(which, FALX_ASPECT_USM_ATOMIC_HOST);
    case aspect::usm_atomic_shared_allocations:
        return falx_device_has(which, FALX_ASPECT_USM_ATOMIC_SHARED);
    case aspect::usm_system_allocations: return falx_device_has(which, FALX_ASPECT_USM_SYSTEM);
    case aspect::ext_oneapi_ipc_memory: return falx_device_has(which, FALX_ASPECT_IPC_MEMORY);
    case aspect::ext_oneapi_queue_profiling_tag:
    case aspect::ext_oneapi_per_event_profiling:
        return falx_device_has(which, FALX_ASPECT_PER_EVENT_PROFILING);
    case aspect::ext_intel_free_memory: return falx_device_has(which, FALX_ASPECT_FREE_MEMORY);
    case aspect::ext_intel_pci_address: return *info.pci_address != '\0';
    case aspect::ext_intel_device_info_uuid: return *info.uuid != '\0';
    case aspect::ext_intel_device_id: return tells(which, FALX_FACT_DEVICE_ID);
    case aspect::ext_intel_memory_clock_rate: return tells(which, FALX_FACT_MEMORY_CLOCK_MHZ);
    case aspect::ext_intel_memory_bus_width: return tells(which, FALX_FACT_MEMORY_BUS_BITS);
    case aspect::ext_intel_gpu_eu_count: return tells(which, FALX_FACT_EUS);
    case aspect::ext_intel_gpu_eu_simd_width: return tells(which, FALX_FACT_EU_SIMD_WIDTH);
    case aspect::ext_intel_gpu_hw_threads_per_eu: return tells(which, FALX_FACT_THREADS_PER_EU);
    case aspect::ext_intel_gpu_eu_count_per_subslice:
        return tells(which, FALX_FACT_EUS_PER_SUBSLICE);
    case aspect::ext_intel_gpu_subslices_per_slice:
        return tells(which, FALX_FACT_SUBSLICES_PER_SLICE);
    case aspect::ext_intel_gpu_slices: return tells(which, FALX_FACT_SLICES);
    case aspect::ext_oneapi_clock_sub_group:
    case aspect::ext_oneapi_clock_work_group:
    case aspect::ext_oneapi_chunk:
    case aspect::ext_oneapi_fragment:
        return backend != FALX_BACKEND_OPENCL && backend != FALX_BACKEND_LEVEL_ZERO;
    case aspect::ext_oneapi_clock_device:
        return backend == FALX_BACKEND_NATIVE_CPU || backend == FALX_BACKEND_CUDA;
    case aspect::online_compiler:
    case aspect::online_linker:
    case aspect::ext_oneapi_ipc_event:
    case aspect::ext_oneapi_limited_graph:
    case aspect::ext_oneapi_async_memory_alloc: return true;
    default: return false;
    }
}

} // namespace detail

} // namespace sycl
