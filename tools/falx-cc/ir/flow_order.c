/* Orders a function's blocks by its dominators and loops. Until the last step, blocks go by their
 * numbers in reverse post-order, where a dominator and a loop's header come first. */
#include "ir/flow.h"

#include "support/memory.h"

#define NONE SIZE_MAX

typedef struct sorter {
    const flow_graph *graph;
    size_t count;
    LLVMBasicBlockRef *blocks;
    size_t *ranks; /* by the graph's numbers */
    size_t *dominators;
    size_t *headers;       /* of the innermost loop */
    size_t *outer_headers; /* for a header: of the loop around its own */
} sorter;

static size_t *new_numbers(size_t count)
{
    size_t *numbers = CC_NEW(count, size_t);
    for (size_t i = 0; i < count; i++)
        numbers[i] = NONE;
    return numbers;
}

static size_t rank_of_branch(const sorter *in, LLVMUseRef use)
{
    return in->ranks[flow_number(in->graph, LLVMGetInstructionParent(LLVMGetUser(use)))];
}

static LLVMUseRef first_branch_to(const sorter *in, size_t block)
{
    return LLVMGetFirstUse(LLVMBasicBlockAsValue(in->blocks[block]));
}

static bool rank_blocks(sorter *in, LLVMBasicBlockRef entry)
{
    const flow_graph *graph = in->graph;
    unsigned *followed = CC_NEW(in->count, unsigned);
    bool *seen = CC_NEW(in->count, bool);
    size_t depth = 0, left = in->count;
    graph->stack[depth++] = flow_number(graph, entry);
    while (depth > 0) {
        size_t top = graph->stack[depth - 1];
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(graph->blocks[top]);
        seen[top] = true;
        if (followed[top] == LLVMGetNumSuccessors(branch)) {
            in->ranks[top] = --left;
            in->blocks[left] = graph->blocks[top];
            depth--;
            continue;
        }
        size_t next = flow_number(graph, LLVMGetSuccessor(branch, followed[top]++));
        if (!seen[next])
            graph->stack[depth++] = next;
    }
    return left == 0;
}

static size_t common_dominator(const sorter *in, size_t a, size_t b)
{
    while (a != b) {
        if (a > b)
            a = in->dominators[a];
        else
            b = in->dominators[b];
    }
    return a;
}

/* One pass is enough, as find_loops refuses any back edge that would change the result. */
static void find_dominators(const sorter *in)
{
    in->dominators[0] = 0;
    for (size_t block = 1; block < in->count; block++) {
        size_t *dominator = &in->dominators[block];
        for (LLVMUseRef use = first_branch_to(in, block); use; use = LLVMGetNextUse(use)) {
            size_t from = rank_of_branch(in, use);
            if (from < block)
                *dominator = *dominator == NONE ? from : common_dominator(in, *dominator, from);
        }
    }
}

/* Outer loops are marked first, so inner ones overwrite them. */
static void mark_loop(const sorter *in, size_t header, size_t latch)
{
    size_t depth = 0, *stack = in->graph->stack;
    in->outer_headers[header] = in->headers[header];
    in->headers[header] = in->headers[latch] = header;
    if (latch != header)
        stack[depth++] = latch;
    while (depth > 0) {
        for (LLVMUseRef use = first_branch_to(in, stack[--depth]); use; use = LLVMGetNextUse(use)) {
            size_t from = rank_of_branch(in, use);
            if (in->headers[from] != header)
                stack[depth++] = from;
            in->headers[from] = header;
        }
    }
}

static bool find_loops(const sorter *in)
{
    for (size_t block = 0; block < in->count; block++) {
        size_t latch = NONE;
        for (LLVMUseRef use = first_branch_to(in, block); use; use = LLVMGetNextUse(use)) {
            size_t from = rank_of_branch(in, use);
            if (from < block)
                continue;
            if ((latch != NONE && latch != from) || common_dominator(in, from, block) != block)
                return false;
            latch = from;
        }
        if (latch != NONE)
            mark_loop(in, block, latch);
    }
    return true;
}

static bool is_in_loop(const sorter *in, size_t block, size_t header)
{
    size_t at = in->headers[block];
    while (at != NONE && at != header)
        at = in->outer_headers[at];
    return at == header;
}

/* Walks the dominator tree, in which a block that follows a loop hangs on the loop's header, behind
 * the header's own children. */
static size_t *walk_tree(const sorter *in)
{
    size_t *first_child = new_numbers(in->count), *next_sibling = new_numbers(in->count);
    for (int takes_followers = 0; takes_followers < 2; takes_followers++) {
        for (size_t block = 1; block < in->count; block++) {
            size_t parent = in->dominators[block];
            bool follows_loop = false;
            for (size_t loop = in->headers[parent]; loop != NONE && !is_in_loop(in, block, loop);
                 loop = in->outer_headers[loop]) {
                parent = loop;
                follows_loop = true;
            }
            if (follows_loop == takes_followers) {
                next_sibling[block] = first_child[parent];
                first_child[parent] = block;
            }
        }
    }
    /* The lists run backwards, and the stack turns them round. */
    size_t *positions = new_numbers(in->count), *stack = in->graph->stack, depth = 0;
    stack[depth++] = 0;
    for (size_t position = 0; depth > 0; position++) {
        size_t block = stack[--depth];
        positions[block] = position;
        for (size_t child = first_child[block]; child != NONE; child = next_sibling[child])
            stack[depth++] = child;
    }
    return positions;
}

bool flow_find_order(LLVMValueRef function, flow_order *order)
{
    flow_graph graph = flow_of(function);
    size_t count = graph.count;
    sorter in = {&graph,
                 count,
                 CC_NEW(count, LLVMBasicBlockRef),
                 new_numbers(count),
                 new_numbers(count),
                 new_numbers(count),
                 new_numbers(count)};
    if (!rank_blocks(&in, LLVMGetEntryBasicBlock(function)))
        return false;
    find_dominators(&in);
    if (!find_loops(&in))
        return false;

    const size_t *positions = walk_tree(&in);
    *order = (flow_order){graph,
                          count,
                          CC_NEW(count, LLVMBasicBlockRef),
                          CC_NEW(count, size_t),
                          CC_NEW(count, size_t),
                          CC_NEW(count, size_t),
                          CC_NEW(count, size_t)};
    for (size_t block = 0; block < count; block++) {
        size_t at = positions[block], innermost = in.headers[block];
        order->blocks[at] = in.blocks[block];
        order->positions[flow_number(&graph, in.blocks[block])] = at;
        order->headers[at] = innermost == NONE ? FLOW_NO_LOOP : positions[innermost];
        for (size_t loop = innermost; loop != NONE; loop = in.outer_headers[loop]) {
            size_t *end = &order->loop_ends[positions[loop]];
            *end = fx_max(*end, at + 1);
            order->depths[at]++;
        }
    }
    return true;
}
