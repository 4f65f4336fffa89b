/* The target spirv. */
#ifndef CC_TARGET_SPIRV_H
#define CC_TARGET_SPIRV_H

#include "frontend/frontend.h"

/* Takes a program that is not flattened, as the driver has the maths functions. */
void cc_compile_spirv(const cc_source *source, cc_program *program, fx_image *image);

#endif
