/* Builds SPIR-V modules, and launches their kernels. */
#include "backend/level_zero/level_zero_backend.h"

#include "backend/common/spirv.h"
#include "base/data/buffer.h"
#include "image/native/spirv.h"

#include <stdlib.h>
#include <string.h>

struct fx_module {
    fx_refs refs;
    const fx_ze_device *device;
    ze_module_handle_t handle;
    fx_arena arena;
    fx_function *functions;
};

struct fx_function {
    fx_module *module;
    const fx_signature *signature;
    fx_function *next;
    /* A kernel keeps its arguments, so this is held from the first of them to the launch. */
    fx_mutex lock;
    ze_kernel_handle_t handle;
    uint64_t spill_bytes;
};

falx_status fx_ze_image_rank(const fx_device_desc *device, const fx_image *image, int *rank)
{
    (void)device;
    *rank = 0;
    return image->kind == FX_IMAGE_SPIRV ? FALX_OK : FX_INVALID("it is not SPIR-V");
}

static void add_log(fx_arena *arena, ze_module_build_log_handle_t log)
{
    size_t size = 0;
    fx_ze.zeModuleBuildLogGetString(log, &size, NULL);
    fx_buffer text = {.data = fx_arena_array(arena, size + 1, 1)};
    if (!text.data ||
        fx_ze.zeModuleBuildLogGetString(log, &size, text.data) != FX_ZE_RESULT_SUCCESS)
        return;
    text.size = strlen(text.data);
    fx_buffer_trim_end(&text);
    if (text.size > 0)
        fx_set_error("%s\n%s", falx_last_error(), text.data);
}

static falx_status build(const fx_native_context *context, fx_module *module, const fx_image *image)
{
    /* Without this flag, kernels may address only the first 4 GiB of an allocation. */
    bool allows_large = context->device->driver->lifts_allocation_limit &&
                        context->device->desc->info.global_mem_size > UINT32_MAX;
    size_t size;
    const void *code = fx_spirv_for_device(&module->arena, context->device->desc, image, &size);
    const ze_module_desc_t desc = {
        FX_ZE_STRUCTURE_TYPE_MODULE_DESC, .format = FX_ZE_MODULE_FORMAT_IL_SPIRV, .inputSize = size,
        .pInputModule = (const uint8_t *)code,
        .pBuildFlags = allows_large ? "-ze-opt-greater-than-4GB-buffer-required" : ""};
    ze_module_build_log_handle_t log = NULL;
    ze_module_handle_t handle;
    if (!code)
        return FX_NO_MEMORY("a program");
    falx_status status =
        FX_ZE(zeModuleCreate, context->handle, context->device->handle, &desc, &handle, &log);
    if (status == FALX_OK)
        module->handle = handle;
    else if (log)
        add_log(&module->arena, log);
    if (log)
        fx_ze.zeModuleBuildLogDestroy(log);
    return status;
}

falx_status fx_ze_module_open(fx_native_context *context, fx_arena *arena, fx_image *image,
                              fx_module **opened)
{
    if (!image->kernels)
        FX_TRY(fx_spirv_describe(arena, image));
    fx_module *module = malloc(sizeof *module);
    if (!module)
        return FX_NO_MEMORY("a program");
    *module = (fx_module){.refs = 1, .device = context->device};
    falx_status status = FX_ZE_GUARDED(build(context, module, image));
    if (status == FALX_OK)
        *opened = module;
    else
        fx_ze_module_release(module);
    return status;
}

fx_module *fx_ze_module_of(const fx_function *function)
{
    return function->module;
}

void fx_ze_module_retain(fx_module *module)
{
    fx_refs_add(&module->refs);
}

void fx_ze_module_release(fx_module *module)
{
    if (!module || !fx_refs_drop(&module->refs))
        return;
    if (module->handle && !fx_exiting() && fx_driver_enter() == FALX_OK) {
        for (const fx_function *at = module->functions; at; at = at->next)
            fx_ze.zeKernelDestroy(at->handle);
        fx_ze.zeModuleDestroy(module->handle);
        fx_driver_leave();
    }
    fx_arena_free(&module->arena);
    free(module);
}

