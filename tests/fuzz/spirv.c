/* A SPIR-V module is refused with a message, or gives sound signatures. */
#include "image/native/spirv.h"
#include "image/native/identify.h"
#include "native.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (fx_image_identify(data, size) != FX_IMAGE_SPIRV)
        return 0;
    fx_arena arena = {0};
    fx_image image = {FX_IMAGE_SPIRV, "", .code = (const char *)data, .code_size = size};
    check_description(fx_spirv_describe(&arena, &image), &image);
    fx_arena_free(&arena);
    return 0;
}
