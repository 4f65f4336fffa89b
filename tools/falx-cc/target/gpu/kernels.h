/* What the PTX and AMDGPU targets share. A kernel takes its own parameters, each `local` one as a
 * 32-bit offset into dynamic shared memory, and then the work dimension. */
#ifndef CC_TARGET_GPU_KERNELS_H
#define CC_TARGET_GPU_KERNELS_H

#include "ir/ir.h"
#include "lower/lower.h"

typedef struct gpu_target {
    LLVMCallConv convention;
    unsigned struct_space; /* of a kernel's pointer to a struct that it takes by value */
    /* The attribute that marks that pointer. */
    const char *struct_attribute;
    void (*bound_group)(LLVMValueRef kernel, const size_t *required);
    cc_query_builder *build_query;
    /* Gets each instruction of a kernel, and may replace it. */
    void (*lower)(LLVMValueRef instruction);
} gpu_target;

/* Turns the bodies into kernels, and sets their symbols. */
void gpu_make_kernels(cc_program *program, LLVMModuleRef module, LLVMTargetMachineRef machine,
                      const gpu_target *target);

#endif
