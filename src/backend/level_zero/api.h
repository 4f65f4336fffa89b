/* The part of Level Zero that falx uses, declared here so that it builds with no SDK.
 * tests/declarations/level_zero.c compares it with Intel's headers. */
#ifndef FX_LEVEL_ZERO_API_H
#define FX_LEVEL_ZERO_API_H

#include <stddef.h>
#include <stdint.h>

#define FX_ZE_VERSION(major, minor) ((major) << 16 | (minor))

#ifndef ZE_MAKE_VERSION
typedef int ze_result_t;
typedef uint32_t ze_api_version_t;
typedef struct ze_driver *ze_driver_handle_t;
typedef struct ze_device *ze_device_handle_t;
typedef struct ze_context *ze_context_handle_t;
typedef struct ze_command_list *ze_command_list_handle_t;
typedef struct ze_event_pool *ze_event_pool_handle_t;
typedef struct ze_event *ze_event_handle_t;
typedef struct ze_module *ze_module_handle_t;
typedef struct ze_module_build_log *ze_module_build_log_handle_t;
typedef struct ze_kernel *ze_kernel_handle_t;
/* The structures below, under their own names. */
#define FX_ZE_STRUCT(name)                                                                         \
    typedef struct fx_ze_##name ze_##name##_t;                                                     \
    struct fx_ze_##name
#else
#define FX_ZE_STRUCT(name) struct fx_ze_##name
#endif

#define FX_ZE_CHAINED                                                                              \
    uint32_t stype;                                                                                \
    void *pNext

