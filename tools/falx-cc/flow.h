/* A function's control flow with its blocks numbered, and walks over it. */
#ifndef CC_FLOW_H
#define CC_FLOW_H

#include "ir.h"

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
/* Sets `live` for the blocks at whose start the instruction's value is still needed. */
void flow_liveness(const flow_graph *graph, LLVMValueRef instruction, bool *live);

/* Moves what precedes the instruction into a new block, which it returns. That block takes over
 * the predecessors, and branches to the old one. */
LLVMBasicBlockRef flow_split_before(LLVMValueRef instruction);

#endif
