/* Moves each loop that retries a compare-exchange into a function, which lanes then call one after
 * the other. Such a loop waits for nobody, and in step the lanes would make each other fail. */
#include "target/cpu/passes/passes.h"

#include "support/memory.h"
#include "vectorise/uniformity/uniformity.h"

typedef struct loop {
    const flow_order *order;
    size_t header, end;
} loop;

static bool holds_block(const loop *in, LLVMBasicBlockRef block)
{
    size_t position = flow_position(in->order, block);
    return position >= in->header && position < in->end;
}

static LLVMValueRef uncast(LLVMValueRef value)
{
    while (LLVMIsABitCastInst(value) || LLVMIsAFreezeInst(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

static bool is_result(LLVMValueRef value, LLVMValueRef exchange, unsigned field)
{
    value = uncast(value);
    return LLVMIsAExtractValueInst(value) && LLVMGetOperand(value, 0) == exchange &&
           *LLVMGetIndices(value) == field;
}

/* Whether each further round expects what has just been at the address. */
static bool expects_last_seen(const loop *in, LLVMValueRef exchange)
{
    LLVMValueRef expected = uncast(LLVMGetOperand(exchange, 1));
    if (LLVMIsAPHINode(expected) &&
        LLVMGetInstructionParent(expected) == in->order->blocks[in->header])
        expected = uncast(
            LLVMGetIncomingValue(expected, !holds_block(in, LLVMGetIncomingBlock(expected, 0))));
    return is_result(expected, exchange, 0) ||
           (LLVMIsALoadInst(expected) && ir_address(expected) == ir_address(exchange) &&
            holds_block(in, LLVMGetInstructionParent(expected)));
}

static bool goes_round_only_on_failure(const loop *in, LLVMValueRef exchange)
{
    LLVMBasicBlockRef block = in->order->blocks[in->end - 1];
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    while (LLVMGetNumSuccessors(branch) == 1 && ir_users(LLVMBasicBlockAsValue(block)).count == 1) {
        branch = LLVMGetUser(LLVMGetFirstUse(LLVMBasicBlockAsValue(block)));
        block = LLVMGetInstructionParent(branch);
    }
    if (LLVMGetNumSuccessors(branch) != 2)
        return false;
    LLVMValueRef test = LLVMGetCondition(branch), expected = uncast(LLVMGetOperand(exchange, 1));
    if (is_result(test, exchange, 1))
        return !holds_block(in, LLVMGetSuccessor(branch, 0));
    if (!LLVMIsACmpInst(test))
        return false;
    LLVMValueRef left = uncast(LLVMGetOperand(test, 0)), right = uncast(LLVMGetOperand(test, 1));
    bool is_equal =
        LLVMGetICmpPredicate(test) == LLVMIntEQ || LLVMGetFCmpPredicate(test) == LLVMRealOEQ;
    bool differs =
        LLVMGetICmpPredicate(test) == LLVMIntNE || LLVMGetFCmpPredicate(test) == LLVMRealUNE;
    return (is_equal || differs) && !holds_block(in, LLVMGetSuccessor(branch, differs)) &&
           ((is_result(left, exchange, 0) && right == expected) ||
            (is_result(right, exchange, 0) && left == expected));
}

/* Returns the one block that follows the loop, or NULL if it is not such a loop. */
static LLVMBasicBlockRef find_exit_of_retry(const loop *in)
{
    LLVMBasicBlockRef exit = NULL;
    bool retries = false;
    for (size_t block = in->header; block < in->end; block++) {
        LLVMValueRef at = LLVMGetFirstInstruction(in->order->blocks[block]);
        for (; !LLVMIsATerminatorInst(at); at = LLVMGetNextInstruction(at)) {
            if (in->order->headers[block] != in->header || collective_of(at) != COLLECTIVE_NONE)
                return NULL;
            retries |= LLVMIsAAtomicCmpXchgInst(at) && expects_last_seen(in, at) &&
                       goes_round_only_on_failure(in, at);
        }
        for (unsigned i = 0; i < LLVMGetNumSuccessors(at); i++) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(at, i);
            if (holds_block(in, next))
                continue;
            if (exit && exit != next)
                return NULL;
            exit = next;
        }
    }
    return retries ? exit : NULL;
}

static size_t index_in(ir_values list, LLVMValueRef value)
{
    size_t index = 0;
    while (index < list.count && list.at[index] != value)
        index++;
    return index;
}

static ir_values instructions_in(ir_values blocks)
{
    ir_values all = {0};
    for (size_t i = 0; i < blocks.count; i++)
        for (LLVMValueRef at = LLVMGetFirstInstruction(LLVMValueAsBasicBlock(blocks.at[i])); at;
             at = LLVMGetNextInstruction(at))
            ir_values_add(&all, at);
    return all;
}

static ir_values list_inputs(ir_values code)
{
    ir_values inputs = {0};
    for (size_t i = 0; i < code.count; i++) {
        for (unsigned o = 0; o < ir_operand_count(code.at[i]); o++) {
            LLVMValueRef operand = LLVMGetOperand(code.at[i], o);
            if ((LLVMIsAInstruction(operand) || LLVMIsAArgument(operand)) &&
                index_in(code, operand) == code.count && index_in(inputs, operand) == inputs.count)
                ir_values_add(&inputs, operand);
        }
    }
    return inputs;
}

static LLVMTypeRef *types_of(ir_values values)
{
    LLVMTypeRef *types = CC_NEW(values.count, LLVMTypeRef);
    for (size_t i = 0; i < values.count; i++)
        types[i] = LLVMTypeOf(values.at[i]);
    return types;
}

/* The first of the blocks is entered by the branch `entry`. The last has only the phis that are the
 * results, and a branch. */
static void outline(LLVMModuleRef module, ir_values blocks, LLVMValueRef entry)
{
    LLVMBasicBlockRef last = LLVMValueAsBasicBlock(blocks.at[blocks.count - 1]);
    LLVMSetSuccessor(entry, 0, LLVMGetSuccessor(LLVMGetBasicBlockTerminator(last), 0));
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(last));
    ir_values code = instructions_in(blocks), inputs = list_inputs(code);
    ir_values results = instructions_in((ir_values){&blocks.at[blocks.count - 1], 1});
    LLVMTypeRef type =
        LLVMStructTypeInContext(ir_context, types_of(results), (unsigned)results.count, false);
    LLVMValueRef function =
        LLVMAddFunction(module, "falx.retry",
                        LLVMFunctionType(type, types_of(inputs), (unsigned)inputs.count, false));
    ir_mark_for_inlining(function);

    LLVMPositionBuilderBefore(ir_builder, entry);
    LLVMValueRef call = ir_call(function, inputs.at, inputs.count), returned = LLVMGetPoison(type);
    for (unsigned i = 0; i < results.count; i++)
        LLVMReplaceAllUsesWith(results.at[i], LLVMBuildExtractValue(ir_builder, call, i, ""));
    for (size_t i = 0; i < blocks.count; i++) {
        LLVMRemoveBasicBlockFromParent(LLVMValueAsBasicBlock(blocks.at[i]));
        LLVMAppendExistingBasicBlock(function, LLVMValueAsBasicBlock(blocks.at[i]));
    }
    for (size_t i = 0; i < code.count; i++) {
        for (unsigned o = 0; o < ir_operand_count(code.at[i]); o++) {
            size_t input = index_in(inputs, LLVMGetOperand(code.at[i], o));
            if (input < inputs.count)
                LLVMSetOperand(code.at[i], o, LLVMGetParam(function, (unsigned)input));
        }
    }
    LLVMPositionBuilderAtEnd(ir_builder, last);
    for (unsigned i = 0; i < results.count; i++)
        returned = LLVMBuildInsertValue(ir_builder, returned, results.at[i], i, "");
    LLVMBuildRet(ir_builder, returned);
}

static void outline_loop(LLVMModuleRef module, const loop *in, LLVMBasicBlockRef exit)
{
    LLVMValueRef entry = NULL, after = LLVMGetFirstInstruction(exit);
    ir_values blocks = {0},
              branches = ir_users(LLVMBasicBlockAsValue(in->order->blocks[in->header]));
    for (size_t i = 0; i < branches.count; i++)
        if (!holds_block(in, LLVMGetInstructionParent(branches.at[i])))
            entry = branches.at[i];
    ir_values_add(&blocks, LLVMBasicBlockAsValue(LLVMGetInstructionParent(entry)));
    for (size_t block = in->header; block < in->end; block++)
        ir_values_add(&blocks, LLVMBasicBlockAsValue(in->order->blocks[block]));
    while (LLVMIsAPHINode(after))
        after = LLVMGetNextInstruction(after);
    ir_values_add(&blocks, LLVMBasicBlockAsValue(flow_split_before(after)));
    outline(module, blocks, LLVMGetBasicBlockTerminator(flow_split_before(entry)));
}

static bool outline_first_retry(LLVMValueRef model)
{
    flow_order order;
    if (!flow_find_order(model, &order))
        return false;
    for (size_t block = 0; block < order.count; block++) {
        const loop in = {&order, block, order.loop_ends[block]};
        LLVMBasicBlockRef exit = order.headers[block] == block ? find_exit_of_retry(&in) : NULL;
        if (exit) {
            outline_loop(LLVMGetGlobalParent(model), &in, exit);
            return true;
        }
    }
    return false;
}

void cpu_outline_retries(LLVMValueRef model)
{
    while (outline_first_retry(model))
        continue;
}
