/* A few operations in every lane cost less than the masks and the test of a divergent branch. */
#include "vectorise/widen/widener.h"

enum {
    MAX_SPECULATED = 12
};

static bool can_speculate(const uniformity *of, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    /* A uniform call is copied with its promises. */
    if (opcode == LLVMCall && (uniformity_shape(of, instruction).kind != SHAPE_VARYING ||
                               ir_calls_intrinsic(instruction, "llvm.sqrt")))
        return false;
    return widen_has_vector_form(instruction) && !ir_is_division(instruction) &&
           opcode != LLVMFDiv && opcode != LLVMFRem;
}

/* Where a way from `fork` leads after a short block of its own, or else that way's first block. */
static LLVMBasicBlockRef end_of_way(const uniformity *of, size_t fork, LLVMBasicBlockRef way)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(way);
    if (ir_users(LLVMBasicBlockAsValue(way)).count != 1 || LLVMGetNumSuccessors(end) != 1 ||
        of->order.headers[flow_position(&of->order, way)] != of->order.headers[fork])
        return way;
    size_t count = 0;
    for (LLVMValueRef at = LLVMGetFirstInstruction(way); at != end; at = LLVMGetNextInstruction(at))
        if (++count > MAX_SPECULATED || !can_speculate(of, at))
            return way;
    return LLVMGetSuccessor(end, 0);
}

static void choose_in_phi(LLVMValueRef phi, LLVMValueRef branch, const LLVMBasicBlockRef from[2])
{
    LLVMValueRef values[2] = {0};
    LLVMPositionBuilderBefore(ir_builder, phi);
    LLVMValueRef fewer = LLVMBuildPhi(ir_builder, LLVMTypeOf(phi), "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
        if (block == from[0] || block == from[1])
            values[block == from[1]] = value;
        else
            LLVMAddIncoming(fewer, &value, &block, 1);
    }
    LLVMPositionBuilderBefore(ir_builder, branch);
    LLVMValueRef chosen =
        values[0] == values[1]
            ? values[0]
            : LLVMBuildSelect(ir_builder, LLVMGetCondition(branch), values[0], values[1], "");
    LLVMAddIncoming(fewer, &chosen, (LLVMBasicBlockRef[]){LLVMGetInstructionParent(branch)}, 1);
    ir_replace(phi, fewer);
}

static bool flatten(const uniformity *of, size_t fork)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(of->order.blocks[fork]);
    LLVMBasicBlockRef from[] = {LLVMGetSuccessor(branch, 0), LLVMGetSuccessor(branch, 1)};
    LLVMBasicBlockRef ends[] = {end_of_way(of, fork, from[0]), end_of_way(of, fork, from[1])};
    LLVMBasicBlockRef join = ends[0];
    if (join != ends[1])
        return false;
    LLVMPositionBuilderBefore(ir_builder, branch);
    for (size_t i = 0; i < 2; i++) {
        for (LLVMValueRef at;
             from[i] != join && !LLVMIsATerminatorInst(at = LLVMGetFirstInstruction(from[i]));) {
            LLVMInstructionRemoveFromParent(at);
            LLVMInsertIntoBuilder(ir_builder, at);
        }
        from[i] = from[i] == join ? of->order.blocks[fork] : from[i];
    }
    for (LLVMValueRef at = LLVMGetFirstInstruction(join), next; LLVMIsAPHINode(at); at = next) {
        next = LLVMGetNextInstruction(at);
        choose_in_phi(at, branch, from);
    }
    LLVMPositionBuilderBefore(ir_builder, branch);
    LLVMBuildBr(ir_builder, join);
    LLVMInstructionEraseFromParent(branch);
    for (size_t i = 0; i < 2; i++)
        if (from[i] != of->order.blocks[fork])
            LLVMDeleteBasicBlock(from[i]);
    return true;
}

/* From the end, so that inner branches go first. */
bool widen_make_selects(const uniformity *of)
{
    bool changed = false;
    for (size_t block = of->order.count; block-- > 0;) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(of->order.blocks[block]);
        if (LLVMGetNumSuccessors(end) == 2 &&
            LLVMGetSuccessor(end, 0) != LLVMGetSuccessor(end, 1) &&
            !uniformity_is_bounds_test(of, LLVMGetCondition(end)))
            changed |= flatten(of, block);
    }
    return changed;
}
