/* Modules and launches. */
#include "stand_in_cuda.h"

#include "image/native/ptx.h"

#include <stdio.h>
#include <string.h>

struct CUmod_st {
    CUcontext context;
    bool unloaded, spares_registers, stamps, is_chained;
    fx_image ptx;
};

struct CUfunc_st {
    CUmodule module;
    const fx_signature *declared;
    twin twin;
    int max_dynamic_bytes;
};

static fx_arena arena;

CUresult cuModuleLoadDataEx(CUmodule *loaded, const void *image, unsigned count,
                            CUjit_option *options, void **values)
{
    ENTER();
    if (count > 2 && options[count - 1] == FX_CU_JIT_GENERATE_LINE_INFO)
        count--;
    REQUIRE(count >= 2 && count <= 3 && options[0] == FX_CU_JIT_ERROR_LOG_BUFFER);
    REQUIRE(count == 2 || (options[2] == FX_CU_JIT_MAX_REGISTERS && (uintptr_t)values[2] == 64));
    CUmodule module = new_object(sizeof *module);
    module->spares_registers = count == 3;
    module->stamps = strstr(image, "falx$stamps");
    module->is_chained = strstr(image, "griddepcontrol.wait;");
    REQUIRE(!module->is_chained || (strstr(image, ".target sm_90") && !strstr(image, ".nc.")));
    module->context = current_context();
    /* As on the H100. */
    await_context(module->context);
    if (!fx_ptx_recognise(image, strlen(image)))
        return FX_CUDA_ERROR_NO_BINARY_FOR_GPU;
    /* One of the instructions that an old target lacks. */
    if (strstr(image, "redux.sync") && !strstr(image, ".version 9.0\n.target sm_90a\n"))
        return FX_CUDA_ERROR_INVALID_PTX;
    if (fx_ptx_describe(&arena, image, strlen(image), &module->ptx) != FALX_OK) {
        snprintf(values[0], (size_t)values[1], "%s", falx_last_error());
        return FX_CUDA_ERROR_INVALID_PTX;
    }
    counts.modules++;
    *loaded = module;
    return FX_CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    LOCK();
    REQUIRE(!module->unloaded && module->context == current_context());
    await_context(module->context);
    module->unloaded = true;
    counts.modules--;
    return outcome();
}

CUresult cuModuleGetFunction(CUfunction *found, CUmodule module, const char *name)
{
    ENTER();
    CUfunction function = new_object(sizeof *function);
    *function =
        (struct CUfunc_st){module, find_kernel(&module->ptx, name), find_twin(name), 48 * 1024};
    *found = function;
    return function->declared ? FX_CUDA_SUCCESS : FX_CUDA_ERROR_NOT_FOUND;
}

static bool is_named(CUfunction function, const char *name)
{
    return strcmp(function->declared->name, name) == 0;
}

/* One kernel plays the part of those that need many registers. */
static int largest_block(CUfunction function)
{
    return is_named(function, "saxpy") && !function->module->spares_registers ? 768 : 1024;
}

