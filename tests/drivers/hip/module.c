/* Code objects and launches. */
#include "stand_in_hip.h"

#include "image/native/amdgpu.h"

#include <string.h>

struct ihipModule_t {
    CUmodule twins;
    fx_image image;
    int device;
    long launched_after; /* that many synchronisations, or -1 */
    bool is_unloaded;
};

struct ihipModuleSymbol_t {
    hipModule_t module;
    CUfunction twin; /* may be NULL */
    const fx_signature *declared;
    int own_bytes;
};

static fx_arena arena;

/* Like AMD's, it gets no length, so it trusts the code's own tables. */
hipError_t hipModuleLoadData(hipModule_t *loaded, const void *code)
{
    char log[256];
    CUjit_option options[] = {FX_CU_JIT_ERROR_LOG_BUFFER, FX_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}; // NOLINT(performance-no-int-to-ptr)
    const char *architecture, *ptx;
    hipModule_t module;
    {
        LOCK();
        architecture = fx_arena_copy(&arena, target(), strcspn(target(), ":"));
        ptx = bundled_image(FX_IMAGE_PTX)->code;
        module = new_object(sizeof *module);
        *module = (struct ihipModule_t){
            NULL, {.code = code, .code_size = FX_MAX_IMAGE_BYTES}, current_device, -1};
        REQUIRE(fx_amdgpu_describe(&arena, architecture, &module->image) == FALX_OK);
    }
    if (strcmp(module->image.target, architecture) != 0)
        return hipErrorNoBinaryForGpu;
    hipError_t result = FORWARD(cuModuleLoadDataEx, &module->twins, ptx, 2, options, values);
    LOCK();
    counts.modules += result == hipSuccess;
    *loaded = module;
    return result;
}

/* It does not wait for the module's launches. */
hipError_t hipModuleUnload(hipModule_t module)
{
    {
        LOCK();
        REQUIRE(!module->is_unloaded && module->launched_after < synchronisations[module->device]);
        module->is_unloaded = true;
        counts.modules--;
    }
    return FORWARD(cuModuleUnload, module->twins);
}

static CUresult open_twin(hipFunction_t function, const char *name)
{
    if (cuda.cuModuleGetFunction(&function->twin, function->module->twins, name) !=
        FX_CUDA_SUCCESS) {
        function->twin = NULL;
        return FX_CUDA_SUCCESS;
    }
    cuda.cuFuncGetAttribute(&function->own_bytes, FX_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                            function->twin);
    return cuda.cuFuncSetAttribute(function->twin,
                                   FX_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                   LOCAL_BYTES - function->own_bytes);
}

hipError_t hipModuleGetFunction(hipFunction_t *found, hipModule_t module, const char *name)
{
    {
        LOCK();
        *found = new_object(sizeof **found);
    }
    **found = (struct ihipModuleSymbol_t){module, NULL, find_kernel(&module->image, name)};
    if (!(*found)->declared)
        return hipErrorNotFound;
    return begin_call() ? end_call(open_twin(*found, name)) : hipErrorUnknown;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function)
{
    *value = attribute == HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? function->own_bytes : 256;
    REQUIRE(attribute <= HIP_FUNC_ATTRIBUTE_NUM_REGS);
    return function->twin ? FORWARD(cuFuncGetAttribute, value, (int)attribute, function->twin)
                          : hipSuccess;
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t function,
                                                              int size, size_t bytes)
{
    return FORWARD(cuOccupancyMaxActiveBlocksPerMultiprocessor, blocks, function->twin, size,
                   bytes);
}

/* HIP reads the arguments by the code object's sizes, so those must be the twin's. */
static void check_launch(hipFunction_t function, const uint64_t *items, unsigned bytes)
{
    LOCK();
    const fx_signature *declared = function->declared;
    const fx_signature *expected = find_kernel(bundled_image(FX_IMAGE_PTX), declared->name);
    REQUIRE(expected && declared->param_count == expected->param_count + 1);
    for (size_t i = 0; i < expected->param_count; i++) {
        const falx_param_info *param = &expected->params[i].info;
        REQUIRE(declared->params[i].info.bytes ==
                (param->kind == FALX_PARAM_LOCAL ? sizeof(uint32_t) : param->bytes));
    }
    REQUIRE(!function->module->is_unloaded && function->module->device == current_device);
    REQUIRE(items[0] <= UINT32_MAX && items[1] <= UINT32_MAX && items[2] <= UINT32_MAX);
    REQUIRE(bytes + (unsigned)function->own_bytes <= LOCAL_BYTES);
    function->module->launched_after = synchronisations[current_device];
}

#define ITEMS                                                                                      \
    (const uint64_t[])                                                                             \
    {                                                                                              \
        (uint64_t)x *local_x, (uint64_t)y *local_y, (uint64_t)z *local_z                           \
    }

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned x, unsigned y, unsigned z,
                                 unsigned local_x, unsigned local_y, unsigned local_z,
                                 unsigned bytes, hipStream_t stream, void **args, void **extra)
{
    check_launch(function, ITEMS, bytes);
    return FORWARD(cuLaunchKernel, function->twin, x, y, z, local_x, local_y, local_z, bytes,
                   cuda_stream(stream), args, extra);
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned x, unsigned y,
                                            unsigned z, unsigned local_x, unsigned local_y,
                                            unsigned local_z, unsigned bytes, hipStream_t stream,
                                            void **args)
{
    check_launch(function, ITEMS, bytes);
    return FORWARD(cuLaunchCooperativeKernel, function->twin, x, y, z, local_x, local_y, local_z,
                   bytes, cuda_stream(stream), args);
}
