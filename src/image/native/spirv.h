/* What a SPIR-V module says about its kernels. */
#ifndef FX_SPIRV_H
#define FX_SPIRV_H

#include "image/image.h"

bool fx_spirv_recognise(const void *bytes, size_t size);
/* Sets the image's kernels from its code, and checks that the module is whole. */
falx_status fx_spirv_describe(fx_arena *arena, fx_image *image);

#endif
