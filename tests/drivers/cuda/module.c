/* Modules and launches. A kernel is run by its twin: the CPU code of the same name. */
#include "stand_in.h"

#include "base/file.h"
#include "base/lifecycle.h"
#include "base/tuning.h"
#include "image/bundle.h"
#include "image/ptx.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CUmod_st {
    CUcontext context;
    bool unloaded;
    fx_image ptx;
};

struct CUfunc_st {
    CUmodule module;
    const fx_signature *declared, *twin; /* the twin may be NULL */
    fx_cpu_entry *entry;
    int max_dynamic_bytes;
};

static fx_arena arena;
static fx_buffer bundle_bytes;
static const fx_image *twins;
static void *twin_library;

static void load_twins(void)
{
    fx_bundle bundle;
    int file;
    char *own_path = fx_library_path();
    REQUIRE(own_path);
    *strrchr(own_path, '/') = '\0';
    const char *path = fx_arena_format(&arena, "%s/../kernels.falx", own_path);
    free(own_path);
    REQUIRE(fx_file_read(path, FX_MAX_IMAGE_BYTES, &bundle_bytes) == FALX_OK);
    REQUIRE(fx_bundle_read(&arena, bundle_bytes.data, bundle_bytes.size, &bundle) == FALX_OK);
    twins = &bundle.images[0];
    REQUIRE(twins->kind == FX_IMAGE_X86_64 && twins->cpu_features == 0);
    REQUIRE(fx_file_in_memory("twins", twins->code, twins->code_size, &file) == FALX_OK);
    twin_library = dlopen(fx_arena_format(&arena, "/proc/self/fd/%d", file), RTLD_NOW);
    REQUIRE(twin_library);
}

static fx_signature *find_kernel(const fx_image *image, const char *name)
{
    for (size_t i = 0; i < image->kernel_count; i++)
        if (strcmp(image->kernels[i].name, name) == 0)
            return &image->kernels[i];
    return NULL;
}

CUresult cuModuleLoadDataEx(CUmodule *loaded, const void *image, unsigned count,
                            CUjit_option *options, void **values)
{
    ENTER();
    REQUIRE(count == 2 && options[0] == FX_CU_JIT_ERROR_LOG_BUFFER);
    CUmodule module = new_object(sizeof *module);
    module->context = current_context();
    /* As on the H100. */
    await_context(module->context);
    if (!fx_ptx_recognise(image, strlen(image)))
        return FX_CUDA_ERROR_NO_BINARY_FOR_GPU;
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
    return lost;
}

CUresult cuModuleGetFunction(CUfunction *found, CUmodule module, const char *name)
{
    ENTER();
    if (!twins)
        load_twins();
    CUfunction function = new_object(sizeof *function);
    fx_signature *twin = find_kernel(twins, name);
    *function = (struct CUfunc_st){module, find_kernel(&module->ptx, name), twin, NULL, 48 * 1024};
    if (twin) {
        void *entry = dlsym(twin_library, twin->symbol);
        REQUIRE(entry && fx_signature_lay_out(twin) == FALX_OK);
        memcpy((void *)&function->entry, (void *)&entry, sizeof entry);
    }
    *found = function;
    return function->declared ? FX_CUDA_SUCCESS : FX_CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    ENTER();
    int local_bytes = function->twin ? (int)function->twin->local_bytes : 0;
    *value = attribute == FX_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? local_bytes : 1024;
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

typedef struct launch {
    operation base;
    CUfunction function;
    fx_cpu_grid grid;
    size_t groups;
    bool is_cooperative;
    max_align_t args[];
} launch;

typedef struct share {
    pthread_t thread;
    const launch *of;
    size_t begin, end;
} share;

static void *run_share(void *data)
{
    const share *own = data;
    const fx_cpu_grid *grid = &own->of->grid;
    const fx_signature *twin = own->of->function->twin;
    size_t slots = fx_cpu_item_slots(grid->local[0] * grid->local[1] * grid->local[2]);
    void *scratch;
    REQUIRE(posix_memalign(&scratch, FX_MAX_ALIGNMENT,
                           grid->private_offset + twin->shared_private_bytes +
                               twin->item_bytes * slots + 1) == 0);
    own->of->function->entry(own->of->args, grid, scratch, own->begin, own->end);
    free(scratch);
    return NULL;
}

static void run_launch(operation *base)
{
    const launch *own = (const launch *)base;
    if (strcmp(own->function->twin->name, "fault") == 0) {
        LOCK();
        lost = FX_CUDA_ERROR_ILLEGAL_ADDRESS;
    } else if (own->is_cooperative) {
        share shares[STAND_IN_SMS];
        for (size_t i = 0; i < own->groups; i++) {
            shares[i] = (share){.of = own, .begin = i, .end = i + 1};
            REQUIRE(pthread_create(&shares[i].thread, NULL, run_share, &shares[i]) == 0);
        }
        for (size_t i = 0; i < own->groups; i++)
            pthread_join(shares[i].thread, NULL);
    } else {
        run_share(&(share){.of = own, .end = own->groups});
    }
}

static CUresult enqueue_launch(launch wanted, unsigned dynamic_bytes, CUstream stream, void **args)
{
    ENTER();
    stream = usable_stream(stream);
    const fx_signature *declared = wanted.function->declared, *twin = wanted.function->twin;
    const fx_cpu_grid *grid = &wanted.grid;
    REQUIRE(!wanted.function->module->unloaded);
    REQUIRE(wanted.function->module->context == stream->context);
    REQUIRE(twin && declared->param_count == twin->param_count + 1);
    REQUIRE(grid->groups[1] <= 65535 && grid->groups[2] <= 65535 && grid->local[2] <= 64);
    REQUIRE(grid->local[0] * grid->local[1] * grid->local[2] - 1 < 1024);
    REQUIRE(dynamic_bytes <= (unsigned)wanted.function->max_dynamic_bytes);
    wanted.groups = grid->groups[0] * grid->groups[1] * grid->groups[2];
    REQUIRE(wanted.groups > 0);
    if (wanted.is_cooperative && wanted.groups > stream->context->sm_count)
        return FX_CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;

    launch *copy = calloc(1, sizeof *copy + twin->arg_bytes);
    REQUIRE(copy);
    *copy = wanted;
    copy->base.run = run_launch;
    copy->grid.dims = *(const uint32_t *)args[twin->param_count];
    copy->grid.private_offset = twin->local_bytes + fx_align_up(dynamic_bytes, FX_MAX_ALIGNMENT);
    /* As many bytes as the PTX declares, which is what a driver would read. */
    for (size_t i = 0; i < twin->param_count; i++) {
        REQUIRE(declared->params[i].info.bytes <= twin->params[i].info.bytes);
        memcpy((char *)copy->args + twin->params[i].offset, args[i],
               declared->params[i].info.bytes);
    }
    enqueue(stream, &copy->base);
    return FX_CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned local_x,
                        unsigned local_y, unsigned local_z, unsigned bytes, CUstream stream,
                        void **args, void **extra)
{
    REQUIRE(!extra);
    launch wanted = {.function = function, .grid = {{x, y, z}, {local_x, local_y, local_z}}};
    return enqueue_launch(wanted, bytes, stream, args);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned x, unsigned y, unsigned z,
                                   unsigned local_x, unsigned local_y, unsigned local_z,
                                   unsigned bytes, CUstream stream, void **args)
{
    launch wanted = {.function = function,
                     .grid = {{x, y, z}, {local_x, local_y, local_z}},
                     .is_cooperative = true};
    return enqueue_launch(wanted, bytes, stream, args);
}
