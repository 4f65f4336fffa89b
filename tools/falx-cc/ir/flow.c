#include "ir/flow.h"

#include "ir/map.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static int by_address(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)*(const LLVMBasicBlockRef *)left;
    uintptr_t b = (uintptr_t)*(const LLVMBasicBlockRef *)right;
    return (a > b) - (a < b);
}

flow_graph flow_of(LLVMValueRef function)
{
    size_t count = LLVMCountBasicBlocks(function);
    flow_graph graph = {CC_NEW(count, LLVMBasicBlockRef), count, CC_NEW(count + 1, size_t)};
    LLVMGetBasicBlocks(function, graph.blocks);
    qsort((void *)graph.blocks, count, sizeof(LLVMBasicBlockRef), by_address);
    return graph;
}

size_t flow_number(const flow_graph *graph, LLVMBasicBlockRef block)
{
    const LLVMBasicBlockRef *found =
        (const LLVMBasicBlockRef *)bsearch((const void *)&block, (const void *)graph->blocks,
                                           graph->count, sizeof(LLVMBasicBlockRef), by_address);
    return (size_t)(found - graph->blocks);
}

/* Marks the block and pushes it, once. */
static void visit(const flow_graph *graph, LLVMBasicBlockRef block, bool *marks, size_t *depth)
{
    size_t number = flow_number(graph, block);
    if (!marks[number])
        graph->stack[(*depth)++] = number;
    marks[number] = true;
}

void flow_reach(const flow_graph *graph, LLVMBasicBlockRef from, const bool *ends, bool *reached)
{
    size_t depth = 0;
    memset(reached, 0, graph->count);
    visit(graph, from, reached, &depth);
    while (depth > 0) {
        size_t number = graph->stack[--depth];
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(graph->blocks[number]);
        for (unsigned i = 0; !ends[number] && i < LLVMGetNumSuccessors(branch); i++)
            visit(graph, LLVMGetSuccessor(branch, i), reached, &depth);
    }
}

void flow_liveness(const flow_graph *graph, LLVMValueRef instruction, ir_values more,
                   const bool *ends, bool *live)
{
    /* Walks back from each use. The defining block starts out marked, which stops the walk. */
    size_t depth = 0, home = flow_number(graph, LLVMGetInstructionParent(instruction));
    memset(live, 0, graph->count);
    live[home] = true;
    for (size_t i = 0; i < more.count; i++)
        visit(graph, LLVMGetInstructionParent(more.at[i]), live, &depth);
    for (LLVMUseRef use = LLVMGetFirstUse(instruction); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAPHINode(user))
            visit(graph, LLVMGetInstructionParent(user), live, &depth);
        for (unsigned i = 0; LLVMIsAPHINode(user) && i < LLVMCountIncoming(user); i++)
            if (LLVMGetIncomingValue(user, i) == instruction)
                visit(graph, LLVMGetIncomingBlock(user, i), live, &depth);
    }
    while (depth > 0) {
        LLVMValueRef block = LLVMBasicBlockAsValue(graph->blocks[graph->stack[--depth]]);
        for (LLVMUseRef use = LLVMGetFirstUse(block); use; use = LLVMGetNextUse(use)) {
            LLVMBasicBlockRef from = LLVMGetInstructionParent(LLVMGetUser(use));
            if (!ends || !ends[flow_number(graph, from)])
                visit(graph, from, live, &depth);
        }
    }
    live[home] = false;
}

bool flow_is_dead_end(LLVMBasicBlockRef block)
{
    return LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block));
}

LLVMValueRef flow_base_pointer(LLVMValueRef address)
{
    while (LLVMIsAGetElementPtrInst(address) || LLVMIsAAddrSpaceCastInst(address))
        address = LLVMGetOperand(address, 0);
    return address;
}

/* The old block keeps its end, so the phis of its successors stay right. */
LLVMBasicBlockRef flow_split_before(LLVMValueRef instruction)
{
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(ir_context, tail, "");
    ir_values branches = ir_users(LLVMBasicBlockAsValue(tail));
    for (size_t i = 0; i < branches.count; i++)
        for (unsigned s = 0; s < LLVMGetNumSuccessors(branches.at[i]); s++)
            if (LLVMGetSuccessor(branches.at[i], s) == tail)
                LLVMSetSuccessor(branches.at[i], s, head);

    LLVMPositionBuilderAtEnd(ir_builder, head);
    /* Or the builder gives its last line to all that it moves. */
    LLVMSetCurrentDebugLocation2(ir_builder, NULL);
    for (LLVMValueRef first; (first = LLVMGetFirstInstruction(tail)) != instruction;) {
        LLVMInstructionRemoveFromParent(first);
        LLVMInsertIntoBuilder(ir_builder, first);
    }
    LLVMBuildBr(ir_builder, tail);
    return head;
}

ir_values flow_find_divisions(LLVMValueRef function, size_t longest)
{
    ir_values all = ir_instructions(function), starts = {0};
    for (size_t i = 1, length = 0; i < all.count; i++) {
        bool is_at_start = LLVMIsATerminatorInst(all.at[i - 1]) || LLVMIsAPHINode(all.at[i]) ||
                           LLVMIsAAllocaInst(all.at[i]);
        length = is_at_start ? 0 : length + 1;
        if (length > 0 && length % longest == 0)
            ir_values_add(&starts, all.at[i]);
    }
    return starts;
}

bool flow_has_many_loops(LLVMValueRef function)
{
    const size_t many = 250;
    ir_map seen = {0};
    size_t backwards = 0;
    for (LLVMBasicBlockRef at = LLVMGetFirstBasicBlock(function); at;
         at = LLVMGetNextBasicBlock(at)) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(at);
        ir_map_put(&seen, LLVMBasicBlockAsValue(at), at);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
            backwards += ir_map_get(&seen, LLVMBasicBlockAsValue(LLVMGetSuccessor(end, i))) != NULL;
    }
    return backwards > many;
}
