/* Describes the runtime's devices, without making any current. */
#include "backend/hip/hip_backend.h"

#include "backend/common/describe.h"

#include <stdalign.h>
#include <string.h>

/* The resolution that AMD documents for events. */
#define EVENT_RESOLUTION_NS 1000.0

enum {
    NAME_BYTES = 256,
    PROPERTIES_BYTES = 8192 /* ROCm 6 needs 1,472 */
};

static fx_arena descriptions;

static size_t attribute(int ordinal, hipDeviceAttribute_t which, falx_status *first_failure)
{
    int value = 0;
    if (*first_failure == FALX_OK)
        *first_failure = FX_HIP(hipDeviceGetAttribute, &value, which, ordinal);
    return value > 0 ? (size_t)value : 0;
}

/* Only hipDeviceProp_t has the target, and its layout varies. In every one, the device's name comes
 * first and the target is the only other text. */
static falx_status read_target(fx_native_context *context)
{
    alignas(max_align_t) char properties[PROPERTIES_BYTES] = "";
    hipError_t (*get)(hipDeviceProp_t *, int) = fx_hip.hipGetDevicePropertiesR0600
                                                    ? fx_hip.hipGetDevicePropertiesR0600
                                                    : fx_hip.hipGetDeviceProperties;
    if (get)
        FX_TRY(fx_hip_check(get((hipDeviceProp_t *)properties, context->ordinal),
                            "hipGetDeviceProperties"));
    const char *target = memmem(properties + NAME_BYTES, sizeof properties - NAME_BYTES, "gfx", 3);
    context->target = fx_arena_format(&descriptions, "%s", target ? target : "");
    return context->target ? FALX_OK : FX_NO_MEMORY("a device's description");
}

static falx_status read_texts(fx_native_context *context, falx_device_info *info)
{
    char name[NAME_BYTES] = "", pci_address[NAME_BYTES] = "";
    hipUUID uuid;
    int ordinal = context->ordinal;
    FX_TRY(FX_HIP(hipDeviceGetName, name, sizeof name - 1, ordinal));
    /* The attributes lack the function. */
    FX_TRY(FX_HIP(hipDeviceGetPCIBusId, pci_address, sizeof pci_address - 1, ordinal));
    FX_TRY(read_target(context));
    info->architecture = fx_describe_amd_architecture(&descriptions, context->target);
    /* Some releases know no product name. */
    info->name = fx_arena_format(&descriptions, "%s", *name ? name : context->target);
    bool has_uuid =
        fx_hip.hipDeviceGetUuid && fx_hip.hipDeviceGetUuid(&uuid, ordinal) == FX_hipSuccess;
    info->uuid = has_uuid ? fx_describe_uuid(&descriptions, &uuid) : "";
    info->pci_address = fx_arena_format(&descriptions, "%s", pci_address);
    if (!info->architecture || !info->name || !info->uuid || !info->pci_address)
        return FX_NO_MEMORY("a device's description");
    return FALX_OK;
}

static falx_status describe_device(fx_native_context *context, const char *version,
                                   fx_device_desc *desc)
{
    int ordinal = context->ordinal;
    size_t memory;
    falx_device_info *info = &desc->info;
    FX_TRY(FX_HIP(hipDeviceTotalMem, &memory, ordinal));
    *info = (falx_device_info){.type = FALX_DEVICE_GPU,
                               .vendor = "AMD",
                               .driver_version = version,
                               .native_index = (size_t)ordinal,
                               .global_mem_size = memory,
                               .timer_resolution_ns = EVENT_RESOLUTION_NS,
                               .extensions = "",
                               .profile = ""};
    FX_TRY(read_texts(context, info));

    falx_status status = FALX_OK;
    info->num_compute_units =
        fx_max(attribute(ordinal, FX_hipDeviceAttributeMultiprocessorCount, &status), 1);
    info->compute_unit_name = fx_describe_amd_unit(info->architecture);
    info->max_work_group_size =
        attribute(ordinal, FX_hipDeviceAttributeMaxThreadsPerBlock, &status);
    info->local_mem_size =
        attribute(ordinal, FX_hipDeviceAttributeMaxSharedMemoryPerBlock, &status);
    for (int d = 0; d < 3; d++) {
        info->max_work_item_sizes[d] =
            attribute(ordinal, FX_hipDeviceAttributeMaxBlockDimX + d, &status);
        desc->max_groups[d] = attribute(ordinal, FX_hipDeviceAttributeMaxGridDimX + d, &status);
    }
    desc->max_global_size = UINT32_MAX;
    desc->min_group_size = fx_max(attribute(ordinal, FX_hipDeviceAttributeWarpSize, &status), 1);
    /* falx-cc compiles for the architecture's default wavefront, which is what HIP reports. */
    fx_describe_sub_group_size(info, desc->min_group_size);
    desc->is_integrated = attribute(ordinal, FX_hipDeviceAttributeIntegrated, &status);
    desc->compile_target = info->architecture;
    desc->native = context;
    desc->aspects = FX_ASPECT(PER_EVENT_PROFILING) | FX_ASPECT(QUEUE_PROFILING) | FX_ASPECT(FP16) |
                    FX_ASPECT(FP64) | FX_ASPECT(ATOMIC64) | FX_ASPECT(USM_DEVICE) |
                    FX_ASPECT(USM_HOST) | FX_ASPECT(FREE_MEMORY);
    if (attribute(ordinal, FX_hipDeviceAttributeManagedMemory, &status))
        desc->aspects |= FX_ASPECT(USM_SHARED);
    if (attribute(ordinal, FX_hipDeviceAttributeConcurrentManagedAccess, &status))
        desc->aspects |= FX_ASPECT(USM_ATOMIC_SHARED);
    if (attribute(ordinal, FX_hipDeviceAttributePageableMemoryAccess, &status))
        desc->aspects |= FX_ASPECT(USM_SYSTEM);
    context->launches_cooperatively =
        fx_hip.hipModuleLaunchCooperativeKernel &&
        attribute(ordinal, FX_hipDeviceAttributeCooperativeLaunch, &status);
    return status;
}

static falx_status describe_platform(fx_platform_desc *platform)
{
    int count = 0;
    FX_TRY(fx_hip_open_runtime(&count));
    const char *version = fx_arena_format(&descriptions, "HIP %d.%d", fx_hip.major, fx_hip.minor);
    fx_device_desc *devices = fx_arena_array(&descriptions, (size_t)count, sizeof *devices);
    fx_native_context *contexts = fx_arena_array(&descriptions, (size_t)count, sizeof *contexts);
    if (!version || !devices || !contexts)
        return FX_NO_MEMORY("the list of devices");
    for (int i = 0; i < count; i++) {
        contexts[i] = (fx_native_context){
            .device = &devices[i], .ordinal = i, .streams_lock = FX_MUTEX(STREAM_LIST)};
        FX_TRY(describe_device(&contexts[i], version, &devices[i]));
    }
    *platform =
        (fx_platform_desc){{FALX_BACKEND_HIP, "AMD HIP", "AMD", version, (size_t)count}, devices};
    return FALX_OK;
}

falx_status fx_hip_load(const fx_platform_desc **platforms, size_t *count)
{
    static fx_platform_desc platform;
    *platforms = &platform;
    *count = 1;
    falx_status status = describe_platform(&platform);
    if (status != FALX_OK)
        fx_arena_free(&descriptions);
    return status;
}

falx_status fx_hip_context_open(const fx_device_desc *device, fx_native_context **context)
{
    *context = device->native;
    return FALX_OK;
}
