/* What is asked of a driver only when a program wants it. */
#include "base/support/tuning.h"
#include "core/device/device.h"

const char *falx_fact_name(falx_fact fact)
{
    static const char *const names[] = {
        [FALX_FACT_VENDOR_ID] = "vendor_id",
        [FALX_FACT_DEVICE_ID] = "device_id",
        [FALX_FACT_AVAILABLE] = "available",
        [FALX_FACT_ERROR_CORRECTION] = "error_correction",
        [FALX_FACT_UNIFIED_MEMORY] = "unified_memory",
        [FALX_FACT_DEDICATED_LOCAL_MEMORY] = "dedicated_local_memory",
        [FALX_FACT_CLOCK_MHZ] = "clock_mhz",
        [FALX_FACT_MEMORY_CLOCK_MHZ] = "memory_clock_mhz",
        [FALX_FACT_MEMORY_BUS_BITS] = "memory_bus_bits",
        [FALX_FACT_ADDRESS_BITS] = "address_bits",
        [FALX_FACT_CACHE_BYTES] = "cache_bytes",
        [FALX_FACT_CACHE_LINE_BYTES] = "cache_line_bytes",
        [FALX_FACT_MAX_ALLOCATION_BYTES] = "max_allocation_bytes",
        [FALX_FACT_ALIGNMENT_BYTES] = "alignment_bytes",
        [FALX_FACT_MAX_PARAMETER_BYTES] = "max_parameter_bytes",
        [FALX_FACT_MAX_CONSTANT_BYTES] = "max_constant_bytes",
        [FALX_FACT_MAX_CONSTANT_PARAMETERS] = "max_constant_parameters",
        [FALX_FACT_PRINTF_BUFFER_BYTES] = "printf_buffer_bytes",
        [FALX_FACT_MAX_GROUPS_0] = "max_groups_0",
        [FALX_FACT_MAX_GROUPS_1] = "max_groups_1",
        [FALX_FACT_MAX_GROUPS_2] = "max_groups_2",
        [FALX_FACT_MAX_SUB_GROUPS] = "max_sub_groups",
        [FALX_FACT_MAX_GROUP_REGISTERS] = "max_group_registers",
        [FALX_FACT_ATOMIC_ORDER] = "atomic_order",
        [FALX_FACT_FENCE_ORDER] = "fence_order",
        [FALX_FACT_ATOMIC_SCOPE] = "atomic_scope",
        [FALX_FACT_FENCE_SCOPE] = "fence_scope",
        [FALX_FACT_HALF_CONFIG] = "half_config",
        [FALX_FACT_FLOAT_CONFIG] = "float_config",
        [FALX_FACT_DOUBLE_CONFIG] = "double_config",
        [FALX_FACT_PREFERRED_WIDTH_CHAR] = "preferred_width_char",
        [FALX_FACT_PREFERRED_WIDTH_SHORT] = "preferred_width_short",
        [FALX_FACT_PREFERRED_WIDTH_INT] = "preferred_width_int",
        [FALX_FACT_PREFERRED_WIDTH_LONG] = "preferred_width_long",
        [FALX_FACT_PREFERRED_WIDTH_FLOAT] = "preferred_width_float",
        [FALX_FACT_PREFERRED_WIDTH_DOUBLE] = "preferred_width_double",
        [FALX_FACT_PREFERRED_WIDTH_HALF] = "preferred_width_half",
        [FALX_FACT_NATIVE_WIDTH_CHAR] = "native_width_char",
        [FALX_FACT_NATIVE_WIDTH_SHORT] = "native_width_short",
        [FALX_FACT_NATIVE_WIDTH_INT] = "native_width_int",
        [FALX_FACT_NATIVE_WIDTH_LONG] = "native_width_long",
        [FALX_FACT_NATIVE_WIDTH_FLOAT] = "native_width_float",
        [FALX_FACT_NATIVE_WIDTH_DOUBLE] = "native_width_double",
        [FALX_FACT_NATIVE_WIDTH_HALF] = "native_width_half",
        [FALX_FACT_EUS] = "eus",
        [FALX_FACT_EU_SIMD_WIDTH] = "eu_simd_width",
        [FALX_FACT_THREADS_PER_EU] = "threads_per_eu",
        [FALX_FACT_EUS_PER_SUBSLICE] = "eus_per_subslice",
        [FALX_FACT_SUBSLICES_PER_SLICE] = "subslices_per_slice",
        [FALX_FACT_SLICES] = "slices",
        [FALX_FACT_MAX_UNIT_WORK_ITEMS] = "max_unit_work_items",
    };
    return (size_t)fact < FX_COUNT(names) ? names[fact] : NULL;
}

static bool is_of_absent_type(const falx_device *device, falx_fact fact)
{
    switch (fact) {
    case FALX_FACT_HALF_CONFIG:
    case FALX_FACT_PREFERRED_WIDTH_HALF:
    case FALX_FACT_NATIVE_WIDTH_HALF: return !falx_device_has(device, FALX_ASPECT_FP16);
    case FALX_FACT_DOUBLE_CONFIG:
    case FALX_FACT_PREFERRED_WIDTH_DOUBLE:
    case FALX_FACT_NATIVE_WIDTH_DOUBLE: return !falx_device_has(device, FALX_ASPECT_FP64);
    default: return false;
    }
}

static falx_status answer(const falx_device *device, falx_fact fact, uint64_t *value)
{
    const fx_device_desc *desc = device->desc;
    *value = 0;
    switch (fact) {
    case FALX_FACT_ALIGNMENT_BYTES: *value = FX_MAX_ALIGNMENT; return FALX_OK;
    case FALX_FACT_MAX_GROUPS_0:
    case FALX_FACT_MAX_GROUPS_1:
    case FALX_FACT_MAX_GROUPS_2:
        *value = fx_min(desc->max_groups[fact - FALX_FACT_MAX_GROUPS_0],
                        desc->max_global_size ? desc->max_global_size : PTRDIFF_MAX);
        return FALX_OK;
    default:
        return is_of_absent_type(device, fact) ? FALX_OK
                                               : device->backend->query(desc, fact, value);
    }
}

falx_status falx_device_query(const falx_device *device, falx_fact fact, uint64_t *value)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(value);
    if (!falx_fact_name(fact))
        return FX_INVALID("%d is not a falx_fact", (int)fact);
    uint64_t found;
    FX_TRY(answer(device, fact, &found));
    if (found == FX_UNKNOWN_FACT)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "the driver of %s does not tell its %s",
                       device->info.selector, falx_fact_name(fact));
    *value = fact == FALX_FACT_MAX_PARAMETER_BYTES ? fx_min(found, FX_MAX_ARG_BYTES) : found;
    return FALX_OK;
}
