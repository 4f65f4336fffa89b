/* The parts of the PTX target. */
#ifndef CC_TARGET_GPU_PTX_H
#define CC_TARGET_GPU_PTX_H

#include <llvm-c/Core.h>

/* vprintf.c: replaces a call of CC_PRINT. */
void ptx_lower_print(LLVMValueRef call);

#endif
