/* The parts of the PTX target. */
#ifndef CC_TARGET_GPU_PTX_H
#define CC_TARGET_GPU_PTX_H

#include "base/data/buffer.h"
#include "ir/ir.h"

/* vprintf.c: replaces a call of CC_PRINT. */
void ptx_lower_print(LLVMValueRef call);

/* ptx_atomics.c: gives true if the module then needs sm_70. */
bool ptx_lower_atomics(LLVMModuleRef module, bool is_sycl);

/* ptx_copies.c: after the last optimisation, which would make copies of the accesses again. */
void ptx_expand_copies(LLVMValueRef function);

/* ptx_alignment.c: for constant data, once that is in global memory and while it has its names. */
void ptx_align_data(LLVMModuleRef module);

/* ptx_data.c, for addresses in constant data. All but the first follow the last optimisation. */

/* The variables that its initialiser names. */
ir_values ptx_targets_of(LLVMValueRef variable);
/* Such an address needs PTX 7.1. */
bool ptx_has_unaligned_address(LLVMModuleRef module);
/* Before the module is emitted, and then for its text. */
void ptx_break_cycles(LLVMModuleRef module);
fx_buffer ptx_restore_cycles(const char *text);
/* ptx_emit.c */
void ptx_optimise(LLVMModuleRef module, LLVMTargetMachineRef machine);
LLVMMemoryBufferRef ptx_emit(LLVMModuleRef module, LLVMTargetMachineRef machine);

#endif
