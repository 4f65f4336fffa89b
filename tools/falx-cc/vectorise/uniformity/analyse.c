/* Finds shapes and waiting lanes together, as each depends on the other. */
#include "vectorise/uniformity/uniformity.h"

#include "support/memory.h"

#include <string.h>

enum {
    MAX_BLOCKS = 8192,
    MAX_GUARD_DEPTH = 6,
    MAX_SHORT_PERIOD = 64
};

/* ---- Where lanes wait ---- */

static uint64_t *waiting_during(const uniformity *of, size_t block)
{
    return &of->waiting[block * of->set_words];
}

static size_t first_in(const uniformity *of, const uint64_t *set)
{
    for (size_t word = 0; word < of->set_words; word++)
        if (set[word])
            return word * 64 + (size_t)__builtin_ctzll(set[word]);
    return UNIFORMITY_NOWHERE;
}

size_t uniformity_first_waiting(const uniformity *of, size_t block)
{
    return first_in(of, waiting_during(of, block));
}

bool uniformity_may_wait_at(const uniformity *of, size_t block, size_t at)
{
    return waiting_during(of, block)[at / 64] >> at % 64 & 1;
}

bool uniformity_is_dead_end(const uniformity *of, size_t block)
{
    return block > 0 && block < of->order.count && flow_is_dead_end(of->order.blocks[block]);
}

/* Lanes that have left such a loop wait while its header runs, and did not before it. */
bool uniformity_in_divergent_loop(const uniformity *of, size_t block)
{
    size_t header = of->order.headers[block];
    return header != FLOW_NO_LOOP &&
           uniformity_first_waiting(of, header) != uniformity_first_waiting(of, header - 1);
}

/* After `block`, with lanes sent to `successors`, the earliest block runs and the rest wait. */
static bool pass_on(const uniformity *of, size_t block, const size_t *successors, size_t count)
{
    uint64_t *all = waiting_during(of, of->order.count + 1);
    memcpy(all, waiting_during(of, block), of->set_words * sizeof *all);
    for (size_t i = 0; i < count; i++)
        if (!uniformity_is_dead_end(of, successors[i]))
            all[successors[i] / 64] |= UINT64_C(1) << successors[i] % 64;
    size_t next = first_in(of, all);
    if (next == UNIFORMITY_NOWHERE)
        return false;
    all[next / 64] &= ~(UINT64_C(1) << next % 64);
    uint64_t *known = waiting_during(of, next), added = 0;
    for (size_t word = 0; word < of->set_words; word++) {
        added |= all[word] & ~known[word];
        known[word] |= all[word];
    }
    return added != 0;
}

/* Unlike id % 32, which starts again in every other vector. */
static bool runs_along_row(const uniformity *of, LLVMValueRef value)
{
    shape known = uniformity_shape(of, value);
    LLVMOpcode opcode = LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : LLVMRet;
    bool is_remainder = opcode == LLVMAnd || opcode == LLVMURem || opcode == LLVMSRem;
    LLVMValueRef period = is_remainder && known.stride != 0 ? LLVMGetOperand(value, 1) : NULL;
    return known.kind != SHAPE_VARYING && !(period && LLVMIsAConstantInt(period) &&
                                            LLVMConstIntGetZExtValue(period) <= MAX_SHORT_PERIOD);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by the depth.
static bool is_bounds_test(const uniformity *of, LLVMValueRef condition, int depth)
{
    if (shape_is_uniform(uniformity_shape(of, condition)))
        return true;
    if (LLVMIsAICmpInst(condition))
        return runs_along_row(of, LLVMGetOperand(condition, 0)) &&
               runs_along_row(of, LLVMGetOperand(condition, 1));
    if (depth == MAX_GUARD_DEPTH || !(LLVMIsABinaryOperator(condition) ||
                                      LLVMIsASelectInst(condition) || LLVMIsAFreezeInst(condition)))
        return false;
    for (unsigned i = 0; i < ir_operand_count(condition); i++)
        if (!is_bounds_test(of, LLVMGetOperand(condition, i), depth + 1))
            return false;
    return true;
}

bool uniformity_is_bounds_test(const uniformity *of, LLVMValueRef condition)
{
    return is_bounds_test(of, condition, 0);
}

/* A loop's work would be lost. And a sub-group has only a slow version to fall back on, while its
 * tests are often of the lane's number. */
static bool is_worth_a_bet(const uniformity *of, size_t block, LLVMValueRef condition)
{
    return of->lanes.may_give_up && !of->lanes.is_sub_group && block < of->first_effect &&
           block < of->first_loop && uniformity_first_waiting(of, block) == UNIFORMITY_NOWHERE &&
           is_bounds_test(of, condition, 0);
}

uniformity_branch uniformity_branch_of(const uniformity *of, size_t block)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(of->order.blocks[block]);
    uniformity_branch branch = {BRANCH_ALWAYS, NULL, {of->order.count, of->order.count}};
    unsigned count = LLVMGetNumSuccessors(end);
    for (unsigned i = 0; count > 0 && i < 2; i++)
        branch.successors[i] = flow_position(&of->order, LLVMGetSuccessor(end, i % count));
    if (branch.successors[0] == branch.successors[1])
        return branch;
    branch.condition = LLVMGetCondition(end);
    if (shape_is_uniform(uniformity_shape(of, branch.condition)))
        branch.kind = BRANCH_UNIFORM;
    else if (uniformity_is_dead_end(of, branch.successors[0]) ||
             uniformity_is_dead_end(of, branch.successors[1]))
        branch.kind = BRANCH_CHECK;
    else if (is_worth_a_bet(of, block, branch.condition))
        branch.kind = BRANCH_BET;
    else
        branch.kind = BRANCH_DIVERGENT;
    return branch;
}

