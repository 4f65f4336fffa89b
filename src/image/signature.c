#include "image/image.h"

#include "base/support/error.h"
#include "base/support/tuning.h"

#include <string.h>

static const struct {
    const char *name;
    size_t bytes;
    bool is_signed;
} scalars[] = {
    [FALX_SCALAR_UNKNOWN] = {"", 0, false},   [FALX_SCALAR_I8] = {"char", 1, true},
    [FALX_SCALAR_U8] = {"uchar", 1, false},   [FALX_SCALAR_I16] = {"short", 2, true},
    [FALX_SCALAR_U16] = {"ushort", 2, false}, [FALX_SCALAR_I32] = {"int", 4, true},
    [FALX_SCALAR_U32] = {"uint", 4, false},   [FALX_SCALAR_I64] = {"long", 8, true},
    [FALX_SCALAR_U64] = {"ulong", 8, false},  [FALX_SCALAR_F16] = {"half", 2, true},
    [FALX_SCALAR_F32] = {"float", 4, true},   [FALX_SCALAR_F64] = {"double", 8, true},
};

size_t fx_scalar_bytes(falx_scalar scalar)
{
    return scalars[scalar].bytes;
}

bool fx_scalar_is_float(falx_scalar scalar)
{
    return scalar >= FALX_SCALAR_F16;
}

bool fx_scalar_is_signed(falx_scalar scalar)
{
    return scalars[scalar].is_signed;
}

static size_t parse_components(const char *suffix, size_t length)
{
    if (length == 0)
        return 1;
    if (length == 1 && *suffix && strchr("2348", *suffix))
        return (size_t)(*suffix - '0');
    return length == 2 && memcmp(suffix, "16", 2) == 0 ? 16 : 0;
}

bool fx_scalar_parse(const char *name, size_t length, falx_scalar *scalar, size_t *components)
{
    for (size_t i = FALX_SCALAR_I8; i < FX_COUNT(scalars); i++) {
        size_t stem = strlen(scalars[i].name);
        if (length < stem || memcmp(name, scalars[i].name, stem) != 0)
            continue;
        size_t count = parse_components(name + stem, length - stem);
        if (count > 0) {
            *scalar = (falx_scalar)i;
            *components = count;
            return true;
        }
    }
    return false;
}

fx_param fx_param_of_size(size_t bytes)
{
    return (fx_param){
        .info = {.name = "", .type = "", .bytes = bytes, .lanes = 1, .stored_lanes = 1}};
}

falx_status fx_signature_lay_out(fx_signature *signature)
{
    size_t end = 0;
    for (size_t i = 0; i < signature->param_count && end <= FX_MAX_ARG_BYTES; i++) {
        fx_param *param = &signature->params[i];
        size_t bytes = fx_min(param->info.bytes, FX_MAX_ARG_BYTES + 1);
        size_t alignment = (size_t)1 << __builtin_ctzl(bytes | FX_MAX_ALIGNMENT);
        param->offset = fx_align_up(end, alignment);
        end = param->offset + bytes;
    }
    if (end > FX_MAX_ARG_BYTES || signature->param_count > FX_MAX_PARAMS)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "kernel '%s' has more than %d parameters or %d bytes of them; pass large "
                       "values through a pointer",
                       signature->name, FX_MAX_PARAMS, FX_MAX_ARG_BYTES);
    signature->arg_bytes = end;
    return FALX_OK;
}
