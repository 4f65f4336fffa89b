/* A token may point anywhere in its buffer, and a sub-buffer cannot start everywhere. So each
 * kernel can get a second entry, which takes whole buffers and byte offsets and calls it. */
#include "backend/opencl/opencl_backend.h"

#include "image/native/lexer.h"

#include <stdio.h>
#include <string.h>

#define ENTRY_NAME "falx_with_offsets_%zu"

/* After a function's "{". */
static bool body_mentions_local(fx_lexer *lexer)
{
    fx_token token;
    for (size_t depth = 1; depth > 0 && (token = fx_lexer_next(lexer)).length > 0;) {
        if (fx_token_is(token, "local") || fx_token_is(token, "__local"))
            return true;
        depth += fx_token_is(token, "{");
        depth -= fx_token_is(token, "}");
    }
    return false;
}

/* NVIDIA reports one byte for none, and PoCL 5 none for any, so the source is read too. */
bool fx_cl_may_be_called(const fx_function *function, size_t local_bytes)
{
    const char *source = function->module->source;
    if (!source || local_bytes > 1)
        return false;
    fx_lexer lexer = {source, source + strlen(source)};
    for (fx_token token; (token = fx_lexer_next(&lexer)).length > 0;) {
        if (!fx_token_is(token, function->signature->name) || !fx_lexer_accept(&lexer, "("))
            continue;
        fx_lexer_close_parenthesis(&lexer);
        if (fx_lexer_accept(&lexer, "{") && body_mentions_local(&lexer))
            return false;
    }
    return true;
}

static const char *space_of(const falx_param_info *pointer)
{
    return strncmp(pointer->type, "constant ", strlen("constant ")) == 0 ? "__constant"
                                                                         : "__global";
}

static void write_entry(const fx_signature *kernel, size_t index, fx_buffer *text)
{
    const size_t *required = kernel->required_local;
    if (required[0] != 0)
        fx_buffer_format(text, "__attribute__((reqd_work_group_size(%zu, %zu, %zu)))\n",
                         required[0], required[1], required[2]);
    fx_buffer_format(text, "__kernel void " ENTRY_NAME "(", index);
    for (size_t i = 0; i < kernel->param_count; i++) {
        const falx_param_info *param = &kernel->params[i].info;
        fx_buffer_format(text, "%s", i > 0 ? ", " : "");
        if (param->kind == FALX_PARAM_POINTER)
            fx_buffer_format(text, "%s char *falx_%zu, ulong falx_at%zu", space_of(param), i, i);
        else
            fx_buffer_format(text, "%s falx_%zu", param->type, i);
    }
    fx_buffer_format(text, "%s)\n{\n    %s(", kernel->param_count ? "" : "void", kernel->name);
    for (size_t i = 0; i < kernel->param_count; i++) {
        const falx_param_info *param = &kernel->params[i].info;
        fx_buffer_format(text, "%s", i > 0 ? ", " : "");
        if (param->kind == FALX_PARAM_POINTER)
            fx_buffer_format(text, "(%s void *)(falx_%zu + falx_at%zu)", space_of(param), i, i);
        else
            fx_buffer_format(text, "falx_%zu", i);
    }
    fx_buffer_format(text, ");\n}\n");
}

static falx_status build_entries(fx_module *module)
{
    fx_buffer entries = {0};
    for (size_t k = 0; k < module->kernel_count; k++)
        write_entry(&module->kernels[k], k, &entries);
    falx_status status = fx_cl_build_with(module, &entries, &module->with_offsets);
    fx_buffer_free(&entries);
    return status;
}

falx_status fx_cl_open_with_offsets(fx_function *function)
{
    fx_module *module = function->module;
    if (!function->may_be_called)
        return FX_FAIL(FALX_ERROR_KERNEL_ARGUMENT,
                       "on this device a pointer must be a multiple of %zu bytes into its "
                       "allocation if the kernel %s; align it, or pass the offset as a number",
                       module->context->device->buffer_alignment,
                       module->source ? "has local arrays" : "is SPIR-V");
    fx_lock(&module->lock);
    falx_status status = module->with_offsets ? FALX_OK : build_entries(module);
    fx_unlock(&module->lock);
    FX_TRY(status);
    char name[sizeof ENTRY_NAME + 20];
    snprintf(name, sizeof name, ENTRY_NAME, (size_t)(function->signature - module->kernels));
    return FX_CL_CREATE(function->with_offsets, clCreateKernel, module->with_offsets, name);
}
