/* PoCL's headers give each built-in function another name through a macro, which also catches the
 * user's kernels, parameters and types. This leads from one name to the other. */
#include "backend/opencl/opencl_backend.h"

#include "image/native/lexer.h"

#include <string.h>

#define PREFIX "_cl_"

static bool has_word(const char *source, fx_token word)
{
    fx_lexer lexer = {source, source + strlen(source)};
    for (fx_token token; (token = fx_lexer_next(&lexer)).length > 0;)
        if (token.length == word.length && memcmp(token.text, word.text, word.length) == 0)
            return true;
    return false;
}

const char *fx_cl_as_written(fx_arena *arena, const fx_module *module, const char *text)
{
    if (!module->context->device->platform->renames_built_ins || !strstr(text, PREFIX))
        return text;
    fx_lexer lexer = {text, text + strlen(text)};
    for (fx_token token; (token = fx_lexer_next(&lexer)).length > 0;)
        if (strncmp(token.text, PREFIX, strlen(PREFIX)) == 0 && !has_word(module->source, token))
            return fx_arena_format(arena, "%.*s%s", (int)(token.text - text), text,
                                   token.text + strlen(PREFIX));
    return text;
}

falx_status fx_cl_find_kernel(fx_function *function)
{
    fx_module *module = function->module;
    cl_int result = FX_CL_SUCCESS;
    function->symbol = function->signature->symbol;
    function->handle = fx_cl.clCreateKernel(module->handle, function->symbol, &result);
    /* A bundle has the names that falx-cc saw. */
    if (result != FX_CL_INVALID_KERNEL_NAME ||
        !module->context->device->platform->renames_built_ins)
        return fx_cl_check(result, "clCreateKernel");
    function->symbol = fx_arena_format(&module->arena, PREFIX "%s", function->symbol);
    if (!function->symbol)
        return FX_NO_MEMORY("a kernel's name");
    return FX_CL_CREATE(function->handle, clCreateKernel, module->handle, function->symbol);
}
