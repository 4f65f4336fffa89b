/* Opens and launches kernels. */
#include "backend/cuda/cuda_backend.h"

#include "base/support/tuning.h"

enum {
    REGISTER_UNIT = 8,      /* in which a thread's are allotted */
    HARMLESS_REGISTERS = 32 /* with so few, an SM holds all the warps that it can */
};

/* Loading a kernel can wait for the device, so it happens here and not at the first launch. */
static falx_status resolve(const fx_function *function, CUmodule within, CUfunction *found,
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

static size_t allotted_registers(const fx_cuda_needs *needs)
{
    return fx_max(fx_align_up((size_t)needs->registers, REGISTER_UNIT), HARMLESS_REGISTERS);
}

falx_status fx_cuda_find_version(const fx_function *function, CUmodule within, CUfunction *found)
{
    fx_cuda_needs needs;
    FX_TRY(resolve(function, within, found, &needs));
    const fx_cuda_needs *own = &function->needs;
    if (allotted_registers(&needs) > allotted_registers(own) ||
        needs.spill_bytes > own->spill_bytes || needs.most_threads < own->most_threads)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "it would need more registers");
    return FALX_OK;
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
    FX_TRY(fx_cuda_leave(&scope, resolve(*function, module->handle, &(*function)->handle, needs)));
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

struct fx_cuda_node_params fx_cuda_describe_launch(const fx_launch *launch, CUfunction handle,
                                                   void **pointers)
{
    const fx_signature *signature = launch->function->signature;
    for (size_t i = 0; i < signature->param_count; i++)
        pointers[i] = (char *)launch->args + signature->params[i].offset;
    /* Only kernels from falx-cc have this last parameter; the driver reads no more than it needs.
     */
    pointers[signature->param_count] = (void *)&launch->dims;
    const size_t *groups = launch->groups, *local = launch->local;
    return (struct fx_cuda_node_params){handle,
                                        (unsigned)groups[0],
                                        (unsigned)groups[1],
                                        (unsigned)groups[2],
                                        (unsigned)local[0],
                                        (unsigned)local[1],
                                        (unsigned)local[2],
                                        (unsigned)launch->local_bytes,
                                        pointers};
}

static falx_status issue(const struct fx_cuda_node_params *to, bool is_resident, CUstream stream)
{
    if (is_resident)
        return FX_CUDA(cuLaunchCooperativeKernel, to->func, to->gridDimX, to->gridDimY,
                       to->gridDimZ, to->blockDimX, to->blockDimY, to->blockDimZ,
                       to->sharedMemBytes, stream, to->kernelParams);
    /* This is a percent faster than cuLaunchKernel. */
    const struct fx_cuda_launch_config config = {{to->gridDimX, to->gridDimY, to->gridDimZ},
                                                 {to->blockDimX, to->blockDimY, to->blockDimZ},
                                                 to->sharedMemBytes,
                                                 stream};
    return FX_CUDA(cuLaunchKernelEx, &config, to->func, to->kernelParams, NULL);
}

FX_HOT falx_status fx_cuda_launch(fx_stream *stream, const fx_launch *launch,
                                  fx_ptx_stamp_args *stamps, bool may_use_graph)
{
    const fx_function *function = launch->function;
    void *pointers[FX_MAX_PARAMS + 2];
    pointers[0] = stamps;
    struct fx_cuda_node_params params = fx_cuda_describe_launch(
        launch, stamps ? atomic_load(&function->stamping) : function->handle, pointers + 1);
    if (stamps)
        params.kernelParams = pointers;
    if (launch->is_captured)
        function->module->is_captured = true;
    may_use_graph &= stream->may_use_graphs && !launch->resident && !launch->is_captured;
    falx_status status;
    if (!may_use_graph || !fx_cuda_launch_cached(stream, launch, &params, stamps != NULL, &status))
        status = issue(&params, launch->resident, stream->handle);
    if (status != FALX_OK)
        fx_set_error("kernel '%s': %s", function->signature->name, falx_last_error());
    return status;
}