// clang-format off
FX_ZE_STRUCT(copy_region) {
    uint32_t originX, originY, originZ, width, height, depth;
};
FX_ZE_STRUCT(driver_properties) {
    FX_ZE_CHAINED;
    uint8_t uuid[16];
    uint32_t driverVersion;
};
FX_ZE_STRUCT(device_properties) {
    FX_ZE_CHAINED;
    uint32_t type, vendorId, deviceId, flags, subdeviceId, coreClockRate;
    uint64_t maxMemAllocSize;
    uint32_t maxHardwareContexts, maxCommandQueuePriority, numThreadsPerEU, physicalEUSimdWidth;
    uint32_t numEUsPerSubslice, numSubslicesPerSlice, numSlices;
    uint64_t timerResolution;
    uint32_t timestampValidBits, kernelTimestampValidBits;
    uint8_t uuid[16];
    char name[256];
};
FX_ZE_STRUCT(eu_count_ext) {
    FX_ZE_CHAINED;
    uint32_t numTotalEUs;
};
FX_ZE_STRUCT(device_compute_properties) {
    FX_ZE_CHAINED;
    uint32_t maxTotalGroupSize, maxGroupSizeX, maxGroupSizeY, maxGroupSizeZ;
    uint32_t maxGroupCountX, maxGroupCountY, maxGroupCountZ, maxSharedLocalMemory;
    uint32_t numSubGroupSizes, subGroupSizes[8];
};
FX_ZE_STRUCT(device_module_properties) {
    FX_ZE_CHAINED;
    uint32_t spirvVersionSupported, flags, fp16flags, fp32flags, fp64flags;
    uint32_t maxArgumentsSize, printfBufferSize;
    uint8_t nativeKernelSupported[16];
};
FX_ZE_STRUCT(command_queue_group_properties) {
    FX_ZE_CHAINED;
    uint32_t flags;
    size_t maxMemoryFillPatternSize;
    uint32_t numQueues;
};
FX_ZE_STRUCT(device_memory_properties) {
    FX_ZE_CHAINED;
    uint32_t flags, maxClockRate, maxBusWidth;
    uint64_t totalSize;
    char name[256];
};
FX_ZE_STRUCT(device_cache_properties) {
    FX_ZE_CHAINED;
    uint32_t flags;
    size_t cacheSize;
};
FX_ZE_STRUCT(device_memory_access_properties) {
    FX_ZE_CHAINED;
    uint32_t hostAllocCapabilities, deviceAllocCapabilities, sharedSingleDeviceAllocCapabilities;
    uint32_t sharedCrossDeviceAllocCapabilities, sharedSystemAllocCapabilities;
};
FX_ZE_STRUCT(pci_ext_properties) {
    FX_ZE_CHAINED;
    uint32_t address[4];
    uint64_t maxSpeed[2];
};
FX_ZE_STRUCT(context_desc) {
    FX_ZE_CHAINED;
    uint32_t flags;
};
FX_ZE_STRUCT(command_queue_desc) {
    FX_ZE_CHAINED;
    uint32_t ordinal, index, flags, mode, priority;
};
FX_ZE_STRUCT(event_pool_desc) {
    FX_ZE_CHAINED;
    uint32_t flags, count;
};
FX_ZE_STRUCT(event_desc) {
    FX_ZE_CHAINED;
    uint32_t index, signal, wait;
};
FX_ZE_STRUCT(device_mem_alloc_desc) {
    FX_ZE_CHAINED;
    uint32_t flags, ordinal;
};
FX_ZE_STRUCT(host_mem_alloc_desc) {
    FX_ZE_CHAINED;
    uint32_t flags;
};
FX_ZE_STRUCT(memory_allocation_properties) {
    FX_ZE_CHAINED;
    uint32_t type;
    uint64_t id, pageSize;
};
FX_ZE_STRUCT(relaxed_allocation_limits_exp_desc) {
    FX_ZE_CHAINED;
    uint32_t flags;
};
FX_ZE_STRUCT(module_desc) {
    FX_ZE_CHAINED;
    uint32_t format;
    size_t inputSize;
    const uint8_t *pInputModule;
    const char *pBuildFlags;
    const void *pConstants;
};
FX_ZE_STRUCT(kernel_desc) {
    FX_ZE_CHAINED;
    uint32_t flags;
    const char *pKernelName;
};
FX_ZE_STRUCT(kernel_properties) {
    FX_ZE_CHAINED;
    uint32_t numKernelArgs, requiredGroupSizeX, requiredGroupSizeY, requiredGroupSizeZ;
    uint32_t requiredNumSubGroups, requiredSubgroupSize, maxSubgroupSize, maxNumSubgroups;
    uint32_t localMemSize, privateMemSize, spillMemSize;
    uint8_t uuid[32];
};
FX_ZE_STRUCT(driver_extension_properties) {
    char name[256];
    uint32_t version;
};
FX_ZE_STRUCT(group_count) {
    uint32_t groupCountX, groupCountY, groupCountZ;
};
// clang-format on

#define FX_ZE_RESULTS(X)                                                                           \
    X(ZE_RESULT_SUCCESS, 0)                                                                        \
    X(ZE_RESULT_NOT_READY, 1)                                                                      \
    X(ZE_RESULT_ERROR_DEVICE_LOST, 0x70000001)                                                     \
    X(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, 0x70000002)                                              \
    X(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, 0x70000003)                                            \
    X(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, 0x70000004)                                            \
    X(ZE_RESULT_ERROR_MODULE_LINK_FAILURE, 0x70000005)                                             \
    X(ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET, 0x70000006)                                           \
    X(ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS, 0x70010000)                                        \
    X(ZE_RESULT_ERROR_UNINITIALIZED, 0x78000001)                                                   \
    X(ZE_RESULT_ERROR_UNSUPPORTED_VERSION, 0x78000002)                                             \
    X(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, 0x78000003)                                             \
    X(ZE_RESULT_ERROR_INVALID_ARGUMENT, 0x78000004)                                                \
    X(ZE_RESULT_ERROR_UNSUPPORTED_SIZE, 0x78000009)                                                \
    X(ZE_RESULT_ERROR_INVALID_ENUMERATION, 0x7800000c)                                             \
    X(ZE_RESULT_ERROR_INVALID_KERNEL_NAME, 0x78000011)                                             \
    X(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION, 0x78000013)                                    \
    X(ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION, 0x78000014)                                  \
    X(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE, 0x78000016)                                    \
    X(ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED, 0x78000018)                                         \
    X(ZE_RESULT_ERROR_UNKNOWN, 0x7ffffffe)

