#include "vectorise/uniformity/collectives.h"

#include "ir/placeholders.h"

#include <string.h>

collective collective_of(LLVMValueRef instruction)
{
    static const char *const names[] = {[COLLECTIVE_SHUFFLE] = CC_SHUFFLE,
                                        [COLLECTIVE_BALLOT] = CC_BALLOT,
                                        [COLLECTIVE_BARRIER] = CC_SUB_GROUP_BARRIER,
                                        [COLLECTIVE_MEET] = COLLECTIVE_MEET_NAME};
    const char *callee = ir_callee_name(instruction);
    for (collective kind = COLLECTIVE_SHUFFLE; *callee && kind < FX_COUNT(names); kind++)
        if (strcmp(callee, names[kind]) == 0)
            return kind;
    return COLLECTIVE_NONE;
}

static enum cc_shuffle_mode mode_of(LLVMValueRef shuffle)
{
    return (enum cc_shuffle_mode)LLVMConstIntGetZExtValue(LLVMGetOperand(shuffle, 2));
}

bool collective_is_indexed(LLVMValueRef shuffle)
{
    return mode_of(shuffle) == CC_SHUFFLE_INDEX;
}

LLVMValueRef collective_source(LLVMValueRef shuffle, LLVMValueRef lane, LLVMValueRef operand,
                               LLVMValueRef last_lane)
{
    enum cc_shuffle_mode mode = mode_of(shuffle);
    if (mode == CC_SHUFFLE_XOR)
        operand = LLVMBuildXor(ir_builder, lane, operand, "");
    if (mode == CC_SHUFFLE_XOR || mode == CC_SHUFFLE_INDEX)
        return LLVMBuildAnd(ir_builder, operand, last_lane, "");
    bool is_down = mode == CC_SHUFFLE_DOWN;
    LLVMValueRef room = is_down ? LLVMBuildSub(ir_builder, last_lane, lane, "") : lane;
    return LLVMBuildSelect(
        ir_builder, LLVMBuildICmp(ir_builder, LLVMIntULE, operand, room, ""),
        LLVMBuildBinOp(ir_builder, is_down ? LLVMAdd : LLVMSub, lane, operand, ""), lane, "");
}
