/* Describes the driver's devices, without opening a context on any. */
#include "backend/cuda/cuda_backend.h"

#include "backend/common/describe.h"

/* The resolution that NVIDIA documents for events. Recent GPUs do better. */
#define EVENT_RESOLUTION_NS 500.0

static fx_arena descriptions;

/* Keeps the first failure, so that a row of queries needs one check. */
typedef struct query {
    CUdevice device;
    falx_status status;
} query;

static size_t attribute(query *of, CUdevice_attribute which)
{
    int value = 0;
    if (of->status == FALX_OK)
        of->status = FX_CUDA(cuDeviceGetAttribute, &value, which, of->device);
    return (size_t)value;
}

static falx_status read_texts(query *of, falx_device_info *info)
{
    char name[256] = "";
    CUuuid uuid;
    FX_TRY(FX_CUDA(cuDeviceGetName, name, sizeof name - 1, of->device));
    FX_TRY(FX_CUDA(cuDeviceGetUuid_v2, &uuid, of->device));
    info->name = fx_arena_format(&descriptions, "%s", name);
    info->uuid = fx_describe_uuid(&descriptions, &uuid);
    info->architecture = fx_arena_format(
        &descriptions, "sm_%zu%zu", attribute(of, FX_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
        attribute(of, FX_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    info->pci_address =
        fx_describe_pci_address(&descriptions, attribute(of, FX_CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                                attribute(of, FX_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                                attribute(of, FX_CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID), 0);
    if (!info->name || !info->uuid || !info->architecture || !info->pci_address)
        return FX_NO_MEMORY("a device's description");
    return of->status;
}

static falx_status describe_device(int ordinal, const char *version, fx_device_desc *desc)
{
    query of = {0};
    size_t memory;
    FX_TRY(FX_CUDA(cuDeviceGet, &of.device, ordinal));
    FX_TRY(FX_CUDA(cuDeviceTotalMem_v2, &memory, of.device));
    desc->info = (falx_device_info){
        .type = FALX_DEVICE_GPU,
        .vendor = "NVIDIA",
        .driver_version = version,
        .native_index = (size_t)ordinal,
        .compute_unit_name = "SM",
        .global_mem_size = memory,
        .timer_resolution_ns = EVENT_RESOLUTION_NS,
        .extensions = "",
        .profile = "",
    };
    falx_device_info *info = &desc->info;
    FX_TRY(read_texts(&of, info));
    info->num_compute_units = attribute(&of, FX_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    info->max_work_group_size = attribute(&of, FX_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    info->local_mem_size = attribute(&of, FX_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    for (int d = 0; d < 3; d++) {
        info->max_work_item_sizes[d] = attribute(&of, FX_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + d);
        desc->max_groups[d] = attribute(&of, FX_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + d);
    }
    desc->min_group_size = attribute(&of, FX_CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    fx_describe_sub_group_size(info, desc->min_group_size);
    desc->compile_target = "ptx";
    desc->aspects = FX_ASPECT(PER_EVENT_PROFILING) | FX_ASPECT(QUEUE_PROFILING) | FX_ASPECT(FP16) |
                    FX_ASPECT(FP64) | FX_ASPECT(ATOMIC64) | FX_ASPECT(USM_DEVICE) |
                    FX_ASPECT(USM_HOST) | FX_ASPECT(FREE_MEMORY);
    if (fx_cuda.cuIpcGetMemHandle && fx_cuda.cuIpcOpenMemHandle_v2 && fx_cuda.cuIpcCloseMemHandle)
        desc->aspects |= FX_ASPECT(IPC_MEMORY);
    if (attribute(&of, FX_CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY))
        desc->aspects |= FX_ASPECT(USM_SHARED);
    if (attribute(&of, FX_CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED))
        desc->aspects |= FX_ASPECT(USM_ATOMIC_HOST);
    if (attribute(&of, FX_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS))
        desc->aspects |= FX_ASPECT(USM_SYSTEM);
    if (attribute(&of, FX_CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)) {
        desc->aspects |= FX_ASPECT(USM_ATOMIC_SHARED);
        desc->prefetches = fx_cuda.cuMemPrefetchAsync_v2 != NULL;
    }
    return of.status;
}

static falx_status describe_platform(fx_platform_desc *platform)
{
    int count;
    FX_TRY(fx_cuda_open_driver());
    FX_TRY(FX_CUDA(cuDeviceGetCount, &count));
    const char *version_text = fx_arena_format(&descriptions, "CUDA %d.%d", fx_cuda_version / 1000,
                                               fx_cuda_version % 1000 / 10);
    fx_device_desc *devices = fx_arena_array(&descriptions, (size_t)count, sizeof *devices);
    if (!version_text || !devices)
        return FX_NO_MEMORY("the list of devices");
    for (int i = 0; i < count; i++)
        FX_TRY(describe_device(i, version_text, &devices[i]));
    *platform = (fx_platform_desc){
        .info = {FALX_BACKEND_CUDA, "NVIDIA CUDA", "NVIDIA", version_text, (size_t)count},
        .devices = devices,
    };
    return FALX_OK;
}

falx_status fx_cuda_load(const fx_platform_desc **platforms, size_t *count)
{
    static fx_platform_desc platform;
    falx_status status = describe_platform(&platform);
    if (status != FALX_OK)
        fx_arena_free(&descriptions);
    *platforms = &platform;
    *count = 1;
    return status;
}
