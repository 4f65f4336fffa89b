/* What falx-c++ asks of a device pass's module before it is imported. */
#ifndef CC_FRONTEND_SYCL_LINK_H
#define CC_FRONTEND_SYCL_LINK_H

#include "ir/ir.h"

/* ---- annotations.c ---- */

/* Those declared SYCL_EXTERNAL, with a body or without. */
ir_values sycl_external_functions(LLVMModuleRef module);
/* An attribute of a function's declaration becomes the call that one of its definition is. */
void sycl_lower_annotated_requirements(LLVMModuleRef module);
void sycl_drop_annotations(LLVMModuleRef module);

/* ---- variables.c ---- */

/* A line of "variable KEY" for each device_global. */
void sycl_list_variables(LLVMModuleRef module, fx_buffer *listing);

/* ---- link.c ---- */

/* A line of "import SYMBOL" or "export SYMBOL" for each. */
void sycl_list_external_functions(LLVMModuleRef module, fx_buffer *listing);
/* Gives the module the SYCL_EXTERNAL functions of `other`, which it consumes. */
void sycl_link(LLVMModuleRef module, LLVMModuleRef other);
/* Drops the rest, and the annotations. */
void sycl_keep_only_kernels(LLVMModuleRef module);
/* Whether a kernel reaches a SYCL_EXTERNAL function that has no body. */
bool sycl_needs_link(LLVMModuleRef module);
/* Either ends the process if it finds a fault: in a module that is still to be linked, and in one
 * that should be whole. */
void sycl_check_unlinked(LLVMModuleRef module);
void sycl_check_linked(LLVMModuleRef module);

/* ---- closures.c ---- */

/* Both modules have debug information with types. Leaves the device just the host's kernels, under
 * the host's names. Ends the process if one is missing, or has another closure. */
void sycl_match_host(LLVMModuleRef device, LLVMModuleRef host);

#endif
