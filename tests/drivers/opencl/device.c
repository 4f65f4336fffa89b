/* The platform and its devices. */
#include "stand_in_cl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cl_icd_dispatch dispatch;
static object platform = {&dispatch, 1};
static struct _cl_device_id devices[10][3];

cl_int answer(const void *value, size_t size, size_t room, void *into, size_t *size_out)
{
    REQUIRE(!into || room >= size);
    if (into)
        memcpy(into, value, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

#define TEXT(text) answer(text, strlen(text) + 1, room, into, size)

static cl_int get_platform_info(cl_platform_id id, cl_platform_info which, size_t room, void *into,
                                size_t *size)
{
    REQUIRE(id == (cl_platform_id)&platform);
    switch (which) {
    case CL_PLATFORM_VERSION: return TEXT("OpenCL 1.2 stand-in");
    case CL_PLATFORM_EXTENSIONS: return TEXT("cl_khr_icd");
    case CL_PLATFORM_PROFILE: return TEXT("FULL_PROFILE");
    default: return TEXT("Stand-in");
    }
}

static cl_int get_device_ids(cl_platform_id id, cl_device_type type, cl_uint room,
                             cl_device_id *found, cl_uint *count)
{
    long gpus = setting("STAND_IN_CL_GPUS", 3);
    cl_uint total = 0;
    REQUIRE(id == (cl_platform_id)&platform);
    if (getenv("STAND_IN_CL_ERROR"))
        return (cl_int)setting("STAND_IN_CL_ERROR", 0);
    for (long card = 0; card <= gpus; card++)
        if (type & (card == gpus ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU) && total++ < room)
            found[total - 1] = devices[card];
    if (count)
        *count = total;
    return total ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int create_sub_devices(cl_device_id device, const cl_device_partition_property *how,
                                 cl_uint room, cl_device_id *found, cl_uint *count)
{
    REQUIRE(how[0] == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN && (!found || room >= 2));
    REQUIRE(!device->is_cpu && device->tile < 0);
    for (size_t i = 0; i < 2 && found; i++)
        found[i] = device + 1 + i;
    if (count)
        *count = 2;
    return CL_SUCCESS;
}

static cl_int get_text(cl_device_id device, cl_device_info which, size_t room, void *into,
                       size_t *size)
{
    const char *amd = device->is_cpu ? NULL : getenv("STAND_IN_CL_AMD");
    char name[32];
    snprintf(name, sizeof name, device->tile < 0 ? "%c" : "%c%ld",
             device->is_cpu ? 'P' : 'A' + (int)device->card, device->tile);
    switch (which) {
    case CL_DEVICE_NAME: return TEXT(amd ? amd : name);
    case CL_DEVICE_VERSION: return TEXT("OpenCL 1.2 ");
    case CL_DEVICE_PROFILE: return TEXT("FULL_PROFILE");
    case CL_DEVICE_VENDOR:
    case CL_DRIVER_VERSION: return TEXT("stand-in");
    case CL_DEVICE_EXTENSIONS:
        /* Intel's CPU runtime has the attribute query too. */
        return TEXT(amd              ? "cl_khr_fp64 cl_amd_device_attribute_query"
                    : device->is_cpu ? "cl_khr_fp64 cl_intel_device_attribute_query"
                                     : "cl_khr_fp64 cl_khr_device_uuid cl_khr_pci_bus_info "
                                       "cl_intel_device_attribute_query "
                                       "cl_intel_required_subgroup_size "
                                       "cl_intel_unified_shared_memory");
    default: return CL_INVALID_VALUE;
    }
}

cl_command_queue_properties queue_properties(void)
{
    return CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE |
           (setting("STAND_IN_CL_NO_TIMER", 0) ? 0 : CL_QUEUE_PROFILING_ENABLE);
}

static cl_int get_device_info(cl_device_id device, cl_device_info which, size_t room, void *into,
                              size_t *size)
{
    const size_t sizes[] = {1024, 1024, 1024}, widths[] = {32, 16};
    const cl_uint pci[] = {0, 0x30 + (cl_uint)device->card, 0, 0};
    /* A type, padding, and then the bus, the device and the function, but no domain. */
    const cl_uchar topology[24] = {1, [21] = 0xc0 + (cl_uchar)device->card, 2, 1};
    cl_uint units = (cl_uint)setting("STAND_IN_CL_UNITS", 448) / (device->tile < 0 ? 1 : 2);
    bool has_tiles = !device->is_cpu && device->tile < 0;
    char uuid[CL_UUID_SIZE_KHR];
    memset(uuid, 0xb0 + (int)device->card, sizeof uuid);
    switch (which) {
    case CL_DEVICE_TYPE:
        return ANSWER(cl_ulong, device->is_cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VENDOR_ID: return ANSWER(cl_uint, getenv("STAND_IN_CL_AMD") ? 0x1002 : 0x8086);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return ANSWER(cl_uint, units);
    case CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL: return ANSWER(cl_uint, 8);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return ANSWER(size_t, 1024);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer(sizes, sizeof sizes, room, into, size);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL: return answer(widths, sizeof widths, room, into, size);
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD: return ANSWER(cl_uint, 64);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return ANSWER(cl_uint, 1600);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return ANSWER(size_t, 1 << 20);
    case CL_DEVICE_LOCAL_MEM_TYPE: return ANSWER(cl_uint, device->is_cpu ? CL_GLOBAL : CL_LOCAL);
    case CL_DEVICE_ADDRESS_BITS: return ANSWER(cl_uint, 64);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return ANSWER(cl_ulong, 4096 * FX_MIB);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return ANSWER(cl_ulong, 1024 * FX_MIB);
    case CL_DEVICE_LOCAL_MEM_SIZE: return ANSWER(cl_ulong, LOCAL_BYTES);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return ANSWER(cl_uint, 8 * SUB_BUFFER_ALIGNMENT);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return ANSWER(size_t, 32);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return ANSWER(cl_uint, has_tiles ? 2 : 0);
    case CL_DEVICE_PARTITION_PROPERTIES:
        return ANSWER(intptr_t, has_tiles ? CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN : 0);
    case CL_DEVICE_UUID_KHR: return answer(uuid, sizeof uuid, room, into, size);
    case CL_DEVICE_PCI_BUS_INFO_KHR: return answer(pci, sizeof pci, room, into, size);
    case CL_DEVICE_TOPOLOGY_AMD: return answer(topology, sizeof topology, room, into, size);
    case CL_DEVICE_QUEUE_PROPERTIES: return ANSWER(cl_ulong, queue_properties());
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
        return ANSWER(cl_ulong, CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL);
    default: return get_text(device, which, room, into, size);
    }
}

static void *as_address(any_function *function)
{
    void *address;
    memcpy((void *)&address, (void *)&function, sizeof address);
    return address;
}

static void *get_extension(cl_platform_id id, const char *name)
{
    REQUIRE(id == (cl_platform_id)&platform);
    any_function *found = find_object_extension(name);
    return as_address(found ? found : find_queue_extension(name));
}

static cl_int get_platform_ids(cl_uint room, cl_platform_id *found, cl_uint *count)
{
    LOCK();
    start_driver();
    dispatch.clGetPlatformInfo = get_platform_info;
    dispatch.clGetDeviceIDs = get_device_ids;
    dispatch.clGetDeviceInfo = get_device_info;
    dispatch.clCreateSubDevices = create_sub_devices;
    dispatch.clGetExtensionFunctionAddressForPlatform = get_extension;
    list_object_functions();
    list_queue_functions();
    for (long card = 0; card < (long)FX_COUNT(devices); card++)
        for (long tile = -1; tile < 2; tile++)
            devices[card][1 + tile] = (struct _cl_device_id){
                platform, card, tile, card == setting("STAND_IN_CL_GPUS", 3)};
    if (room > 0)
        *found = (cl_platform_id)&platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *name)
{
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return as_address((any_function *)get_platform_info);
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0
               ? as_address((any_function *)get_platform_ids)
               : NULL;
}
