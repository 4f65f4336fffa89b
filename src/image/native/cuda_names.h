/* Images of CUDA C and HIP keep mangled kernel names and parameter sizes. This recovers the rest.
 */
#ifndef FX_CUDA_NAMES_H
#define FX_CUDA_NAMES_H

#include "image/image.h"

/* Names each C++ kernel as its source does ("blur", "ops::blur"), unless another would get the same
 * name, as overloads and instances of a template do. Those keep their symbols. */
falx_status fx_cuda_demangle_kernels(fx_arena *arena, fx_image *image);

/* Takes parameter names and types from the __global__ functions in `source`. The text is not
 * preprocessed, so a declaration is believed only if the kernel has no other and it agrees with
 * the image. */
falx_status fx_cuda_name_params(fx_arena *arena, const char *source, fx_image *image);

#endif
