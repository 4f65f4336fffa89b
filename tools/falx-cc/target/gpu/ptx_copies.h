#ifndef CC_TARGET_GPU_PTX_COPIES_H
#define CC_TARGET_GPU_PTX_COPIES_H

#include "ir/ir.h"

/* After the last optimisation, which would make copies of the accesses again. */
void ptx_expand_copies(LLVMValueRef function);

#endif