static bool follow_branch(const uniformity *of, size_t block)
{
    uniformity_branch branch = uniformity_branch_of(of, block);
    /* The block is skipped if no lane has come to it. */
    bool changed = pass_on(of, block, NULL, 0);
    if (branch.kind == BRANCH_DIVERGENT)
        return pass_on(of, block, branch.successors, 2) || changed;
    changed |= pass_on(of, block, &branch.successors[0], 1);
    return pass_on(of, block, &branch.successors[1], 1) || changed;
}

/* ---- Shapes ---- */

static shape join(shape a, shape b)
{
    if (a.kind == SHAPE_UNSEEN || b.kind == SHAPE_UNSEEN)
        return a.kind == SHAPE_UNSEEN ? b : a;
    if (a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING || a.stride != b.stride)
        return SHAPE_OF_VARYING;
    return (shape){a.kind > b.kind ? a.kind : b.kind, a.stride, (unsigned)fx_max(a.chain, b.chain)};
}

static shape shape_of_phi(const uniformity *of, LLVMValueRef phi, size_t block)
{
    shape result = {SHAPE_UNSEEN, 0, 0};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        if (uniformity_may_wait_at(of, flow_position(&of->order, LLVMGetIncomingBlock(phi, i)),
                                   block))
            return SHAPE_OF_VARYING;
        result = join(result, uniformity_shape(of, LLVMGetIncomingValue(phi, i)));
    }
    result.chain = 0;
    return result;
}

static bool update_block(const uniformity *of, size_t block)
{
    bool changed = false;
    for (LLVMValueRef at = LLVMGetFirstInstruction(of->order.blocks[block]);
         !LLVMIsATerminatorInst(at); at = LLVMGetNextInstruction(at)) {
        shape *known = &of->shapes[uniformity_index(of, at)];
        if (known->kind == SHAPE_VARYING)
            continue;
        shape_rule rule;
        shape now = join(*known, LLVMIsAPHINode(at) ? shape_of_phi(of, at, block)
                                                    : uniformity_derive(of, at, &rule));
        changed |= now.kind != known->kind || now.chain != known->chain;
        *known = now;
    }
    return follow_branch(of, block) || changed;
}

static bool has_effects(LLVMBasicBlockRef block)
{
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
        if (uniformity_has_effect(at) && !flow_is_dead_end(block))
            return true;
    return false;
}

/* An effect in a loop comes before the whole of its next round. */
static size_t find_first_effect(const flow_order *order)
{
    size_t block = 0;
    while (block < order->count && !has_effects(order->blocks[block]))
        block++;
    while (block < order->count && order->depths[block] > 0 &&
           !(order->depths[block] == 1 && order->headers[block] == block))
        block--;
    return block;
}

bool uniformity_precedes_effects(const uniformity *of, size_t block)
{
    return block + (of->order.depths[block] > 0) <= of->first_effect;
}

static void find_shapes(uniformity *of, const shape *params)
{
    uniformity_list_values(of, params);
    /* One more set for the function's end, and one for pass_on to work in. */
    of->set_words = of->order.count / 64 + 1;
    of->waiting = CC_NEW((of->order.count + 2) * of->set_words, uint64_t);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t block = 0; block < of->order.count; block++)
            changed |= update_block(of, block);
    }
}

bool uniformity_analyse(uniformity *of, LLVMValueRef function, const shape *params,
                        uniformity_lanes lanes)
{
    *of = (uniformity){function, lanes};
    if (LLVMCountBasicBlocks(function) > MAX_BLOCKS || !flow_find_order(function, &of->order))
        return false;
    of->first_effect = find_first_effect(&of->order);
    while (of->first_loop < of->order.count && of->order.depths[of->first_loop] == 0)
        of->first_loop++;
    find_shapes(of, params);
    if (lanes.may_give_up || lanes.may_give_up_rarely)
        of->bets = uniformity_choose_bets(of);
    if (of->bets)
        find_shapes(of, params);
    return true;
}
