/* A module with its kernels' signatures: what a front end makes, and a target takes. */
#ifndef CC_IR_PROGRAM_H
#define CC_IR_PROGRAM_H

#include "ir/ir.h"

#include "image/image.h"

typedef struct cc_debugging {
    bool keeps_lines;     /* -g */
    bool keeps_variables; /* -g -O0, on the CPU */
    bool checks;
} cc_debugging;

typedef struct cc_program {
    LLVMModuleRef module;
    fx_signature *kernels;
    size_t kernel_count;
    bool is_sycl; /* then there is no source to go back to */
    cc_debugging debugging;
    /* For checks, or NULL: each SYCL kernel has a name for every 8 bytes of its closure, or none.
     */
    cc_words *captures;
    const struct cc_program *with_variables; /* for the CPU, if this one does not keep them */
} cc_program;

/* A module carries the first two, as it may be compiled again. Linked ones add up. */
void cc_note_debugging(LLVMModuleRef module, cc_debugging debugging);
cc_debugging cc_debugging_of(LLVMModuleRef module);

/* The name of a kernel's function, which no source can use. */
const char *cc_kernel_body_name(size_t index);
LLVMValueRef cc_kernel_body(LLVMModuleRef module, size_t index);
bool cc_is_kernel_body(LLVMValueRef function);
/* Takes off what ties the function to the front end's target. */
void cc_leave_front_end(LLVMValueRef function);

/* A subroutine is a long function that stays a call on the CPU and in PTX. It only computes, loads,
 * stores, and calls other subroutines. */
void cc_mark_subroutine(LLVMValueRef function);
bool cc_is_subroutine(LLVMValueRef function);
bool cc_calls_subroutine(LLVMValueRef instruction);
ir_values cc_list_subroutines(LLVMModuleRef module);

#endif
