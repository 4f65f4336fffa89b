#include "image/bundle/bundle.h"

#include "base/support/error.h"

#include <string.h>

static void put_number(fx_buffer *out, uint64_t value, size_t bytes)
{
    uint8_t little_endian[sizeof value];
    for (size_t i = 0; i < bytes; i++)
        little_endian[i] = (uint8_t)(value >> (8 * i));
    fx_buffer_append(out, little_endian, bytes);
}

static void put_bytes(fx_buffer *out, const char *bytes, size_t size)
{
    put_number(out, size, 4);
    fx_buffer_append(out, bytes, size);
    put_number(out, 0, 1);
}

static void put_text(fx_buffer *out, const char *text)
{
    put_bytes(out, text, strlen(text));
}

static void put_param(fx_buffer *out, const falx_param_info *param)
{
    put_text(out, param->name);
    put_text(out, param->type);
    put_number(out, param->bytes, 4);
    put_number(out, param->kind, 1);
    put_number(out, param->scalar, 1);
    put_number(out, param->lanes, 1);
    put_number(out, param->read_only, 1);
    put_number(out, param->record_bytes, 8);
}

static void put_kernel(fx_buffer *out, const fx_signature *kernel)
{
    put_text(out, kernel->name);
    put_text(out, kernel->symbol);
    for (size_t d = 0; d < 3; d++)
        put_number(out, kernel->required_local[d], 4);
    put_number(out, kernel->required_sub_group, 4);
    put_number(out, kernel->largest_group, 4);
    put_number(out, kernel->local_bytes, 4);
    put_number(out, kernel->shared_private_bytes, 4);
    put_number(out, kernel->item_bytes, 4);
    put_number(out, kernel->param_count, 4);
    for (size_t i = 0; i < kernel->param_count; i++)
        put_param(out, &kernel->params[i].info);
}

static void put_image(fx_buffer *out, const fx_image *image)
{
    put_number(out, image->kind, 4);
    put_text(out, image->target);
    put_number(out, image->cpu_features, 8);
    put_number(out, image->kernel_count, 4);
    for (size_t i = 0; i < image->kernel_count; i++)
        put_kernel(out, &image->kernels[i]);
    put_bytes(out, image->code, image->code_size);
}

falx_status fx_bundle_write(const fx_bundle *bundle, fx_buffer *bytes)
{
    fx_buffer body = {0}, checked = {0};
    put_number(&body, bundle->image_count, 4);
    for (size_t i = 0; i < bundle->image_count; i++)
        put_image(&body, &bundle->images[i]);
    put_number(&checked, FX_BUNDLE_HEADER_BYTES + body.size, 8);
    fx_buffer_append(&checked, body.data, body.size);

    fx_buffer_append(bytes, FX_BUNDLE_MAGIC, FX_BUNDLE_MAGIC_BYTES);
    put_number(bytes, FX_BUNDLE_VERSION, 4);
    put_number(bytes, fx_crc32(checked.data, checked.size), 4);
    fx_buffer_append(bytes, checked.data, checked.size);

    bool failed = body.failed || checked.failed || bytes->failed;
    fx_buffer_free(&body);
    fx_buffer_free(&checked);
    return failed ? FX_NO_MEMORY("the bundle") : FALX_OK;
}
