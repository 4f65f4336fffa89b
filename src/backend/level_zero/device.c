/* Describes a card and its tiles, without making a context. */
#include "backend/level_zero/level_zero_backend.h"

#include "backend/common/describe.h"
#include "base/support/tuning.h"

enum {
    MOST_GROUPS = 16, /* of queues, and of memories */
    INTEL_MIN_GROUP_SIZE = 32
};

/* Slices and subslices are both maxima, so their product counts fused cores too. Drivers count EUs
 * without listing that extension, but the first to do so count each once for every slice. */
static size_t count_xe_cores(const ze_device_properties_t *properties, uint32_t eus)
{
    size_t most = (size_t)properties->numSlices * properties->numSubslicesPerSlice;
    bool is_credible = eus > 0 && eus <= most * properties->numEUsPerSubslice;
    return is_credible ? fx_divide_up(eus, properties->numEUsPerSubslice) : fx_max(most, 1);
}

static falx_status read_identity(fx_arena *arena, fx_ze_device *device, fx_device_desc *desc)
{
    /* The newer form gives the timer's frequency; the older a tick in whole nanoseconds. */
    bool gives_frequency = device->driver->version >= FX_ZE_VERSION(1, 2);
    ze_eu_count_ext_t eus = {FX_ZE_STRUCTURE_TYPE_EU_COUNT_EXT};
    ze_device_properties_t properties = {gives_frequency
                                             ? FX_ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2
                                             : FX_ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
                                         &eus};
    FX_TRY(FX_ZE(zeDeviceGetProperties, device->handle, &properties));
    falx_device_info *info = &desc->info;
    info->name = fx_arena_format(arena, "%.*s", (int)sizeof properties.name, properties.name);
    info->uuid = fx_describe_uuid(arena, properties.uuid);
    if (!info->name || !info->uuid)
        return FX_NO_MEMORY("a device's description");
    if (properties.type != FX_ZE_DEVICE_TYPE_GPU)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "'%s' is not a GPU", info->name);

    bool is_intel = properties.vendorId == FX_VENDOR_INTEL;
    info->vendor = is_intel ? "Intel" : "";
    info->num_compute_units = count_xe_cores(&properties, eus.numTotalEUs);
    info->compute_unit_name = is_intel ? "Xe core" : "compute unit";
    desc->is_integrated = properties.flags & FX_ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
    device->largest_allocation = properties.maxMemAllocSize;

    double resolution = (double)fx_max(properties.timerResolution, 1);
    uint32_t bits = properties.timestampValidBits;
    info->timer_resolution_ns = gives_frequency ? (double)FX_SECOND / resolution : resolution;
    device->ticks_per_ns = 1 / info->timer_resolution_ns;
    device->tick_mask = bits == 0 || bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;

    ze_pci_ext_properties_t pci = {FX_ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
    info->pci_address = "";
    if (device->driver->knows_pci_addresses && fx_ze.zeDevicePciGetPropertiesExt &&
        fx_ze.zeDevicePciGetPropertiesExt(device->handle, &pci) == FX_ZE_RESULT_SUCCESS)
        info->pci_address = fx_describe_pci_address(arena, pci.address[0], pci.address[1],
                                                    pci.address[2], pci.address[3]);
    return info->pci_address ? FALX_OK : FX_NO_MEMORY("a device's description");
}

