/* What keeps a function from being widened. */
#include "vectorise/widen/widener.h"

#include "ir/program.h"
#include "support/memory.h"

#include <string.h>

enum {
    MAX_INSTRUCTIONS = 30000
};

/* What in one loop depends on values that other work-items may change meanwhile. */
typedef struct dependence {
    const uniformity *of;
    size_t first, end; /* the loop's blocks */
    bool *is_marked;   /* for each value */
    ir_values marked;
} dependence;

static size_t block_of(const uniformity *of, LLVMValueRef instruction)
{
    return flow_position(&of->order, LLVMGetInstructionParent(instruction));
}

static void mark(dependence *in, LLVMValueRef instruction)
{
    size_t block = block_of(in->of, instruction);
    bool *is_marked = &in->is_marked[uniformity_index(in->of, instruction)];
    if (!*is_marked && block >= in->first && block < in->end)
        ir_values_add(&in->marked, instruction);
    *is_marked = true;
}

/* Marks the phis up to where the block's ways meet again. False if one of them leaves the loop. */
static bool mark_joins(dependence *in, size_t block)
{
    const flow_order *order = &in->of->order;
    for (size_t join = block + 1; block < join; block++) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(order->blocks[block]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            if (!flow_is_dead_end(LLVMGetSuccessor(branch, i)))
                join = fx_max(join, flow_position(order, LLVMGetSuccessor(branch, i)));
        if (join >= in->end)
            return false;
        for (LLVMValueRef at = LLVMGetFirstInstruction(order->blocks[block + 1]);
             LLVMIsAPHINode(at); at = LLVMGetNextInstruction(at))
            mark(in, at);
    }
    return true;
}

static void mark_loads_of_array(dependence *in, LLVMValueRef store)
{
    for (size_t i = 0; i < in->of->value_count; i++) {
        LLVMValueRef value = in->of->values[i];
        if (LLVMIsALoadInst(value) &&
            flow_base_pointer(ir_address(value)) == flow_base_pointer(ir_address(store)))
            mark(in, value);
    }
}

/* A lane that has taken a lock would wait for those that spin on it. That cannot be if the loop's
 * end does not depend on what others do, or if the whole sub-group goes round together. */
static bool may_wait_for_another(const uniformity *of, size_t header)
{
    dependence in = {of, header, of->order.loop_ends[header], CC_NEW(of->value_count, bool)};
    for (size_t block = in.first; block < in.end; block++) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(of->order.blocks[block]); at;
             at = LLVMGetNextInstruction(at)) {
            if (collective_of(at) == COLLECTIVE_MEET && of->order.headers[block] == header)
                return false;
            if (uniformity_must_repeat(at) && LLVMGetFirstUse(at) && !widen_calls_libm(at))
                mark(&in, at);
        }
    }
    for (size_t next = 0; next < in.marked.count; next++) {
        LLVMValueRef at = in.marked.at[next];
        if (LLVMIsATerminatorInst(at) && !mark_joins(&in, block_of(of, at)))
            return true;
        if (LLVMIsAStoreInst(at))
            mark_loads_of_array(&in, at);
        for (LLVMUseRef use = LLVMGetFirstUse(at); use; use = LLVMGetNextUse(use))
            mark(&in, LLVMGetUser(use));
    }
    return false;
}

static bool is_aggregate(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
           LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

/* The several results of a call or of a compare-exchange are fine if they are only taken apart. */
static bool handles_aggregate(LLVMValueRef instruction)
{
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        if (is_aggregate(LLVMTypeOf(LLVMGetOperand(instruction, i))) &&
            !LLVMIsAExtractValueInst(instruction))
            return true;
    return is_aggregate(LLVMTypeOf(instruction)) && !LLVMIsACallInst(instruction) &&
           !LLVMIsAAtomicCmpXchgInst(instruction);
}

static const char *obstacle_at(const uniformity *of, LLVMValueRef instruction)
{
    /* Vectors would mix the lines of different work-items. Those of a sub-group are mixed anyway.
     */
    if (strcmp(ir_callee_name(instruction), "printf") == 0 && !of->lanes.is_sub_group)
        return "it prints";
    if (cc_calls_subroutine(instruction))
        return "it is too long to have all its calls inlined";
    if (handles_aggregate(instruction) && uniformity_shape(of, instruction).kind == SHAPE_VARYING)
        return "it has a whole struct as one value";
    return NULL;
}

const char *widen_obstacle(const uniformity *of)
{
    const char *obstacle = of->value_count > MAX_INSTRUCTIONS ? "it is too long" : NULL;
    for (size_t block = 0; !obstacle && block < of->order.count; block++) {
        if (of->order.headers[block] == block && may_wait_for_another(of, block))
            return "a loop reads an atomic or volatile value, and so may wait for another "
                   "work-item";
        for (LLVMValueRef at = LLVMGetFirstInstruction(of->order.blocks[block]);
             !obstacle && !LLVMIsATerminatorInst(at); at = LLVMGetNextInstruction(at))
            obstacle = obstacle_at(of, at);
    }
    return obstacle;
}
