/* An AMD code object or offload bundle is refused with a message, or gives sound signatures. */
#include "image/native/amdgpu.h"
#include "image/native/cuda_names.h"
#include "image/native/identify.h"
#include "native.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (fx_image_identify(data, size) != FX_IMAGE_AMDGPU)
        return 0;
    fx_arena arena = {0};
    fx_image image = {FX_IMAGE_AMDGPU, "", .code = (const char *)data, .code_size = size};
    falx_status status = fx_amdgpu_describe(&arena, "gfx942", &image);
    if (status == FALX_OK)
        MUST(fx_cuda_demangle_kernels(&arena, &image) == FALX_OK);
    check_description(status, &image);
    fx_arena_free(&arena);
    return 0;
}
