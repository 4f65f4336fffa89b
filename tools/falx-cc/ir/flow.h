/* A function's control flow with its blocks numbered, and walks over it. */
#ifndef CC_IR_FLOW_H
#define CC_IR_FLOW_H

#include "ir/ir.h"

typedef struct flow_graph {
    LLVMBasicBlockRef *blocks; /* sorted by address, so that a block's number can be looked up */
    size_t count;
    size_t *stack;
} flow_graph;

flow_graph flow_of(LLVMValueRef function);
size_t flow_number(const flow_graph *graph, LLVMBasicBlockRef block);

/* Sets `reached` for the blocks that `from` leads to, itself included. Blocks with `ends` set are
 * entered but not left. */
void flow_reach(const flow_graph *graph, LLVMBasicBlockRef from, const bool *ends, bool *reached);
/* Sets `live` for the blocks at whose start the instruction's value is still needed, by its users
 * or by `more`. That need does not reach back into blocks with `ends` set, which may be NULL. */
void flow_liveness(const flow_graph *graph, LLVMValueRef instruction, ir_values more,
                   const bool *ends, bool *live);

/* The program ends in it, as after a failed assertion. */
bool flow_is_dead_end(LLVMBasicBlockRef block);
/* What is left of an address without its offsets and conversions. */
LLVMValueRef flow_base_pointer(LLVMValueRef address);

/* The blocks in an order in which each branch leads forward, except from a loop's last block to its
 * first. A loop is one stretch of it, and so is what a block dominates within its loop. */
typedef struct flow_order {
    flow_graph graph;
    size_t count;
    LLVMBasicBlockRef *blocks;
    size_t *positions; /* by the graph's numbers */
    size_t *headers;   /* of each block's innermost loop, or FLOW_NO_LOOP */
    size_t *loop_ends; /* for a header: the position after its loop */
    size_t *depths;
} flow_order;

#define FLOW_NO_LOOP SIZE_MAX

/* flow_order.c. False if a block is unreachable, or a loop has several entries or back edges. */
bool flow_find_order(LLVMValueRef function, flow_order *order);

static inline size_t flow_position(const flow_order *order, LLVMBasicBlockRef block)
{
    return order->positions[flow_number(&order->graph, block)];
}

/* Moves what precedes the instruction into a new block, which it returns. That block takes over
 * the predecessors, and branches to the old one. */
LLVMBasicBlockRef flow_split_before(LLVMValueRef instruction);
/* So many that LLVM's passes over loops, which take quadratic time, should leave it alone. */
bool flow_has_many_loops(LLVMValueRef function);
/* The instructions that divide longer blocks into stretches of `longest`. */
ir_values flow_find_divisions(LLVMValueRef function, size_t longest);

#endif
