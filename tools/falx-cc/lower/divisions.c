/* Makes every division of integers one that cannot trap. */
#include "lower/lower.h"

#include "ir/ir.h"

static LLVMValueRef equals(LLVMValueRef value, LLVMValueRef constant)
{
    return LLVMBuildICmp(ir_builder, LLVMIntEQ, value, constant, "");
}

/* In OpenCL, dividing by zero or overflowing gives some value. In LLVM it is undefined, and x86
 * traps. So 0 and -1 become 1, and the quotient is negated for the latter. The divisor does not
 * come to depend on the dividend, and so stays the same for all work-items if it was. */
static void guard_division(LLVMValueRef division)
{
    LLVMTypeRef type = LLVMTypeOf(division);
    LLVMPositionBuilderBefore(ir_builder, division);
    LLVMValueRef minus_one = LLVMConstAllOnes(type), one = LLVMConstNeg(minus_one);
    LLVMValueRef divisor = LLVMBuildFreeze(ir_builder, LLVMGetOperand(division, 1), "");
    LLVMValueRef traps = equals(divisor, LLVMConstNull(type));
    LLVMValueRef negates = equals(divisor, minus_one);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
    if (opcode == LLVMSDiv || opcode == LLVMSRem)
        traps = LLVMBuildOr(ir_builder, traps, negates, "");
    LLVMValueRef dividend = LLVMGetOperand(division, 0);
    LLVMValueRef result = LLVMBuildBinOp(ir_builder, opcode, dividend,
                                         LLVMBuildSelect(ir_builder, traps, one, divisor, ""), "");
    if (opcode == LLVMSDiv)
        result = LLVMBuildSelect(ir_builder, negates, LLVMBuildNeg(ir_builder, dividend, ""),
                                 result, "");
    ir_replace(division, result);
}

void cc_lower_divisions(LLVMValueRef function)
{
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        if (!ir_is_division(all.at[i]))
            continue;
        LLVMValueRef divisor = LLVMGetOperand(all.at[i], 1);
        if (!LLVMIsAConstantInt(divisor) || LLVMConstIntGetSExtValue(divisor) <= 0)
            guard_division(all.at[i]);
    }
}
