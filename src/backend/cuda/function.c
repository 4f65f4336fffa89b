/* Opens and launches kernels. */
#include "backend/cuda/cuda_backend.h"

#include "base/support/tuning.h"

/* Loading a kernel can wait for the device, so it happens here and not at the first launch. */
falx_status fx_cuda_resolve(const fx_function *function, CUmodule within, CUfunction *found,
                            fx_cuda_needs *needs)
{
    const struct {
        CUfunction_attribute attribute;
        int *value;
    } asked[] = {{FX_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &needs->most_threads},
                 {FX_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &needs->shared_bytes},
                 {FX_CU_FUNC_ATTRIBUTE_NUM_REGS, &needs->registers},
                 {FX_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &needs->spill_bytes}};
    FX_TRY(FX_CUDA(cuModuleGetFunction, found, within, function->signature->symbol));
    for (size_t i = 0; i < FX_COUNT(asked); i++)
        FX_TRY(FX_CUDA(cuFuncGetAttribute, asked[i].value, asked[i].attribute, *found));
    /* Without this a launch gets 48 KiB at most. It reserves nothing. */
    int device_bytes = (int)function->module->context->device->info.local_mem_size;
    return FX_CUDA(cuFuncSetAttribute, *found, FX_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   device_bytes - needs->shared_bytes);
}

falx_status fx_cuda_function_open(fx_module *module, const fx_signature *signature,
                                  fx_function **function, fx_function_limits *limits)
{
    static _Atomic uint64_t functions;
    *function = fx_arena_array(&module->functions, 1, sizeof **function);
    if (!*function)
        return FX_NO_MEMORY("a kernel");
    **function = (fx_function){.module = module, .id = ++functions, .signature = signature};
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter_relaxed(module->context->handle, &scope));
    fx_cuda_needs *needs = &(*function)->needs;
    FX_TRY(fx_cuda_leave(&scope,
                         fx_cuda_resolve(*function, module->handle, &(*function)->handle, needs)));
    *limits = (fx_function_limits){(size_t)needs->most_threads, (size_t)needs->shared_bytes};
    return FALX_OK;
}

falx_status fx_cuda_function_query(fx_function *function, falx_kernel_fact fact, uint64_t *value)
{
    const fx_cuda_needs *needs = &function->needs;
    *value = (uint64_t)(fact == FALX_KERNEL_REGISTERS ? needs->registers : needs->spill_bytes);
    return FALX_OK;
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

/* Only a small launch that stamps itself goes through a graph, which costs the device more. */
static falx_status issue(fx_stream *stream, const fx_launch *launch, CUfunction handle, void **args,
                         bool may_use_graph)
{
    unsigned x = (unsigned)launch->groups[0], local_x = (unsigned)launch->local[0];
    unsigned y = (unsigned)launch->groups[1], local_y = (unsigned)launch->local[1];
    unsigned z = (unsigned)launch->groups[2], local_z = (unsigned)launch->local[2];
    unsigned bytes = (unsigned)launch->local_bytes;
    falx_status status;
    if (launch->resident)
        return FX_CUDA(cuLaunchCooperativeKernel, handle, x, y, z, local_x, local_y, local_z, bytes,
                       stream->handle, args);
    if (may_use_graph &&
        fx_cuda_launch_cached(
            stream, launch->function->id,
            &(CUDA_KERNEL_NODE_PARAMS){handle, x, y, z, local_x, local_y, local_z, bytes, args},
            &status))
        return status;
    return FX_CUDA(cuLaunchKernel, handle, x, y, z, local_x, local_y, local_z, bytes,
                   stream->handle, args, NULL);
}

falx_status fx_cuda_launch(fx_stream *stream, const fx_launch *launch, fx_ptx_stamp_args *stamps)
{
    const fx_function *function = launch->function;
    const fx_signature *signature = function->signature;
    void *all[FX_MAX_PARAMS + 2], **own = all + 1;
    all[0] = stamps;
    for (size_t i = 0; i < signature->param_count; i++)
        own[i] = (char *)launch->args + signature->params[i].offset;
    /* Only kernels from falx-cc have this last parameter; the driver reads no more than it needs.
     */
    own[signature->param_count] = (void *)&launch->dims;
    falx_status status =
        stamps ? issue(stream, launch, atomic_load(&function->stamping), all, stamps->stamps_end)
               : issue(stream, launch, function->handle, own, false);
    if (status != FALX_OK)
        fx_set_error("kernel '%s': %s", signature->name, falx_last_error());
    return status;
}
