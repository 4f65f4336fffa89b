/* Describes the kernels that the driver has built from source. It tells only the names of types, so
 * for typedefs and structs a generated kernel asks its compiler what they are. */
#include "backend/opencl/opencl_backend.h"

#include <string.h>

#define PROBE_NAME "falx_probe"

static const char *const scalar_names[] = {
    [FALX_SCALAR_I8] = "char",    [FALX_SCALAR_U8] = "uchar",  [FALX_SCALAR_I16] = "short",
    [FALX_SCALAR_U16] = "ushort", [FALX_SCALAR_I32] = "int",   [FALX_SCALAR_U32] = "uint",
    [FALX_SCALAR_I64] = "long",   [FALX_SCALAR_U64] = "ulong", [FALX_SCALAR_F32] = "float",
    [FALX_SCALAR_F64] = "double"};

/* What the probe says of one type. */
typedef struct answer {
    cl_uint bytes;
    cl_uint code; /* 32 times the falx_scalar, plus the components; 0 for any other type */
} answer;

typedef struct question {
    struct question *next;
    falx_param_info *param;
    const char *type;
    size_t type_length;
} question;

typedef struct inquiry {
    fx_arena *arena;
    const fx_module *module;
    question *questions;
    size_t question_count;
} inquiry;

static void set_element(falx_param_info *info, falx_scalar scalar, size_t components)
{
    info->scalar = scalar;
    info->lanes = components;
    info->stored_lanes = components == 3 ? 4 : components;
    if (info->kind == FALX_PARAM_VALUE)
        info->bytes = fx_scalar_bytes(scalar) * info->stored_lanes;
}

static falx_status read_type(inquiry *about, const char *type, falx_param_info *info)
{
    size_t length = strcspn(type, "*"), components;
    falx_scalar scalar;
    if (fx_scalar_parse(type, length, &scalar, &components)) {
        set_element(info, scalar, components);
        return FALX_OK;
    }
    /* Only a value's size is worth a second build, and the element of a plain typedef. */
    if (info->kind != FALX_PARAM_VALUE &&
        (strcspn(type, " (") < length || strcmp(type, "void*") == 0))
        return FALX_OK;
    question *asked = fx_arena_array(about->arena, 1, sizeof *asked);
    if (!asked)
        return FX_NO_MEMORY("a kernel's parameters");
    *asked = (question){about->questions, info, type, length};
    about->questions = asked;
    about->question_count++;
    return FALX_OK;
}

static falx_status describe_param(inquiry *about, cl_kernel kernel, cl_uint index,
                                  fx_signature *into)
{
    falx_param_info *info = &into->params[index].info;
    const char *type;
    cl_uint space;
    cl_ulong qualifiers;
    into->params[index] = fx_param_of_size(sizeof(void *));
    FX_TRY(FX_CL_TEXT(about->arena, &info->name, clGetKernelArgInfo, kernel, index,
                      FX_CL_KERNEL_ARG_NAME));
    FX_TRY(FX_CL_TEXT(about->arena, &type, clGetKernelArgInfo, kernel, index,
                      FX_CL_KERNEL_ARG_TYPE_NAME));
    FX_TRY(FX_CL(clGetKernelArgInfo, kernel, index, FX_CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                 sizeof space, &space, NULL));
    FX_TRY(FX_CL(clGetKernelArgInfo, kernel, index, FX_CL_KERNEL_ARG_TYPE_QUALIFIER,
                 sizeof qualifiers, &qualifiers, NULL));
    if (!(info->name = fx_cl_as_written(about->arena, about->module, info->name)) ||
        !(type = fx_cl_as_written(about->arena, about->module, type)))
        return FX_NO_MEMORY("a kernel's parameters");
    bool is_value = space == FX_CL_KERNEL_ARG_ADDRESS_PRIVATE;
    if (strcmp(type, "sampler_t") == 0 ||
        (!is_value && strncmp(type, "image", strlen("image")) == 0 && !strchr(type, '*')))
        return FX_FAIL(FALX_ERROR_BUILD,
                       "kernel '%s', parameter '%s': images and samplers are not supported; pass a "
                       "pointer to the pixels",
                       into->name, info->name);

    bool is_local = space == FX_CL_KERNEL_ARG_ADDRESS_LOCAL;
    bool is_constant = space == FX_CL_KERNEL_ARG_ADDRESS_CONSTANT;
    info->kind = is_value ? FALX_PARAM_VALUE : is_local ? FALX_PARAM_LOCAL : FALX_PARAM_POINTER;
    info->read_only = !is_value && (is_constant || (qualifiers & FX_CL_KERNEL_ARG_TYPE_CONST));
    const char *prefix = is_value      ? ""
                         : is_local    ? "local "
                         : is_constant ? "constant "
                                       : "global ";
    info->type = fx_arena_format(about->arena, "%s%s%s", prefix,
                                 info->read_only && !is_constant ? "const " : "", type);
    return info->type ? read_type(about, type, info) : FX_NO_MEMORY("a parameter's type");
}

