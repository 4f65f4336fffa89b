/* The stand-in's devices. */
#include "stand_in_cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int cards[16], device_count; /* the visible ones */

CUresult outcome(void)
{
    return is_lost ? FX_CUDA_ERROR_ILLEGAL_ADDRESS : FX_CUDA_SUCCESS;
}

CUresult admit(void)
{
    if (admit_call())
        return outcome();
    return has_shut_down() ? FX_CUDA_ERROR_DEINITIALIZED : FX_CUDA_ERROR_UNKNOWN;
}

/* A card's UUID is the byte 0xa0 plus its number, 16 times. An invalid entry ends the list. */
static void list_visible(int card_count)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    for (device_count = 0; !list && device_count < card_count; device_count++)
        cards[device_count] = device_count;
    while (list && *list) {
        bool is_uuid = strncmp(list, "GPU-a", strlen("GPU-a")) == 0;
        int card = list[is_uuid ? strlen("GPU-a") : 0] - '0';
        if (card < 0 || card >= card_count)
            return;
        cards[device_count++] = card;
        list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL;
    }
}

CUresult cuInit(unsigned flags)
{
    LOCK();
    REQUIRE(flags == 0);
    start_driver();
    if (device_count == 0)
        list_visible((int)setting("STAND_IN_CUDA_DEVICES", 1));
    CUresult refusal = (CUresult)setting("STAND_IN_CUDA_INIT_ERROR",
                                         device_count ? FX_CUDA_SUCCESS : FX_CUDA_ERROR_NO_DEVICE);
    return refusal != FX_CUDA_SUCCESS ? refusal : admit();
}

CUresult cuDriverGetVersion(int *version)
{
    *version = 13000;
    return FX_CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult result, const char **name)
{
#define ROW(constant, value) {#constant, value},
    static const struct {
        const char *name;
        int value;
    } constants[] = {FX_CUDA_CONSTANTS(ROW)};
    for (size_t i = 0; i < FX_COUNT(constants); i++) {
        *name = constants[i].name;
        if (constants[i].value == result)
            return FX_CUDA_SUCCESS;
    }
    *name = NULL;
    return FX_CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult result, const char **text)
{
    (void)result;
    *text = "from the stand-in";
    return FX_CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *number)
{
    ENTER();
    *number = device_count;
    return FX_CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER();
    REQUIRE(ordinal >= 0 && ordinal < device_count);
    *device = ordinal;
    return FX_CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    ENTER();
    snprintf(name, (size_t)size, "Stand-in GPU %d", cards[device]);
    return FX_CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
    ENTER();
    memset(uuid, 0xa0 + cards[device], sizeof *uuid);
    return FX_CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device)
{
    ENTER();
    (void)device;
    *bytes = 4096 * FX_MIB;
    return FX_CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    ENTER();
    const int values[][2] = {
        {FX_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
        {FX_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
        {FX_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024},
        {FX_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
        {FX_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
        {FX_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
        {FX_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65535},
        {FX_CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
        {FX_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
        {FX_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, STAND_IN_SMS},
        {FX_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 0x1a + cards[device]},
        {FX_CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 0},
        {FX_CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 0},
        {FX_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
        {FX_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
        {FX_CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 1},
        {FX_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 227 * 1024},
        {FX_CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 65536},
        {FX_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 65536},
        {FX_CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1980000},
        {FX_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 2619000},
        {FX_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120},
        {FX_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 50 << 20},
        {FX_CU_DEVICE_ATTRIBUTE_INTEGRATED, 0},
        {FX_CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 0},
        {FX_CU_DEVICE_ATTRIBUTE_ECC_ENABLED, 1},
        {FX_CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED, 0},
        {FX_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 0},
        {FX_CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 1},
    };
    for (size_t i = 0; i < FX_COUNT(values); i++) {
        *value = values[i][1];
        if (values[i][0] == attribute)
            return FX_CUDA_SUCCESS;
    }
    violation(__func__, "an attribute that the stand-in knows");
}

/* NVRTC asks for the driver's private tables, and does without if it is refused. */
EXPORTED CUresult cuGetExportTable(const void **table, const CUuuid *id);
CUresult cuGetExportTable(const void **table, const CUuuid *id)
{
    (void)id;
    *table = NULL;
    return FX_CUDA_ERROR_NOT_SUPPORTED;
}
