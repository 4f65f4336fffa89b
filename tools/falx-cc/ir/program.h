/* A module with its kernels' signatures: what a front end makes, and a target takes. */
#ifndef CC_IR_PROGRAM_H
#define CC_IR_PROGRAM_H

#include "image/image.h"

#include <llvm-c/Core.h>

typedef struct cc_program {
    LLVMModuleRef module;
    fx_signature *kernels;
    size_t kernel_count;
    bool is_sycl; /* then there is no source to go back to */
} cc_program;

/* The name of a kernel's function, which no source can use. */
const char *cc_kernel_body_name(size_t index);
LLVMValueRef cc_kernel_body(LLVMModuleRef module, size_t index);

#endif
