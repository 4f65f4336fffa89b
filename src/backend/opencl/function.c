/* Opens and launches kernels. */
#include "backend/opencl/opencl_backend.h"

#include "base/support/tuning.h"

#include <string.h>

static falx_status resolve(fx_function *function, fx_function_limits *limits)
{
    cl_device_id device = function->module->context->device->id;
    cl_ulong own_bytes;
    *limits = (fx_function_limits){0};
    FX_TRY(fx_cl_find_kernel(function));
    FX_TRY(FX_CL(clGetKernelWorkGroupInfo, function->handle, device, FX_CL_KERNEL_WORK_GROUP_SIZE,
                 sizeof limits->max_group_size, &limits->max_group_size, NULL));
    FX_TRY(FX_CL(clGetKernelWorkGroupInfo, function->handle, device, FX_CL_KERNEL_LOCAL_MEM_SIZE,
                 sizeof own_bytes, &own_bytes, NULL));
    limits->local_bytes = own_bytes;
    /* The call came with SPIR-V, in OpenCL 2.1. It fails on a device without sub-groups. */
    if (function->module->context->device->takes_spirv && fx_cl.clGetKernelSubGroupInfo)
        fx_cl.clGetKernelSubGroupInfo(
            function->handle, device, FX_CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof(size_t),
            &limits->max_group_size, sizeof(size_t), &limits->sub_group_size, NULL);
    /* The first `local` argument may have to be aligned after them. */
    for (size_t i = 0; i < function->signature->param_count; i++)
        if (function->signature->params[i].info.kind == FALX_PARAM_LOCAL)
            limits->local_bytes = fx_align_up(own_bytes, FX_MAX_ALIGNMENT);
    function->may_be_called = function->module->context->device->memory == FX_CL_BUFFERS &&
                              fx_cl_may_be_called(function, own_bytes);
    return FALX_OK;
}

falx_status fx_cl_function_open(fx_module *module, const fx_signature *signature,
                                fx_function **function, fx_function_limits *limits)
{
    *function = fx_arena_array(&module->arena, 1, sizeof **function);
    bool *had_svm = fx_arena_array(&module->arena, signature->param_count + 1, sizeof *had_svm);
    if (!*function || !had_svm)
        return FX_NO_MEMORY("a kernel");
    **function = (fx_function){module, signature, module->functions, .lock = FX_MUTEX(FUNCTION),
                               .had_svm = had_svm};
    module->functions = *function;
    FX_TRY(fx_cl_enter(module->context));
    return fx_cl_leave(module->context, resolve(*function, limits));
}

falx_status fx_cl_renew_kernel(fx_function *function)
{
    cl_kernel fresh;
    FX_TRY(FX_CL_CREATE(fresh, clCreateKernel, function->module->handle, function->symbol));
    fx_cl.clReleaseKernel(function->handle);
    function->handle = fresh;
    return FALX_OK;
}

/* One launch's kernel, and the sub-buffers to release after it. */
typedef struct binding {
    const fx_native_context *context;
    cl_kernel kernel;
    bool takes_offsets;
    cl_uint next;
    size_t temporary_count;
    cl_mem temporaries[FX_MAX_ARG_BYTES / sizeof(void *)];
} binding;

static void *pointer_at(const fx_launch *launch, size_t index, bool *is_handle)
{
    const fx_signature *signature = launch->function->signature;
    const char *slot = (const char *)launch->args + signature->params[index].offset;
    void *pointer;
    memcpy((void *)&pointer, slot, sizeof pointer);
    *is_handle = fx_launch_has_handle_at(launch, signature, index);
    return pointer;
}

static falx_status bind_value(binding *into, size_t size, const void *value)
{
    return FX_CL(clSetKernelArg, into->kernel, into->next++, size, value);
}

static falx_status bind_buffer(binding *into, fx_cl_slice slice)
{
    if (slice.offset > 0 && !into->takes_offsets) {
        const size_t region[] = {slice.offset, slice.bytes_left};
        FX_TRY(FX_CL_CREATE(slice.buffer, clCreateSubBuffer, slice.buffer, FX_CL_MEM_READ_WRITE,
                            FX_CL_BUFFER_CREATE_TYPE_REGION, region));
        into->temporaries[into->temporary_count++] = slice.buffer;
    }
    FX_TRY(bind_value(into, sizeof(void *), (const void *)&slice.buffer));
    cl_ulong offset = slice.offset;
    return into->takes_offsets ? bind_value(into, sizeof offset, &offset) : FALX_OK;
}