static falx_status describe_kernel(inquiry *about, cl_program described, fx_signature *into)
{
    cl_kernel kernel;
    if (!(into->params = fx_arena_array(about->arena, into->param_count, sizeof *into->params)))
        return FX_NO_MEMORY("a kernel's parameters");
    FX_TRY(FX_CL_CREATE(kernel, clCreateKernel, described, into->symbol));
    falx_status status = FALX_OK;
    for (cl_uint i = 0; i < into->param_count && status == FALX_OK; i++)
        status = describe_param(about, kernel, i, into);
    fx_cl.clReleaseKernel(kernel);
    return status;
}

/* A compiler that is not clang is asked for sizes alone. */
static void write_probe(const inquiry *about, fx_buffer *text)
{
    static const unsigned all_widths[] = {1, 2, 3, 4, 8, 16};
    bool has_doubles = about->module->context->desc->aspects & FX_ASPECT(FP64);
    fx_buffer_format(text, "#ifdef __clang__\n#define FALX_CODE(T) (0");
    for (unsigned scalar = 0; scalar < FX_COUNT(scalar_names) - !has_doubles; scalar++)
        for (size_t i = 0; i < FX_COUNT(all_widths) && scalar_names[scalar]; i++)
            fx_buffer_format(text, " + __builtin_types_compatible_p(T, %s%.0u) * %u",
                             scalar_names[scalar], i > 0 ? all_widths[i] : 0,
                             32 * scalar + all_widths[i]);
    fx_buffer_format(text, ")\n#else\n#define FALX_CODE(T) 0\n#endif\n%s",
                     has_doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "");
    fx_buffer_format(text, "__kernel void " PROBE_NAME "(__global uint *falx_out)\n{\n");
    for (const question *at = about->questions; at; at = at->next) {
        bool is_value = at->param->kind == FALX_PARAM_VALUE;
        fx_buffer_format(text, "*falx_out++ = sizeof(%.*s%s);\n*falx_out++ = FALX_CODE(%.*s);\n",
                         (int)at->type_length, at->type, is_value ? "" : " *", (int)at->type_length,
                         at->type);
    }
    fx_buffer_format(text, "}\n");
}

typedef struct probe {
    cl_program program;
    cl_kernel kernel;
    cl_mem buffer;
    cl_command_queue queue;
} probe;

static falx_status run_probe(const inquiry *about, const fx_buffer *text, probe *own,
                             answer *answers)
{
    const fx_native_context *context = about->module->context;
    const size_t one = 1, bytes = about->question_count * sizeof *answers;
    cl_context handle = context->family->handle;
    FX_TRY(fx_cl_build_with(about->module, text, &own->program));
    FX_TRY(FX_CL_CREATE(own->kernel, clCreateKernel, own->program, PROBE_NAME));
    FX_TRY(FX_CL_CREATE(own->buffer, clCreateBuffer, handle, FX_CL_MEM_READ_WRITE, bytes, NULL));
    FX_TRY(FX_CL_CREATE(own->queue, clCreateCommandQueue, handle, context->device->id, 0));
    FX_TRY(FX_CL(clSetKernelArg, own->kernel, 0, sizeof(void *), (const void *)&own->buffer));
    FX_TRY(
        FX_CL(clEnqueueNDRangeKernel, own->queue, own->kernel, 1, NULL, &one, &one, 0, NULL, NULL));
    return FX_CL(clEnqueueReadBuffer, own->queue, own->buffer, true, 0, bytes, answers, 0, NULL,
                 NULL);
}

