/* Rewrites the arithmetic of indices so that it needs few checks, which come before any effect. */
#include "vectorise/uniformity/uniformity.h"

#include "support/memory.h"

enum {
    MAX_DEPTH = 6
};

static bool cannot_wrap(LLVMValueRef value, bool is_signed)
{
    LLVMOpcode opcode = LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : LLVMRet;
    if (opcode == LLVMOr)
        return LLVMGetIsDisjoint(value);
    return (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl) &&
           (is_signed ? LLVMGetNSW(value) : LLVMGetNUW(value));
}

/* What does not wrap gives the same in 64 bits, where it needs no check. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by the depth.
static LLVMValueRef extend(const uniformity *of, LLVMValueRef value, bool is_signed, int depth)
{
    if (depth == MAX_DEPTH || !cannot_wrap(value, is_signed) ||
        uniformity_shape(of, value).stride == 0)
        return LLVMBuildCast(ir_builder, is_signed ? LLVMSExt : LLVMZExt, value, ir_i64, "");
    LLVMValueRef left = extend(of, LLVMGetOperand(value, 0), is_signed, depth + 1);
    LLVMValueRef right = extend(of, LLVMGetOperand(value, 1), is_signed, depth + 1);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return LLVMBuildBinOp(ir_builder, opcode == LLVMOr ? LLVMAdd : opcode, left, right, "");
}

void uniformity_extend_early(const uniformity *of)
{
    ir_values all = ir_instructions(of->function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef at = all.at[i];
        if (!(LLVMIsASExtInst(at) || LLVMIsAZExtInst(at)) || LLVMTypeOf(at) != ir_i64 ||
            uniformity_shape(of, at).kind != SHAPE_LIKELY)
            continue;
        LLVMValueRef narrow = LLVMGetOperand(at, 0);
        bool is_signed = LLVMIsASExtInst(at) || (LLVMGetNNeg(at) && cannot_wrap(narrow, true));
        LLVMPositionBuilderBefore(ir_builder, at);
        if (cannot_wrap(narrow, is_signed))
            LLVMReplaceAllUsesWith(at, extend(of, narrow, is_signed, 0));
    }
}

static bool has_positive_constant(LLVMValueRef instruction)
{
    LLVMValueRef right = LLVMIsABinaryOperator(instruction) ? LLVMGetOperand(instruction, 1) : NULL;
    return right && LLVMIsAConstantInt(right) && ir_bits(LLVMTypeOf(right)) <= 64 &&
           LLVMConstIntGetSExtValue(right) > 0;
}

/* It cannot trap, and it brings no check that the kernel's arguments could make fail everywhere. */
static bool can_run_anywhere(const uniformity *of, LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction)) {
        LLVMValueRef address = ir_address(instruction);
        while (LLVMIsAGetElementPtrInst(address) && ir_operand_count(address) == 2 &&
               LLVMIsConstant(LLVMGetOperand(address, 1)))
            address = LLVMGetOperand(address, 0);
        return LLVMIsAArgument(address) &&
               LLVMGetMetadata(instruction, ir_metadata_kind("invariant.load"));
    }
    shape known = uniformity_shape(of, instruction);
    if (known.kind == SHAPE_VARYING ||
        !(LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) ||
          LLVMIsAGetElementPtrInst(instruction)))
        return false;
    bool is_risky =
        ir_is_division(instruction) ||
        (LLVMGetInstructionOpcode(instruction) == LLVMAnd && known.kind == SHAPE_LIKELY);
    return !is_risky || has_positive_constant(instruction);
}

static bool *flag_of(const uniformity *of, bool *flags, LLVMValueRef instruction)
{
    return &flags[uniformity_index(of, instruction)];
}

void uniformity_check_early(const uniformity *of)
{
    bool *is_early = CC_NEW(of->value_count, bool), *is_needed = CC_NEW(of->value_count, bool);
    LLVMValueRef place = LLVMGetFirstInstruction(of->order.blocks[0]);
    for (; !LLVMIsATerminatorInst(place) && !uniformity_has_effect(place);
         place = LLVMGetNextInstruction(place))
        *flag_of(of, is_early, place) = true;

    ir_values movable = {0};
    for (size_t block = 0; block < of->order.count; block++) {
        for (LLVMValueRef at = block == 0 ? place
                                          : LLVMGetFirstInstruction(of->order.blocks[block]);
             at; at = LLVMGetNextInstruction(at)) {
            bool can_move = can_run_anywhere(of, at);
            for (unsigned i = 0; can_move && i < ir_operand_count(at); i++)
                can_move = !LLVMIsAInstruction(LLVMGetOperand(at, i)) ||
                           *flag_of(of, is_early, LLVMGetOperand(at, i));
            *flag_of(of, is_early, at) = can_move;
            if (can_move)
                ir_values_add(&movable, at);
        }
    }
    for (size_t left = movable.count; left-- > 0;) {
        LLVMValueRef at = movable.at[left];
        shape_rule rule;
        uniformity_derive(of, at, &rule);
        if (rule != RULE_ENDS && !*flag_of(of, is_needed, at))
            continue;
        for (unsigned i = 0; i < ir_operand_count(at); i++)
            if (LLVMIsAInstruction(LLVMGetOperand(at, i)))
                *flag_of(of, is_needed, LLVMGetOperand(at, i)) = true;
        LLVMInstructionRemoveFromParent(at);
        LLVMPositionBuilderBefore(ir_builder, place);
        LLVMInsertIntoBuilder(ir_builder, at);
        place = at;
    }
}
