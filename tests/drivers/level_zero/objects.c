/* Contexts, memory, modules and kernels. */
#include "stand_in_ze.h"

#include "image/native/spirv.h"

#include <stdio.h>
#include <string.h>

static fx_arena images;
static ze_context_handle_t spare_handle;

context_state *living(context_state *context)
{
    REQUIRE(!context->is_destroyed);
    return context;
}

ze_result_t zeContextCreate(ze_driver_handle_t driver, const ze_context_desc_t *desc,
                            ze_context_handle_t *context)
{
    ENTER();
    REQUIRE(driver && desc->stype == ZE_STRUCTURE_TYPE_CONTEXT_DESC);
    *context = spare_handle ? spare_handle : new_object(sizeof **context);
    spare_handle = NULL;
    (*context)->state = new_object(sizeof(context_state));
    (*context)->state->handle = *context;
    counts.contexts++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextDestroy(ze_context_handle_t context)
{
    LOCK();
    living(context->state)->is_destroyed = true;
    counts.left_behind += context->state->objects;
    spare_handle = context;
    counts.contexts--;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t allocate_in(ze_context_handle_t context, falx_memory_kind kind, const void *more,
                               size_t bytes, ze_device_handle_t device, void **pointer)
{
    ENTER();
    const ze_relaxed_allocation_limits_exp_desc_t *relaxed = more;
    REQUIRE(!relaxed || relaxed->stype == ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    if (bytes > 2 * FX_MIB && !relaxed)
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    *pointer = allocate(bytes, kind, living(context->state), device ? device->card : -1);
    context->state->objects++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemAllocHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
                           size_t bytes, size_t alignment, void **pointer)
{
    REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC && alignment <= 256);
    return allocate_in(context, FALX_MEMORY_HOST, desc->pNext, bytes, NULL, pointer);
}

ze_result_t zeMemAllocDevice(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
                             size_t bytes, size_t alignment, ze_device_handle_t device,
                             void **pointer)
{
    REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC && alignment <= 256);
    return allocate_in(context, FALX_MEMORY_DEVICE, desc->pNext, bytes, device, pointer);
}

ze_result_t zeMemAllocShared(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
                             const ze_host_mem_alloc_desc_t *on_host, size_t bytes,
                             size_t alignment, ze_device_handle_t device, void **pointer)
{
    REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC && alignment <= 256);
    REQUIRE(on_host->stype == ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
    return allocate_in(context, FALX_MEMORY_SHARED, desc->pNext, bytes, device, pointer);
}

ze_result_t zeMemGetAllocProperties(ze_context_handle_t context, const void *pointer,
                                    ze_memory_allocation_properties_t *properties,
                                    ze_device_handle_t *device)
{
    ENTER();
    const allocation *found = allocation_of(pointer);
    REQUIRE(properties->stype == ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES && !device);
    bool is_known = found && found->context == living(context->state);
    REQUIRE(!is_known || found->kind == FALX_MEMORY_HOST);
    properties->type = is_known ? ZE_MEMORY_TYPE_HOST : ZE_MEMORY_TYPE_UNKNOWN;
    properties->id = is_known ? found->id : 0;
    return ZE_RESULT_SUCCESS;
}

/* It does not wait for the memory's users. */
ze_result_t zeMemFree(ze_context_handle_t context, void *pointer)
{
    LOCK();
    REQUIRE(allocation_of(pointer) && allocation_of(pointer)->context == living(context->state));
    deallocate(pointer);
    context->state->objects--;
    return outcome();
}

ze_result_t zeModuleCreate(ze_context_handle_t context, ze_device_handle_t device,
                           const ze_module_desc_t *desc, ze_module_handle_t *created,
                           ze_module_build_log_handle_t *log)
{
    ENTER();
    REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_MODULE_DESC &&
            desc->format == ZE_MODULE_FORMAT_IL_SPIRV);
    REQUIRE(fx_spirv_recognise(desc->pInputModule, desc->inputSize));
    ze_module_handle_t module = new_object(sizeof *module);
    *module = (struct _ze_module_handle_t){
        living(context->state),
        device,
        {.code = (const char *)desc->pInputModule, .code_size = desc->inputSize}};
    REQUIRE(fx_spirv_describe(&images, &module->image) == FALX_OK);
    /* The third byte of the second word is the major version, and the second the minor. */
    bool is_too_new = desc->pInputModule[5] > 2;
    if (log)
        *log = (ze_module_build_log_handle_t)(is_too_new ? "the version is over 1.2\n" : "");
    if (is_too_new)
        return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    counts.modules++;
    module->context->objects++;
    *created = module;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleBuildLogGetString(ze_module_build_log_handle_t log, size_t *size, char *text)
{
    if (text)
        snprintf(text, *size, "%s", (const char *)log);
    *size = strlen((const char *)log) + 1;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleBuildLogDestroy(ze_module_build_log_handle_t log)
{
    REQUIRE(log);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleDestroy(ze_module_handle_t module)
{
    LOCK();
    living(module->context)->objects--;
    REQUIRE(!module->is_destroyed && module->kernels == 0 && module->launches == 0);
    module->is_destroyed = true;
    counts.modules--;
    return outcome();
}

ze_result_t zeKernelCreate(ze_module_handle_t module, const ze_kernel_desc_t *desc,
                           ze_kernel_handle_t *created)
{
    ENTER();
    REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_KERNEL_DESC && !module->is_destroyed);
    if (!find_kernel(&module->image, desc->pKernelName))
        return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    *created = new_object(sizeof **created);
    (*created)->module = module;
    (*created)->bound.twin = find_twin(desc->pKernelName);
    module->kernels++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelDestroy(ze_kernel_handle_t kernel)
{
    LOCK();
    living(kernel->module->context);
    REQUIRE(!kernel->is_destroyed && kernel->module->launches == 0);
    kernel->is_destroyed = true;
    kernel->module->kernels--;
    return outcome();
}

ze_result_t zeKernelGetProperties(ze_kernel_handle_t kernel, ze_kernel_properties_t *properties)
{
    ENTER();
    const fx_signature *signature = kernel->bound.twin.signature;
    REQUIRE(properties->stype == ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
    properties->maxSubgroupSize = 16;
    properties->maxNumSubgroups = 32;
    properties->localMemSize = signature ? (uint32_t)signature->local_bytes : 0;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetIndirectAccess(ze_kernel_handle_t kernel,
                                      ze_kernel_indirect_access_flags_t flags)
{
    ENTER();
    REQUIRE(!kernel->is_destroyed && flags <= 7);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetGroupSize(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z)
{
    ENTER();
    REQUIRE(!kernel->is_destroyed && x * y * z - 1 < 16 * 32);
    memcpy(kernel->group, (uint32_t[]){x, y, z}, sizeof kernel->group);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t kernel, uint32_t index, size_t size,
                                     const void *value)
{
    ENTER();
    REQUIRE(!kernel->is_destroyed);
    bind_argument(&kernel->bound, index, size, value);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSuggestMaxCooperativeGroupCount(ze_kernel_handle_t kernel, uint32_t *count)
{
    ENTER();
    REQUIRE(kernel->group[0] > 0);
    *count = (uint32_t)resident_groups(kernel->module->device);
    return ZE_RESULT_SUCCESS;
}
