#include "image/native/ptx.h"

#include "base/support/error.h"
#include "image/native/lexer.h"

#include <string.h>

bool fx_ptx_recognise(const char *text, size_t size)
{
    fx_lexer lexer = {text, text + size};
    return fx_lexer_accept(&lexer, ".version");
}

/* As in C: 24, 0x18, 030 or 0b11000, perhaps with a U. It is 0 for any other token. */
static size_t read_integer(fx_lexer *lexer)
{
    fx_token token = fx_lexer_next(lexer);
    if (token.length > 1 && token.text[token.length - 1] == 'U')
        token.length--;
    if (token.length < 2 || *token.text != '0')
        return fx_token_number(token, 0, 10);
    switch (token.text[1]) {
    case 'x':
    case 'X': return fx_token_number(token, 2, 16);
    case 'b':
    case 'B': return fx_token_number(token, 2, 2);
    default: return fx_token_number(token, 1, 8);
    }
}

/* Of a type like .u32, .f64 or .b8; 0 for other tokens. */
static size_t bits_of(fx_token token)
{
    return token.length > 2 && *token.text == '.' ? fx_token_number(token, 2, 10) : 0;
}

static fx_param describe_scalar(fx_token type, bool is_pointer)
{
    size_t bits = bits_of(type);
    fx_param param = fx_param_of_size(bits / 8);
    falx_param_info *info = &param.info;
    param.never_float = is_pointer || type.text[1] == 'u' || type.text[1] == 's';
    /* A narrower one is an offset into another address space, and is given as a number. */
    if (is_pointer && info->bytes == sizeof(void *)) {
        info->kind = FALX_PARAM_POINTER;
    } else if (type.text[1] == 'f' && (bits == 16 || bits == 32 || bits == 64)) {
        info->kind = FALX_PARAM_VALUE;
        info->type = bits == 16 ? "half" : bits == 32 ? "float" : "double";
        fx_scalar_parse(info->type, strlen(info->type), &info->scalar, &info->lanes);
    }
    return param;
}

/* Reads up to and including the "," or ")". False if the parameter has no size or no end. */
static bool read_param(fx_lexer *lexer, fx_param *param, bool *is_last)
{
    fx_token token, type = {"", 0};
    size_t count = 1;
    bool is_pointer = false, is_array = false;
    while (!(*is_last = fx_token_is(token = fx_lexer_next(lexer), ")")) &&
           !fx_token_is(token, ",")) {
        if (token.length == 0)
            return false;
        if (fx_token_is(token, "[")) {
            is_array = true;
            count = fx_min(read_integer(lexer), UINT16_MAX);
            if (!fx_lexer_accept(lexer, "]"))
                return false;
        }
        is_pointer |= fx_token_is(token, ".ptr");
        type = bits_of(token) >= 8 ? token : type;
    }
    if (type.length == 0 || count == 0)
        return false;
    *param =
        is_array ? fx_param_of_size(bits_of(type) / 8 * count) : describe_scalar(type, is_pointer);
    if (is_array)
        param->info.kind = FALX_PARAM_VALUE;
    return true;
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

/* One that cannot be read is left to the driver, which checks it at each launch. */
static void read_shape(fx_lexer *lexer, fx_signature *kernel)
{
    size_t shape[3];
    for (size_t d = 0; d < 3; d++)
        shape[d] = d == 0 || fx_lexer_accept(lexer, ",") ? read_integer(lexer) : 1;
    if (shape[0] && shape[1] && shape[2])
        memcpy(kernel->required_local, shape, sizeof shape);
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
            read_shape(lexer, kernel);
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
