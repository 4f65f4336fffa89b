/* Builds programs from source or SPIR-V. */
#include "backend/opencl/opencl_backend.h"

#include "backend/common/spirv.h"
#include "image/native/spirv.h"

#include <stdlib.h>
#include <string.h>

static const fx_buffer no_text;

falx_status fx_cl_image_rank(const fx_device_desc *device, const fx_image *image, int *rank)
{
    /* Source is best: every feature works with it, and the driver's own compiler reads it. */
    *rank = image->kind == FX_IMAGE_OPENCL_C;
    if (image->kind != FX_IMAGE_OPENCL_C && image->kind != FX_IMAGE_SPIRV)
        return FX_INVALID("it is neither OpenCL C nor SPIR-V");
    if (image->kind == FX_IMAGE_SPIRV && !((const fx_cl_device *)device->native)->takes_spirv)
        return FX_INVALID("the driver takes no SPIR-V");
    return FALX_OK;
}

static falx_status explain_build(const fx_module *module, cl_program program, falx_status status)
{
    fx_arena arena = {0};
    fx_message saved;
    const char *log;
    fx_error_save(&saved);
    FX_CL_TEXT(&arena, &log, clGetProgramBuildInfo, program, module->context->device->id,
               FX_CL_PROGRAM_BUILD_LOG);
    fx_error_restore(&saved, FALX_OK);
    if (*log)
        fx_set_error("%s", log);
    fx_arena_free(&arena);
    return status;
}

/* Takes over `created`. */
static falx_status build(const fx_module *module, const char *options, cl_program created,
                         cl_program *program)
{
    falx_status status =
        FX_CL(clBuildProgram, created, 1, &module->context->device->id, options, NULL, NULL);
    if (status == FALX_OK) {
        *program = created;
        return FALX_OK;
    }
    if (status == FALX_ERROR_BUILD)
        explain_build(module, created, status);
    fx_cl.clReleaseProgram(created);
    return status;
}

static falx_status build_text(const fx_module *module, const char *options, const fx_buffer *before,
                              const fx_buffer *after, cl_program *program)
{
    /* The line ends close a last comment or continued line. */
    const char *parts[] = {fx_buffer_text(before), module->source, "\n\n", fx_buffer_text(after)};
    cl_uint skipped = before->size == 0, count = 3 - skipped + (after->size > 0);
    cl_program created;
    if (before->failed || after->failed)
        return FX_NO_MEMORY("a program's source");
    FX_TRY(FX_CL_CREATE(created, clCreateProgramWithSource, module->context->family->handle, count,
                        parts + skipped, NULL));
    return build(module, options, created, program);
}

falx_status fx_cl_build_with(const fx_module *module, const fx_buffer *more, cl_program *program)
{
    return build_text(module, module->options, &no_text, more, program);
}

/* NVIDIA's compiler cannot describe a kernel without parameters. So the program is built without
 * descriptions, and described through a copy in which a macro gives each such kernel one. */
static falx_status describe_through_copy(fx_arena *arena, fx_module *module, const char *options,
                                         fx_image *image)
{
    fx_buffer macros = {0};
    cl_program copy = NULL;
    FX_TRY(fx_cl_build_with(module, &no_text, &module->handle));
    FX_TRY(fx_cl_list_kernels(arena, module, image));
    for (size_t k = 0; k < image->kernel_count; k++)
        if (image->kernels[k].param_count == 0)
            fx_buffer_format(&macros, "#define %s(none) %s(int falx_unused)\n",
                             image->kernels[k].name, image->kernels[k].name);
    falx_status status = build_text(module, options, &macros, &no_text, &copy);
    fx_buffer_free(&macros);
    FX_TRY(status);
    status = fx_cl_describe_params(arena, module, copy, image);
    fx_cl.clReleaseProgram(copy);
    return status;
}

static falx_status build_and_describe(fx_arena *arena, fx_module *module, fx_image *image)
{
    const char *options = fx_arena_format(&module->arena, "-cl-kernel-arg-info%s", module->options);
    if (!options)
        return FX_NO_MEMORY("build options");
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = build_text(module, options, &no_text, &no_text, &module->handle);
    if (status == FALX_ERROR_BUILD && strstr(falx_last_error(), "Parsing error near '}'"))
        status = describe_through_copy(arena, module, options, image);
    else if (status == FALX_OK && (status = fx_cl_list_kernels(arena, module, image)) == FALX_OK)
        status = fx_cl_describe_params(arena, module, module->handle, image);
    return fx_error_restore(&saved, status);
}

static falx_status build_source(fx_arena *arena, fx_module *module, fx_image *image)
{
    const char *line_end = strchr(image->code, '\n');
    if (strncmp(image->code, "//", 2) != 0 || !line_end)
        return FX_INVALID("the bundle's OpenCL C lacks its first line; build it again");
    module->options =
        fx_arena_copy(&module->arena, image->code + 2, (size_t)(line_end - image->code - 2));
    module->source = fx_arena_copy(&module->arena, line_end + 1, strlen(line_end + 1));
    if (!module->options || !module->source)
        return FX_NO_MEMORY("a program's source");
    if (image->kernels)
        return fx_cl_build_with(module, &no_text, &module->handle);
    FX_TRY(build_and_describe(arena, module, image));
    return FX_CL_TEXT(arena, &image->log, clGetProgramBuildInfo, module->handle,
                      module->context->device->id, FX_CL_PROGRAM_BUILD_LOG);
}

static falx_status build_spirv(fx_arena *arena, fx_module *module, fx_image *image)
{
    cl_program created;
    if (!image->kernels)
        FX_TRY(fx_spirv_describe(arena, image));
    size_t size;
    const void *code = fx_spirv_for_device(arena, module->context->desc, image, &size);
    if (!code)
        return FX_NO_MEMORY("a program");
    if (FX_CL_CREATE(created, clCreateProgramWithIL, module->context->family->handle, code, size) !=
        FALX_OK)
        return FX_FAIL(FALX_ERROR_BUILD, "the driver refuses the SPIR-V: %s", falx_last_error());
    return build(module, "", created, &module->handle);
}

falx_status fx_cl_module_open(fx_native_context *context, fx_arena *arena, fx_image *image,
                              fx_module **opened)
{
    fx_module *module = malloc(sizeof *module);
    if (!module)
        return FX_NO_MEMORY("a program");
    *module = (fx_module){.context = context, .lock = FX_MUTEX(MODULE)};
    falx_status status = fx_cl_enter(context);
    if (status == FALX_OK)
        status = fx_cl_leave(context, image->kind == FX_IMAGE_SPIRV
                                          ? build_spirv(arena, module, image)
                                          : build_source(arena, module, image));
    module->kernels = image->kernels;
    module->kernel_count = image->kernel_count;
    if (status == FALX_OK)
        *opened = module;
    else
        fx_cl_module_close(module);
    return status;
}

/* The driver keeps what its commands still need. */
void fx_cl_module_close(fx_module *module)
{
    if (fx_cl_enter_to_release(module->context)) {
        for (const fx_function *at = module->functions; at; at = at->next) {
            if (at->handle)
                fx_cl.clReleaseKernel(at->handle);
            if (at->with_offsets)
                fx_cl.clReleaseKernel(at->with_offsets);
        }
        if (module->handle)
            fx_cl.clReleaseProgram(module->handle);
        if (module->with_offsets)
            fx_cl.clReleaseProgram(module->with_offsets);
        fx_cl_leave(module->context, FALX_OK);
    }
    fx_arena_free(&module->arena);
    free(module);
}
