/* The target spirv. */
#ifndef CC_TARGET_SPIRV_H
#define CC_TARGET_SPIRV_H

#include "ir/program.h"

/* Takes a program that is not flattened, as the driver has the maths functions. */
void cc_compile_spirv(cc_program *program, fx_image *image);

#endif
