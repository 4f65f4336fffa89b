#include "image/native/cuda_names.h"

#include "base/data/buffer.h"
#include "base/support/error.h"
#include "image/native/lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Reads the qualified name of _Z4blurPf or _ZN3ops4blurEPf. False for any other form. */
static bool demangle(const char *symbol, fx_buffer *name)
{
    if (strncmp(symbol, "_Z", 2) != 0)
        return false;
    bool nested = symbol[2] == 'N';
    const char *at = symbol + 2 + nested;
    do {
        char *text;
        size_t length = isdigit((unsigned char)*at) ? strtoul(at, &text, 10) : 0;
        if (length == 0 || length > strlen(text))
            return false;
        if (strncmp(text, "_GLOBAL__N", strlen("_GLOBAL__N")) != 0)
            fx_buffer_format(name, "%s%.*s", name->size > 0 ? "::" : "", (int)length, text);
        at = text + length;
    } while (nested && *at != 'E' && *at != 'I');
    return name->size > 0 || name->failed;
}

falx_status fx_cuda_demangle_kernels(fx_arena *arena, fx_image *image)
{
    fx_signature *kernels = image->kernels;
    for (size_t i = 0; i < image->kernel_count; i++) {
        fx_buffer name = {0};
        if (demangle(kernels[i].symbol, &name))
            kernels[i].name = name.failed ? NULL : fx_arena_copy(arena, name.data, name.size);
        fx_buffer_free(&name);
        if (!kernels[i].name)
            return FX_NO_MEMORY("a kernel's name");
    }
    for (size_t i = 0; i < image->kernel_count; i++) {
        const char *name = kernels[i].name;
        for (size_t j = i + 1; j < image->kernel_count; j++) {
            if (strcmp(name, kernels[j].name) == 0) {
                kernels[i].name = kernels[i].symbol;
                kernels[j].name = kernels[j].symbol;
            }
        }
    }
    return FALX_OK;
}

/* ---- Declarations ---- */

enum {
    MAX_DECLARATION_TOKENS = 16
};

typedef struct declaration {
    fx_token tokens[MAX_DECLARATION_TOKENS];
    size_t count;
} declaration;

static bool is_one_of(fx_token token, const char *const *words)
{
    for (; *words; words++)
        if (fx_token_is(token, *words))
            return true;
    return false;
}

/* Reads up to and including the "," or ")". False for anything but a plain declaration. */
static bool read_declaration(fx_lexer *lexer, declaration *read, bool *is_last)
{
    static const char *const ignored[] = {"__restrict__", "__restrict",        "volatile", ":",
                                          "std",          "__grid_constant__", NULL};
    read->count = 0;
    for (fx_token token; (token = fx_lexer_next(lexer)).length > 0;) {
        *is_last = fx_token_is(token, ")");
        if (*is_last || fx_token_is(token, ","))
            return read->count > 0;
        if (is_one_of(token, ignored))
            continue;
        if (read->count == MAX_DECLARATION_TOKENS ||
            !(fx_token_is_name(token) || fx_token_is(token, "*")))
            return false;
        read->tokens[read->count++] = token;
    }
    return false;
}

static void apply_type_name(const char *name, falx_param_info *info)
{
    static const char *const aliases[][2] = {
        {"signed char", "char"},    {"int8_t", "char"},
        {"unsigned char", "uchar"}, {"uint8_t", "uchar"},
        {"int16_t", "short"},       {"unsigned short", "ushort"},
        {"uint16_t", "ushort"},     {"int32_t", "int"},
        {"unsigned", "uint"},       {"unsigned int", "uint"},
        {"uint32_t", "uint"},       {"long int", "long"},
        {"long long", "long"},      {"long long int", "long"},
        {"int64_t", "long"},        {"ptrdiff_t", "long"},
        {"unsigned long", "ulong"}, {"unsigned long long", "ulong"},
        {"uint64_t", "ulong"},      {"unsigned long long int", "ulong"},
        {"size_t", "ulong"},        {"__half", "half"},
        {"__half2", "half2"},
    };
    for (size_t i = 0; i < FX_COUNT(aliases); i++)
        if (strcmp(name, aliases[i][0]) == 0)
            name = aliases[i][1];
    if (fx_scalar_parse(name, strlen(name), &info->scalar, &info->lanes))
        info->stored_lanes = info->lanes;
}

