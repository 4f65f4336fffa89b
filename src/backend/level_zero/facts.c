/* What is asked of the driver only when a program wants it. */
#include "backend/level_zero/level_zero_backend.h"

#include "backend/common/describe.h"

typedef struct answers {
    ze_device_properties_t device;
    ze_device_module_properties_t module;
    ze_device_memory_properties_t memory; /* the first of each of these two */
    ze_device_cache_properties_t cache;
} answers;

static falx_status ask(ze_device_handle_t handle, answers *told)
{
    uint32_t memories = 1, caches = 1;
    *told = (answers){{FX_ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES},
                      {FX_ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES},
                      {FX_ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES},
                      {FX_ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES}};
    FX_TRY(FX_ZE(zeDeviceGetProperties, handle, &told->device));
    FX_TRY(FX_ZE(zeDeviceGetModuleProperties, handle, &told->module));
    FX_TRY(FX_ZE(zeDeviceGetMemoryProperties, handle, &memories, &told->memory));
    return FX_ZE(zeDeviceGetCacheProperties, handle, &caches, &told->cache);
}

/* The lower six flags are falx's own. */
static uint64_t config_of(uint32_t flags)
{
    return (flags & (2 * FALX_FP_FMA - 1)) |
           (flags & FX_ZE_DEVICE_FP_FLAG_SOFT_FLOAT ? FALX_FP_SOFT_FLOAT : 0) |
           (flags & FX_ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT ? FALX_FP_ROUNDED_DIVIDE_SQRT : 0);
}

static uint64_t answer(const fx_device_desc *desc, const answers *told, falx_fact fact)
{
    const ze_device_properties_t *device = &told->device;
    bool lifts_limit = ((const fx_ze_device *)desc->native)->driver->lifts_allocation_limit;
    switch (fact) {
    case FALX_FACT_VENDOR_ID: return device->vendorId;
    case FALX_FACT_DEVICE_ID: return device->deviceId;
    case FALX_FACT_ERROR_CORRECTION: return (device->flags & FX_ZE_DEVICE_PROPERTY_FLAG_ECC) != 0;
    case FALX_FACT_CLOCK_MHZ: return fx_describe_known(device->coreClockRate);
    case FALX_FACT_MEMORY_CLOCK_MHZ: return fx_describe_known(told->memory.maxClockRate);
    case FALX_FACT_MEMORY_BUS_BITS: return fx_describe_known(told->memory.maxBusWidth);
    case FALX_FACT_CACHE_BYTES: return fx_describe_known(told->cache.cacheSize);
    case FALX_FACT_MAX_ALLOCATION_BYTES:
        return lifts_limit ? desc->info.global_mem_size : device->maxMemAllocSize;
    case FALX_FACT_MAX_PARAMETER_BYTES: return told->module.maxArgumentsSize;
    case FALX_FACT_MAX_CONSTANT_PARAMETERS: return told->module.maxArgumentsSize / sizeof(void *);
    case FALX_FACT_PRINTF_BUFFER_BYTES: return told->module.printfBufferSize;
    case FALX_FACT_HALF_CONFIG: return config_of(told->module.fp16flags);
    case FALX_FACT_FLOAT_CONFIG: return config_of(told->module.fp32flags);
    case FALX_FACT_DOUBLE_CONFIG: return config_of(told->module.fp64flags);
    case FALX_FACT_EUS: return desc->info.num_compute_units * device->numEUsPerSubslice;
    case FALX_FACT_EU_SIMD_WIDTH: return device->physicalEUSimdWidth;
    case FALX_FACT_THREADS_PER_EU: return device->numThreadsPerEU;
    case FALX_FACT_EUS_PER_SUBSLICE: return device->numEUsPerSubslice;
    case FALX_FACT_SUBSLICES_PER_SLICE: return device->numSubslicesPerSlice;
    case FALX_FACT_SLICES: return device->numSlices;
    default: return fx_describe_usual_fact(desc, fact);
    }
}

falx_status fx_ze_query(const fx_device_desc *device, falx_fact fact, uint64_t *value)
{
    answers told;
    FX_TRY(FX_ZE_GUARDED(ask(((const fx_ze_device *)device->native)->handle, &told)));
    *value = answer(device, &told, fact);
    return FALX_OK;
}