/* And one the part of those that need more in order to stamp themselves. */
static int count_registers(CUfunction function)
{
    return is_named(function, "follow") && function->module->stamps ? 33 : 30;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    ENTER();
    int local_bytes = function->twin.signature ? (int)function->twin.signature->local_bytes : 0;
    switch (attribute) {
    case FX_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = local_bytes; break;
    case FX_CU_FUNC_ATTRIBUTE_NUM_REGS: *value = count_registers(function); break;
    case FX_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
        *value = is_named(function, "large_private") ? 65536 : 0;
        break;
    default: *value = largest_block(function);
    }
    return FX_CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    ENTER();
    REQUIRE(attribute == FX_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    function->max_dynamic_bytes = value;
    return FX_CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int size,
                                                     size_t bytes)
{
    ENTER();
    REQUIRE(function->module->context == current_context() && size > 0 && size <= 1024);
    *blocks = bytes <= (size_t)function->max_dynamic_bytes;
    return FX_CUDA_SUCCESS;
}

bool waits_for_predecessor(CUfunction function)
{
    return function->module->is_chained;
}

void **copy_args(CUfunction function, void *const *args)
{
    const fx_signature *declared = function->declared;
    size_t count = declared->param_count, bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += fx_align_up(declared->params[i].info.bytes, sizeof(void *));
    void **copies = (void **)new_operation(count * sizeof(void *) + bytes + 1);
    char *at = (char *)(copies + count);
    for (size_t i = 0; i < count; i++) {
        copies[i] = memcpy(at, args[i], declared->params[i].info.bytes);
        at += fx_align_up(declared->params[i].info.bytes, sizeof(void *));
    }
    return copies;
}

static CUresult enqueue_launch(CUfunction function, fx_cpu_grid grid, bool is_cooperative,
                               unsigned dynamic_bytes, CUstream stream, void **args)
{
    ENTER();
    CUDA_KERNEL_NODE_PARAMS as_node = {function,
                                       (unsigned)grid.groups[0],
                                       (unsigned)grid.groups[1],
                                       (unsigned)grid.groups[2],
                                       (unsigned)grid.local[0],
                                       (unsigned)grid.local[1],
                                       (unsigned)grid.local[2],
                                       dynamic_bytes,
                                       args};
    if (is_captured(stream, (node_work){as_node}))
        return FX_CUDA_SUCCESS;
    stream = is_cooperative ? usable_stream(stream) : usable_in_any_context(stream);
    const fx_signature *declared = function->declared, *expected = function->twin.signature;
    REQUIRE(!function->module->unloaded && function->module->context == stream->context);
    bool stamps = function->module->stamps;
    if (!expected) {
        enqueue_probe(stream, declared->name, args);
        return FX_CUDA_SUCCESS;
    }
    REQUIRE(expected && declared->param_count == stamps + expected->param_count + 1);
    REQUIRE(!stamps || declared->params[0].info.bytes == sizeof(fx_ptx_stamp_args));
    const fx_ptx_stamp_args *stamp_args = stamps ? *args++ : NULL;
    const fx_param *params = declared->params + stamps;
    REQUIRE(grid.groups[1] <= 65535 && grid.groups[2] <= 65535 && grid.local[2] <= 64);
    REQUIRE(grid.local[0] * grid.local[1] * grid.local[2] <= (size_t)largest_block(function));
    REQUIRE(dynamic_bytes <= (unsigned)function->max_dynamic_bytes);
    if (is_cooperative &&
        grid.groups[0] * grid.groups[1] * grid.groups[2] > stream->context->sm_count)
        return FX_CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;

    /* As many bytes as the PTX declares, which is what a driver would read. */
    char block[FX_MAX_ARG_BYTES];
    memset(block, 0, expected->arg_bytes);
    for (size_t i = 0; i < expected->param_count; i++) {
        REQUIRE(params[i].info.bytes <= expected->params[i].info.bytes);
        memcpy(block + expected->params[i].offset, args[i], params[i].info.bytes);
    }
    grid.dims = *(const uint32_t *)args[expected->param_count];
    enqueue_kernel(stream, new_launch(function->twin, grid, block, dynamic_bytes, is_cooperative),
                   stamp_args);
    return FX_CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned local_x,
                        unsigned local_y, unsigned local_z, unsigned bytes, CUstream stream,
                        void **args, void **extra)
{
    REQUIRE(!extra);
    fx_cpu_grid grid = {{x, y, z}, {local_x, local_y, local_z}};
    return enqueue_launch(function, grid, false, bytes, stream, args);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **args,
                          void **extra)
{
    REQUIRE(config->attribute_count == 0);
    const unsigned *groups = config->groups, *local = config->local;
    return cuLaunchKernel(function, groups[0], groups[1], groups[2], local[0], local[1], local[2],
                          config->local_bytes, config->stream, args, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned x, unsigned y, unsigned z,
                                   unsigned local_x, unsigned local_y, unsigned local_z,
                                   unsigned bytes, CUstream stream, void **args)
{
    fx_cpu_grid grid = {{x, y, z}, {local_x, local_y, local_z}};
    return enqueue_launch(function, grid, true, bytes, stream, args);
}
