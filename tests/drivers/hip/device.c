/* The runtime and its devices. */
#include "stand_in_hip.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cuda_driver cuda;
_Thread_local int current_device;
long synchronisations[16];
_Thread_local hipError_t last_error;
static CUcontext primaries[16];

hipError_t note(CUresult result)
{
    return result == FX_CUDA_SUCCESS ? hipSuccess : (last_error = (hipError_t)result);
}

bool begin_call(void)
{
    {
        LOCK();
        if (!admit_call())
            return false;
        if (!primaries[current_device]) {
            REQUIRE(cuda.cuDevicePrimaryCtxRetain(&primaries[current_device], current_device) == 0);
            counts.contexts++;
        }
    }
    return cuda.cuCtxPushCurrent_v2(primaries[current_device]) == FX_CUDA_SUCCESS;
}

hipError_t end_call(CUresult result)
{
    CUcontext popped;
    cuda.cuCtxPopCurrent_v2(&popped);
    return note(result);
}

static void find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, (void *)&address, sizeof address);
}

hipError_t hipInit(unsigned flags)
{
    LOCK();
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    REQUIRE(flags == 0 && library);
#define FIND(required, name, parameters) find(library, #name, (void *)&cuda.name);
    if (!cuda.cuInit) {
        FX_CUDA_FUNCTIONS(FIND)
        TEST_CUDA_FUNCTIONS(FIND)
    }
    hipError_t result = note(cuda.cuInit(0));
    start_driver();
    return result;
}

hipError_t hipRuntimeGetVersion(int *version)
{
    *version = (int)setting("STAND_IN_HIP_VERSION", 50700000);
    return hipSuccess;
}

const char *hipGetErrorName(hipError_t error)
{
    return error == hipErrorIllegalAddress ? "hipErrorIllegalAddress" : "hipErrorUnknown";
}

hipError_t hipGetLastError(void)
{
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

hipError_t hipGetDeviceCount(int *count)
{
    return note(cuda.cuDeviceGetCount(count));
}

hipError_t hipGetDevice(int *device)
{
    *device = current_device;
    return hipSuccess;
}

hipError_t hipSetDevice(int device)
{
    REQUIRE(device >= 0 && device < (int)FX_COUNT(primaries));
    current_device = device;
    return hipSuccess;
}

hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device)
{
    snprintf(name, (size_t)size, "Stand-in gfx GPU %d", device);
    return hipSuccess;
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device)
{
    return note(cuda.cuDeviceGetUuid_v2((CUuuid *)uuid, device));
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device)
{
    return note(cuda.cuDeviceTotalMem_v2(bytes, device));
}

const char *target(void)
{
    const char *chosen = getenv("STAND_IN_HIP_TARGET");
    return chosen ? chosen : "gfx942:sramecc+:xnack-";
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device)
{
    memset(properties, 0, sizeof *properties);
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s", target());
    return hipDeviceGetName(properties->name, sizeof properties->name, device);
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device)
{
    /* CUDA's attribute, or else a value. */
    const int known[][3] = {
        {hipDeviceAttributeMaxThreadsPerBlock, FX_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
        {hipDeviceAttributeMaxBlockDimX, FX_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
        {hipDeviceAttributeMaxBlockDimY, FX_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
        {hipDeviceAttributeMaxBlockDimZ, FX_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
        {hipDeviceAttributeMaxGridDimX, FX_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
        {hipDeviceAttributeMaxGridDimY, FX_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
        {hipDeviceAttributeMaxGridDimZ, FX_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
        {hipDeviceAttributeMultiprocessorCount,
         getenv("STAND_IN_HIP_UNITS") ? 0 : FX_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
         (int)setting("STAND_IN_HIP_UNITS", 0)},
        {hipDeviceAttributePciBusId, FX_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID},
        {hipDeviceAttributePciDeviceId, FX_CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID},
        {hipDeviceAttributePciDomainID, FX_CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID},
        {hipDeviceAttributeMaxSharedMemoryPerBlock, 0, LOCAL_BYTES},
        {hipDeviceAttributeWarpSize, 0, strncmp(target(), "gfx1", 4) == 0 ? 32 : 64},
        {hipDeviceAttributeMaxThreadsPerMultiProcessor, 0, 2048},
        {hipDeviceAttributeEccEnabled, 0, 0},
        {hipDeviceAttributeClockRate, 0, 2100000},
        {hipDeviceAttributeMemoryClockRate, 0, 1300000},
        {hipDeviceAttributeMemoryBusWidth, 0, 8192},
        {hipDeviceAttributeL2CacheSize, 0, 0}, /* as some releases say */
        {hipDeviceAttributeTotalConstantMemory, 0, INT32_MAX},
        {hipDeviceAttributeMaxRegistersPerBlock, 0, 65536},
        {hipDeviceAttributeConcurrentManagedAccess, 0, 1},
        {hipDeviceAttributePageableMemoryAccess, 0, 0},
        {hipDeviceAttributeManagedMemory, 0, 1},
        {hipDeviceAttributeCooperativeLaunch, 0, 1},
        {hipDeviceAttributeIntegrated, 0, (int)setting("STAND_IN_HIP_INTEGRATED", 0)},
    };
    for (size_t i = 0; i < FX_COUNT(known); i++) {
        *value = known[i][2];
        if (known[i][0] == (int)attribute)
            return known[i][1] ? note(cuda.cuDeviceGetAttribute(value, known[i][1], device))
                               : hipSuccess;
    }
    violation(__func__, "an attribute that the stand-in knows");
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode)
{
    int as_cuda = (int)*mode;
    CUresult result = cuda.cuThreadExchangeStreamCaptureMode(&as_cuda);
    *mode = (hipStreamCaptureMode)as_cuda;
    return note(result);
}

hipError_t hipDeviceGetPCIBusId(char *text, int size, int device)
{
    int domain = 0, bus = 0, slot = 0;
    hipError_t result = hipDeviceGetAttribute(&domain, hipDeviceAttributePciDomainID, device);
    if (result == hipSuccess)
        result = hipDeviceGetAttribute(&bus, hipDeviceAttributePciBusId, device);
    if (result == hipSuccess)
        result = hipDeviceGetAttribute(&slot, hipDeviceAttributePciDeviceId, device);
    snprintf(text, (size_t)size, "%04x:%02x:%02x.%lx", domain, bus, slot,
             setting("STAND_IN_HIP_FUNCTION", 0));
    return result;
}
