/* Loads PTX and cubin images, and learns their kernels. */
#include "backend/cuda/cuda_backend.h"

#include "base/data/buffer.h"
#include "base/support/tuning.h"
#include "image/native/cuda_names.h"
#include "image/native/elf_file.h"
#include "image/native/ptx.h"

#include <stdlib.h>
#include <string.h>

falx_status fx_cuda_image_rank(const fx_device_desc *device, const fx_image *image, int *rank)
{
    (void)device;
    if (image->kind != FX_IMAGE_PTX && image->kind != FX_IMAGE_CUBIN)
        return FX_INVALID("it is not code for an NVIDIA GPU");
    *rank = 0;
    return FALX_OK;
}

static falx_status limit_registers(fx_module *module)
{
    const fx_device_desc *device = module->context->device;
    FX_TRY(fx_cuda_query(device, FALX_FACT_MAX_GROUP_REGISTERS, &module->most_registers));
    module->most_registers /= device->info.max_work_group_size;
    return FALX_OK;
}

falx_status fx_cuda_load_code(const fx_native_context *context, const char *code,
                              uint64_t most_registers, CUmodule *loaded)
{
    char log[8 * FX_KIB] = "";
    CUjit_option options[4] = {FX_CU_JIT_ERROR_LOG_BUFFER, FX_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    // NOLINTBEGIN(performance-no-int-to-ptr): the driver takes numbers as pointers.
    void *values[FX_COUNT(options)] = {log, (void *)(sizeof log - 1)};
    unsigned count = 2;
    if (most_registers != 0) {
        options[count] = FX_CU_JIT_MAX_REGISTERS;
        values[count++] = (void *)(uintptr_t)most_registers;
    }
    /* The text of a cubin ends within its first bytes. */
    if (strstr(code, "\t.loc\t")) {
        options[count] = FX_CU_JIT_GENERATE_LINE_INFO;
        values[count++] = (void *)1;
    }
    // NOLINTEND(performance-no-int-to-ptr)
    CUmodule module;
    falx_status status = FX_CUDA(cuModuleLoadDataEx, &module, code, count, options, values);
    const falx_device_info *device = &context->device->info;
    if (status == FALX_ERROR_BUILD)
        fx_set_error("%s (the GPU is %s, the driver for %s)", falx_last_error(),
                     device->architecture, device->driver_version);
    if (status == FALX_OK)
        *loaded = module;
    else if (*log)
        fx_set_error("%s\n%s", falx_last_error(), log);
    return status;
}

/* Without room for a copy of `ptx`, which may be NULL, the kernels get no other versions. */
static falx_status load_code(fx_module *module, const char *code, const char *ptx)
{
    falx_status status =
        fx_cuda_load_code(module->context, code, module->most_registers, &module->handle);
    if (status == FALX_OK && ptx)
        module->ptx = strdup(ptx);
    return status;
}

/* The newest version of PTX that the driver is known to read, times ten. */
static int ptx_version(void)
{
    int minor = fx_cuda_version % 1000 / 10;
    return fx_cuda_version >= 13000 ? 90 : 80 + minor - (minor >= 6);
}

bool fx_cuda_raise_target(const fx_native_context *context, const char *ptx, fx_buffer *raised)
{
    const char *target = strstr(ptx, "\n.target ");
    const char *rest = target ? strchr(target + 1, '\n') : NULL;
    /* From sm_90 on, some instructions are only for one architecture, and need the suffix. */
    const char *own = context->device->info.architecture;
    if (rest)
        fx_buffer_format(raised, ".version %d.%d\n.target %s%s%s", ptx_version() / 10,
                         ptx_version() % 10, own, fx_cuda_architecture(context) >= 90 ? "a" : "",
                         rest);
    return rest != NULL;
}

/* falx-cc names an old target, so that every GPU takes its PTX, but the user's inline assembly may
 * need this one. That is the second try, as newer targets also drop instructions. */
static falx_status load(fx_module *module, const fx_image *image)
{
    if (image->spares_registers)
        FX_TRY(limit_registers(module));
    falx_status status =
        load_code(module, image->code, image->kind == FX_IMAGE_PTX ? image->code : image->ptx);
    if (status != FALX_ERROR_BUILD || strcmp(image->target, "ptx") != 0 ||
        !strstr(image->code, "// begin inline asm"))
        return status;
    fx_buffer raised = {0};
    if (!fx_cuda_raise_target(module->context, image->code, &raised))
        return status;
    status =
        raised.failed ? FX_NO_MEMORY("a program") : load_code(module, raised.data, raised.data);
    fx_buffer_free(&raised);
    return status;
}

static falx_status describe_function(fx_arena *arena, const fx_module *module, CUfunction function,
                                     fx_signature *kernel)
{
    const char *symbol;
    FX_TRY(FX_CUDA(cuFuncGetName, &symbol, function));
    /* Enumerated functions may not be loaded yet. */
    FX_TRY(FX_CUDA(cuModuleGetFunction, &function, module->handle, symbol));
    size_t sizes[FX_MAX_PARAMS + 1], offset, count = 0;
    for (; count < FX_COUNT(sizes); count++) {
        CUresult result = fx_cuda.cuFuncGetParamInfo(function, count, &offset, &sizes[count]);
        if (result == FX_CUDA_ERROR_INVALID_VALUE)
            break;
        FX_TRY(fx_cuda_check(result, "cuFuncGetParamInfo"));
    }
    kernel->name = kernel->symbol = fx_arena_copy(arena, symbol, strlen(symbol));
    kernel->params = fx_arena_array(arena, count, sizeof *kernel->params);
    if (!kernel->name || !kernel->params)
        return FX_NO_MEMORY("a kernel's parameters");
    kernel->param_count = count;
    for (size_t i = 0; i < count; i++)
        kernel->params[i] = fx_param_of_size(sizes[i]);
    return FALX_OK;
}

static falx_status describe_cubin(fx_arena *arena, const fx_module *module, fx_image *image)
{
    if (!fx_cuda.cuModuleGetFunctionCount || !fx_cuda.cuModuleEnumerateFunctions ||
        !fx_cuda.cuFuncGetName || !fx_cuda.cuFuncGetParamInfo)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "a cubin needs a driver for CUDA 12.4 or later, which can list its kernels; "
                       "load PTX instead");
    unsigned count;
    FX_TRY(FX_CUDA(cuModuleGetFunctionCount, &count, module->handle));
    CUfunction *functions = fx_arena_array(arena, count, sizeof(CUfunction));
    image->kernels = fx_arena_array(arena, count, sizeof *image->kernels);
    if (!functions || !image->kernels)
        return FX_NO_MEMORY("a program's kernels");
    image->kernel_count = count;
    if (count > 0)
        FX_TRY(FX_CUDA(cuModuleEnumerateFunctions, functions, count, module->handle));
    for (size_t i = 0; i < count; i++)
        FX_TRY(describe_function(arena, module, functions[i], &image->kernels[i]));
    return FALX_OK;
}

