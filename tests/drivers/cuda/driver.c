/* The stand-in's state, its controls and its devices. */
#include "stand_in.h"

#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;
stand_in_counts counts;
CUresult lost;

static bool initialised, shut_down;
static int device_count;
static long failing_call;
static uint64_t started_ns, stepped_ns;
static double drift;
static fx_arena objects;

void violation(const char *function, const char *rule)
{
    fprintf(stderr, "stand-in libcuda: %s needs: %s\n", function, rule);
    abort();
}

void release_driver(const bool *held)
{
    if (*held)
        pthread_mutex_unlock(&driver_lock);
}

CUresult admit(void)
{
    REQUIRE(initialised);
    if (shut_down) {
        /* A real driver may crash under a thread that is still in it. */
        char name[16] = "";
        pthread_getname_np(pthread_self(), name, sizeof name);
        REQUIRE(strcmp(name, "falx-worker") != 0);
        return FX_CUDA_ERROR_DEINITIALIZED;
    }
    return ++counts.calls == failing_call ? FX_CUDA_ERROR_UNKNOWN : lost;
}

void *new_object(size_t size)
{
    void *object = fx_arena_array(&objects, 1, size);
    REQUIRE(object);
    return object;
}

/* With an origin of its own, and a step of 32 ns. */
uint64_t device_time(void)
{
    double running = (double)(fx_now() - started_ns);
    return (UINT64_C(777) * FX_SECOND + stepped_ns + (uint64_t)(running * (1 + drift))) / 32 * 32;
}

static stand_in_counts count(void)
{
    LOCK();
    return counts;
}

static void step_clock(uint64_t ns)
{
    LOCK();
    stepped_ns += ns;
}

static void fail_call(long number)
{
    LOCK();
    failing_call = number;
}

EXPORTED const stand_in_control stand_in_cuda = {count, step_clock, fail_call};

static long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static void shut_down_at_exit(void)
{
    LOCK();
    shut_down = true;
}

CUresult cuInit(unsigned flags)
{
    LOCK();
    REQUIRE(flags == 0);
    if (!initialised) {
        device_count = (int)setting("STAND_IN_CUDA_DEVICES", 1);
        drift = 1e-6 * (double)setting("STAND_IN_CUDA_DRIFT_PPM", 12);
        started_ns = fx_now();
        atexit(shut_down_at_exit);
    }
    initialised = true;
    CUresult refusal = (CUresult)setting("STAND_IN_CUDA_INIT_ERROR", FX_CUDA_SUCCESS);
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
    snprintf(name, (size_t)size, "Stand-in GPU %d", device);
    return FX_CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
    ENTER();
    memset(uuid, 0xa0 + device, sizeof *uuid);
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
        {FX_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, STAND_IN_SMS},
        {FX_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 0x1a + device},
        {FX_CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 0},
        {FX_CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 0},
        {FX_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
        {FX_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
        {FX_CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 1},
        {FX_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 227 * 1024},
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
