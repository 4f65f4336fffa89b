#include "stand_in.h"

#include "base/support/library.h"
#include "base/system/file.h"
#include "image/bundle/bundle.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static fx_arena arena;
static fx_buffer bundle_bytes;
static fx_bundle bundle;

const fx_image *bundled_image(fx_image_kind kind)
{
    if (!bundle.images) {
        char *own_path = fx_library_path();
        REQUIRE(own_path);
        *strrchr(own_path, '/') = '\0';
        const char *path = fx_arena_format(&arena, "%s/../../kernels.falx", own_path);
        free(own_path);
        REQUIRE(fx_file_read(path, FX_MAX_IMAGE_BYTES, &bundle_bytes) == FALX_OK);
        REQUIRE(fx_bundle_read(&arena, bundle_bytes.data, bundle_bytes.size, &bundle) == FALX_OK);
    }
    for (size_t i = 0; i < bundle.image_count; i++)
        if (bundle.images[i].kind == kind)
            return &bundle.images[i];
    violation(__func__, "a bundle with that target");
}

fx_signature *find_kernel(const fx_image *image, const char *name)
{
    for (size_t i = 0; i < image->kernel_count; i++)
        if (strcmp(image->kernels[i].name, name) == 0)
            return &image->kernels[i];
    return NULL;
}

twin find_twin(const char *name)
{
    static void *library;
    const fx_image *twins = bundled_image(FX_IMAGE_OF_HOST);
    if (!library) {
        int file;
        REQUIRE(twins->cpu_features ==
                fx_cpu_features_of_target(twins->kind == FX_IMAGE_AARCH64 ? "aarch64" : "x86-64"));
        REQUIRE(fx_file_in_memory("twins", twins->code, twins->code_size, &file) == FALX_OK);
        library = dlopen(fx_arena_format(&arena, "/proc/self/fd/%d", file), RTLD_NOW);
        REQUIRE(library);
        for (size_t i = 0; i < twins->kernel_count; i++)
            REQUIRE(fx_signature_lay_out(&twins->kernels[i]) == FALX_OK);
    }
    twin found = {find_kernel(twins, name)};
    void *entry = found.signature ? dlsym(library, found.signature->symbol) : NULL;
    memcpy((void *)&found.entry, (void *)&entry, sizeof entry);
    return found;
}

typedef struct launch {
    operation base;
    twin twin;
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
    const fx_signature *signature = own->of->twin.signature;
    size_t slots = fx_cpu_item_slots(grid->local[0] * grid->local[1] * grid->local[2]);
    void *scratch;
    REQUIRE(posix_memalign(&scratch, FX_MAX_ALIGNMENT,
                           grid->private_offset + signature->shared_private_bytes +
                               signature->item_bytes * slots + 1) == 0);
    own->of->twin.entry(own->of->args, grid, scratch, own->begin, own->end);
    free(scratch);
    return NULL;
}

static void run_launch(operation *base)
{
    const launch *own = (const launch *)base;
    if (strcmp(own->twin.signature->name, "fault") == 0) {
        LOCK();
        is_lost = true;
    } else if (own->is_cooperative) {
        share *shares = new_operation(own->groups * sizeof *shares);
        for (size_t i = 0; i < own->groups; i++) {
            shares[i] = (share){.of = own, .begin = i, .end = i + 1};
            REQUIRE(pthread_create(&shares[i].thread, NULL, run_share, &shares[i]) == 0);
        }
        for (size_t i = 0; i < own->groups; i++)
            pthread_join(shares[i].thread, NULL);
        free(shares);
    } else {
        run_share(
            &(share){.of = own, .end = own->groups - (planted_faults & SKIPS_LAST_GROUP ? 1 : 0)});
    }
}

operation *new_launch(twin of, fx_cpu_grid grid, const void *args, size_t local_bytes,
                      bool is_cooperative)
{
    REQUIRE(of.entry);
    launch *made = new_operation(sizeof *made + of.signature->arg_bytes);
    grid.private_offset = of.signature->local_bytes + fx_align_up(local_bytes, FX_MAX_ALIGNMENT);
    *made = (launch){{.run = run_launch},
                     of,
                     grid,
                     grid.groups[0] * grid.groups[1] * grid.groups[2],
                     is_cooperative};
    REQUIRE(made->groups > 0 && grid.local[0] * grid.local[1] * grid.local[2] - 1 < 1024);
    memcpy(made->args, args, of.signature->arg_bytes);
    return &made->base;
}

void bind_argument(bound_kernel *kernel, size_t index, size_t size, const void *value)
{
    const fx_signature *signature = kernel->twin.signature;
    REQUIRE(signature && index < signature->param_count && index < FX_COUNT(kernel->local_bytes));
    const fx_param *param = &signature->params[index];
    kernel->set |= UINT64_C(1) << index;
    if (param->info.kind == FALX_PARAM_LOCAL) {
        REQUIRE(size > 0 && !value);
        kernel->local_bytes[index] = size;
    } else {
        REQUIRE(size == param->info.bytes && value);
        memcpy((char *)kernel->args + param->offset, value, size);
    }
}

operation *new_bound_launch(bound_kernel *kernel, fx_cpu_grid grid, size_t most_local_bytes,
                            bool is_cooperative)
{
    const fx_signature *signature = kernel->twin.signature;
    size_t used = 0;
    REQUIRE(signature && kernel->set + 1 == UINT64_C(1) << signature->param_count);
    for (size_t i = 0; i < signature->param_count; i++) {
        fx_local_arg local = {(uint32_t)fx_align_up(used, FX_MAX_ALIGNMENT),
                              (uint32_t)kernel->local_bytes[i]};
        if (local.bytes > 0) {
            memcpy((char *)kernel->args + signature->params[i].offset, &local, sizeof local);
            used = (size_t)local.offset + local.bytes;
        }
    }
    REQUIRE(signature->local_bytes + used <= most_local_bytes);
    return new_launch(kernel->twin, grid, kernel->args, used, is_cooperative);
}
