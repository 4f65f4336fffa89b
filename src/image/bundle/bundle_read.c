#include "image/bundle/bundle.h"

#include "base/support/error.h"
#include "base/support/tuning.h"

#include <inttypes.h>
#include <string.h>

/* After its first failure a reader gives zeros and empty text. */
typedef struct reader {
    fx_arena *arena;
    const char *start, *at, *end;
    uint64_t version;
    falx_status status;
} reader;

static void expect(reader *in, bool holds)
{
    if (!holds && in->status == FALX_OK)
        in->status = FX_INVALID("the bundle is malformed before byte %td; build it again with "
                                "falx-cc",
                                in->at - in->start);
}

static void *allocated(reader *in, void *memory)
{
    if (!memory && in->status == FALX_OK)
        in->status = FX_NO_MEMORY("a bundle's tables");
    return memory;
}

static const char *take(reader *in, size_t size)
{
    expect(in, size <= (size_t)(in->end - in->at));
    if (in->status != FALX_OK)
        return NULL;
    in->at += size;
    return in->at - size;
}

static uint64_t take_number(reader *in, size_t bytes)
{
    const char *little_endian = take(in, bytes);
    uint64_t value = 0;
    for (size_t i = 0; little_endian && i < bytes; i++)
        value |= (uint64_t)(uint8_t)little_endian[i] << (8 * i);
    return value;
}

static uint64_t take_byte_up_to(reader *in, uint64_t most)
{
    uint64_t value = take_number(in, 1);
    expect(in, value <= most);
    return value <= most ? value : 0;
}

static const char *take_bytes(reader *in, size_t *size)
{
    *size = take_number(in, 4);
    const char *bytes = take(in, *size);
    take_byte_up_to(in, 0);
    return in->status == FALX_OK ? bytes : NULL;
}

static const char *take_text(reader *in)
{
    size_t size;
    const char *text = take_bytes(in, &size);
    expect(in, !text || !memchr(text, '\0', size));
    if (text)
        text = allocated(in, fx_arena_copy(in->arena, text, size));
    return text ? text : "";
}

/* Reads a count and allocates that many rows. The shortest row is a parameter's, which
 * bounds what a small file can make this allocate. */
static void *take_table(reader *in, size_t row_size, size_t *count)
{
    const size_t shortest_row = 18;
    *count = take_number(in, 4);
    expect(in, *count <= (size_t)(in->end - in->at) / shortest_row);
    void *table = NULL;
    if (in->status == FALX_OK)
        table = allocated(in, fx_arena_array(in->arena, *count, row_size));
    if (!table)
        *count = 0;
    return table;
}

static void take_param(reader *in, falx_param_info *param)
{
    param->name = take_text(in);
    param->type = take_text(in);
    param->bytes = take_number(in, 4);
    param->kind = (falx_param_kind)take_byte_up_to(in, FALX_PARAM_LOCAL);
    param->scalar = (falx_scalar)take_byte_up_to(in, FALX_SCALAR_F64);
    param->lanes = take_byte_up_to(in, 16);
    param->stored_lanes = param->lanes == 3 ? 4 : param->lanes;
    param->read_only = take_byte_up_to(in, 1);
    param->record_bytes = in->version >= 2 ? take_number(in, 8) : 0;

    expect(in, param->lanes > 0 && param->kind != FALX_PARAM_UNKNOWN);
    if (param->kind != FALX_PARAM_VALUE)
        expect(in, param->bytes == sizeof(void *));
    else if (param->scalar != FALX_SCALAR_UNKNOWN)
        expect(in, param->bytes == fx_scalar_bytes(param->scalar) * param->stored_lanes);
}

