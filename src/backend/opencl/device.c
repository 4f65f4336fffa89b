/* Describes one device, without opening a context on it. */
#include "backend/opencl/opencl_backend.h"

#include "backend/common/describe.h"
#include "base/system/cores.h"

#include <stdlib.h>
#include <string.h>

/* Keeps the first failure, so that a row of queries needs one check. */
typedef struct query {
    fx_arena *arena;
    cl_device_id id;
    const char *extensions;
    falx_status status;
} query;

/* Hosts are little-endian, so one type holds every size of answer. */
static uint64_t number(query *of, cl_uint which, size_t size)
{
    uint64_t value = 0;
    if (of->status == FALX_OK)
        of->status = FX_CL(clGetDeviceInfo, of->id, which, size, &value, NULL);
    return value;
}

/* For what a device need not know. */
static bool try_query(const query *of, cl_uint which, size_t size, void *answer)
{
    return fx_cl.clGetDeviceInfo(of->id, which, size, answer, NULL) == FX_CL_SUCCESS;
}

static const char *text(query *of, cl_uint which)
{
    const char *value = "";
    if (of->status == FALX_OK)
        of->status = FX_CL_TEXT(of->arena, &value, clGetDeviceInfo, of->id, which);
    return value;
}

static bool has_extension(const query *of, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = of->extensions; (at = strstr(at, name)); at += length)
        if (at[length] == ' ' || at[length] == '\0')
            return true;
    return false;
}

static void describe_units(query *of, falx_device_info *info)
{
    uint64_t vendor = number(of, FX_CL_DEVICE_VENDOR_ID, sizeof(cl_uint));
    size_t units = number(of, FX_CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint));
    bool is_gpu = info->type == FALX_DEVICE_GPU;
    info->compute_unit_name = "compute unit";
    info->architecture = "";
    if (info->type == FALX_DEVICE_CPU) {
        /* Some drivers count cores that the process may not use. */
        units = fx_min(units, fx_usable_cores());
        info->compute_unit_name = "logical core";
    } else if (is_gpu && has_extension(of, "cl_intel_device_attribute_query")) {
        /* Intel counts EUs. Slices times subslices would count fused ones too. */
        size_t per_core = number(of, FX_CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL, sizeof(cl_uint));
        units = fx_divide_up(units, fx_max(per_core, 1));
        info->compute_unit_name = "Xe core";
    } else if (is_gpu && vendor == FX_VENDOR_NVIDIA) {
        info->compute_unit_name = "SM";
    } else if (is_gpu && vendor == FX_VENDOR_AMD) {
        info->architecture = fx_describe_amd_architecture(of->arena, info->name);
        info->compute_unit_name =
            fx_describe_amd_unit(info->architecture ? info->architecture : "");
    }
    if (has_extension(of, "cl_nv_device_attribute_query"))
        info->architecture = fx_arena_format(
            of->arena, "sm_%zu%zu", number(of, FX_CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 4),
            number(of, FX_CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 4));
    info->num_compute_units = fx_max(units, 1);
}

static void identify_card(query *of, falx_device_info *info)
{
    uint8_t uuid[16], amd[24]; /* AMD's ends in the bus, the device and the function */
    cl_uint pci[4];
    info->uuid = info->pci_address = "";
    if (has_extension(of, "cl_khr_device_uuid") &&
        try_query(of, FX_CL_DEVICE_UUID_KHR, sizeof uuid, uuid))
        info->uuid = fx_describe_uuid(of->arena, uuid);
    if (has_extension(of, "cl_khr_pci_bus_info") &&
        try_query(of, FX_CL_DEVICE_PCI_BUS_INFO_KHR, sizeof pci, pci))
        info->pci_address = fx_describe_pci_address(of->arena, pci[0], pci[1], pci[2], pci[3]);
    else if (has_extension(of, "cl_amd_device_attribute_query") &&
             try_query(of, FX_CL_DEVICE_TOPOLOGY_AMD, sizeof amd, amd))
        info->pci_address = fx_cl_find_amd_card(of->arena, amd[21], amd[22], amd[23]);
}

