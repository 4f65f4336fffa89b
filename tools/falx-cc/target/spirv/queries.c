/* What a work-item asks about itself, and of the others in its sub-group. */
#include "target/spirv/lower.h"

#include "ir/placeholders.h"

#include <string.h>

static LLVMValueRef read_built_in(enum spirv_built_in which, LLVMTypeRef type)
{
    return spirv_instruction(SPIRV_BUILT_IN, which, type, NULL, 0);
}

static LLVMValueRef answer_query(LLVMValueRef call)
{
    static const enum spirv_built_in built_ins[] = {
        [CC_LOCAL_ID] = BUILT_IN_LOCAL_INVOCATION_ID,   [CC_GROUP_ID] = BUILT_IN_WORKGROUP_ID,
        [CC_LOCAL_SIZE] = BUILT_IN_WORKGROUP_SIZE,      [CC_GROUP_COUNT] = BUILT_IN_NUM_WORKGROUPS,
        [CC_GLOBAL_ID] = BUILT_IN_GLOBAL_INVOCATION_ID, [CC_GLOBAL_SIZE] = BUILT_IN_GLOBAL_SIZE};
    unsigned kind = spirv_constant_operand(call, 0);
    if (kind == CC_WORK_DIM)
        return LLVMBuildZExt(ir_builder, read_built_in(BUILT_IN_WORK_DIM, ir_i32), ir_i64, "");
    LLVMValueRef all = read_built_in(built_ins[kind], LLVMVectorType(ir_i64, 3));
    return LLVMBuildExtractElement(ir_builder, all, LLVMGetOperand(call, 1), "");
}

static LLVMValueRef ask_sub_group(unsigned kind)
{
    static const enum spirv_built_in built_ins[] = {
        [CC_SUB_GROUP_WIDTH] = BUILT_IN_SUBGROUP_MAX_SIZE,
        [CC_SUB_GROUP_SIZE] = BUILT_IN_SUBGROUP_SIZE,
        [CC_SUB_GROUP_LOCAL_ID] = BUILT_IN_SUBGROUP_LOCAL_INVOCATION_ID,
        [CC_SUB_GROUP_ID] = BUILT_IN_SUBGROUP_ID,
        [CC_SUB_GROUP_COUNT] = BUILT_IN_NUM_SUBGROUPS};
    return read_built_in(built_ins[kind], ir_i32);
}

/* A driver may give a work-group's size as the width, where that is less than its own. Whether the
 * caller gets its own value or an absent work-item's is then all one, but a mask must cover all. */
static LLVMValueRef id_mask(LLVMValueRef width)
{
    LLVMValueRef mask = spirv_binary_by(LLVMSub, width, 1);
    for (unsigned shift = 1; shift < 8; shift *= 2)
        mask = spirv_binary(LLVMOr, mask, spirv_binary_by(LLVMLShr, mask, shift));
    return mask;
}

static LLVMValueRef source_of_shuffle(LLVMValueRef operand, unsigned mode)
{
    LLVMValueRef own = ask_sub_group(CC_SUB_GROUP_LOCAL_ID);
    LLVMValueRef mask = id_mask(ask_sub_group(CC_SUB_GROUP_WIDTH));
    if (mode == CC_SHUFFLE_INDEX)
        return spirv_binary(LLVMAnd, operand, mask);
    if (mode == CC_SHUFFLE_XOR)
        return spirv_binary(LLVMAnd, spirv_binary(LLVMXor, own, operand), mask);
    bool is_up = mode == CC_SHUFFLE_UP;
    LLVMValueRef room = is_up ? own : spirv_binary(LLVMSub, mask, own);
    return spirv_select(spirv_compare(LLVMIntULE, operand, room),
                        spirv_binary(is_up ? LLVMSub : LLVMAdd, own, operand), own);
}

static LLVMValueRef shuffle(LLVMValueRef call)
{
    LLVMValueRef source =
        source_of_shuffle(LLVMGetOperand(call, 1), spirv_constant_operand(call, 2));
    return SPIRV_INSTRUCTION(SPIRV_OPERATION, OP_GROUP_NON_UNIFORM_SHUFFLE, ir_i32,
                             ir_int(ir_i32, SCOPE_SUBGROUP), LLVMGetOperand(call, 0), source);
}

static LLVMValueRef ballot(LLVMValueRef call)
{
    LLVMValueRef vote = LLVMBuildIsNotNull(ir_builder, LLVMGetOperand(call, 0), "");
    LLVMValueRef words =
        SPIRV_INSTRUCTION(SPIRV_OPERATION, OP_GROUP_NON_UNIFORM_BALLOT, LLVMVectorType(ir_i32, 4),
                          ir_int(ir_i32, SCOPE_SUBGROUP), vote);
    LLVMValueRef halves = LLVMBuildBitCast(ir_builder, words, LLVMVectorType(ir_i64, 2), "");
    return LLVMBuildExtractElement(ir_builder, halves, ir_int(ir_i32, 0), "");
}

bool spirv_lower_query(LLVMValueRef instruction)
{
    const char *callee = ir_callee_name(instruction);
    if (strcmp(callee, CC_QUERY) == 0)
        ir_replace(instruction, answer_query(instruction));
    else if (strcmp(callee, CC_SUB_GROUP_QUERY) == 0)
        ir_replace(instruction, ask_sub_group(spirv_constant_operand(instruction, 0)));
    else if (strcmp(callee, CC_SHUFFLE) == 0)
        ir_replace(instruction, shuffle(instruction));
    else if (strcmp(callee, CC_BALLOT) == 0)
        ir_replace(instruction, ballot(instruction));
    else
        return false;
    return true;
}
