/* Gives a kernel the local memory in which its sub-groups meet for the work-group functions. */
#include "lower/lower.h"

#include "builtins/requests.h"
#include "ir/ir.h"

enum {
    LARGEST_GROUP = 1024,
    /* Of the widths that targets choose for themselves; a driver of SPIR-V may take this one. */
    LEAST_WIDTH = 8
};

void cc_lower_group_scratch(LLVMValueRef body, const fx_signature *kernel)
{
    ir_values calls = ir_calls_to(body, CC_GROUP_SCRATCH);
    if (calls.count == 0)
        return;
    size_t width = kernel->required_sub_group ? kernel->required_sub_group : LEAST_WIDTH;
    LLVMTypeRef type = LLVMArrayType2(ir_i64, (LARGEST_GROUP + width - 1) / width);
    LLVMValueRef slots =
        LLVMAddGlobalInAddressSpace(LLVMGetGlobalParent(body), type, "falx.slots", IR_LOCAL_SPACE);
    LLVMSetInitializer(slots, LLVMGetUndef(type));
    LLVMSetLinkage(slots, LLVMInternalLinkage);
    LLVMSetAlignment(slots, sizeof(uint64_t));
    for (size_t i = 0; i < calls.count; i++)
        ir_replace(calls.at[i], slots);
}