#define FX_ZE_CONSTANTS(X)                                                                         \
    X(ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES, 1)                                                      \
    X(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, 3)                                                      \
    X(ZE_STRUCTURE_TYPE_EU_COUNT_EXT, 0x10005)                                                     \
    X(ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES, 4)                                              \
    X(ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES, 5)                                               \
    X(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES, 6)                                         \
    X(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES, 7)                                               \
    X(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES, 8)                                        \
    X(ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES, 0x10008)                                               \
    X(ZE_STRUCTURE_TYPE_CONTEXT_DESC, 0xd)                                                         \
    X(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, 0xe)                                                   \
    X(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, 0x10)                                                     \
    X(ZE_STRUCTURE_TYPE_EVENT_DESC, 0x11)                                                          \
    X(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, 0x15)                                               \
    X(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, 0x16)                                                 \
    X(ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES, 0x17)                                        \
    X(ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, 0x20001)                               \
    X(ZE_STRUCTURE_TYPE_MODULE_DESC, 0x1b)                                                         \
    X(ZE_STRUCTURE_TYPE_KERNEL_DESC, 0x1d)                                                         \
    X(ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES, 0x1e)                                                   \
    X(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2, 0x20006)                                            \
    X(ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES, 9)                                                \
    X(ZE_DEVICE_TYPE_GPU, 1)                                                                       \
    X(ZE_DEVICE_PROPERTY_FLAG_INTEGRATED, 1)                                                       \
    X(ZE_DEVICE_PROPERTY_FLAG_ECC, 4)                                                              \
    X(ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT, 64)                                                   \
    X(ZE_DEVICE_FP_FLAG_SOFT_FLOAT, 128)                                                           \
    X(ZE_DEVICE_MODULE_FLAG_FP16, 1)                                                               \
    X(ZE_DEVICE_MODULE_FLAG_FP64, 2)                                                               \
    X(ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS, 4)                                                      \
    X(ZE_MEMORY_ACCESS_CAP_FLAG_RW, 1)                                                             \
    X(ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC, 8)                                              \
    X(ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE, 1)                                             \
    X(ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS, 4)                                 \
    X(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, 2)                                                       \
    X(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1)                                                          \
    X(ZE_EVENT_SCOPE_FLAG_HOST, 4)                                                                 \
    X(ZE_MEMORY_TYPE_HOST, 1)                                                                      \
    X(ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE, 1)                                           \
    X(ZE_MODULE_FORMAT_IL_SPIRV, 0)                                                                \
    X(ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST, 1)                                                      \
    X(ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE, 2)                                                    \
    X(ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED, 4)

enum {
#define FX_ZE_ENUMERATOR(name, value) FX_##name = (value),
    FX_ZE_RESULTS(FX_ZE_ENUMERATOR) FX_ZE_CONSTANTS(FX_ZE_ENUMERATOR)
#undef FX_ZE_ENUMERATOR
};

/* How every command ends its parameters: an event to signal, and events to wait for. */
#define FX_ZE_EVENTS ze_event_handle_t, uint32_t, ze_event_handle_t *

