/* Loads code objects, and launches their kernels. */
#include "backend/hip/hip_backend.h"

#include "base/support/tuning.h"
#include "image/native/amdgpu.h"
#include "image/native/cuda_names.h"

#include <stdlib.h>
#include <string.h>

struct fx_module {
    fx_native_context *context;
    hipModule_t handle;
    fx_arena arena; /* of the functions, and of the code, which the runtime may read late */
    atomic_bool is_captured; /* into a graph that is not falx's, so it is never unloaded */
    fx_module *next_closed;
};

struct fx_function {
    const fx_native_context *context;
    fx_module *module;
    hipFunction_t handle;
    const fx_signature *signature;
};

falx_status fx_hip_image_rank(const fx_device_desc *device, const fx_image *image, int *rank)
{
    *rank = 0;
    if (image->kind != FX_IMAGE_AMDGPU)
        return FX_INVALID("it is not code for an AMD GPU");
    if (*image->target && strcmp(image->target, device->info.architecture) != 0)
        return FX_INVALID("it is for another AMD GPU");
    return FALX_OK;
}

static falx_status load(fx_module *module, const char *code, const char *target)
{
    fx_hip_unload_closed_modules(module->context);
    falx_status status = FX_HIP(hipModuleLoadData, &module->handle, code);
    if (status == FALX_ERROR_BUILD)
        fx_set_error("%s (the code is for %s, and the GPU is %s)", falx_last_error(),
                     *target ? target : "an unknown target", module->context->target);
    return status;
}

falx_status fx_hip_module_open(fx_native_context *context, fx_arena *arena, fx_image *image,
                               fx_module **opened)
{
    /* This also checks the code, for which the runtime takes no length. */
    fx_image described = *image;
    FX_TRY(fx_amdgpu_describe(arena, context->device->info.architecture, &described));
    if (!image->kernels) {
        *image = described;
        FX_TRY(fx_cuda_demangle_kernels(arena, image));
    }
    fx_module *module = calloc(1, sizeof *module);
    const char *code = module ? fx_arena_copy(&module->arena, image->code, image->code_size) : NULL;
    falx_status status = code ? FALX_OK : FX_NO_MEMORY("a program");
    if (code) {
        module->context = context;
        status = FX_HIP_WITHIN(context, load(module, code, image->target));
    }
    if (status == FALX_OK) {
        *opened = module;
    } else if (module) {
        fx_arena_free(&module->arena);
        free(module);
    }
    return status;
}

/* Unloading must wait for the module's launches, which a release must not. So it is left to the
 * next call that may wait anyway: a load or a free. */
void fx_hip_module_close(fx_module *module)
{
    fx_native_context *context = module->context;
    _Atomic(fx_module *) *closed =
        module->is_captured ? &context->captured_modules : &context->closed_modules;
    module->next_closed = atomic_load(closed);
    while (!atomic_compare_exchange_weak(closed, &module->next_closed, module))
        continue;
}

void fx_hip_unload_closed_modules(fx_native_context *context)
{
    fx_module *closed = atomic_exchange(&context->closed_modules, NULL);
    bool is_idle = closed && fx_hip_await_device();
    for (fx_module *next; closed; closed = next) {
        next = closed->next_closed;
        if (is_idle) {
            fx_hip.hipModuleUnload(closed->handle);
            fx_arena_free(&closed->arena);
            free(closed);
        } else {
            fx_hip_module_close(closed);
        }
    }
}

static falx_status resolve(const fx_module *module, fx_function *function,
                           fx_function_limits *limits)
{
    int items, own_bytes;
    FX_TRY(FX_HIP(hipModuleGetFunction, &function->handle, module->handle,
                  function->signature->symbol));
    FX_TRY(FX_HIP(hipFuncGetAttribute, &items, FX_HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                  function->handle));
    FX_TRY(FX_HIP(hipFuncGetAttribute, &own_bytes, FX_HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                  function->handle));
    *limits = (fx_function_limits){(size_t)items, (size_t)own_bytes};
    return FALX_OK;
}

falx_status fx_hip_function_open(fx_module *module, const fx_signature *signature,
                                 fx_function **function, fx_function_limits *limits)
{
    fx_function *opened = fx_arena_array(&module->arena, 1, sizeof *opened);
    if (!opened)
        return FX_NO_MEMORY("a kernel");
    *opened = (fx_function){.context = module->context, .module = module, .signature = signature};
    *function = opened;
    return FX_HIP_WITHIN(module->context, resolve(module, opened, limits));
}

falx_status fx_hip_function_query(fx_function *function, falx_kernel_fact fact, uint64_t *value)
{
    int told = 0;
    FX_TRY(FX_HIP_WITHIN(function->context, FX_HIP(hipFuncGetAttribute, &told,
                                                   fact == FALX_KERNEL_REGISTERS
                                                       ? FX_HIP_FUNC_ATTRIBUTE_NUM_REGS
                                                       : FX_HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                                                   function->handle)));
    *value = (uint64_t)told;
    return FALX_OK;
}

falx_status fx_hip_resident_groups(const fx_function *function, size_t group_size,
                                   size_t local_bytes, size_t *groups)
{
    const fx_native_context *context = function->context;
    int per_unit = 0;
    if (!context->launches_cooperatively)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "resident launches need ROCm 5.5 or later, and a GPU with cooperative "
                       "launches");
    FX_TRY(
        FX_HIP_WITHIN(context, FX_HIP(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, &per_unit,
                                      function->handle, (int)group_size, local_bytes)));
    *groups = (size_t)per_unit * context->device->info.num_compute_units;
    return FALX_OK;
}

falx_status fx_hip_launch(hipStream_t stream, const fx_launch *launch)
{
    const fx_signature *signature = launch->function->signature;
    hipFunction_t handle = launch->function->handle;
    if (launch->is_captured)
        launch->function->module->is_captured = true;
    /* Kernels from falx-cc take the work dimension last. The runtime adds its own hidden ones. */
    void *args[FX_MAX_PARAMS + 1];
    args[signature->param_count] = (void *)&launch->dims;
    for (size_t i = 0; i < signature->param_count; i++)
        args[i] = (char *)launch->args + signature->params[i].offset;

    unsigned groups[3], local[3], bytes = (unsigned)launch->local_bytes;
    for (size_t d = 0; d < 3; d++) {
        groups[d] = (unsigned)launch->groups[d];
        local[d] = (unsigned)launch->local[d];
    }
    falx_status status =
        launch->resident ? FX_HIP(hipModuleLaunchCooperativeKernel, handle, groups[0], groups[1],
                                  groups[2], local[0], local[1], local[2], bytes, stream, args)
                         : FX_HIP(hipModuleLaunchKernel, handle, groups[0], groups[1], groups[2],
                                  local[0], local[1], local[2], bytes, stream, args, NULL);
    return status == FALX_OK
               ? FALX_OK
               : FX_FAIL(status, "kernel '%s': %s", signature->name, falx_last_error());
}
