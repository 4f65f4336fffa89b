/* Opens and launches kernels. */
#include "backend/cuda/cuda_backend.h"

#include "base/support/tuning.h"

/* Loading a kernel can wait for the device, so it happens here and not at the first launch. */
static falx_status resolve(fx_function *function, fx_function_limits *limits)
{
    int threads, own_bytes;
    FX_TRY(FX_CUDA(cuModuleGetFunction, &function->handle, function->module->handle,
                   function->signature->symbol));
    FX_TRY(FX_CUDA(cuFuncGetAttribute, &threads, FX_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                   function->handle));
    FX_TRY(FX_CUDA(cuFuncGetAttribute, &own_bytes, FX_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                   function->handle));
    *limits = (fx_function_limits){(size_t)threads, (size_t)own_bytes};
    /* Without this a launch gets 48 KiB at most. It reserves nothing. */
    int device_bytes = (int)function->module->context->device->info.local_mem_size;
    return FX_CUDA(cuFuncSetAttribute, function->handle,
                   FX_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, device_bytes - own_bytes);
}

falx_status fx_cuda_function_open(fx_module *module, const fx_signature *signature,
                                  fx_function **function, fx_function_limits *limits)
{
    *function = fx_arena_array(&module->functions, 1, sizeof **function);
    if (!*function)
        return FX_NO_MEMORY("a kernel");
    **function = (fx_function){.module = module, .signature = signature};
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter_relaxed(module->context->handle, &scope));
    return fx_cuda_leave(&scope, resolve(*function, limits));
}

falx_status fx_cuda_resident_groups(const fx_function *function, size_t group_size,
                                    size_t local_bytes, size_t *groups)
{
    const fx_native_context *context = function->module->context;
    int per_sm = 0;
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter(context->handle, &scope));
    FX_TRY(fx_cuda_leave(&scope, FX_CUDA(cuOccupancyMaxActiveBlocksPerMultiprocessor, &per_sm,
                                         function->handle, (int)group_size, local_bytes)));
    *groups = (size_t)per_sm * context->sm_count;
    return FALX_OK;
}

falx_status fx_cuda_launch(CUstream stream, const fx_launch *launch)
{
    const fx_function *function = launch->function;
    const fx_signature *signature = function->signature;
    void *args[FX_MAX_PARAMS + 1];
    for (size_t i = 0; i < signature->param_count; i++)
        args[i] = (char *)launch->args + signature->params[i].offset;
    /* Only kernels from falx-cc have this last parameter; the driver reads no more than it needs.
     */
    args[signature->param_count] = (void *)&launch->dims;

    unsigned x = (unsigned)launch->groups[0], local_x = (unsigned)launch->local[0];
    unsigned y = (unsigned)launch->groups[1], local_y = (unsigned)launch->local[1];
    unsigned z = (unsigned)launch->groups[2], local_z = (unsigned)launch->local[2];
    unsigned bytes = (unsigned)launch->local_bytes;
    falx_status status = launch->resident
                             ? FX_CUDA(cuLaunchCooperativeKernel, function->handle, x, y, z,
                                       local_x, local_y, local_z, bytes, stream, args)
                             : FX_CUDA(cuLaunchKernel, function->handle, x, y, z, local_x, local_y,
                                       local_z, bytes, stream, args, NULL);
    if (status != FALX_OK)
        fx_set_error("kernel '%s': %s", signature->name, falx_last_error());
    return status;
}
