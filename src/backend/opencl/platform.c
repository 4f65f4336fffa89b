/* Lists the loader's platforms, one for each driver. A driver that fails is left out. */
#include "backend/opencl/opencl_backend.h"

#include "backend/opencl/neutral_thread.h"

#include <stdlib.h>
#include <string.h>

static fx_arena descriptions;

static void bind_usm(fx_cl_platform *platform)
{
    static const struct {
        const char *name;
        size_t offset;
    } symbols[] = {
#define SYMBOL(required, result, name, parameters) {#name, offsetof(fx_cl_usm, name)},
        FX_CL_USM_FUNCTIONS(SYMBOL)
#undef SYMBOL
    };
    platform->has_usm = true;
    for (size_t i = 0; i < FX_COUNT(symbols) && platform->has_usm; i++) {
        void *address =
            fx_cl.clGetExtensionFunctionAddressForPlatform(platform->id, symbols[i].name);
        memcpy((char *)&platform->usm + symbols[i].offset, (const void *)&address, sizeof address);
        platform->has_usm = address != NULL;
    }
}

/* Keeps what went wrong with a driver or device that is left out. Only falx's own lack of memory,
 * which may pass, stops the listing. */
static falx_status leave_out(falx_status status, const char *platform, fx_failure *reason)
{
    if (status == FALX_ERROR_OUT_OF_MEMORY)
        return status;
    if (status != FALX_OK)
        fx_failure_keep(reason, FX_FAIL(FALX_ERROR_DRIVER, "the driver '%s' is not usable: %s",
                                        platform, falx_last_error()));
    return FALX_OK;
}

static falx_status describe_devices(fx_cl_platform *platform, fx_platform_desc *desc,
                                    fx_failure *reason)
{
    cl_uint count = 0;
    cl_int result = fx_cl.clGetDeviceIDs(platform->id, FX_CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    if (result == FX_CL_DEVICE_NOT_FOUND || (result == FX_CL_SUCCESS && count == 0))
        return FALX_OK;
    FX_TRY(fx_cl_check(result, "clGetDeviceIDs"));
    cl_device_id *ids = (cl_device_id *)fx_arena_array(&descriptions, count, sizeof(void *));
    fx_device_desc *devices = fx_arena_array(&descriptions, count, sizeof *devices);
    if (!ids || !devices)
        return FX_NO_MEMORY("the list of devices");
    FX_TRY(FX_CL(clGetDeviceIDs, platform->id, FX_CL_DEVICE_TYPE_ALL, count, ids, NULL));
    desc->devices = devices;
    for (size_t i = 0; i < count; i++) {
        fx_device_desc *device = &devices[desc->info.device_count];
        falx_status status = fx_cl_describe_device(&descriptions, platform, ids[i], device);
        device->info.native_index = i;
        if (status == FALX_OK)
            status = fx_cl_found_family(&descriptions, device);
        desc->info.device_count += status == FALX_OK;
        FX_TRY(leave_out(status, desc->info.name, reason));
    }
    return FALX_OK;
}

static falx_status describe_platform(cl_platform_id id, fx_platform_desc *desc, fx_failure *reason)
{
    falx_platform_info *info = &desc->info;
    *info = (falx_platform_info){FALX_BACKEND_OPENCL, "", "", ""};
    fx_cl_platform *platform = fx_arena_array(&descriptions, 1, sizeof *platform);
    if (!platform)
        return FX_NO_MEMORY("the list of devices");
    FX_TRY(FX_CL_TEXT(&descriptions, &info->name, clGetPlatformInfo, id, FX_CL_PLATFORM_NAME));
    FX_TRY(FX_CL_TEXT(&descriptions, &info->vendor, clGetPlatformInfo, id, FX_CL_PLATFORM_VENDOR));
    FX_TRY(
        FX_CL_TEXT(&descriptions, &info->version, clGetPlatformInfo, id, FX_CL_PLATFORM_VERSION));
    *platform = (fx_cl_platform){
        .id = id, .is_oclgrind = strcmp(info->name, "Oclgrind") == 0, .lock = FX_MUTEX(DRIVER)};
    bool is_nvidia = strcmp(info->name, "NVIDIA CUDA") == 0;
    platform->ignores_line_directives = platform->is_oclgrind || is_nvidia;
    platform->gpus_start_unflushed = is_nvidia;
    bool is_pocl = strcmp(info->name, "Portable Computing Language") == 0;
    platform->cpus_start_unflushed = platform->renames_built_ins = is_pocl;
    const char *pocl = strstr(info->version, "PoCL ");
    platform->has_fragile_sub_buffers = pocl && strtoul(pocl + strlen("PoCL "), NULL, 10) >= 6;
    /* Where kernels run in the process, a fault ends it. Oclgrind's flush has run them all. */
    bool is_intel_cpu = strcmp(info->name, "Intel(R) OpenCL") == 0;
    platform->finish_suffices = is_nvidia || is_pocl || is_intel_cpu || platform->is_oclgrind;
    platform->releases_at_once = is_pocl || platform->is_oclgrind;
    /* An older driver lacks even the function that gives others. */
    if (strncmp(info->version, "OpenCL 1.2", strlen("OpenCL 1.2")) >= 0)
        bind_usm(platform);
    return describe_devices(platform, desc, reason);
}

static falx_status list_platforms(const fx_platform_desc **platforms, size_t *count,
                                  fx_failure *reason)
{
    cl_uint id_count = 0;
    cl_int result = fx_cl.clGetPlatformIDs(0, NULL, &id_count);
    if (result == FX_CL_PLATFORM_NOT_FOUND_KHR || (result == FX_CL_SUCCESS && id_count == 0)) {
        const char *folder = getenv("OCL_ICD_VENDORS");
        return FX_FAIL(FALX_ERROR_NOT_FOUND, "no driver with a device is registered in %s",
                       folder ? folder : "/etc/OpenCL/vendors");
    }
    FX_TRY(fx_cl_check(result, "clGetPlatformIDs"));
    cl_platform_id *ids = (cl_platform_id *)fx_arena_array(&descriptions, id_count, sizeof(void *));
    fx_platform_desc *descs = fx_arena_array(&descriptions, id_count, sizeof *descs);
    if (!ids || !descs)
        return FX_NO_MEMORY("the list of devices");
    FX_TRY(FX_CL(clGetPlatformIDs, id_count, ids, NULL));

    size_t device_count = 0;
    for (size_t i = 0; i < id_count; i++) {
        falx_status status = describe_platform(ids[i], &descs[i], reason);
        FX_TRY(leave_out(status, descs[i].info.name, reason));
        device_count += descs[i].info.device_count;
    }
    *platforms = descs;
    *count = id_count;
    return device_count > 0 ? FALX_OK : fx_failure_raise(reason);
}

falx_status fx_cl_load(const fx_platform_desc **platforms, size_t *count)
{
    FX_TRY(fx_cl_open_loader());
    fx_failure reason = {0};
    fx_thread_settings callers;
    fx_thread_make_neutral(&callers);
    falx_status status = list_platforms(platforms, count, &reason);
    fx_thread_restore(&callers);
    fx_failure_clear(&reason);
    fx_cl.is_listed = status == FALX_OK;
    if (status == FALX_OK)
        fx_guard_driver_at_exit();
    else
        fx_arena_free(&descriptions);
    return status;
}
