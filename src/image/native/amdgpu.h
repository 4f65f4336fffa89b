/* What an AMD code object, or clang's offload bundle of several, says about its kernels. */
#ifndef FX_AMDGPU_H
#define FX_AMDGPU_H

#include "image/image.h"

bool fx_amdgpu_recognise(const void *bytes, size_t size);
/* Sets the image's kernels and target from its code, and checks that the code is whole. Of a
 * bundle's objects it reads one for `architecture`, if there is one. */
falx_status fx_amdgpu_describe(fx_arena *arena, const char *architecture, fx_image *image);

#endif
