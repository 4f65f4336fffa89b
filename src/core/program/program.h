/* Programs and their kernels. */
#ifndef FX_PROGRAM_H
#define FX_PROGRAM_H

#include "base/data/buffer.h"
#include "base/support/tuning.h"
#include "core/context/device_context.h"

struct falx_kernel {
    falx_kernel_info info;
    falx_program *program;
    const fx_signature *signature;
    fx_function *function;
    const fx_check_table *checks; /* or NULL */
    bool is_open;
    atomic_bool lacks_timing;       /* it is embedded, and has had no timed launch yet */
    _Atomic(falx_kernel *) sparing; /* itself in its program's `sparing`, once that was needed */
};

struct falx_program {
    fx_refs refs;
    falx_context *context; /* NULL if it is embedded, and so serves all of its device context */
    falx_device *device;
    fx_device_context *device_context;
    fx_module *module;
    const char *log; /* or NULL */
    falx_kernel *kernels;
    size_t kernel_count;
    fx_arena arena; /* of the kernels and their signatures */
    const void *embedded_bytes;
    size_t embedded_size;
    bool is_ptx, spares_registers, has_checks;
    falx_program *sparing; /* loaded again with fewer registers; under the embedded bundles' lock */
};

/* program.c: the kernels of an embedded program have only their names until they are opened. */
falx_status fx_program_load_embedded(fx_device_context *device_context, const void *bytes,
                                     size_t size, bool spares_registers, falx_program **program);
falx_status fx_kernel_open(falx_kernel *kernel);

/* timing.c: the first is for a kernel that is being opened. An embedded one is left for the second,
 * as most SYCL programs time none. */
falx_status fx_kernel_plan_timing(falx_kernel *kernel);
void fx_kernel_prepare_timing(falx_kernel *kernel);

/* embedded.c: where only its registers keep an embedded kernel from work-groups of that size,
 * replaces it with a version that has fewer. */
falx_status fx_kernel_spare_registers(falx_kernel **kernel, size_t group_size);

static inline falx_status fx_kernel_fit_range(falx_kernel **kernel, const falx_range *range)
{
    size_t group_size = 1;
    for (size_t d = 0; d < fx_min(range->dims, 3); d++)
        group_size *= range->local[d];
    return group_size <= (*kernel)->info.max_work_group_size
               ? FALX_OK
               : fx_kernel_spare_registers(kernel, group_size);
}

/* compiler.c: an OpenCL driver gets OpenCL C as source, but a SYCL module as SPIR-V. */
const char *fx_target_of(const falx_device *device, bool is_module);
/* Both run falx-cc, and give its bundle; the second also its messages. */
falx_status fx_compile_module(const fx_image *module, const falx_program *program,
                              fx_buffer *bundle);
falx_status fx_compile_opencl(const fx_source *source, const falx_program *program,
                              fx_buffer *bundle, fx_buffer *log);

/* range.c: sets the launch's shape; its groups are all zero for an empty range. */
falx_status fx_range_resolve(const falx_kernel *kernel, const falx_range *range, fx_launch *launch);
falx_status fx_range_check_group(const falx_kernel *kernel, size_t group_size, size_t local_bytes);

/* args.c: checks the arguments, writes them to `block`, and makes that the launch's. Adds `local`
 * ones to its local memory. */
enum {
    FX_ARG_BLOCK_ROOM = FX_MAX_ARG_BYTES + FX_MAX_PARAMS / 8 + sizeof(fx_check_args)
};
falx_status fx_args_pack(const falx_kernel *kernel, const falx_arg *args, size_t count,
                         char block[FX_ARG_BLOCK_ROOM], fx_launch *launch);

/* bounds.c: for a kernel with checks, once its arguments are in the block. */
void fx_args_add_bounds(const falx_kernel *kernel, const falx_arg *args, char *block);

/* How much of the block that has filled. */
static inline size_t fx_args_size(const fx_signature *signature, const fx_launch *launch)
{
    return signature->arg_bytes +
           (launch->has_buffer_handles ? fx_divide_up(signature->param_count, 8) : 0);
}

/* How much local memory a launch may add to the kernel's own. */
static inline size_t fx_kernel_local_room(const falx_kernel *kernel)
{
    return kernel->program->device->info.local_mem_size - kernel->info.local_mem_size;
}

#endif
