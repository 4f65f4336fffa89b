/* Divides integers of over 64 bits, a bit at a time. */
#include "target/spirv/lower.h"

static LLVMValueRef negate_if(LLVMValueRef condition, LLVMValueRef value)
{
    return spirv_select(condition, LLVMBuildNeg(ir_builder, value, ""), value);
}

static LLVMValueRef has_top_bit(LLVMValueRef value)
{
    return spirv_compare(LLVMIntSLT, value, LLVMConstNull(LLVMTypeOf(value)));
}

static LLVMValueRef shift_in(LLVMValueRef value, LLVMValueRef bit)
{
    return spirv_binary(LLVMOr, spirv_binary_by(LLVMShl, value, 1),
                        LLVMBuildZExt(ir_builder, bit, LLVMTypeOf(value), ""));
}

/* The dividend's bits move up into the remainder, and the quotient's take their place. */
static LLVMValueRef divide(LLVMValueRef before, LLVMValueRef dividend, LLVMValueRef divisor,
                           bool wants_remainder)
{
    LLVMTypeRef type = LLVMTypeOf(dividend);
    LLVMValueRef counter = spirv_counted_loop(before, ir_int(ir_i32, ir_bits(type)));
    LLVMBasicBlockRef from[] = {LLVMGetIncomingBlock(counter, 0), LLVMGetIncomingBlock(counter, 1)};
    LLVMPositionBuilderBefore(ir_builder, counter);
    LLVMValueRef quotient = LLVMBuildPhi(ir_builder, type, "");
    LLVMValueRef remainder = LLVMBuildPhi(ir_builder, type, "");

    LLVMPositionBuilderBefore(ir_builder, LLVMGetBasicBlockTerminator(from[1]));
    LLVMValueRef rest = shift_in(remainder, has_top_bit(quotient));
    LLVMValueRef fits = spirv_compare(LLVMIntUGE, rest, divisor);
    rest = spirv_select(fits, spirv_binary(LLVMSub, rest, divisor), rest);
    LLVMAddIncoming(remainder, (LLVMValueRef[]){LLVMConstNull(type), rest}, from, 2);
    LLVMAddIncoming(quotient, (LLVMValueRef[]){dividend, shift_in(quotient, fits)}, from, 2);
    LLVMPositionBuilderBefore(ir_builder, before);
    return wants_remainder ? remainder : quotient;
}

static void lower(LLVMValueRef division)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    bool wants_remainder = opcode == LLVMURem || opcode == LLVMSRem;
    LLVMValueRef *operands = spirv_operands(division), is_negative[2];
    LLVMPositionBuilderBefore(ir_builder, division);
    for (int i = 0; i < 2; i++) {
        is_negative[i] = is_signed ? has_top_bit(operands[i]) : ir_int(ir_i1, false);
        operands[i] = negate_if(is_negative[i], operands[i]);
    }
    LLVMValueRef size = divide(division, operands[0], operands[1], wants_remainder);
    LLVMValueRef sign =
        wants_remainder ? is_negative[0] : spirv_binary(LLVMXor, is_negative[0], is_negative[1]);
    ir_replace(division, negate_if(sign, size));
}

void spirv_lower_wide_divisions(LLVMValueRef kernel)
{
    ir_values all = ir_instructions(kernel);
    for (size_t i = 0; i < all.count; i++)
        if (ir_is_division(all.at[i]) && ir_bits(LLVMTypeOf(all.at[i])) > 64)
            lower(all.at[i]);
}
