/* Replaces the placeholders of OpenCL's work-item functions. */
#include "lower/lower.h"

#include "ir/ir.h"
#include "support/errors.h"

static unsigned constant_operand(LLVMValueRef call, unsigned index)
{
    LLVMValueRef operand = LLVMGetOperand(call, index);
    if (!LLVMIsAConstantInt(operand))
        cc_die(CC_EXIT_FAILED, "internal: a work-item query is not constant");
    return (unsigned)LLVMConstIntGetZExtValue(operand);
}

static LLVMValueRef answer(LLVMValueRef function, cc_query_builder *build, enum cc_query_kind kind,
                           unsigned d)
{
    if (kind < CC_GLOBAL_ID)
        return build(function, kind, d);
    LLVMValueRef groups = build(function, kind == CC_GLOBAL_ID ? CC_GROUP_ID : CC_GROUP_COUNT, d);
    LLVMValueRef items = LLVMBuildNSWMul(ir_builder, groups, build(function, CC_LOCAL_SIZE, d), "");
    if (kind == CC_GLOBAL_SIZE)
        return items;
    return LLVMBuildNSWAdd(ir_builder, items, build(function, CC_LOCAL_ID, d), "");
}

void cc_lower_queries(LLVMValueRef function, cc_query_builder *build)
{
    ir_values calls = ir_calls_to(function, CC_QUERY);
    for (size_t i = 0; i < calls.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, calls.at[i]);
        ir_replace(calls.at[i],
                   answer(function, build, (enum cc_query_kind)constant_operand(calls.at[i], 0),
                          constant_operand(calls.at[i], 1)));
    }
}

bool cc_has_query(LLVMValueRef function, enum cc_query_kind kind, unsigned dimension)
{
    ir_values calls = ir_calls_to(function, CC_QUERY);
    for (size_t i = 0; i < calls.count; i++)
        if (constant_operand(calls.at[i], 0) == kind &&
            constant_operand(calls.at[i], 1) == dimension)
            return true;
    return false;
}
