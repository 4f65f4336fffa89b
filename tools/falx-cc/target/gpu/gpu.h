/* The targets for GPUs. Each consumes a flattened program, and fills in the image. */
#ifndef CC_TARGET_GPU_H
#define CC_TARGET_GPU_H

#include "ir/program.h"

/* False for a name that LLVM does not know as an AMD GPU that HIP supports. */
bool cc_is_amd_target(const char *name);
void cc_compile_amdgpu(cc_program *program, fx_image *image);

/* Changes settings of LLVM that cannot be changed back, so it comes after all other targets. */
void cc_compile_ptx(cc_program *program, fx_image *image);

#endif
