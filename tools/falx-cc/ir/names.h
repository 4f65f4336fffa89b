/* Keeps the names of the source apart from those of libraries, drivers and falx. */
#ifndef CC_IR_NAMES_H
#define CC_IR_NAMES_H

#include "ir/program.h"

/* Ahead of its name, for the function that holds the code of a kernel in OpenCL C. */
#define CC_KERNEL_CODE "__clang_ocl_kern_imp_"

/* Gives all that the source defines a name that nothing else has. Before anything is linked. */
void cc_set_names_apart(LLVMModuleRef module);
void cc_set_name_apart(LLVMValueRef symbol);
/* The name that finds a kernel whose name was set apart. */
const char *cc_kernel_name(LLVMValueRef kernel);
/* Of a function or a variable, for messages. */
const char *cc_name_in_source(LLVMValueRef symbol);

/* For code that a driver loads. A symbol stays the kernel's name where every driver allows that,
 * as profilers show it. */
void cc_choose_symbols(cc_program *program);

#endif
