/* The target spirv. It starts from the source, as the driver has the built-in functions. */
#ifndef CC_TARGET_SPIRV_H
#define CC_TARGET_SPIRV_H

#include "frontend/frontend.h"

void cc_compile_spirv(const cc_source *source, cc_program *program, fx_image *image);

#endif
