/* What is asked of the runtime only when a program wants it. */
#include "backend/hip/hip_backend.h"

#include "backend/common/describe.h"

/* Not every release knows every attribute. `unit` divides the answer. */
static uint64_t ask(const fx_native_context *context, hipDeviceAttribute_t which, int unit)
{
    int told = 0;
    if (fx_hip.hipDeviceGetAttribute(&told, which, context->ordinal) == FX_hipSuccess)
        return told > 0 || which == FX_hipDeviceAttributeEccEnabled ? (uint64_t)(told / unit)
                                                                    : FX_UNKNOWN_FACT;
    fx_hip_clear_error();
    return FX_UNKNOWN_FACT;
}

static uint64_t answer(const fx_native_context *of, falx_fact fact)
{
    switch (fact) {
    case FALX_FACT_VENDOR_ID: return FX_VENDOR_AMD;
    case FALX_FACT_ERROR_CORRECTION: return ask(of, FX_hipDeviceAttributeEccEnabled, 1);
    case FALX_FACT_CLOCK_MHZ: return ask(of, FX_hipDeviceAttributeClockRate, 1000);
    case FALX_FACT_MEMORY_CLOCK_MHZ: return ask(of, FX_hipDeviceAttributeMemoryClockRate, 1000);
    case FALX_FACT_MEMORY_BUS_BITS: return ask(of, FX_hipDeviceAttributeMemoryBusWidth, 1);
    case FALX_FACT_CACHE_BYTES: return ask(of, FX_hipDeviceAttributeL2CacheSize, 1);
    case FALX_FACT_MAX_CONSTANT_BYTES: return ask(of, FX_hipDeviceAttributeTotalConstantMemory, 1);
    case FALX_FACT_MAX_GROUP_REGISTERS:
        return ask(of, FX_hipDeviceAttributeMaxRegistersPerBlock, 1);
    case FALX_FACT_MAX_UNIT_WORK_ITEMS:
        return ask(of, FX_hipDeviceAttributeMaxThreadsPerMultiProcessor, 1);
    default: return fx_describe_usual_fact(of->device, fact);
    }
}

falx_status fx_hip_query(const fx_device_desc *device, falx_fact fact, uint64_t *value)
{
    FX_TRY(fx_driver_enter());
    *value = answer(device->native, fact);
    fx_driver_leave();
    return FALX_OK;
}

falx_status fx_hip_count_free_bytes(fx_native_context *context, uint64_t *bytes)
{
    size_t total;
    return FX_HIP_WITHIN(context, FX_HIP(hipMemGetInfo, bytes, &total));
}
