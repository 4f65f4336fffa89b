/* What is asked of the driver only when a program wants it. */
#include "backend/opencl/opencl_backend.h"

#include "backend/common/describe.h"

#include <string.h>

/* Facts that are a query's answer as it is. The FALX_FP_ bits are OpenCL's. */
static const cl_uint queries[] = {
    [FALX_FACT_VENDOR_ID] = FX_CL_DEVICE_VENDOR_ID,
    [FALX_FACT_AVAILABLE] = FX_CL_DEVICE_AVAILABLE,
    [FALX_FACT_ERROR_CORRECTION] = FX_CL_DEVICE_ERROR_CORRECTION_SUPPORT,
    [FALX_FACT_CLOCK_MHZ] = FX_CL_DEVICE_MAX_CLOCK_FREQUENCY,
    [FALX_FACT_ADDRESS_BITS] = FX_CL_DEVICE_ADDRESS_BITS,
    [FALX_FACT_CACHE_BYTES] = FX_CL_DEVICE_GLOBAL_MEM_CACHE_SIZE,
    [FALX_FACT_CACHE_LINE_BYTES] = FX_CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE,
    [FALX_FACT_MAX_ALLOCATION_BYTES] = FX_CL_DEVICE_MAX_MEM_ALLOC_SIZE,
    [FALX_FACT_MAX_PARAMETER_BYTES] = FX_CL_DEVICE_MAX_PARAMETER_SIZE,
    [FALX_FACT_MAX_CONSTANT_BYTES] = FX_CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE,
    [FALX_FACT_MAX_CONSTANT_PARAMETERS] = FX_CL_DEVICE_MAX_CONSTANT_ARGS,
    [FALX_FACT_PRINTF_BUFFER_BYTES] = FX_CL_DEVICE_PRINTF_BUFFER_SIZE,
    [FALX_FACT_MAX_SUB_GROUPS] = FX_CL_DEVICE_MAX_NUM_SUB_GROUPS,
    [FALX_FACT_MAX_GROUP_REGISTERS] = FX_CL_DEVICE_REGISTERS_PER_BLOCK_NV,
    [FALX_FACT_HALF_CONFIG] = FX_CL_DEVICE_HALF_FP_CONFIG,
    [FALX_FACT_FLOAT_CONFIG] = FX_CL_DEVICE_SINGLE_FP_CONFIG,
    [FALX_FACT_DOUBLE_CONFIG] = FX_CL_DEVICE_DOUBLE_FP_CONFIG,
    [FALX_FACT_PREFERRED_WIDTH_CHAR] = FX_CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR,
    [FALX_FACT_PREFERRED_WIDTH_SHORT] = FX_CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
    [FALX_FACT_PREFERRED_WIDTH_INT] = FX_CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT,
    [FALX_FACT_PREFERRED_WIDTH_LONG] = FX_CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
    [FALX_FACT_PREFERRED_WIDTH_FLOAT] = FX_CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
    [FALX_FACT_PREFERRED_WIDTH_DOUBLE] = FX_CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE,
    [FALX_FACT_PREFERRED_WIDTH_HALF] = FX_CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF,
    [FALX_FACT_NATIVE_WIDTH_CHAR] = FX_CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
    [FALX_FACT_NATIVE_WIDTH_SHORT] = FX_CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT,
    [FALX_FACT_NATIVE_WIDTH_INT] = FX_CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
    [FALX_FACT_NATIVE_WIDTH_LONG] = FX_CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG,
    [FALX_FACT_NATIVE_WIDTH_FLOAT] = FX_CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
    [FALX_FACT_NATIVE_WIDTH_DOUBLE] = FX_CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE,
    [FALX_FACT_NATIVE_WIDTH_HALF] = FX_CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,
};