static void take_kernel(reader *in, fx_signature *kernel)
{
    kernel->name = take_text(in);
    kernel->symbol = take_text(in);
    for (size_t d = 0; d < 3; d++) {
        kernel->required_local[d] = take_number(in, 4);
        expect(in, (kernel->required_local[d] == 0) == (kernel->required_local[0] == 0));
    }
    kernel->required_sub_group = in->version >= 2 ? take_number(in, 4) : 0;
    kernel->largest_group = in->version >= 2 ? take_number(in, 4) : 0;
    kernel->local_bytes = take_number(in, 4);
    kernel->shared_private_bytes = take_number(in, 4);
    kernel->item_bytes = take_number(in, 4);
    expect(in, (kernel->local_bytes | kernel->shared_private_bytes) % FX_MAX_ALIGNMENT == 0);
    kernel->params = take_table(in, sizeof *kernel->params, &kernel->param_count);
    for (size_t i = 0; i < kernel->param_count; i++)
        take_param(in, &kernel->params[i].info);
}

static void take_image(reader *in, fx_image *image)
{
    /* A later falx-cc may add kinds, which no back end of this version then takes. */
    uint64_t kind = take_number(in, 4);
    image->kind =
        kind <= FX_IMAGE_AARCH64 && kind != FX_IMAGE_CUBIN ? (fx_image_kind)kind : FX_IMAGE_UNKNOWN;
    image->target = take_text(in);
    image->cpu_features = take_number(in, 8);
    expect(in, *image->target != '\0');
    image->kernels = take_table(in, sizeof *image->kernels, &image->kernel_count);
    for (size_t i = 0; i < image->kernel_count; i++)
        take_kernel(in, &image->kernels[i]);
    image->code = take_bytes(in, &image->code_size);
}

static falx_status check_header(reader *in, size_t size)
{
    if (size < FX_BUNDLE_HEADER_BYTES)
        return FX_INVALID("the bundle is truncated: it has only %zu byte%s; copy or build it again",
                          size, fx_plural(size));
    take(in, FX_BUNDLE_MAGIC_BYTES);
    in->version = take_number(in, 4);
    uint64_t checksum = take_number(in, 4);
    uint64_t stated_size = take_number(in, 8);
    if (in->version < 1 || in->version > FX_BUNDLE_VERSION)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "the bundle has format version %" PRIu64 ", but this falx reads 1 to %d; "
                       "upgrade falx, or build the bundle again",
                       in->version, FX_BUNDLE_VERSION);
    if (size != stated_size)
        return FX_INVALID("the bundle is %s: it has %zu bytes, but its header says %" PRIu64
                          "; copy or build it again",
                          size < stated_size ? "truncated" : "damaged", size, stated_size);
    if (checksum != fx_crc32(in->start + FX_BUNDLE_CHECKED_FROM, size - FX_BUNDLE_CHECKED_FROM))
        return FX_INVALID("the bundle is damaged: its checksum is wrong; copy or build it again");
    return FALX_OK;
}

bool fx_bundle_recognise(const void *bytes, size_t size)
{
    return size > 0 && memcmp(bytes, FX_BUNDLE_MAGIC, fx_min(size, FX_BUNDLE_MAGIC_BYTES)) == 0;
}

size_t fx_bundle_stated_size(const void *bytes, size_t size)
{
    reader in = {.start = bytes, .at = bytes, .end = (const char *)bytes + size};
    if (size < FX_BUNDLE_HEADER_BYTES)
        return size;
    take(&in, FX_BUNDLE_CHECKED_FROM);
    return fx_min(take_number(&in, 8), size);
}

falx_status fx_bundle_read(fx_arena *arena, const void *bytes, size_t size, fx_bundle *bundle)
{
    if (!fx_bundle_recognise(bytes, size))
        return FX_INVALID("this is not a falx bundle");
    reader in = {.arena = arena, .start = bytes, .at = bytes, .end = (const char *)bytes + size};
    FX_TRY(check_header(&in, size));
    bundle->images = take_table(&in, sizeof *bundle->images, &bundle->image_count);
    for (size_t i = 0; i < bundle->image_count; i++)
        take_image(&in, &bundle->images[i]);
    expect(&in, in.at == in.end);
    return in.status;
}
