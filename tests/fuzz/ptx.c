/* PTX is refused with a message, or gives sound signatures. What follows a NUL is the CUDA C that
 * it came from. */
#include "image/native/ptx.h"
#include "image/native/cuda_names.h"
#include "image/native/identify.h"
#include "image/native/ptx_stamps.h"
#include "native.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    size_t length = strnlen(text, size), source_at = fx_min(length + 1, size);
    if (fx_image_identify(text, length) != FX_IMAGE_PTX)
        return 0;
    fx_arena arena = {0};
    fx_image image = {FX_IMAGE_PTX, ""};
    const char *source = fx_arena_copy(&arena, text + source_at, size - source_at);
    falx_status status = fx_ptx_describe(&arena, text, length, &image);
    check_description(status, &image);
    if (status == FALX_OK) {
        MUST(source && fx_cuda_demangle_kernels(&arena, &image) == FALX_OK);
        MUST(fx_cuda_name_params(&arena, source, &image) == FALX_OK);
        check_description(FALX_OK, &image);
    }
    fx_buffer stamping = {0};
    status = fx_ptx_add_stamps(fx_arena_copy(&arena, text, length), 1, 8, &stamping);
    MUST(status == FALX_OK ? stamping.size > 0 : *falx_last_error() != '\0');
    fx_buffer_free(&stamping);
    fx_arena_free(&arena);
    return 0;
}
