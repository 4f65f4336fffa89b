/* Compares falx's declarations with Intel's headers. */
#include <level_zero/ze_api.h>

#include "backend/level_zero/api.h"
#include "same.h"

FX_ZE_RESULTS(SAME_VALUE)
FX_ZE_CONSTANTS(SAME_VALUE)
#define SAME_ZE_FUNCTION(required, name, parameters) SAME_FUNCTION(1, ze_result_t, name, parameters)
FX_ZE_FUNCTIONS(SAME_ZE_FUNCTION)

#define SIZE(name) SAME_SIZE(ze_##name##_t, struct fx_ze_##name)
#define FIELD(name, field) SAME_FIELD(ze_##name##_t, struct fx_ze_##name, field)

/* Every structure's size, and the fields that falx uses. */
// clang-format off
SIZE(copy_region) FIELD(copy_region, width) FIELD(copy_region, height) FIELD(copy_region, depth)
SIZE(driver_properties) FIELD(driver_properties, uuid) FIELD(driver_properties, driverVersion)
SIZE(device_properties) FIELD(device_properties, type) FIELD(device_properties, vendorId)
    FIELD(device_properties, flags) FIELD(device_properties, maxMemAllocSize)
    FIELD(device_properties, numEUsPerSubslice) FIELD(device_properties, numSubslicesPerSlice)
    FIELD(device_properties, numSlices) FIELD(device_properties, timerResolution)
    FIELD(device_properties, timestampValidBits) FIELD(device_properties, uuid)
    FIELD(device_properties, name) FIELD(device_properties, deviceId)
    FIELD(device_properties, coreClockRate) FIELD(device_properties, numThreadsPerEU)
    FIELD(device_properties, physicalEUSimdWidth)
SIZE(device_cache_properties) FIELD(device_cache_properties, cacheSize)
SIZE(eu_count_ext) FIELD(eu_count_ext, numTotalEUs)
SIZE(device_compute_properties) FIELD(device_compute_properties, maxTotalGroupSize)
    FIELD(device_compute_properties, maxGroupSizeX) FIELD(device_compute_properties, maxGroupSizeY)
    FIELD(device_compute_properties, maxGroupSizeZ) FIELD(device_compute_properties, maxGroupCountX)
    FIELD(device_compute_properties, maxGroupCountY)
    FIELD(device_compute_properties, maxGroupCountZ)
    FIELD(device_compute_properties, maxSharedLocalMemory)
    FIELD(device_compute_properties, numSubGroupSizes)
    FIELD(device_compute_properties, subGroupSizes)
SIZE(device_module_properties) FIELD(device_module_properties, flags)
    FIELD(device_module_properties, fp16flags) FIELD(device_module_properties, fp32flags)
    FIELD(device_module_properties, fp64flags) FIELD(device_module_properties, maxArgumentsSize)
    FIELD(device_module_properties, printfBufferSize)
SIZE(command_queue_group_properties) FIELD(command_queue_group_properties, flags)
    FIELD(command_queue_group_properties, maxMemoryFillPatternSize)
    FIELD(command_queue_group_properties, numQueues)
SIZE(device_memory_properties) FIELD(device_memory_properties, flags)
    FIELD(device_memory_properties, totalSize) FIELD(device_memory_properties, name)
    FIELD(device_memory_properties, maxClockRate) FIELD(device_memory_properties, maxBusWidth)
SIZE(device_memory_access_properties)
    FIELD(device_memory_access_properties, sharedSingleDeviceAllocCapabilities)
    FIELD(device_memory_access_properties, hostAllocCapabilities)
    FIELD(device_memory_access_properties, sharedSystemAllocCapabilities)
SIZE(pci_ext_properties) FIELD(pci_ext_properties, address)
SIZE(context_desc) FIELD(context_desc, flags)
SIZE(command_queue_desc) FIELD(command_queue_desc, ordinal) FIELD(command_queue_desc, flags)
    FIELD(command_queue_desc, index) FIELD(command_queue_desc, mode)
SIZE(event_pool_desc) FIELD(event_pool_desc, flags) FIELD(event_pool_desc, count)
SIZE(event_desc) FIELD(event_desc, index) FIELD(event_desc, signal) FIELD(event_desc, wait)
SIZE(device_mem_alloc_desc) FIELD(device_mem_alloc_desc, flags)
    FIELD(device_mem_alloc_desc, ordinal)
SIZE(host_mem_alloc_desc) FIELD(host_mem_alloc_desc, flags)
SIZE(memory_allocation_properties) FIELD(memory_allocation_properties, type)
    FIELD(memory_allocation_properties, id)
SIZE(relaxed_allocation_limits_exp_desc) FIELD(relaxed_allocation_limits_exp_desc, flags)
SIZE(module_desc) FIELD(module_desc, format) FIELD(module_desc, inputSize)
    FIELD(module_desc, pInputModule) FIELD(module_desc, pBuildFlags)
SIZE(kernel_desc) FIELD(kernel_desc, flags) FIELD(kernel_desc, pKernelName)
SIZE(kernel_properties) FIELD(kernel_properties, maxSubgroupSize)
    FIELD(kernel_properties, maxNumSubgroups) FIELD(kernel_properties, localMemSize)
    FIELD(kernel_properties, uuid)
SIZE(driver_extension_properties) FIELD(driver_extension_properties, name)
    FIELD(driver_extension_properties, version)
SIZE(group_count) FIELD(group_count, groupCountX) FIELD(group_count, groupCountY)
    FIELD(group_count, groupCountZ)
    // clang-format on

    int main(void)
{
    return ZE_MAKE_VERSION(1, 7) != FX_ZE_VERSION(1, 7);
}
