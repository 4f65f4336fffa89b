/* The tables through which the loader finds the driver. */
#include "stand_in_ze.h"

#include <level_zero/ze_ddi.h>
#include <string.h>

/* Sets a slot that is newer than the header, if the loader's table has it. */
#define SET_SLOT(table, slot, function, since)                                                     \
    do {                                                                                           \
        __typeof__(&(function)) address = function;                                                \
        if (ZE_MINOR_VERSION(version) >= (since) && minor_version() >= (since))                    \
            memcpy((char *)(table) + (slot) * sizeof address, (void *)&address, sizeof address);   \
    } while (0)

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t version, ze_global_dditable_t *table)
{
    table->pfnInit = zeInit;
    SET_SLOT(table, 1, zeInitDrivers, 10);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t version, ze_driver_dditable_t *table)
{
    (void)version;
    table->pfnGet = zeDriverGet;
    table->pfnGetApiVersion = zeDriverGetApiVersion;
    table->pfnGetProperties = zeDriverGetProperties;
    table->pfnGetExtensionProperties = zeDriverGetExtensionProperties;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t version, ze_device_dditable_t *table)
{
    (void)version;
    table->pfnGet = zeDeviceGet;
    table->pfnGetSubDevices = zeDeviceGetSubDevices;
    table->pfnGetProperties = zeDeviceGetProperties;
    table->pfnGetComputeProperties = zeDeviceGetComputeProperties;
    table->pfnGetModuleProperties = zeDeviceGetModuleProperties;
    table->pfnGetCommandQueueGroupProperties = zeDeviceGetCommandQueueGroupProperties;
    table->pfnGetMemoryProperties = zeDeviceGetMemoryProperties;
    table->pfnGetMemoryAccessProperties = zeDeviceGetMemoryAccessProperties;
    table->pfnGetCacheProperties = zeDeviceGetCacheProperties;
    table->pfnGetStatus = zeDeviceGetStatus;
    table->pfnCanAccessPeer = zeDeviceCanAccessPeer;
    table->pfnPciGetPropertiesExt = zeDevicePciGetPropertiesExt;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t version, ze_context_dditable_t *table)
{
    (void)version;
    table->pfnCreate = zeContextCreate;
    table->pfnDestroy = zeContextDestroy;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version,
                                          ze_command_list_dditable_t *table)
{
    table->pfnCreateImmediate = zeCommandListCreateImmediate;
    table->pfnDestroy = zeCommandListDestroy;
    table->pfnAppendWriteGlobalTimestamp = zeCommandListAppendWriteGlobalTimestamp;
    table->pfnAppendBarrier = zeCommandListAppendBarrier;
    table->pfnAppendMemoryCopyRegion = zeCommandListAppendMemoryCopyRegion;
    table->pfnAppendMemoryCopy = zeCommandListAppendMemoryCopy;
    table->pfnAppendMemoryFill = zeCommandListAppendMemoryFill;
    table->pfnAppendLaunchKernel = zeCommandListAppendLaunchKernel;
    table->pfnAppendLaunchCooperativeKernel = zeCommandListAppendLaunchCooperativeKernel;
    SET_SLOT(table, 29, zeCommandListGetDeviceHandle, 9);
    SET_SLOT(table, 30, zeCommandListGetContextHandle, 9);
    SET_SLOT(table, 33, zeCommandListIsImmediate, 9);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t version, ze_event_pool_dditable_t *table)
{
    (void)version;
    table->pfnCreate = zeEventPoolCreate;
    table->pfnDestroy = zeEventPoolDestroy;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t version, ze_event_dditable_t *table)
{
    (void)version;
    table->pfnCreate = zeEventCreate;
    table->pfnDestroy = zeEventDestroy;
    table->pfnHostSynchronize = zeEventHostSynchronize;
    table->pfnQueryStatus = zeEventQueryStatus;
    table->pfnHostReset = zeEventHostReset;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t version, ze_module_dditable_t *table)
{
    (void)version;
    table->pfnCreate = zeModuleCreate;
    table->pfnDestroy = zeModuleDestroy;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetModuleBuildLogProcAddrTable(ze_api_version_t version,
                                             ze_module_build_log_dditable_t *table)
{
    (void)version;
    table->pfnDestroy = zeModuleBuildLogDestroy;
    table->pfnGetString = zeModuleBuildLogGetString;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t version, ze_kernel_dditable_t *table)
{
    (void)version;
    table->pfnCreate = zeKernelCreate;
    table->pfnDestroy = zeKernelDestroy;
    table->pfnSetGroupSize = zeKernelSetGroupSize;
    table->pfnSuggestMaxCooperativeGroupCount = zeKernelSuggestMaxCooperativeGroupCount;
    table->pfnSetArgumentValue = zeKernelSetArgumentValue;
    table->pfnSetIndirectAccess = zeKernelSetIndirectAccess;
    table->pfnGetProperties = zeKernelGetProperties;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetMemProcAddrTable(ze_api_version_t version, ze_mem_dditable_t *table)
{
    (void)version;
    table->pfnAllocShared = zeMemAllocShared;
    table->pfnAllocDevice = zeMemAllocDevice;
    table->pfnAllocHost = zeMemAllocHost;
    table->pfnGetAllocProperties = zeMemGetAllocProperties;
    table->pfnFree = zeMemFree;
    return ZE_RESULT_SUCCESS;
}