static falx_status load_and_describe(fx_arena *arena, fx_module *module, fx_image *image)
{
    fx_cuda_unload_closed_modules(module->context);
    FX_TRY(load(module, image));
    if (image->kernels)
        return FALX_OK;
    falx_status status = image->kind == FX_IMAGE_PTX
                             ? fx_ptx_describe(arena, image->code, image->code_size, image)
                             : describe_cubin(arena, module, image);
    if (status == FALX_OK)
        status = fx_cuda_demangle_kernels(arena, image);
    if (status != FALX_OK)
        fx_cuda.cuModuleUnload(module->handle);
    return status;
}

falx_status fx_cuda_module_open(fx_native_context *context, fx_arena *arena, fx_image *image,
                                fx_module **opened)
{
    if (image->kind == FX_IMAGE_CUBIN)
        FX_TRY(fx_elf_check(image->code, image->code_size));
    fx_module *module = malloc(sizeof *module);
    if (!module)
        return FX_NO_MEMORY("a program");
    *module = (fx_module){.context = context, .lock = FX_MUTEX(MODULE)};

    fx_cuda_scope scope;
    falx_status status = fx_cuda_enter_relaxed(context->handle, &scope);
    if (status == FALX_OK)
        status = fx_cuda_leave(&scope, load_and_describe(arena, module, image));
    if (status != FALX_OK) {
        free(module->ptx);
        free(module);
        return status;
    }
    *opened = module;
    return FALX_OK;
}

/* cuModuleUnload waits for the device, which a release must not. So it is left to the next call
 * that may wait anyway: a load or a free. */
void fx_cuda_module_close(fx_module *module)
{
    fx_arena_free(&module->functions);
    free(module->ptx);
    fx_buffer_free(&module->looping);
    _Atomic(fx_module *) *closed = &module->context->closed_modules;
    module->next_closed = atomic_load(closed);
    while (!atomic_compare_exchange_weak(closed, &module->next_closed, module))
        continue;
}

void fx_cuda_unload_closed_modules(fx_native_context *context)
{
    for (fx_module *module = atomic_exchange(&context->closed_modules, NULL), *next; module;
         module = next) {
        next = module->next_closed;
        CUmodule versions[] = {module->is_captured ? NULL : module->handle, module->stamping,
                               module->chained};
        for (size_t i = 0; i < FX_COUNT(versions); i++)
            if (versions[i])
                fx_cuda.cuModuleUnload(versions[i]);
        free(module);
    }
}