/* Takes the name off the end, unless the last word is part of the type. */
static fx_token take_name(declaration *read)
{
    static const char *const type_words[] = {"*", "const", "char", "short", "int", "long", NULL};
    fx_token last = read->tokens[read->count - 1];
    size_t type_tokens = read->count - 1 - fx_token_is(read->tokens[0], "const");
    if (is_one_of(last, type_words) || type_tokens == 0)
        return (fx_token){"", 0};
    read->count--;
    return last;
}

/* `info` starts as the image has it. `agrees` turns false if the declaration cannot be its. */
static falx_status apply_declaration(fx_arena *arena, declaration *read, falx_param_info *info,
                                     bool *agrees)
{
    fx_token name = take_name(read);
    fx_buffer base = {0};
    size_t stars = 0;
    bool is_const = false;
    for (size_t i = 0; i < read->count; i++) {
        fx_token token = read->tokens[i];
        if (fx_token_is(token, "*"))
            stars++;
        else if (fx_token_is(token, "const"))
            is_const |= stars == 0;
        else
            fx_buffer_format(&base, "%s%.*s", base.size ? " " : "", (int)token.length, token.text);
    }
    info->name = fx_arena_copy(arena, name.text, name.length);
    info->type = fx_arena_format(arena, "%s%s%.*s", is_const && stars ? "const " : "",
                                 fx_buffer_text(&base), (int)stars, "****************");
    falx_scalar recorded = info->scalar;
    if (stars <= 1)
        apply_type_name(fx_buffer_text(&base), info);
    bool failed = base.failed || !info->name || !info->type;
    fx_buffer_free(&base);

    if (recorded != FALX_SCALAR_UNKNOWN)
        *agrees &= stars == 0 && info->scalar == recorded;
    if (stars > 0) {
        *agrees &= info->bytes == sizeof(void *);
        info->kind = FALX_PARAM_POINTER;
        info->read_only = is_const && stars == 1;
    } else if (info->scalar != FALX_SCALAR_UNKNOWN) {
        *agrees &= info->bytes == fx_scalar_bytes(info->scalar) * info->lanes;
        info->kind = FALX_PARAM_VALUE;
    }
    return failed ? FX_NO_MEMORY("a parameter's name") : FALX_OK;
}

static falx_status apply_param_list(fx_arena *arena, fx_lexer lexer, fx_signature *kernel)
{
    fx_param *named = fx_arena_array(arena, kernel->param_count, sizeof *named);
    if (!named)
        return FX_NO_MEMORY("a kernel's parameters");
    bool agrees = true, is_last = false;
    for (size_t i = 0; i < kernel->param_count && agrees; i++) {
        declaration read;
        named[i] = kernel->params[i];
        agrees = !is_last && read_declaration(&lexer, &read, &is_last);
        if (agrees)
            FX_TRY(apply_declaration(arena, &read, &named[i].info, &agrees));
    }
    if (agrees && is_last)
        kernel->params = named;
    return FALX_OK;
}

/* Moves to just after the "(" of the next __global__ function's parameters, and gives its name. */
static bool find_kernel(fx_lexer *lexer, fx_token *name)
{
    static const char *const attributes[] = {"__launch_bounds__", "__attribute__", "__maxnreg__",
                                             "__cluster_dims__", NULL};
    bool is_kernel = false;
    for (fx_token token; (token = fx_lexer_next(lexer)).length > 0; *name = token) {
        is_kernel |= fx_token_is(token, "__global__");
        if (!is_kernel || !fx_token_is(token, "("))
            continue;
        if (!is_one_of(*name, attributes))
            return true;
        fx_lexer_close_parenthesis(lexer);
    }
    return false;
}

falx_status fx_cuda_name_params(fx_arena *arena, const char *source, fx_image *image)
{
    const fx_lexer whole = {source, source + strlen(source)};
    for (size_t i = 0; i < image->kernel_count; i++) {
        fx_signature *kernel = &image->kernels[i];
        const char *scope_end = strrchr(kernel->name, ':');
        fx_lexer lexer = whole, params = whole;
        size_t definitions = 0;
        for (fx_token name = {"", 0}; find_kernel(&lexer, &name);) {
            fx_lexer opened = lexer;
            fx_lexer_close_parenthesis(&lexer);
            if (fx_token_is(name, scope_end ? scope_end + 1 : kernel->name) &&
                !fx_lexer_accept(&lexer, ";")) {
                params = opened;
                definitions++;
            }
        }
        if (definitions == 1)
            FX_TRY(apply_param_list(arena, params, kernel));
    }
    return FALX_OK;
}
