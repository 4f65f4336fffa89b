#include "ir/copy.h"

#include "support/memory.h"

static LLVMValueRef insert_clone(LLVMValueRef instruction)
{
    LLVMValueRef clone = LLVMInstructionClone(instruction);
    LLVMSetCurrentDebugLocation2(ir_builder, NULL);
    LLVMInsertIntoBuilder(ir_builder, clone);
    return clone;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as an address's computation.
LLVMValueRef ir_copy_of(ir_copy *copy, LLVMValueRef value)
{
    LLVMValueRef known = LLVMIsConstant(value) ? value : ir_map_get(&copy->values, value);
    if (known || !LLVMIsAInstruction(value))
        return known ? known : value;
    unsigned count = (unsigned)LLVMGetNumOperands(value);
    LLVMValueRef *operands = CC_NEW(count, LLVMValueRef);
    for (unsigned i = 0; i < count; i++)
        operands[i] = ir_copy_of(copy, LLVMGetOperand(value, i));
    LLVMPositionBuilderBefore(ir_builder,
                              LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(copy->function)));
    LLVMValueRef clone = insert_clone(value);
    for (unsigned i = 0; i < count; i++)
        LLVMSetOperand(clone, i, operands[i]);
    ir_map_put(&copy->values, value, clone);
    return clone;
}

static LLVMBasicBlockRef block_for(const ir_copy *copy, LLVMBasicBlockRef block)
{
    LLVMValueRef found = ir_map_get(&copy->values, LLVMBasicBlockAsValue(block));
    return found ? LLVMValueAsBasicBlock(found) : NULL;
}

/* Adds it to `blocks`, unless it is there. */
static void meet_block(ir_copy *copy, LLVMBasicBlockRef block, ir_values *blocks)
{
    if (block_for(copy, block))
        return;
    ir_values_add(blocks, LLVMBasicBlockAsValue(block));
    ir_map_put(
        &copy->values, LLVMBasicBlockAsValue(block),
        LLVMBasicBlockAsValue(LLVMAppendBasicBlockInContext(ir_context, copy->function, "")));
}

static void connect(ir_copy *copy, LLVMValueRef original)
{
    LLVMValueRef clone = ir_map_get(&copy->values, original);
    if (!LLVMIsAPHINode(original)) {
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(original); i++)
            LLVMSetOperand(clone, i, ir_copy_of(copy, LLVMGetOperand(original, i)));
        return;
    }
    for (unsigned i = 0; i < LLVMCountIncoming(original); i++) {
        LLVMBasicBlockRef from = block_for(copy, LLVMGetIncomingBlock(original, i));
        if (from)
            LLVMAddIncoming(clone,
                            (LLVMValueRef[]){ir_copy_of(copy, LLVMGetIncomingValue(original, i))},
                            &from, 1);
    }
}

ir_copy ir_copy_function(LLVMValueRef function, const char *name, LLVMBasicBlockRef start)
{
    ir_copy copy = {
        LLVMAddFunction(LLVMGetGlobalParent(function), name, LLVMGlobalGetValueType(function))};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        ir_map_put(&copy.values, LLVMGetParam(function, i), LLVMGetParam(copy.function, i));
    ir_values blocks = {0}, originals = {0};
    if (start)
        ir_start_block(copy.function);
    meet_block(&copy, start ? start : LLVMGetEntryBasicBlock(function), &blocks);
    if (start)
        LLVMBuildBr(ir_builder, block_for(&copy, start));
    for (size_t i = 0; i < blocks.count; i++) {
        LLVMBasicBlockRef block = LLVMValueAsBasicBlock(blocks.at[i]);
        LLVMPositionBuilderAtEnd(ir_builder, block_for(&copy, block));
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at;
             at = LLVMGetNextInstruction(at)) {
            ir_values_add(&originals, at);
            ir_map_put(&copy.values, at,
                       LLVMIsAPHINode(at) ? LLVMBuildPhi(ir_builder, LLVMTypeOf(at), "")
                                          : insert_clone(at));
        }
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned s = 0; s < LLVMGetNumSuccessors(end); s++)
            meet_block(&copy, LLVMGetSuccessor(end, s), &blocks);
    }
    for (size_t i = 0; i < originals.count; i++)
        connect(&copy, originals.at[i]);
    return copy;
}