static void describe_sub_groups(const query *of, falx_device_info *info)
{
    size_t sizes[16] = {0};
    if (has_extension(of, "cl_intel_required_subgroup_size"))
        try_query(of, FX_CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes);
    else if (has_extension(of, "cl_amd_device_attribute_query"))
        try_query(of, FX_CL_DEVICE_WAVEFRONT_WIDTH_AMD, sizeof(cl_uint), sizes);
    for (size_t i = 0; i < FX_COUNT(sizes); i++)
        fx_describe_sub_group_size(info, sizes[i]);
}

static falx_status read_best_allowed(fx_cl_memory_model *best)
{
    static const char *const names[] = {
        [FX_CL_BUFFERS] = "buffers", [FX_CL_SVM] = "svm", [FX_CL_USM] = "usm"};
    const char *wanted = getenv("FALX_OPENCL_MEMORY");
    for (*best = FX_CL_BUFFERS; *best < FX_CL_USM; (*best)++)
        if (wanted && strcmp(wanted, names[*best]) == 0)
            return FALX_OK;
    if (wanted && *wanted && strcmp(wanted, names[FX_CL_USM]) != 0)
        return FX_INVALID("FALX_OPENCL_MEMORY is '%s'; set it to usm, svm or buffers", wanted);
    return FALX_OK;
}

/* Gives the aspects. */
static uint32_t choose_memory(query *of, fx_cl_device *device)
{
    fx_cl_memory_model best = FX_CL_BUFFERS;
    cl_ulong svm = 0;
    if (of->status == FALX_OK)
        of->status = read_best_allowed(&best);
    if (best == FX_CL_USM && device->platform->has_usm &&
        has_extension(of, "cl_intel_unified_shared_memory") &&
        number(of, FX_CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, sizeof(cl_ulong))) {
        device->memory = FX_CL_USM;
        const uint64_t atomics = FX_CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
        uint64_t host = number(of, FX_CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, sizeof(cl_ulong));
        uint64_t shared =
            number(of, FX_CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, sizeof(cl_ulong));
        return FX_ASPECT(USM_DEVICE) | (host ? FX_ASPECT(USM_HOST) : 0) |
               (shared ? FX_ASPECT(USM_SHARED) : 0) |
               (host & atomics ? FX_ASPECT(USM_ATOMIC_HOST) : 0) |
               (shared & atomics ? FX_ASPECT(USM_ATOMIC_SHARED) : 0);
    }
    if (best == FX_CL_BUFFERS || !device->has_version_2 || !fx_cl.clSVMAlloc ||
        !try_query(of, FX_CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm) ||
        !(svm & FX_CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))
        return 0;
    device->memory = FX_CL_SVM;
    /* The host could use coarse-grained memory only between a map and an unmap. */
    bool is_fine = svm & FX_CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
    return FX_ASPECT(USM_DEVICE) | (is_fine ? FX_ASPECT(USM_HOST) | FX_ASPECT(USM_SHARED) : 0);
}

static uint32_t list_aspects(query *of, const fx_cl_device *device)
{
    uint32_t aspects =
        device->has_timer ? FX_ASPECT(PER_EVENT_PROFILING) | FX_ASPECT(QUEUE_PROFILING) : 0;
    aspects |= has_extension(of, "cl_khr_fp16") ? FX_ASPECT(FP16) : 0;
    aspects |= has_extension(of, "cl_khr_fp64") ? FX_ASPECT(FP64) : 0;
    aspects |= has_extension(of, "cl_khr_int64_base_atomics") ? FX_ASPECT(ATOMIC64) : 0;
    cl_uint most_parts = 0;
    try_query(of, FX_CL_DEVICE_PARTITION_MAX_SUB_DEVICES, sizeof most_parts, &most_parts);
    return aspects | (most_parts > 1 ? FX_ASPECT(PARTITION) : 0);
}

