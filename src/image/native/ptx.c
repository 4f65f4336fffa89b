#include "image/native/ptx.h"

#include "base/support/error.h"
#include "image/native/lexer.h"

#include <string.h>

bool fx_ptx_recognise(const char *text, size_t size)
{
    fx_lexer lexer = {text, text + size};
    return fx_lexer_accept(&lexer, ".version");
}

/* Applies a type like .u32, .f64 or .b8; other directives change nothing. */
static void apply_type(fx_token token, fx_param *param)
{
    size_t bits = fx_token_number(token, 2);
    if (bits == 0 || *token.text != '.')
        return;
    param->info.bytes = bits / 8;
    param->never_float = token.text[1] == 'u' || token.text[1] == 's';
    if (token.text[1] == 'f' && (bits == 16 || bits == 32 || bits == 64)) {
        param->info.kind = FALX_PARAM_VALUE;
        param->info.type = bits == 16 ? "half" : bits == 32 ? "float" : "double";
        fx_scalar_parse(param->info.type, strlen(param->info.type), &param->info.scalar,
                        &param->info.lanes);
    }
}

/* Reads up to and including the "," or ")". False if the parameter has no size or no end. */
static bool read_param(fx_lexer *lexer, fx_param *param, bool *is_last)
{
    *param = fx_param_of_size(0);
    for (fx_token token; (token = fx_lexer_next(lexer)).length > 0;) {
        *is_last = fx_token_is(token, ")");
        if (*is_last || fx_token_is(token, ","))
            return param->info.bytes > 0;
        if (fx_token_is(token, ".ptr")) {
            param->info.kind = FALX_PARAM_POINTER;
        } else if (fx_token_is(token, "[")) {
            size_t count = fx_token_number(fx_lexer_next(lexer), 0);
            *param = fx_param_of_size(fx_min(param->info.bytes, UINT16_MAX) * count);
            param->info.kind = FALX_PARAM_VALUE;
        } else {
            apply_type(token, param);
        }
    }
    return false;
}

static falx_status read_params(fx_arena *arena, fx_lexer *lexer, fx_signature *kernel)
{
    if (!fx_lexer_accept(lexer, "(") || fx_lexer_accept(lexer, ")"))
        return FALX_OK;
    fx_lexer ahead = *lexer;
    fx_param param;
    for (bool is_last = false; !is_last; kernel->param_count++)
        if (!read_param(&ahead, &param, &is_last))
            return FX_INVALID("the PTX is truncated or damaged at parameter %zu of kernel '%s'",
                              kernel->param_count, kernel->name);

    kernel->params = fx_arena_array(arena, kernel->param_count, sizeof *kernel->params);
    if (!kernel->params)
        return FX_NO_MEMORY("a kernel's parameters");
    bool is_last;
    for (size_t i = 0; i < kernel->param_count; i++)
        read_param(lexer, &kernel->params[i], &is_last);
    return FALX_OK;
}

/* Reads the directives after the parameters. False if this was a declaration without a body. */
static bool read_directives(fx_lexer *lexer, fx_signature *kernel)
{
    for (fx_token token; (token = fx_lexer_next(lexer)).length > 0 && !fx_token_is(token, "{");) {
        if (fx_token_is(token, ".pragma")) {
            fx_lexer_next(lexer);
            fx_lexer_accept(lexer, ";");
        } else if (fx_token_is(token, ";")) {
            return false;
        } else if (fx_token_is(token, ".reqntid")) {
            for (size_t d = 0; d < 3; d++)
                kernel->required_local[d] = d == 0 || fx_lexer_accept(lexer, ",")
                                                ? fx_token_number(fx_lexer_next(lexer), 0)
                                                : 1;
        }
    }
    return true;
}

static bool find_entry(fx_lexer *lexer)
{
    for (fx_token token; (token = fx_lexer_next(lexer)).length > 0;)
        if (fx_token_is(token, ".entry"))
            return true;
    return false;
}

falx_status fx_ptx_describe(fx_arena *arena, const char *text, size_t size, fx_image *image)
{
    fx_lexer lexer = {text, text + size};
    size_t entries = 0;
    for (fx_lexer ahead = lexer; find_entry(&ahead);)
        entries++;
    image->kernel_count = 0;
    image->kernels = fx_arena_array(arena, entries, sizeof *image->kernels);
    if (!image->kernels)
        return FX_NO_MEMORY("a program's kernels");

    while (find_entry(&lexer)) {
        fx_token name = fx_lexer_next(&lexer);
        fx_signature kernel = {.name = fx_arena_copy(arena, name.text, name.length)};
        if (!kernel.name)
            return FX_NO_MEMORY("a kernel's name");
        kernel.symbol = kernel.name;
        FX_TRY(read_params(arena, &lexer, &kernel));
        if (read_directives(&lexer, &kernel))
            image->kernels[image->kernel_count++] = kernel;
    }
    return FALX_OK;
}
