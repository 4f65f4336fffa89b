/* What the PTX and AMDGPU targets share. A kernel takes its own parameters, each `local` one as a
 * 32-bit offset into dynamic shared memory, and then the work dimension. */
#ifndef CC_TARGET_GPU_KERNELS_H
#define CC_TARGET_GPU_KERNELS_H

#include "ir/ir.h"
#include "lower/lower.h"

#define GPU_LARGEST_GROUP 1024

/* 0 if it requires none, or more than any GPU runs: that must spoil only its own launch. */
static inline size_t gpu_required_group(const fx_signature *signature)
{
    size_t size = 1;
    for (size_t d = 0; d < 3; d++)
        size *= fx_min(signature->required_local[d], GPU_LARGEST_GROUP + 1);
    return size <= GPU_LARGEST_GROUP ? size : 0;
}

typedef struct gpu_target {
    LLVMCallConv convention;
    unsigned struct_space; /* of a kernel's pointer to a struct that it takes by value */
    /* The attribute that marks that pointer. */
    const char *struct_attribute;
    void (*bound_group)(LLVMValueRef kernel, const fx_signature *signature);
    cc_query_builder *build_query;
    unsigned sub_group_width;
    LLVMValueRef (*build_id_in_sub_group)(void);
    LLVMValueRef (*build_shuffle)(const struct gpu_target *target, LLVMValueRef value,
                                  LLVMValueRef operand, enum cc_shuffle_mode mode);
    /* Of an i1; it gives a bit for each work-item of the width. */
    LLVMValueRef (*build_ballot)(const struct gpu_target *target, LLVMValueRef holds);
    /* Gets each instruction of a kernel, and may replace it. */
    void (*lower)(LLVMValueRef instruction);
} gpu_target;

/* Turns the bodies into kernels, and sets their symbols. */
void gpu_make_kernels(cc_program *program, LLVMModuleRef module, LLVMTargetMachineRef machine,
                      const gpu_target *target);

/* sub_groups.c: all their placeholders but the barrier. */
void gpu_lower_sub_groups(LLVMValueRef kernel, const fx_signature *signature,
                          const gpu_target *target);

#endif
