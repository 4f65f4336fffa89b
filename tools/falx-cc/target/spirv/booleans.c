/* A boolean is an integer of one bit to LLVM, but no number to SPIR-V. */
#include "target/spirv/parts.h"

static LLVMValueRef to_number(LLVMValueRef truth, LLVMOpcode cast, LLVMTypeRef type)
{
    return spirv_select(truth, LLVMBuildCast(ir_builder, cast, ir_int(ir_i1, true), type, ""),
                        LLVMConstNull(type));
}

static LLVMValueRef lowest_bit(LLVMValueRef integer)
{
    return LLVMBuildIsNotNull(ir_builder, spirv_binary_by(LLVMAnd, integer, 1), "");
}

/* Extending the sign keeps the order of both signed and unsigned numbers. */
static LLVMValueRef widened(LLVMValueRef instruction, unsigned operand)
{
    return to_number(LLVMGetOperand(instruction, operand), LLVMSExt, ir_i32);
}

/* NULL if the instruction can stay. */
static LLVMValueRef replacement_of(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    if (LLVMTypeOf(first) != ir_i1) {
        if (type == ir_i1 && opcode == LLVMLoad)
            return lowest_bit(parts_load(instruction, 0, ir_i8));
        if (type == ir_i1 && LLVMIsACastInst(instruction))
            return lowest_bit(
                opcode == LLVMTrunc ? first : LLVMBuildCast(ir_builder, opcode, first, ir_i32, ""));
        return NULL;
    }
    if (LLVMIsACastInst(instruction))
        return to_number(first, opcode, type);
    switch (opcode) {
    case LLVMStore: LLVMSetOperand(instruction, 0, to_number(first, LLVMZExt, ir_i8)); return NULL;
    case LLVMICmp:
        return spirv_compare(LLVMGetICmpPredicate(instruction), widened(instruction, 0),
                             widened(instruction, 1));
    case LLVMAdd:
    case LLVMSub: return spirv_binary(LLVMXor, first, LLVMGetOperand(instruction, 1));
    case LLVMMul: return spirv_binary(LLVMAnd, first, LLVMGetOperand(instruction, 1));
    /* Only a shift by 0 and a division by 1 have a meaning. */
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMUDiv:
    case LLVMSDiv: return first;
    case LLVMURem:
    case LLVMSRem: return ir_int(ir_i1, false);
    default: return NULL;
    }
}

void spirv_lower_booleans(LLVMValueRef kernel)
{
    ir_values all = ir_instructions(kernel);
    for (size_t i = 0; i < all.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, all.at[i]);
        LLVMValueRef replacement = ir_operand_count(all.at[i]) ? replacement_of(all.at[i]) : NULL;
        if (replacement)
            ir_replace(all.at[i], replacement);
    }
}
