/* The driver and its devices. */
#include "stand_in_ze.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CARDS = 8,
    MOST_TILES = 4
};

static struct _ze_device_handle_t devices[MOST_CARDS][1 + MOST_TILES];
static bool used_new_start, used_old_start;

ze_result_t outcome(void)
{
    return is_lost ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

bool hangs(void)
{
    return setting("STAND_IN_ZE_HANGS", 0);
}

static long release(void)
{
    return setting("STAND_IN_ZE_RELEASE", 2535);
}

long minor_version(void)
{
    return setting("STAND_IN_ZE_VERSION", 3);
}

ze_result_t zeInit(ze_init_flags_t flags)
{
    LOCK();
    (void)flags;
    start_driver();
    for (long card = 0; card < MOST_CARDS; card++)
        for (long tile = -1; tile < MOST_TILES; tile++)
            devices[card][1 + tile] = (struct _ze_device_handle_t){card, tile};
    return ZE_RESULT_SUCCESS;
}

/* As an old driver does, this leaves a count that is too large as it is. */
static uint32_t room_for(uint32_t *count, uint32_t total, const void *array)
{
    if (*count == 0 || !array) {
        *count = total;
        return 0;
    }
    return *count < total ? *count : total;
}

static ze_result_t get_driver(uint32_t *count, ze_driver_handle_t *drivers, bool *used)
{
    ENTER();
    *used = true;
    /* A loader may do both on its own account. */
    REQUIRE(getenv("ZE_ENABLE_ALT_DRIVERS") || !(used_new_start && used_old_start));
    if (room_for(count, 1, drivers))
        *drivers = (ze_driver_handle_t)devices;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGet(uint32_t *count, ze_driver_handle_t *drivers)
{
    return get_driver(count, drivers, &used_old_start);
}

ze_result_t zeInitDrivers(uint32_t *count, ze_driver_handle_t *drivers, void *desc)
{
    REQUIRE(*(const uint32_t *)desc == 0x20021);
    if (minor_version() < 10)
        return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    zeInit(0);
    return get_driver(count, drivers, &used_new_start);
}

ze_result_t zeDriverGetApiVersion(ze_driver_handle_t driver, ze_api_version_t *version)
{
    ENTER();
    REQUIRE(driver);
    *version = (ze_api_version_t)ZE_MAKE_VERSION(1, minor_version());
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetProperties(ze_driver_handle_t driver, ze_driver_properties_t *properties)
{
    ENTER();
    REQUIRE(driver && properties->stype == ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
    properties->driverVersion = 0x01030000 + 12345;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetExtensionProperties(ze_driver_handle_t driver, uint32_t *count,
                                           ze_driver_extension_properties_t *extensions)
{
    static const char *const names[] = {ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME,
                                        ZE_PCI_PROPERTIES_EXT_NAME, ZE_EU_COUNT_EXT_NAME};
    ENTER();
    REQUIRE(driver);
    uint32_t listed = minor_version() < 3 ? 1 : release() < 2535 ? 2 : 3;
    for (uint32_t i = room_for(count, listed, extensions); i-- > 0;)
        snprintf(extensions[i].name, sizeof extensions[i].name, "%s", names[i]);
    return ZE_RESULT_SUCCESS;
}

/* The mask filters and renumbers, but never reorders. */
ze_result_t zeDeviceGet(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *found)
{
    ENTER();
    REQUIRE(driver);
    const char *mask = getenv("ZE_AFFINITY_MASK");
    ze_device_handle_t visible[MOST_CARDS];
    uint32_t total = 0;
    for (int card = 0; card < setting("STAND_IN_ZE_DEVICES", 1); card++)
        if (!mask || strchr(mask, '0' + card))
            visible[total++] = devices[card];
    for (uint32_t i = room_for(count, total, found); i-- > 0;)
        found[i] = visible[i];
    return ZE_RESULT_SUCCESS;
}

static uint32_t tile_count(void)
{
    return (uint32_t)setting("STAND_IN_ZE_TILES", 0);
}

ze_result_t zeDeviceGetSubDevices(ze_device_handle_t device, uint32_t *count,
                                  ze_device_handle_t *found)
{
    ENTER();
    for (uint32_t i = room_for(count, device->tile < 0 ? tile_count() : 0, found); i-- > 0;)
        found[i] = &devices[device->card][1 + i];
    return ZE_RESULT_SUCCESS;
}

static uint32_t share_of(ze_device_handle_t device, long whole)
{
    return (uint32_t)fx_divide_up((size_t)whole, device->tile < 0 ? 1 : tile_count());
}

size_t resident_groups(ze_device_handle_t device)
{
    return share_of(device, setting("STAND_IN_ZE_EUS", 8L * STAND_IN_SMS)) / 8;
}

ze_result_t zeDeviceGetProperties(ze_device_handle_t device, ze_device_properties_t *properties)
{
    ENTER();
    bool gives_frequency = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    bool is_npu = device->card == 0 && setting("STAND_IN_ZE_NPU", 0);
    ze_eu_count_ext_t *eus = properties->pNext;
    REQUIRE(gives_frequency ? minor_version() >= 2
                            : properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
    REQUIRE(!eus || eus->stype == ZE_STRUCTURE_TYPE_EU_COUNT_EXT);
    *properties = (ze_device_properties_t){
        properties->stype,
        eus,
        is_npu ? ZE_DEVICE_TYPE_VPU : ZE_DEVICE_TYPE_GPU,
        0x8086,
        .flags = device->card == setting("STAND_IN_ZE_INTEGRATED", -1),
        .coreClockRate = 1550,
        .maxMemAllocSize = 2 * FX_MIB,
        .numEUsPerSubslice = 8,
        .numSubslicesPerSlice = (uint32_t)setting("STAND_IN_ZE_SUBSLICES", 4),
        .numSlices = share_of(device, setting("STAND_IN_ZE_SLICES", 3)),
        .timerResolution = gives_frequency ? TICKS_PER_SECOND : FX_SECOND / TICKS_PER_SECOND,
        .timestampValidBits = (uint32_t)setting("STAND_IN_ZE_TIMER_BITS", 32)};
    memset(&properties->uuid, 0xb0 + (int)device->card, sizeof properties->uuid);
    snprintf(properties->name, sizeof properties->name, "Stand-in Xe %ld", device->card);
    /* The first releases that count EUs count each once for every slice. */
    if (eus && minor_version() >= 3 && release() >= 2313)
        eus->numTotalEUs =
            8 * (uint32_t)resident_groups(device) * (release() < 2505 ? properties->numSlices : 1);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetComputeProperties(ze_device_handle_t device,
                                         ze_device_compute_properties_t *properties)
{
    ENTER();
    REQUIRE(device && properties->stype == ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
    *properties = (ze_device_compute_properties_t){
        properties->stype, NULL,       1024,       1024,        1024, 1024,
        UINT32_MAX,        UINT32_MAX, UINT32_MAX, LOCAL_BYTES, 3,    {8, 16, 32}};
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetModuleProperties(ze_device_handle_t device,
                                        ze_device_module_properties_t *properties)
{
    ENTER();
    REQUIRE(device && properties->stype == ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
    properties->spirvVersionSupported = ZE_MAKE_VERSION(1, 2);
    properties->flags = ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
    properties->fp32flags = ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST |
                            ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
    properties->maxArgumentsSize = 2048;
    return ZE_RESULT_SUCCESS;
}

/* The first group only copies. */
ze_result_t zeDeviceGetCommandQueueGroupProperties(ze_device_handle_t device, uint32_t *count,
                                                   ze_command_queue_group_properties_t *groups)
{
    ENTER();
    for (uint32_t i = room_for(count, 2, groups); i-- > 0;) {
        REQUIRE(device && groups[i].stype == ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES);
        groups[i].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
        if (i == COMPUTE_GROUP)
            groups[i].flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
                               ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
        groups[i].maxMemoryFillPatternSize = (size_t)setting("STAND_IN_ZE_PATTERN", 16);
        groups[i].numQueues = (uint32_t)setting("STAND_IN_ZE_ENGINES", 1);
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetMemoryProperties(ze_device_handle_t device, uint32_t *count,
                                        ze_device_memory_properties_t *memories)
{
    ENTER();
    if (room_for(count, 1, memories)) {
        REQUIRE(memories->stype == ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
        memories->totalSize = share_of(device, 8192) * FX_MIB;
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetCacheProperties(ze_device_handle_t device, uint32_t *count,
                                       ze_device_cache_properties_t *caches)
{
    ENTER();
    if (room_for(count, 1, caches)) {
        REQUIRE(caches->stype == ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES);
        caches->cacheSize = share_of(device, 192) * FX_MIB;
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetMemoryAccessProperties(ze_device_handle_t device,
                                              ze_device_memory_access_properties_t *properties)
{
    ENTER();
    REQUIRE(device && properties->stype == ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
    properties->hostAllocCapabilities = properties->deviceAllocCapabilities =
        properties->sharedSingleDeviceAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDevicePciGetPropertiesExt(ze_device_handle_t device, ze_pci_ext_properties_t *pci)
{
    REQUIRE(minor_version() >= 3 && pci->stype == ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES);
    pci->address = (ze_pci_address_ext_t){0, 0x30 + (uint32_t)device->card, 0, 0};
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetStatus(ze_device_handle_t device)
{
    ENTER();
    REQUIRE(device);
    return outcome();
}

ze_result_t zeDeviceCanAccessPeer(ze_device_handle_t device, ze_device_handle_t peer,
                                  ze_bool_t *answer)
{
    *answer = device->card == peer->card;
    return ZE_RESULT_SUCCESS;
}
