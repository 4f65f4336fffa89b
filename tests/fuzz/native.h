/* What the rest of falx counts on, whichever reader has described an image. */
#ifndef TEST_FUZZ_NATIVE_H
#define TEST_FUZZ_NATIVE_H

#include "base/support/tuning.h"
#include "fuzz.h"
#include "image/image.h"

/* An argument is written by its kind and scalar, into as many bytes as the parameter has. */
static inline void check_param(const fx_signature *kernel, const fx_param *param)
{
    const falx_param_info *info = &param->info;
    MUST(info->name && info->type && info->lanes > 0 && info->stored_lanes >= info->lanes);
    MUST(param->offset + info->bytes <= kernel->arg_bytes);
    if (info->kind == FALX_PARAM_POINTER || info->kind == FALX_PARAM_LOCAL)
        MUST(info->bytes == sizeof(void *));
    else if (info->scalar != FALX_SCALAR_UNKNOWN)
        MUST(info->bytes == fx_scalar_bytes(info->scalar) * info->stored_lanes);
}

static inline void check_kernel(fx_signature *kernel)
{
    MUST(kernel->name && kernel->symbol);
    for (size_t d = 1; d < 3; d++)
        MUST((kernel->required_local[d] == 0) == (kernel->required_local[0] == 0));
    if (fx_signature_lay_out(kernel) != FALX_OK)
        return;
    MUST(kernel->arg_bytes <= FX_MAX_ARG_BYTES);
    for (size_t i = 0; i < kernel->param_count; i++)
        check_param(kernel, &kernel->params[i]);
}

/* A small file is no reason to run out of memory. */
static inline void check_description(falx_status status, const fx_image *image)
{
    if (status != FALX_OK) {
        MUST(status == FALX_ERROR_INVALID || status == FALX_ERROR_FEATURE_NOT_SUPPORTED);
        MUST(*falx_last_error());
        return;
    }
    MUST(image->kernels && image->target);
    for (size_t k = 0; k < image->kernel_count; k++)
        check_kernel(&image->kernels[k]);
}

#endif