static falx_status resolve(fx_function *function, fx_function_limits *limits)
{
    const ze_kernel_desc_t desc = {FX_ZE_STRUCTURE_TYPE_KERNEL_DESC,
                                   .pKernelName = function->signature->symbol};
    ze_kernel_properties_t properties = {FX_ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    fx_module *module = function->module;
    FX_TRY(FX_ZE(zeKernelCreate, module->handle, &desc, &function->handle));
    function->next = module->functions;
    module->functions = function;
    /* For pointers that a kernel finds in memory. */
    FX_TRY(FX_ZE(zeKernelSetIndirectAccess, function->handle,
                 FX_ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | FX_ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                     FX_ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED));
    FX_TRY(FX_ZE(zeKernelGetProperties, function->handle, &properties));
    function->spill_bytes = (uint64_t)properties.spillMemSize + properties.privateMemSize;
    size_t device_most = module->device->desc->info.max_work_group_size;
    size_t own_most = (size_t)properties.maxSubgroupSize * properties.maxNumSubgroups;
    *limits = (fx_function_limits){own_most ? fx_min(own_most, device_most) : device_most,
                                   properties.localMemSize, properties.maxSubgroupSize};
    return FALX_OK;
}

falx_status fx_ze_function_open(fx_module *module, const fx_signature *signature,
                                fx_function **function, fx_function_limits *limits)
{
    if (!(*function = fx_arena_array(&module->arena, 1, sizeof **function)))
        return FX_NO_MEMORY("a kernel");
    **function = (fx_function){module, signature, .lock = FX_MUTEX(FUNCTION)};
    return FX_ZE_GUARDED(resolve(*function, limits));
}

falx_status fx_ze_function_query(fx_function *function, falx_kernel_fact fact, uint64_t *value)
{
    *value = fact == FALX_KERNEL_SPILL_BYTES ? function->spill_bytes : FX_UNKNOWN_FACT;
    return FALX_OK;
}

/* The driver answers for the kernel's current group size and local arguments. */
static falx_status count_resident(const fx_function *function, size_t group_size,
                                  size_t local_bytes, uint32_t *groups)
{
    const fx_signature *signature = function->signature;
    const size_t *required = signature->required_local;
    const size_t line[] = {group_size, 1, 1}, *shape = required[0] != 0 ? required : line;
    for (uint32_t i = 0; i < signature->param_count; i++) {
        if (signature->params[i].info.kind == FALX_PARAM_LOCAL) {
            FX_TRY(
                FX_ZE(zeKernelSetArgumentValue, function->handle, i, fx_max(local_bytes, 1), NULL));
            local_bytes = 0;
        }
    }
    FX_TRY(FX_ZE(zeKernelSetGroupSize, function->handle, (uint32_t)shape[0], (uint32_t)shape[1],
                 (uint32_t)shape[2]));
    return FX_ZE(zeKernelSuggestMaxCooperativeGroupCount, function->handle, groups);
}

falx_status fx_ze_resident_groups(const fx_function *function, size_t group_size,
                                  size_t local_bytes, size_t *groups)
{
    fx_mutex *lock = (fx_mutex *)&function->lock;
    uint32_t count = 0;
    if (!function->module->device->launches_cooperatively)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "'%s' has no cooperative launches, so none can be resident",
                       function->module->device->desc->info.name);
    fx_lock(lock);
    falx_status status = FX_ZE_GUARDED(count_resident(function, group_size, local_bytes, &count));
    fx_unlock(lock);
    *groups = count;
    return status;
}

static falx_status append_launch(ze_command_list_handle_t list, const fx_launch *launch)
{
    ze_kernel_handle_t kernel = launch->function->handle;
    const fx_signature *signature = launch->function->signature;
    for (uint32_t i = 0; i < signature->param_count; i++) {
        const fx_param *param = &signature->params[i];
        const char *slot = (const char *)launch->args + param->offset;
        fx_local_arg local;
        if (param->info.kind == FALX_PARAM_LOCAL) {
            memcpy(&local, slot, sizeof local);
            FX_TRY(FX_ZE(zeKernelSetArgumentValue, kernel, i, local.bytes, NULL));
        } else {
            FX_TRY(FX_ZE(zeKernelSetArgumentValue, kernel, i, param->info.bytes, slot));
        }
    }
    const size_t *size = launch->local, *count = launch->groups;
    const ze_group_count_t groups = {(uint32_t)count[0], (uint32_t)count[1], (uint32_t)count[2]};
    FX_TRY(FX_ZE(zeKernelSetGroupSize, kernel, (uint32_t)size[0], (uint32_t)size[1],
                 (uint32_t)size[2]));
    return launch->resident
               ? FX_ZE(zeCommandListAppendLaunchCooperativeKernel, list, kernel, &groups, NULL, 0,
                       NULL)
               : FX_ZE(zeCommandListAppendLaunchKernel, list, kernel, &groups, NULL, 0, NULL);
}

falx_status fx_ze_launch(ze_command_list_handle_t list, const fx_launch *launch)
{
    fx_lock(&launch->function->lock);
    falx_status status = append_launch(list, launch);
    fx_unlock(&launch->function->lock);
    if (status != FALX_OK)
        fx_set_error("kernel '%s': %s", launch->function->signature->name, falx_last_error());
    return status;
}