static falx_status bind(binding *into, const fx_launch *launch, size_t index)
{
    const fx_cl_device *device = into->context->device;
    const fx_param *param = &launch->function->signature->params[index];
    const char *slot = (const char *)launch->args + param->offset;
    if (param->info.kind == FALX_PARAM_LOCAL) {
        fx_local_arg local;
        memcpy(&local, slot, sizeof local);
        return bind_value(into, local.bytes, NULL);
    }
    if (param->info.kind != FALX_PARAM_POINTER)
        return bind_value(into, param->info.bytes, slot);

    bool is_handle;
    void *pointer = pointer_at(launch, index, &is_handle);
    if (is_handle || !pointer)
        return bind_buffer(into, (fx_cl_slice){pointer});
    if (device->memory == FX_CL_BUFFERS)
        return bind_buffer(into, fx_cl_locate(into->context, pointer));
    cl_int result = (device->memory == FX_CL_USM
                         ? device->platform->usm.clSetKernelArgMemPointerINTEL
                         : fx_cl.clSetKernelArgSVMPointer)(into->kernel, into->next++, pointer);
    return fx_cl_check(result, "passing the pointer");
}

/* A sub-buffer must be aligned, and must not overlap another that is in use. Oclgrind minds
 * neither, and cannot call a kernel that has local arrays. */
static bool needs_offsets(const fx_native_context *context, const fx_launch *launch)
{
    const fx_signature *signature = launch->function->signature;
    fx_cl_slice slices[FX_MAX_ARG_BYTES / sizeof(void *)];
    if (context->device->memory != FX_CL_BUFFERS || context->device->platform->is_oclgrind)
        return false;
    for (size_t i = 0, count = 0; i < signature->param_count; i++) {
        bool is_handle;
        if (signature->params[i].info.kind != FALX_PARAM_POINTER)
            continue;
        const void *pointer = pointer_at(launch, i, &is_handle);
        fx_cl_slice slice = is_handle ? (fx_cl_slice){0} : fx_cl_locate(context, pointer);
        if (slice.offset % context->device->buffer_alignment != 0 ||
            (slice.offset > 0 && launch->function->may_be_called &&
             context->device->platform->has_fragile_sub_buffers))
            return true;
        for (size_t j = 0; j < count && launch->function->may_be_called; j++)
            if (slices[j].buffer == slice.buffer && slices[j].offset + slice.offset > 0)
                return true;
        slices[count++] = slice;
    }
    return false;
}

static bool passes_svm(const fx_launch *launch, size_t index)
{
    bool is_handle;
    return launch->function->signature->params[index].info.kind == FALX_PARAM_POINTER &&
           pointer_at(launch, index, &is_handle) && !is_handle;
}

/* On NVIDIA's driver, a parameter that once had an SVM pointer never takes NULL or a buffer again.
 * So such a launch gets a new cl_kernel. */
static falx_status forget_svm_arguments(const fx_launch *launch)
{
    fx_function *function = launch->function;
    size_t count = function->signature->param_count;
    bool is_stuck = false;
    for (size_t i = 0; i < count; i++)
        is_stuck |= function->had_svm[i] && !passes_svm(launch, i);
    if (is_stuck) {
        FX_TRY(fx_cl_renew_kernel(function));
        function->changes_seen = 0;
    }
    for (size_t i = 0; i < count; i++)
        function->had_svm[i] = passes_svm(launch, i);
    return FALX_OK;
}

static falx_status enqueue(binding *with, cl_command_queue queue, const fx_launch *launch,
                           cl_event *event)
{
    fx_function *function = launch->function;
    if (with->takes_offsets && !function->with_offsets)
        FX_TRY(fx_cl_open_with_offsets(function));
    with->kernel = with->takes_offsets ? function->with_offsets : function->handle;
    for (size_t i = 0; i < function->signature->param_count; i++) {
        falx_status status = bind(with, launch, i);
        if (status != FALX_OK)
            return FX_FAIL(status, "argument %zu: %s", i, falx_last_error());
    }
    size_t global[3];
    for (size_t d = 0; d < 3; d++)
        global[d] = launch->groups[d] * launch->local[d];
    return FX_CL(clEnqueueNDRangeKernel, queue, with->kernel, launch->dims, NULL, global,
                 launch->local, 0, NULL, event);
}

falx_status fx_cl_launch(cl_command_queue queue, const fx_launch *launch, cl_event *event)
{
    fx_function *function = launch->function;
    binding with;
    with.context = function->module->context;
    with.takes_offsets = needs_offsets(with.context, launch);
    with.next = 0;
    with.temporary_count = 0;
    fx_lock(&function->lock);
    falx_status status =
        with.context->device->memory == FX_CL_SVM ? forget_svm_arguments(launch) : FALX_OK;
    if (status == FALX_OK) {
        status = fx_cl_begin_indirect_access(function);
        if (status == FALX_OK)
            status = enqueue(&with, queue, launch, event);
        fx_cl_end_indirect_access(function);
    }
    fx_unlock(&function->lock);
    for (size_t i = 0; i < with.temporary_count; i++)
        fx_cl.clReleaseMemObject(with.temporaries[i]);
    if (status != FALX_OK)
        fx_set_error("kernel '%s': %s", function->signature->name, falx_last_error());
    return status;
}
