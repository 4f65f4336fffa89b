/* What is asked of the driver only when a program wants it. Reading a clock takes milliseconds. */
#include "backend/cuda/cuda_backend.h"

#include "backend/common/describe.h"

enum {
    CACHE_LINE_BYTES = 128 /* as NVIDIA documents for every architecture */
};

static falx_status ask(const fx_device_desc *device, CUdevice_attribute which, int *value)
{
    CUdevice handle;
    FX_TRY(FX_CUDA(cuDeviceGet, &handle, (int)device->info.native_index));
    return FX_CUDA(cuDeviceGetAttribute, value, which, handle);
}

/* 0 if the fact is no attribute. */
static CUdevice_attribute attribute_of(falx_fact fact)
{
    switch (fact) {
    case FALX_FACT_AVAILABLE: return FX_CU_DEVICE_ATTRIBUTE_COMPUTE_MODE;
    case FALX_FACT_ERROR_CORRECTION: return FX_CU_DEVICE_ATTRIBUTE_ECC_ENABLED;
    case FALX_FACT_UNIFIED_MEMORY: return FX_CU_DEVICE_ATTRIBUTE_INTEGRATED;
    case FALX_FACT_CLOCK_MHZ: return FX_CU_DEVICE_ATTRIBUTE_CLOCK_RATE;
    case FALX_FACT_MEMORY_CLOCK_MHZ: return FX_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE;
    case FALX_FACT_MEMORY_BUS_BITS: return FX_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH;
    case FALX_FACT_CACHE_BYTES: return FX_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE;
    case FALX_FACT_MAX_CONSTANT_BYTES: return FX_CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY;
    case FALX_FACT_MAX_GROUP_REGISTERS: return FX_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK;
    case FALX_FACT_MAX_UNIT_WORK_ITEMS:
        return FX_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR;
    default: return 0;
    }
}

falx_status fx_cuda_query(const fx_device_desc *device, falx_fact fact, uint64_t *value)
{
    CUdevice_attribute which = attribute_of(fact);
    int told = 0;
    if (which) {
        fx_cuda_scope scope;
        FX_TRY(fx_cuda_enter(NULL, &scope));
        FX_TRY(fx_cuda_leave(&scope, ask(device, which, &told)));
    }
    switch (fact) {
    case FALX_FACT_VENDOR_ID: *value = FX_VENDOR_NVIDIA; break;
    case FALX_FACT_CACHE_LINE_BYTES: *value = CACHE_LINE_BYTES; break;
    case FALX_FACT_AVAILABLE: *value = told != FX_CU_COMPUTEMODE_PROHIBITED; break;
    case FALX_FACT_CLOCK_MHZ:
    case FALX_FACT_MEMORY_CLOCK_MHZ: *value = fx_describe_known((uint64_t)told / 1000); break;
    default: *value = which ? (uint64_t)told : fx_describe_usual_fact(device, fact);
    }
    return FALX_OK;
}

falx_status fx_cuda_count_free_bytes(fx_native_context *context, uint64_t *bytes)
{
    size_t total;
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter_relaxed(context->handle, &scope));
    return fx_cuda_leave(&scope, FX_CUDA(cuMemGetInfo_v2, bytes, &total));
}
