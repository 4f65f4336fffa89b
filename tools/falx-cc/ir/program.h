/* A module with its kernels' signatures: what a front end makes, and a target takes. */
#ifndef CC_IR_PROGRAM_H
#define CC_IR_PROGRAM_H

#include "ir/ir.h"

#include "image/image.h"

typedef struct cc_program {
    LLVMModuleRef module;
    fx_signature *kernels;
    size_t kernel_count;
    bool is_sycl; /* then there is no source to go back to */
} cc_program;

/* The name of a kernel's function, which no source can use. */
const char *cc_kernel_body_name(size_t index);
LLVMValueRef cc_kernel_body(LLVMModuleRef module, size_t index);

/* A subroutine is a long function that stays a call on the CPU and in PTX. It only computes, loads,
 * stores, and calls other subroutines. */
void cc_mark_subroutine(LLVMValueRef function);
bool cc_is_subroutine(LLVMValueRef function);
bool cc_calls_subroutine(LLVMValueRef instruction);
ir_values cc_list_subroutines(LLVMModuleRef module);

#endif
