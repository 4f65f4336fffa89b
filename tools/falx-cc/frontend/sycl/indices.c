/* SYCL's indices are size_t, and programs keep them in an int: `i += item.get_local_range(0)`. LLVM
 * computes that in 32 bits only where no step is used twice, and else widens the loop's counter. */
#include "frontend/sycl/sycl.h"

enum {
    MOST_DEPTH = 6
};

static bool is_arithmetic(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMIsABinaryOperator(value) ? LLVMGetInstructionOpcode(value) : LLVMTrunc;
    return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul;
}

// NOLINTNEXTLINE(misc-no-recursion): to MOST_DEPTH.
static LLVMValueRef low_half(LLVMValueRef value, unsigned depth)
{
    if (depth == MOST_DEPTH || !is_arithmetic(value) || ir_users(value).count > 1)
        return LLVMBuildTrunc(ir_builder, value, ir_i32, "");
    LLVMValueRef left = low_half(LLVMGetOperand(value, 0), depth + 1);
    LLVMValueRef right = low_half(LLVMGetOperand(value, 1), depth + 1);
    return LLVMBuildBinOp(ir_builder, LLVMGetInstructionOpcode(value), left, right, "");
}

void sycl_narrow_indices(LLVMValueRef kernel)
{
    ir_values all = ir_instructions(kernel);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef cut = all.at[i];
        if (!LLVMIsATruncInst(cut) || LLVMTypeOf(cut) != ir_i32 ||
            !is_arithmetic(LLVMGetOperand(cut, 0)))
            continue;
        LLVMPositionBuilderBefore(ir_builder, cut);
        ir_replace(cut, low_half(LLVMGetOperand(cut, 0), 0));
    }
}