static falx_status ask_compiler(const inquiry *about)
{
    answer *answers = fx_arena_array(about->arena, about->question_count, sizeof *answers);
    if (!answers)
        return FX_NO_MEMORY("a kernel's parameters");
    fx_buffer text = {0};
    probe own = {0};
    write_probe(about, &text);
    falx_status status = run_probe(about, &text, &own, answers);
    fx_buffer_free(&text);
    if (own.queue)
        fx_cl.clReleaseCommandQueue(own.queue);
    if (own.buffer)
        fx_cl.clReleaseMemObject(own.buffer);
    if (own.kernel)
        fx_cl.clReleaseKernel(own.kernel);
    if (own.program)
        fx_cl.clReleaseProgram(own.program);
    if (status != FALX_OK)
        return FX_FAIL(status, "cannot learn the types of the kernels' parameters: %s",
                       falx_last_error());

    for (const question *at = about->questions; at; at = at->next, answers++) {
        if (at->param->kind == FALX_PARAM_VALUE)
            at->param->bytes = answers->bytes;
        if (answers->code % 32 != 0 && answers->code / 32 <= FALX_SCALAR_F64)
            set_element(at->param, (falx_scalar)(answers->code / 32), answers->code % 32);
    }
    return FALX_OK;
}

falx_status fx_cl_describe_params(fx_arena *arena, const fx_module *module, cl_program described,
                                  fx_image *image)
{
    inquiry about = {arena, module};
    for (size_t k = 0; k < image->kernel_count; k++)
        FX_TRY(describe_kernel(&about, described, &image->kernels[k]));
    return about.questions ? ask_compiler(&about) : FALX_OK;
}

static falx_status read_shape(const fx_module *module, fx_signature *into)
{
    cl_kernel kernel;
    cl_uint count = 0;
    FX_TRY(FX_CL_CREATE(kernel, clCreateKernel, module->handle, into->symbol));
    falx_status status =
        FX_CL(clGetKernelInfo, kernel, FX_CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (status == FALX_OK)
        status = FX_CL(clGetKernelWorkGroupInfo, kernel, module->context->device->id,
                       FX_CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof into->required_local,
                       into->required_local, NULL);
    into->param_count = count;
    fx_cl.clReleaseKernel(kernel);
    return status;
}

falx_status fx_cl_list_kernels(fx_arena *arena, const fx_module *module, fx_image *image)
{
    const char *names = "";
    FX_TRY(FX_CL(clGetProgramInfo, module->handle, FX_CL_PROGRAM_NUM_KERNELS,
                 sizeof image->kernel_count, &image->kernel_count, NULL));
    if (image->kernel_count > 0)
        FX_TRY(FX_CL_TEXT(arena, &names, clGetProgramInfo, module->handle,
                          FX_CL_PROGRAM_KERNEL_NAMES));
    image->kernels = fx_arena_array(arena, image->kernel_count, sizeof *image->kernels);
    if (!image->kernels)
        return FX_NO_MEMORY("a program's kernels");
    for (size_t k = 0; k < image->kernel_count; k++) {
        fx_signature *signature = &image->kernels[k];
        size_t length = strcspn(names, ";");
        signature->symbol = fx_arena_copy(arena, names, length);
        if (!signature->symbol ||
            !(signature->name = fx_cl_as_written(arena, module, signature->symbol)))
            return FX_NO_MEMORY("a kernel's name");
        names += length + (names[length] == ';');
        FX_TRY(read_shape(module, signature));
    }
    return FALX_OK;
}