static falx_status read_limits(const fx_ze_device *device, fx_device_desc *desc)
{
    falx_device_info *info = &desc->info;
    ze_device_compute_properties_t compute = {FX_ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
    FX_TRY(FX_ZE(zeDeviceGetComputeProperties, device->handle, &compute));
    const uint32_t sizes[] = {compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ};
    const uint32_t counts[] = {compute.maxGroupCountX, compute.maxGroupCountY,
                               compute.maxGroupCountZ};
    for (size_t d = 0; d < 3; d++) {
        info->max_work_item_sizes[d] = sizes[d];
        desc->max_groups[d] = counts[d];
    }
    info->max_work_group_size = compute.maxTotalGroupSize;
    info->local_mem_size = compute.maxSharedLocalMemory;
    for (size_t i = 0; i < fx_min(compute.numSubGroupSizes, FX_COUNT(compute.subGroupSizes)); i++)
        fx_describe_sub_group_size(info, compute.subGroupSizes[i]);

    uint32_t count = 0;
    ze_device_memory_properties_t memories[MOST_GROUPS] = {0};
    FX_TRY(FX_ZE(zeDeviceGetMemoryProperties, device->handle, &count, NULL));
    count = (uint32_t)fx_min(count, MOST_GROUPS);
    for (size_t i = 0; i < count; i++)
        memories[i].stype = FX_ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES;
    FX_TRY(FX_ZE(zeDeviceGetMemoryProperties, device->handle, &count, memories));
    for (size_t i = 0; i < fx_min(count, MOST_GROUPS); i++)
        info->global_mem_size += memories[i].totalSize;
    /* Some drivers list no memory for an integrated GPU. */
    info->global_mem_size = fx_max(info->global_mem_size, device->largest_allocation);
    return FALX_OK;
}

static falx_status read_aspects(const fx_ze_device *device, fx_device_desc *desc)
{
    ze_device_module_properties_t module = {FX_ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
    ze_device_memory_access_properties_t access = {
        FX_ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
    FX_TRY(FX_ZE(zeDeviceGetModuleProperties, device->handle, &module));
    FX_TRY(FX_ZE(zeDeviceGetMemoryAccessProperties, device->handle, &access));
    /* The specification requires host and device memory. */
    desc->aspects = FX_ASPECT(PER_EVENT_PROFILING) | FX_ASPECT(QUEUE_PROFILING) |
                    FX_ASPECT(USM_DEVICE) | FX_ASPECT(USM_HOST);
    if (access.sharedSingleDeviceAllocCapabilities & FX_ZE_MEMORY_ACCESS_CAP_FLAG_RW)
        desc->aspects |= FX_ASPECT(USM_SHARED);
    if (access.hostAllocCapabilities & FX_ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC)
        desc->aspects |= FX_ASPECT(USM_ATOMIC_HOST);
    if (access.sharedSingleDeviceAllocCapabilities & FX_ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC)
        desc->aspects |= FX_ASPECT(USM_ATOMIC_SHARED);
    if (access.sharedSystemAllocCapabilities & FX_ZE_MEMORY_ACCESS_CAP_FLAG_RW)
        desc->aspects |= FX_ASPECT(USM_SYSTEM);
    desc->aspects |= module.flags & FX_ZE_DEVICE_MODULE_FLAG_FP16 ? FX_ASPECT(FP16) : 0;
    desc->aspects |= module.flags & FX_ZE_DEVICE_MODULE_FLAG_FP64 ? FX_ASPECT(FP64) : 0;
    desc->aspects |=
        module.flags & FX_ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS ? FX_ASPECT(ATOMIC64) : 0;
    return FALX_OK;
}

static falx_status choose_queue_group(fx_ze_device *device)
{
    uint32_t count = 0;
    ze_command_queue_group_properties_t groups[MOST_GROUPS] = {0};
    FX_TRY(FX_ZE(zeDeviceGetCommandQueueGroupProperties, device->handle, &count, NULL));
    count = (uint32_t)fx_min(count, MOST_GROUPS);
    for (size_t i = 0; i < count; i++)
        groups[i].stype = FX_ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
    FX_TRY(FX_ZE(zeDeviceGetCommandQueueGroupProperties, device->handle, &count, groups));
    for (uint32_t i = 0; i < fx_min(count, MOST_GROUPS); i++) {
        if (groups[i].flags & FX_ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) {
            device->queue_group = i;
            device->engine_count = fx_min(groups[i].numQueues, FX_ZE_MAX_ENGINES);
            device->widest_pattern = fx_max(groups[i].maxMemoryFillPatternSize, 1);
            device->launches_cooperatively =
                groups[i].flags & FX_ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
            return FALX_OK;
        }
    }
    return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "'%s' runs no kernels",
                   device->desc->info.name);
}

/* `like` has the driver, the device and its card. */
static falx_status describe(fx_arena *arena, fx_ze_device like, size_t index, fx_device_desc *desc)
{
    fx_ze_device *device = fx_arena_array(arena, 1, sizeof *device);
    if (!device)
        return FX_NO_MEMORY("a device's description");
    *device = like;
    device->desc = desc;
    device->own = (fx_native_context){
        .device = device, .clock = &device->clock, .streams_lock = FX_MUTEX(STREAM_LIST)};
    *desc = (fx_device_desc){.info = {.type = FALX_DEVICE_GPU,
                                      .driver_version = device->driver->version_text,
                                      .architecture = "",
                                      .native_index = index,
                                      .extensions = "",
                                      .profile = ""},
                             .min_group_size = INTEL_MIN_GROUP_SIZE,
                             .compile_target = "spirv",
                             .native = device};
    FX_TRY(read_identity(arena, device, desc));
    FX_TRY(read_limits(device, desc));
    FX_TRY(read_aspects(device, desc));
    return choose_queue_group(device);
}

falx_status fx_ze_describe_card(fx_arena *arena, fx_ze_driver *driver, ze_device_handle_t handle,
                                size_t index, fx_device_desc *desc)
{
    uint32_t count = 0;
    FX_TRY(describe(arena, (fx_ze_device){NULL, driver, handle, handle}, index, desc));
    FX_TRY(FX_ZE(zeDeviceGetSubDevices, handle, &count, NULL));
    if (count == 0)
        return FALX_OK;
    ze_device_handle_t *handles =
        (ze_device_handle_t *)fx_arena_array(arena, count, sizeof(void *));
    fx_device_desc *tiles = fx_arena_array(arena, count, sizeof *tiles);
    if (!handles || !tiles)
        return FX_NO_MEMORY("a device's description");
    FX_TRY(FX_ZE(zeDeviceGetSubDevices, handle, &count, handles));
    for (size_t i = 0; i < count; i++)
        FX_TRY(describe(arena, (fx_ze_device){NULL, driver, handles[i], handle}, index, &tiles[i]));
    fx_ze_device *card = desc->native;
    card->tiles = tiles;
    card->tile_count = count;
    desc->aspects |= FX_ASPECT(PARTITION);
    return FALX_OK;
}

falx_status fx_ze_partition(const fx_device_desc *device, size_t *count,
                            const fx_device_desc **parts)
{
    const fx_ze_device *card = device->native;
    if (*count != 0 && *count != card->tile_count)
        return FX_INVALID("it splits only into its %zu tiles", card->tile_count);
    *count = card->tile_count;
    *parts = card->tiles;
    return FALX_OK;
}