/* These mean something else on a CPU, or nothing. */
static const cl_uint intel_gpu_queries[] = {
    [FALX_FACT_DEVICE_ID] = FX_CL_DEVICE_ID_INTEL,
    [FALX_FACT_THREADS_PER_EU] = FX_CL_DEVICE_NUM_THREADS_PER_EU_INTEL,
    [FALX_FACT_EUS_PER_SUBSLICE] = FX_CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL,
    [FALX_FACT_SUBSLICES_PER_SLICE] = FX_CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL,
    [FALX_FACT_SLICES] = FX_CL_DEVICE_NUM_SLICES_INTEL,
    [FALX_FACT_EUS] = FX_CL_DEVICE_MAX_COMPUTE_UNITS,
};

/* Hosts are little-endian, so one type holds every size of answer. */
static uint64_t ask(const fx_cl_device *device, cl_uint which)
{
    uint64_t value = 0;
    cl_int result = fx_cl.clGetDeviceInfo(device->id, which, sizeof value, &value, NULL);
    return result == FX_CL_SUCCESS ? value : FX_UNKNOWN_FACT;
}

static uint64_t describe_atomics(const fx_cl_device *device, falx_fact fact)
{
    bool is_fence = fact == FALX_FACT_FENCE_ORDER || fact == FALX_FACT_FENCE_SCOPE;
    uint64_t has = ask(device, is_fence ? FX_CL_DEVICE_ATOMIC_FENCE_CAPABILITIES
                                        : FX_CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES);
    /* The query is OpenCL 3's. Version 2 requires everything, and 1.2 has device-wide relaxed
     * atomics, and fences within a work-group. */
    if (has == FX_UNKNOWN_FACT)
        has = device->has_version_2 ? UINT64_MAX
              : is_fence            ? FX_CL_DEVICE_ATOMIC_ORDER_ACQ_REL
                                    : FX_CL_DEVICE_ATOMIC_SCOPE_DEVICE;
    if (fact == FALX_FACT_ATOMIC_ORDER || fact == FALX_FACT_FENCE_ORDER)
        return has & FX_CL_DEVICE_ATOMIC_ORDER_SEQ_CST   ? FX_SEQ_CST
               : has & FX_CL_DEVICE_ATOMIC_ORDER_ACQ_REL ? FX_ACQ_REL
                                                         : FX_RELAXED;
    return has & FX_CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES ? FX_SYSTEM_SCOPE
           : has & FX_CL_DEVICE_ATOMIC_SCOPE_DEVICE    ? FX_DEVICE_SCOPE
                                                       : FX_GROUP_SCOPE;
}

static uint64_t answer(const fx_device_desc *desc, falx_fact fact)
{
    const fx_cl_device *device = desc->native;
    if (fact < FX_COUNT(queries) && queries[fact])
        return ask(device, queries[fact]);
    if (fact < FX_COUNT(intel_gpu_queries) && intel_gpu_queries[fact] &&
        desc->info.type == FALX_DEVICE_GPU &&
        strstr(desc->info.extensions, "cl_intel_device_attribute_query"))
        return ask(device, intel_gpu_queries[fact]);
    switch (fact) {
    case FALX_FACT_UNIFIED_MEMORY: return desc->is_integrated;
    case FALX_FACT_DEDICATED_LOCAL_MEMORY:
        return ask(device, FX_CL_DEVICE_LOCAL_MEM_TYPE) == FX_CL_LOCAL;
    case FALX_FACT_ATOMIC_ORDER:
    case FALX_FACT_FENCE_ORDER:
    case FALX_FACT_ATOMIC_SCOPE:
    case FALX_FACT_FENCE_SCOPE: return describe_atomics(device, fact);
    default: return FX_UNKNOWN_FACT;
    }
}

falx_status fx_cl_query(const fx_device_desc *device, falx_fact fact, uint64_t *value)
{
    const fx_native_context *own = &((const fx_cl_device *)device->native)->own;
    FX_TRY(fx_cl_enter(own));
    *value = answer(device, fact);
    return fx_cl_leave(own, FALX_OK);
}