static void describe_limits(query *of, fx_device_desc *desc)
{
    falx_device_info *info = &desc->info;
    fx_cl_device *device = desc->native;
    size_t sizes[16] = {1, 1, 1}; /* a device may have more than three dimensions */
    if (of->status == FALX_OK)
        of->status = FX_CL(clGetDeviceInfo, of->id, FX_CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes,
                           sizes, NULL);
    for (size_t d = 0; d < 3; d++) {
        info->max_work_item_sizes[d] = sizes[d];
        desc->max_groups[d] = SIZE_MAX;
    }
    info->max_work_group_size = number(of, FX_CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t));
    info->global_mem_size = number(of, FX_CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong));
    info->local_mem_size = number(of, FX_CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong));
    info->timer_resolution_ns =
        (double)fx_max(number(of, FX_CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof(size_t)), 1);
    if (number(of, FX_CL_DEVICE_ADDRESS_BITS, sizeof(cl_uint)) == 32)
        desc->max_global_size = UINT32_MAX;
    /* OpenCL has no query for a device's width. No GPU in use is narrower than 32 at its best. */
    desc->min_group_size = info->type == FALX_DEVICE_GPU ? 32 : 1;
    cl_uint is_unified = 0;
    try_query(of, FX_CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified);
    desc->is_integrated = is_unified;
    device->largest_allocation = number(of, FX_CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong));
    device->buffer_alignment =
        fx_max(number(of, FX_CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof(cl_uint)) / 8, 1);
}

falx_status fx_cl_describe_device(fx_arena *arena, fx_cl_platform *platform, cl_device_id id,
                                  fx_device_desc *desc)
{
    query of = {arena, id};
    fx_cl_device *device = fx_arena_array(arena, 1, sizeof *device);
    if (!device)
        return FX_NO_MEMORY("a device's description");
    *device = (fx_cl_device){.platform = platform, .id = id, .own = {desc, device}};
    *desc = (fx_device_desc){.compile_target = "opencl", .native = device};
    falx_device_info *info = &desc->info;
    info->name = text(&of, FX_CL_DEVICE_NAME);
    const char *version = text(&of, FX_CL_DEVICE_VERSION);
    FX_TRY(of.status);
    if (strncmp(version, "OpenCL 1.2", strlen("OpenCL 1.2")) < 0)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "'%s' has %s, and falx needs OpenCL 1.2",
                       info->name, version);
    device->has_version_2 = strncmp(version, "OpenCL 2", strlen("OpenCL 2")) >= 0;

    /* A simulator claims every type. */
    uint64_t type = number(&of, FX_CL_DEVICE_TYPE, sizeof(cl_ulong));
    info->type = type & FX_CL_DEVICE_TYPE_CPU   ? FALX_DEVICE_CPU
                 : type & FX_CL_DEVICE_TYPE_GPU ? FALX_DEVICE_GPU
                                                : FALX_DEVICE_ACCELERATOR;
    info->vendor = text(&of, FX_CL_DEVICE_VENDOR);
    info->driver_version = text(&of, FX_CL_DRIVER_VERSION);
    info->extensions = of.extensions = text(&of, FX_CL_DEVICE_EXTENSIONS);
    info->profile = text(&of, FX_CL_DEVICE_PROFILE);
    describe_units(&of, info);
    identify_card(&of, info);
    describe_limits(&of, desc);
    describe_sub_groups(&of, info);
    device->has_timer =
        number(&of, FX_CL_DEVICE_QUEUE_PROPERTIES, sizeof(cl_ulong)) & FX_CL_QUEUE_PROFILING_ENABLE;
    desc->aspects = list_aspects(&of, device) | choose_memory(&of, device);
    char languages[1024] = "";
    device->takes_spirv =
        device->has_version_2 && fx_cl.clCreateProgramWithIL &&
        try_query(&of, FX_CL_DEVICE_IL_VERSION, sizeof languages - 1, languages) &&
        strstr(languages, "SPIR-V");
    if (!info->architecture || !info->uuid || !info->pci_address)
        return FX_NO_MEMORY("a device's description");
    return of.status;
}