/* X(required, name, parameters). The required ones are all in version 1.0. */
// clang-format off
#define FX_ZE_FUNCTIONS(X)                                                                         \
    X(1, zeInit, (uint32_t))                                                                       \
    X(1, zeDriverGet, (uint32_t *, ze_driver_handle_t *))                                          \
    X(1, zeDriverGetApiVersion, (ze_driver_handle_t, ze_api_version_t *))                          \
    X(1, zeDriverGetProperties, (ze_driver_handle_t, ze_driver_properties_t *))                    \
    X(1, zeDriverGetExtensionProperties, (ze_driver_handle_t, uint32_t *,                          \
                                        ze_driver_extension_properties_t *))                       \
    X(1, zeDeviceGet, (ze_driver_handle_t, uint32_t *, ze_device_handle_t *))                      \
    X(1, zeDeviceGetSubDevices, (ze_device_handle_t, uint32_t *, ze_device_handle_t *))            \
    X(1, zeDeviceGetProperties, (ze_device_handle_t, ze_device_properties_t *))                    \
    X(1, zeDeviceGetComputeProperties, (ze_device_handle_t, ze_device_compute_properties_t *))     \
    X(1, zeDeviceGetModuleProperties, (ze_device_handle_t, ze_device_module_properties_t *))       \
    X(1, zeDeviceGetCommandQueueGroupProperties, (ze_device_handle_t, uint32_t *,                  \
                                        ze_command_queue_group_properties_t *))                    \
    X(1, zeDeviceGetMemoryProperties, (ze_device_handle_t, uint32_t *,                             \
                                       ze_device_memory_properties_t *))                           \
    X(1, zeDeviceGetMemoryAccessProperties, (ze_device_handle_t,                                   \
                                        ze_device_memory_access_properties_t *))                   \
    X(1, zeDeviceGetCacheProperties, (ze_device_handle_t, uint32_t *,                              \
                                      ze_device_cache_properties_t *))                             \
    X(0, zeDevicePciGetPropertiesExt, (ze_device_handle_t, ze_pci_ext_properties_t *))             \
    X(1, zeDeviceGetStatus, (ze_device_handle_t))                                                  \
    X(1, zeDeviceCanAccessPeer, (ze_device_handle_t, ze_device_handle_t, uint8_t *))               \
    X(1, zeContextCreate, (ze_driver_handle_t, const ze_context_desc_t *, ze_context_handle_t *))  \
    X(1, zeCommandListCreateImmediate, (ze_context_handle_t, ze_device_handle_t,                   \
                                        const ze_command_queue_desc_t *,                           \
                                        ze_command_list_handle_t *))                               \
    X(1, zeCommandListDestroy, (ze_command_list_handle_t))                                         \
    X(1, zeCommandListAppendWriteGlobalTimestamp, (ze_command_list_handle_t, uint64_t *,           \
                                        FX_ZE_EVENTS))                                             \
    X(1, zeCommandListAppendBarrier, (ze_command_list_handle_t, FX_ZE_EVENTS))                     \
    X(1, zeCommandListAppendMemoryCopy, (ze_command_list_handle_t, void *, const void *, size_t,   \
                                        FX_ZE_EVENTS))                                             \
    X(0, zeCommandListAppendMemoryCopyRegion, (ze_command_list_handle_t, void *,                   \
        const ze_copy_region_t *, uint32_t, uint32_t, const void *, const ze_copy_region_t *,      \
        uint32_t, uint32_t, FX_ZE_EVENTS))                                                         \
    X(1, zeCommandListAppendMemoryFill, (ze_command_list_handle_t, void *, const void *, size_t,   \
                                        size_t, FX_ZE_EVENTS))                                     \
    X(1, zeCommandListAppendLaunchKernel, (ze_command_list_handle_t, ze_kernel_handle_t,           \
                                        const ze_group_count_t *, FX_ZE_EVENTS))                   \
    X(1, zeCommandListAppendLaunchCooperativeKernel, (ze_command_list_handle_t,                    \
                                        ze_kernel_handle_t, const ze_group_count_t *,              \
                                        FX_ZE_EVENTS))                                             \
    X(1, zeEventPoolCreate, (ze_context_handle_t, const ze_event_pool_desc_t *, uint32_t,          \
                             ze_device_handle_t *, ze_event_pool_handle_t *))                      \
    X(1, zeEventPoolDestroy, (ze_event_pool_handle_t))                                             \
    X(1, zeEventCreate, (ze_event_pool_handle_t, const ze_event_desc_t *, ze_event_handle_t *))    \
    X(1, zeEventDestroy, (ze_event_handle_t))                                                      \
    X(1, zeEventHostSynchronize, (ze_event_handle_t, uint64_t))                                    \
    X(1, zeEventQueryStatus, (ze_event_handle_t))                                                  \
    X(1, zeEventHostReset, (ze_event_handle_t))                                                    \
    X(1, zeMemAllocShared, (ze_context_handle_t, const ze_device_mem_alloc_desc_t *,               \
                            const ze_host_mem_alloc_desc_t *, size_t, size_t, ze_device_handle_t,  \
                            void **))                                                              \
    X(1, zeMemAllocDevice, (ze_context_handle_t, const ze_device_mem_alloc_desc_t *, size_t,       \
                            size_t, ze_device_handle_t, void **))                                  \
    X(1, zeMemAllocHost, (ze_context_handle_t, const ze_host_mem_alloc_desc_t *, size_t, size_t,   \
                          void **))                                                                \
    X(1, zeMemGetAllocProperties, (ze_context_handle_t, const void *,                              \
                                   ze_memory_allocation_properties_t *, ze_device_handle_t *))     \
    X(1, zeMemFree, (ze_context_handle_t, void *))                                                 \
    X(1, zeModuleCreate, (ze_context_handle_t, ze_device_handle_t, const ze_module_desc_t *,       \
                          ze_module_handle_t *, ze_module_build_log_handle_t *))                   \
    X(1, zeModuleDestroy, (ze_module_handle_t))                                                    \
    X(1, zeModuleBuildLogDestroy, (ze_module_build_log_handle_t))                                  \
    X(1, zeModuleBuildLogGetString, (ze_module_build_log_handle_t, size_t *, char *))              \
    X(1, zeKernelCreate, (ze_module_handle_t, const ze_kernel_desc_t *, ze_kernel_handle_t *))     \
    X(1, zeKernelDestroy, (ze_kernel_handle_t))                                                    \
    X(1, zeKernelSetGroupSize, (ze_kernel_handle_t, uint32_t, uint32_t, uint32_t))                 \
    X(1, zeKernelSuggestMaxCooperativeGroupCount, (ze_kernel_handle_t, uint32_t *))                \
    X(1, zeKernelSetArgumentValue, (ze_kernel_handle_t, uint32_t, size_t, const void *))           \
    X(1, zeKernelSetIndirectAccess, (ze_kernel_handle_t, uint32_t))                                \
    X(1, zeKernelGetProperties, (ze_kernel_handle_t, ze_kernel_properties_t *))

/* What follows is newer than Debian's headers: lists in order are of version 1.7, a list's owners
 * of 1.9, and zeInitDrivers of 1.10. */
#define FX_ZE_LATER_FUNCTIONS(X)                                                                   \
    X(0, zeCommandListGetContextHandle, (ze_command_list_handle_t, ze_context_handle_t *))         \
    X(0, zeCommandListGetDeviceHandle, (ze_command_list_handle_t, ze_device_handle_t *))           \
    X(0, zeCommandListIsImmediate, (ze_command_list_handle_t, uint8_t *))                          \
    X(0, zeInitDrivers, (uint32_t *, ze_driver_handle_t *, struct fx_ze_init_driver_type_desc *))
// clang-format on

struct fx_ze_init_driver_type_desc {
    FX_ZE_CHAINED;
    uint32_t flags;
};

enum {
    FX_ZE_COMMAND_QUEUE_FLAG_IN_ORDER = 2,
    FX_ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC = 0x20021,
    FX_ZE_INIT_DRIVER_TYPE_FLAG_GPU = 1
};

#endif
