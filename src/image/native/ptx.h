/* What PTX text says about its kernels. */
#ifndef FX_PTX_H
#define FX_PTX_H

#include "image/image.h"

bool fx_ptx_recognise(const char *text, size_t size);
/* Sets the image's kernels from the .entry directives of `text`. */
falx_status fx_ptx_describe(fx_arena *arena, const char *text, size_t size, fx_image *image);

#endif
