/* From the bitcode of clang's SYCL device pass to a program like those of OpenCL C. */
#ifndef CC_FRONTEND_SYCL_H
#define CC_FRONTEND_SYCL_H

#include "ir/ir.h"
#include "ir/program.h"

/* ---- module.c ---- */

/* Drops all that neither a kernel nor a SYCL_EXTERNAL function needs. It was read from the bitcode.
 */
void sycl_prepare_module(LLVMModuleRef module, const void *bitcode, size_t size);
/* The module as a bundle carries it. */
fx_image sycl_module_image(LLVMModuleRef module);
ir_values sycl_list_kernels(LLVMModuleRef module);
/* Whether the source makes an nd_range with an offset anywhere. */
bool sycl_has_offsets(LLVMModuleRef module);

/* ---- variables.c ---- */

/* Gives each device_global a key. The bitcode tells files apart. */
void sycl_mark_variables(LLVMModuleRef module, const void *bitcode, size_t size);
/* Its symbol, followed by # and digits if it is one file's own. NULL for any other variable. */
const char *sycl_variable_key(LLVMValueRef variable);

/* ---- names.c ---- */

/* While the module has debug information on types. */
void sycl_keep_names(LLVMModuleRef module);
/* For each kernel, the names that were kept for every 8 bytes of its closure. */
cc_words *sycl_kept_captures(LLVMModuleRef module);

/* ---- import.c runs the rest, in order ---- */

/* Changes the module. Ends the process if a kernel does what kernels may not. */
cc_program sycl_import(LLVMModuleRef module, cc_debugging debugging);

/* library.c: what kernels may call of the C and C++ libraries, but for maths. Before inlining. */
void sycl_lower_library(LLVMModuleRef module);

/* subroutines.c: marks them, in kernels that would be too long with all inlined. */
void sycl_choose_subroutines(LLVMModuleRef module);

/* maths.c: calls of libm, and LLVM's intrinsics for them, become OpenCL C's built-in functions. */
bool sycl_is_maths(LLVMValueRef declaration);
void sycl_lower_maths(LLVMValueRef body);

/* restrictions.c: the second takes a kernel or a subroutine with all else inlined, and reports
 * every fault before it gives false. */
bool sycl_check_captures(LLVMValueRef kernel);
bool sycl_check_body(LLVMValueRef function);

/* messages.c: an error at the instruction's line in the user's code, with the calls that led there.
 * The same error is given once. */
void sycl_report(LLVMValueRef instruction, const char *message);
void sycl_note(LLVMValueRef instruction, const char *message);
const char *sycl_demangle(const char *symbol);

/* hierarchy.c: runs a group's own code as if once, if the kernel has any. */
void sycl_lower_hierarchy(LLVMValueRef kernel);

/* indices.c: sums and products that end in an int are computed in 32 bits. */
void sycl_narrow_indices(LLVMValueRef kernel);

/* kernels.c: describes the kernel, and puts the program's function in its place. */
void sycl_add_kernel(cc_program *program, LLVMValueRef kernel);

/* parameters.c: fills in the signature's, and moves the code to the program's function `index`. */
void sycl_give_parameters(LLVMValueRef kernel, size_t index, size_t aspects,
                          fx_signature *signature);

/* ---- captures.c ---- */

/* The pointer without its offsets and casts. */
LLVMValueRef sycl_base_of(LLVMValueRef pointer);
/* The loads of pointers from the kernel's closure. */
ir_values sycl_captured_pointers(LLVMValueRef kernel);
/* Drops the copies of captures that are passed by value, and only read. */
void sycl_read_captures_in_place(LLVMValueRef kernel);

#endif
