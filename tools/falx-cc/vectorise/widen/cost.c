/* Whether widening a function pays. */
#include "vectorise/widen/widener.h"

#include "ir/placeholders.h"

#include <string.h>

enum {
    ASSUMED_ROUNDS = 16
};

/* For each lane, in instructions. */
#define STRIDED_COST 2.0
#define SCATTERED_COST 2.5
#define MASKED_SCATTERED_COST 5.0
#define EACH_LANE_COST 7.0
/* What a single work-item pays for taking one element of a cache line. */
#define CACHE_MISS_COST 4.0
/* Lanes idle until the last has left the loop. */
#define DIVERGENT_LOOP_FACTOR 1.3

bool widen_calls_libm(LLVMValueRef instruction)
{
    return strncmp(ir_callee_name(instruction), CC_LIBM, strlen(CC_LIBM)) == 0;
}

/* For `copies` of the instruction's result, or of its first operand if that is larger. */
static double registers(LLVMValueRef instruction, const widen_target *target, unsigned copies)
{
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
    size_t bytes = 4;
    if (LLVMTypeIsSized(LLVMTypeOf(instruction)))
        bytes = fx_max(bytes, ir_size_of(module, LLVMTypeOf(instruction)));
    if (LLVMIsAStoreInst(instruction) || LLVMIsACmpInst(instruction))
        bytes = fx_max(bytes, ir_size_of(module, LLVMTypeOf(LLVMGetOperand(instruction, 0))));
    return (double)fx_divide_up(8 * bytes * copies, target->vector_bits);
}

static bool is_free(LLVMValueRef instruction)
{
    return LLVMIsAPHINode(instruction) || LLVMIsAGetElementPtrInst(instruction) ||
           LLVMIsABitCastInst(instruction) || LLVMIsAFreezeInst(instruction) ||
           LLVMIsAExtractValueInst(instruction);
}

/* As that of a failed check. */
static bool is_cold(LLVMBasicBlockRef block)
{
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
        if (*ir_callee_name(at) &&
            ir_find_attribute(LLVMGetCalledValue(at), LLVMAttributeFunctionIndex, "cold"))
            return true;
    return flow_is_dead_end(block);
}

static double weight_of(const flow_order *order, size_t block)
{
    double weight = is_cold(order->blocks[block]) ? 0 : 1;
    for (size_t depth = 0; depth < fx_min(order->depths[block], 8); depth++)
        weight *= ASSUMED_ROUNDS;
    return weight;
}

double widen_scalar_cost(const flow_order *order, const widen_target *target)
{
    double cost = 0;
    for (size_t block = 0; block < order->count; block++) {
        double weight = weight_of(order, block);
        for (LLVMValueRef at = LLVMGetFirstInstruction(order->blocks[block]); at;
             at = LLVMGetNextInstruction(at))
            cost += is_free(at) ? 0 : weight * registers(at, target, 1);
    }
    return cost;
}

static double access_cost(const uniformity *of, const widen_target *target, LLVMValueRef access)
{
    size_t block = flow_position(&of->order, LLVMGetInstructionParent(access));
    double whole = registers(access, target, of->lanes.width);
    switch (widen_access_kind(of, access)) {
    case ACCESS_ADJACENT: return whole;
    case ACCESS_SHARED:
    case ACCESS_NEARBY: return 4 * whole;
    case ACCESS_STRIDED: return STRIDED_COST * of->lanes.width;
    case ACCESS_SCATTERED:
        return (uniformity_in_divergent_loop(of, block) ? MASKED_SCATTERED_COST : SCATTERED_COST) *
               of->lanes.width;
    case ACCESS_EACH_LANE: break;
    }
    return EACH_LANE_COST * of->lanes.width;
}

static double vector_cost(const uniformity *of, const widen_target *target,
                          LLVMValueRef instruction)
{
    if (is_free(instruction))
        return 0;
    if (LLVMIsATerminatorInst(instruction) ||
        uniformity_shape(of, instruction).kind != SHAPE_VARYING)
        return 1;
    if (ir_is_access(instruction))
        return access_cost(of, target, instruction);
    if (widen_calls_libm(instruction))
        return 1;
    if (widen_combines_atomic(of, instruction))
        return of->lanes.width;
    if (!widen_has_vector_form(instruction))
        return EACH_LANE_COST * of->lanes.width;
    if (LLVMIsAExtractElementInst(instruction) || LLVMIsAInsertElementInst(instruction))
        return registers(instruction, target, of->lanes.width) +
               ir_component_count(LLVMTypeOf(LLVMGetOperand(instruction, 0))) / 2.0;
    return registers(instruction, target, of->lanes.width);
}

static bool scatters(const uniformity *of, LLVMValueRef instruction)
{
    return ir_is_access(instruction) &&
           LLVMGetPointerAddressSpace(LLVMTypeOf(ir_address(instruction))) == IR_GLOBAL_SPACE &&
           widen_access_kind(of, instruction) == ACCESS_SCATTERED;
}

widen_estimate widen_cost(const uniformity *of, const widen_target *target)
{
    widen_estimate estimate = {0};
    size_t deepest = 1;
    for (size_t block = 0; block < of->order.count; block++)
        deepest = fx_max(deepest, of->order.depths[block]);
    for (size_t block = 0; block < of->order.count; block++) {
        double weight = weight_of(&of->order, block);
        double cost = uniformity_branch_of(of, block).kind == BRANCH_DIVERGENT ? 4 : 0;
        for (LLVMValueRef at = LLVMGetFirstInstruction(of->order.blocks[block]); at;
             at = LLVMGetNextInstruction(at)) {
            double own = vector_cost(of, target, at);
            cost += own;
            if (widen_strides_through_array(of, at, block))
                cost -= CACHE_MISS_COST * of->lanes.width;
            if (uniformity_shape(of, at).kind != SHAPE_VARYING || weight == 0)
                continue;
            estimate.operations += own;
            estimate.loop_operations += of->order.depths[block] == deepest ? own : 0;
            estimate.scatters |= scatters(of, at);
        }
        cost *= uniformity_in_divergent_loop(of, block) ? DIVERGENT_LOOP_FACTOR : 1;
        estimate.per_item += weight * cost / of->lanes.width;
    }
    return estimate;
}
